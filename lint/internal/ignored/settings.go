package ignored

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// A setting is a scheduling value that the user gave a chart.
type setting struct {
	path       yamldoc.Path
	key, value *yamldoc.Node
	// isDefault says that the setting is in the chart's own values.yaml.
	isDefault bool
	// isShared says that other charts are given the setting too, so it may be meant for one of them.
	isShared bool
	// replacedBy is the key of a later setting that replaces this one whole.
	replacedBy *yamldoc.Node
	// wouldFix lists the failing templates that would pass if the setting reached them.
	wouldFix []*model.Template
}

// ownDefaults parses the values.yaml of a chart that belongs to the repository.
func ownDefaults(fs *files.FS, chart *model.Chart) []*yamldoc.Node {
	if !chart.Own {
		return nil
	}
	file, err := fs.Text(filepath.Join(chart.Path, "values.yaml"))
	if err != nil {
		return nil
	}
	documents, _ := yamldoc.ParseAll(file) // Helm has already parsed this file.
	return documents
}

// findSettings lists the scheduling values in a chart's defaults and in the user's layers of values.
func findSettings(defaults []*yamldoc.Node, chart *model.Chart) []setting {
	var settings []setting
	for i, layer := range slices.Concat(defaults, chart.Values) {
		layer.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
			if !trial.NamesSchedulingField(key.Str()) || value.IsScalar() {
				return true
			}
			// Helm merges maps, and replaces everything else.
			for j, earlier := range settings {
				if slices.Equal(earlier.path, path) && !value.Is(yamldoc.Map) {
					settings[j].replacedBy = key
				}
			}
			if !value.IsEmpty() && !isAnchor(layer, path) {
				found := setting{path: slices.Clone(path), key: key, value: value, isDefault: i < len(defaults)}
				found.isShared = slices.Contains(chart.SharedValues, layer.String())
				settings = append(settings, found)
			}
			return false
		})
	}
	return settings
}

// isAnchor reports whether a value is written only so that an alias further down can repeat it.
func isAnchor(layer *yamldoc.Node, path yamldoc.Path) bool {
	// After a Kustomize build the aliases are resolved, and only these customary names are left to go by.
	if strings.HasPrefix(path[0].Key, "x-") || strings.HasPrefix(path[0].Key, ".") {
		return true
	}
	inValue := map[*yamldoc.Node]bool{}
	aliased := false
	layer.Walk(func(at yamldoc.Path, _, node *yamldoc.Node) bool {
		if at.HasPrefix(path) {
			inValue[node] = true
		} else if inValue[node] {
			aliased = true
		}
		return !aliased
	})
	return aliased
}

// isSwitchedOff reports whether a setting belongs to a subchart or a component that is disabled.
func isSwitchedOff(chart *model.Chart, s setting) bool {
	if slices.ContainsFunc(chart.Off, s.path.HasPrefix) {
		return true
	}
	for length := 1; length < len(s.path); length++ {
		for _, name := range []string{"enabled", "enable", "create"} {
			toggle := chart.Effective().At(s.path[:length].Key(name))
			if toggle.Is(yamldoc.Bool) && !toggle.IsTrue() {
				return true
			}
		}
	}
	return false
}
