package render

import (
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/source"
)

// undeployedValuesFiles returns the roots that are values files beside a chart, and that no built unit has used.
func undeployedValuesFiles(view *files.FS, roots, built []*unit) []*unit {
	found := slices.DeleteFunc(slices.Clone(roots), func(u *unit) bool { return !u.isRoot(discover.ValuesFile) })
	if len(found) == 0 {
		return nil
	}
	used := usageOf(view, built)
	return slices.DeleteFunc(found, func(u *unit) bool { return used.hasFile(u.root.Path) })
}

// makeValuesFilesNonFatal makes the failures of an undeployed values file not fatal, since the script that deploys it
// may pass more values. If a chart renders with such a file, its failure with its defaults is not fatal either.
func makeValuesFilesNonFatal(units []*unit) {
	defaultsOf := map[string]*unit{}
	for _, u := range units {
		if u.isRoot(discover.Chart) && !u.root.Named {
			defaultsOf[u.root.Path] = u
		}
	}
	for _, u := range units {
		if u.root.Kind != discover.ValuesFile {
			continue
		}
		for i := range u.output.Unchecked {
			entry := &u.output.Unchecked[i]
			entry.Fatal = false
			if entry.Code == model.RenderFailure {
				entry.Reason += " (with " + u.root.Name + ", which nothing here deploys)"
			}
		}
		defaults := defaultsOf[u.root.ChartDir]
		if defaults == nil || u.origin != nil {
			continue
		}
		if u.output.ObjectCount > 0 {
			defaults.output.MakeFailuresNonFatal([]string{"it renders with " + u.name})
		}
		u.output.Unchecked = slices.DeleteFunc(u.output.Unchecked, func(entry model.Unchecked) bool {
			return isListedIn(defaults.output, entry)
		})
	}
}

func isListedIn(out *source.Output, entry model.Unchecked) bool {
	return slices.ContainsFunc(out.Unchecked, func(other model.Unchecked) bool {
		return other.Code == entry.Code && other.Reason == entry.Reason
	})
}
