package helmfile

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// HasStateExtension reports whether a file's name allows it to be a state file.
func HasStateExtension(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(name, ".gotmpl"))
	return extension == ".yaml" || extension == ".yml"
}

// hasDefaultName reports whether helmfile would take the file for a state without being told.
func hasDefaultName(name string) bool {
	base := filepath.Base(strings.TrimSuffix(name, ".gotmpl"))
	return base == "helmfile.yaml" || base == "helmfile.yml" || filepath.Base(filepath.Dir(name)) == "helmfile.d"
}

var (
	topKey = regexp.MustCompile(`(?m)^["']?([A-Za-z][\w.-]*)["']?[ \t]*:(?:\s|$)`)
	// namesChart matches the ways in which a release can come by its chart.
	namesChart = regexp.MustCompile(`\b(chart|inherit|defaultInherit)["']?[ \t]*:|<<[ \t]*:`)
)

// topKeys lists the keys at the left margin, which works on a template too.
func topKeys(text string) []string {
	var keys []string
	for _, match := range topKey.FindAllStringSubmatch(text, -1) {
		keys = append(keys, match[1])
	}
	return keys
}

// IsState reports whether a file is a helmfile that deploys something. Under a name of the user's own choice it
// may have only helmfile's keys, since other tools have a list called releases too.
func IsState(file *yamldoc.File) bool {
	isNamed := hasDefaultName(file.Name)
	if !isNamed && !strings.Contains(file.Text, "releases") && !strings.Contains(file.Text, "helmfiles") {
		return false
	}
	keys := topKeys(file.Text)
	has := func(key string) bool { return slices.Contains(keys, key) }
	if has("kind") || has("apiVersion") {
		return false
	}
	if isNamed {
		return has("releases") || has("helmfiles") || has("bases") || strings.HasPrefix(filepath.Base(file.Name), "helmfile.")
	}
	if slices.ContainsFunc(keys, func(key string) bool { return !stateKeys.has(key) }) {
		return false
	}
	return has("helmfiles") || has("releases") && (has("bases") || namesChart.MatchString(file.Text))
}

var (
	action     = regexp.MustCompile(`\{\{.*\}\}`)
	actionLine = regexp.MustCompile(`(?m)^[ \t]*\{\{`)
	// quotedAction is an action that prints another one, such as {{`{{ .Release.Name }}`}}.
	quotedAction = regexp.MustCompile("\\{\\{-?\\s*(printf? )?[`\"][^`\"]*\\{\\{")
)

// isOldStyleTemplate reports whether a state file that is not named .gotmpl was written to be rendered, as all
// were before helmfile 1.0. It was if it makes no sense otherwise.
func isOldStyleTemplate(file *yamldoc.File) bool {
	if !strings.Contains(file.Text, "{{") {
		return false
	}
	roots, err := yamldoc.ParseAll(file)
	if err != nil {
		// A fault that is the same without the actions is one of the YAML.
		plain := &yamldoc.File{Name: file.Name, Text: action.ReplaceAllString(file.Text, "x")}
		_, plainErr := yamldoc.ParseAll(plain)
		return plainErr == nil || plainErr.Error() != err.Error() || actionLine.MatchString(file.Text)
	}
	found := false
	for _, root := range roots {
		root.Walk(func(path yamldoc.Path, _, value *yamldoc.Node) bool {
			if text := value.Str(); strings.Contains(text, "{{") {
				found = found || !mayHoldAction(path) || quotedAction.MatchString(text) && !isInlineValue(path)
			}
			return !found
		})
	}
	return found
}

// mayHoldAction reports whether an action at a path of a plain state file is either rendered later or meant as text.
func mayHoldAction(path yamldoc.Path) bool {
	renderedLater := []string{"releases", "templates", "hooks", "commonLabels", "helmDefaults"}
	return len(path) > 0 && slices.Contains(renderedLater, path[0].Key) || isInlineValue(path)
}

// isInlineValue reports whether a path leads into a map that is an entry of a `values` list.
func isInlineValue(path yamldoc.Path) bool {
	i := slices.Index(path, yamldoc.Step{Key: "values"})
	return i >= 0 && len(path) > i+2
}
