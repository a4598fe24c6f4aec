package workloads

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// describeFields completes a sentence whose subject holds the fields.
func describeFields(fields []foundField) string {
	first := fields[0]
	where := first.path.String()
	if first.value == nil {
		where = first.name + " in " + cmp.Or(where, "its text")
	}
	if len(fields) > 1 {
		where += fmt.Sprintf(" and %d more", len(fields)-1)
	}
	return "has scheduling fields that no checked pod accounts for: " + where
}

// helpFor shows the entry of `kinds` that would read a field of the object.
func (r *objectReader) helpFor(field foundField) string {
	const waiver = "annotate it with `" + ignoreAnnotation + ": " + string(model.UnreadPlacement) + "`"
	o := r.object
	switch {
	case o.APIVersion == "":
		return helpForDocument(field)
	case field.value == nil:
		return "render the text and pipe its pods into `schedlint -`; if it places no pod, " + waiver
	}
	head := fmt.Sprintf("group: %q, kind: %s", o.Group(), o.Kind)
	template := templateFor(field)
	otherwise := waiver
	switch {
	case r.entry == nil:
		otherwise = "write `templates: []`"
	case isConfiguration(o.Group(), o.Kind):
		template = fmt.Sprintf("when: {metadata.name: %q}, %s", o.Name, template)
	case r.entry.declared:
		return fmt.Sprintf("add {%s} to the kind's `templates` in the configuration; if it places no pod, %s",
			template, waiver)
	default:
		head += ", extend: true"
	}
	return fmt.Sprintf("add {%s, templates: [{%s}]} to `kinds` in the configuration; if it places no pod, %s",
		head, template, otherwise)
}

func helpForDocument(field foundField) string {
	const asValues = "if it is a values file, add the target {path: CHART, values: [THIS FILE]} to the configuration"
	const asExcluded = "if it places no pod, exclude it"
	if field.value == nil || field.path[0].IsIndex {
		return asValues + "; " + asExcluded
	}
	return fmt.Sprintf("%s; if a program makes pods from it, add {kind: Settings, documentKeys: [%q], "+
		"templates: [{%s}]} to `kinds`; %s", asValues, field.path[0].Key, templateFor(field), asExcluded)
}

// templateFor writes the keys of a template that reads the map which holds a field.
func templateFor(field foundField) string {
	block := field.parentPath()
	var keys []string
	prefix := ""
	if field.textPath != nil {
		keys = append(keys, fmt.Sprintf("decode: %q", patternFor(field.textPath)))
		block = block[len(field.textPath):]
		prefix = "."
	}
	keys = append(keys, fmt.Sprintf("at: %q", cmp.Or(prefix+patternFor(block), ".")), "placement: .")
	switch {
	case field.name == nodeAffinity:
		keys = append(keys, "bareAffinity: true")
	case field.name == snakeNodeSelector:
		keys = append(keys, "nodeSelector: ."+field.name)
	case field.name == extraTolerations:
		keys = append(keys, "tolerations: ."+field.name)
	case field.name == nodeSelector && !isLabelMap(field.value):
		keys = append(keys, "lacks: nodeSelector", "labelSelector: .nodeSelector")
	}
	return strings.Join(keys, ", ")
}

var plainKey = regexp.MustCompile(`^[\w/-]+(\.[\w/-]+)*$`)

// patternFor writes a path as the table does. A key that a pattern cannot spell becomes a wildcard.
func patternFor(path yamldoc.Path) string {
	var pattern strings.Builder
	for _, step := range path {
		switch {
		case step.IsIndex:
			pattern.WriteString(eachItem)
		case plainKey.MatchString(step.Key):
			pattern.WriteString("." + step.Key)
		default:
			pattern.WriteString("." + eachEntry)
		}
	}
	return strings.TrimPrefix(pattern.String(), ".")
}
