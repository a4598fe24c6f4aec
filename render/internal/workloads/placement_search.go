package workloads

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// The spellings that JupyterHub and some other programs use.
const (
	snakeNodeSelector = "node_selector"
	extraTolerations  = "extraTolerations"
)

// searchedNames are the keys that the search for unread fields looks for.
var searchedNames = []string{nodeSelector, snakeNodeSelector, tolerations, extraTolerations, affinity, nodeAffinity}

// A foundField is a node selector, a list of tolerations or an affinity that is not empty.
type foundField struct {
	// name is the key as written. The path of a field in a text that does not parse ends at that text.
	name string
	place
	// textPath leads to the outermost string that holds the field, or is nil.
	textPath yamldoc.Path
}

// searchFields finds the scheduling fields in a tree, and in the YAML or JSON that its strings hold.
func searchFields(tree *yamldoc.Node, prefix, textPath yamldoc.Path) []foundField {
	var found []foundField
	tree.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
		switch name := key.Str(); {
		case value.Is(yamldoc.Map) && holdsNoPlacement(name, value):
			return false
		case isPlacementValue(name, value):
			found = append(found, foundField{name, place{prefix.Join(path), key, value}, textPath})
			return false
		case value.Is(yamldoc.String) && mentionsPlacement(value.Text):
			found = append(found, searchString(place{prefix.Join(path), key, value}, textPath)...)
		}
		return true
	})
	return found
}

// holdsNoPlacement recognises the maps that are switched off, or in which these names mean something else.
func holdsNoPlacement(key string, value *yamldoc.Node) bool {
	switch key {
	case "metadata", "status", "labels", "annotations", "openAPIV3Schema":
		return true
	}
	isSchema := value.Get("$schema") != nil && hasAnyKey(value, []string{"properties", "$defs", "definitions"})
	return isSchema || isSwitchedOff(value)
}

// isPlacementValue reports whether a value has a shape that the scheduling field of that name can have. Charts
// often take such a field as text.
func isPlacementValue(key string, value *yamldoc.Node) bool {
	switch key {
	case nodeSelector, snakeNodeSelector:
		return isLabelMap(value) || hasAnyKey(value, []string{"matchLabels", "matchExpressions", nodeSelectorTerms}) ||
			strings.ContainsAny(value.Str(), "=:$")
	case tolerations, extraTolerations:
		isToleration := func(n *yamldoc.Node) bool { return hasAnyKey(n, []string{"key", "operator", "effect"}) }
		return slices.ContainsFunc(value.Items(), isToleration) || strings.ContainsAny(value.Str(), ":$")
	case affinity:
		return hasAnyKey(value, affinityFields) || strings.Contains(value.Str(), "Affinity")
	case nodeAffinity:
		return hasAnyKey(value, []string{required, preferred})
	}
	return false
}

// isLabelMap reports whether a value is a map of labels, and not the schema of one.
func isLabelMap(n *yamldoc.Node) bool {
	if !n.Is(yamldoc.Map) || withoutNulls(n).IsEmpty() || n.Get("type").Str() == "object" {
		return false
	}
	return !slices.ContainsFunc(n.Content, func(inner *yamldoc.Node) bool { return len(inner.Content) > 0 })
}

func mentionsPlacement(text string) bool {
	return slices.ContainsFunc(searchedNames, func(name string) bool { return strings.Contains(text, name) })
}

// searchString looks in a string as YAML if it is that, and otherwise line by line, as in a template or a script.
func searchString(at place, textPath yamldoc.Path) []foundField {
	if textPath == nil {
		textPath = at.path
	}
	var found []foundField
	documents, _ := parseText(at.value, false)
	for _, document := range documents {
		found = append(found, searchFields(document, at.path, textPath)...)
	}
	if len(documents) == 0 {
		if name, _ := searchLines(withoutActions(at.value.Text)); name != "" {
			found = append(found, foundField{name, place{at.path, at.value, nil}, textPath})
		}
	}
	return found
}

var templateAction = regexp.MustCompile(`\{\{.*?\}\}`)

// withoutActions removes the actions of Go templates. In a program's own template, such as that of Istio's
// sidecar, a field that holds only an action passes on what is written elsewhere.
func withoutActions(text string) string { return templateAction.ReplaceAllString(text, "") }

// fieldLine matches a line that starts a scheduling field. Its groups are the indent, the name and the value.
var fieldLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([ \t-]*)"?(` + strings.Join(searchedNames, "|") + `)"?:[ \t]*([^#\r\n]*)`)
})

// searchLines returns the name and the line, counted from 0, of the first scheduling field with a value in a text
// that does not parse. The name is "" if there is none.
func searchLines(text string) (name string, line int) {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !mentionsPlacement(line) {
			continue
		}
		match := fieldLine().FindStringSubmatch(line)
		if match != nil && hasValue(match[3], len(match[1]), lines[i+1:]) {
			return match[2], i
		}
	}
	return "", 0
}

// hasValue reports whether a key with this indent has a value, on its own line or on those that follow.
func hasValue(inline string, indent int, following []string) bool {
	inline = strings.Trim(inline, " \t,")
	if inline != "" {
		return !slices.Contains([]string{"{}", "[]", `""`, "null", "~"}, inline)
	}
	for _, line := range following {
		content := strings.TrimLeft(line, " \t\r")
		if content == "" || content[0] == '#' {
			continue
		}
		depth := len(line) - len(content)
		return depth > indent || depth == indent && content[0] == '-' || strings.HasPrefix(content, "{{")
	}
	return false
}
