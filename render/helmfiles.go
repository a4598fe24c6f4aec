package render

import (
	"slices"

	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/helmfile"
)

// A Helmfile is a state file that no other one includes.
type Helmfile struct {
	// Path is absolute.
	Path string
	// Environments are the ones that are checked, sorted by name.
	Environments []string
	// AcceptsAnyEnvironment says that a template declares whichever environment is chosen.
	AcceptsAnyEnvironment bool
}

// FindHelmfiles lists the helmfiles that the request's inputs name or hold. It renders no release, and uses only
// the request's Files, Inputs, Excluded and Started.
func FindHelmfiles(request Request) []Helmfile {
	view := request.Files
	roots := discover.Finder{Files: view, Excluded: request.Excluded}.Roots(request.Inputs)
	roots = slices.DeleteFunc(roots, func(root discover.Root) bool { return !helmfile.IsRoot(view, root) })
	resolvers := newRenderer(request, nil, roots).resolvers
	type evaluated struct {
		Helmfile
		included []string
	}
	all := parallel.Map(roots, func(root discover.Root) evaluated {
		// One that crashes or takes too long has no environments here. A lint reports it.
		result, _ := guarded(request.Started, view.Name(root.Path), func() (result evaluated) {
			state := helmfile.New(view, resolvers[root.Repository], root)
			names, complete := state.Environments()
			result.Environments = names
			result.AcceptsAnyEnvironment = !complete
			for _, name := range names {
				result.included = append(result.included, state.Evaluate(name).States...)
			}
			return result
		})
		result.Path = root.Path
		return result
	})
	var found []Helmfile
	for _, candidate := range all {
		includes := func(other evaluated) bool { return slices.Contains(other.included, candidate.Path) }
		if !slices.ContainsFunc(all, includes) {
			found = append(found, candidate.Helmfile)
		}
	}
	return found
}

// makeUndeployedChartsNonFatal applies where helmfiles deploy most of the charts that were found. A chart that none of
// them deploys is then most likely unused, so its failure to render with its defaults is not fatal.
func makeUndeployedChartsNonFatal(roots []discover.Root, units []*unit) {
	isDeployed := map[string]bool{}
	var undeployed []*unit
	for _, u := range units {
		if u.environment() != "" {
			for _, path := range u.output.Deploys {
				isDeployed[path] = true
			}
		} else if u.isRoot(discover.Chart) && !u.root.Named && !u.root.Input.HasValues() {
			undeployed = append(undeployed, u)
		}
	}
	deployed := 0
	for _, root := range roots {
		if root.Kind == discover.Chart && isDeployed[root.Path] {
			deployed++
		}
	}
	for _, u := range undeployed {
		if deployed > len(undeployed) && len(u.root.Uncertainties) == 0 {
			u.output.MakeFailuresNonFatal([]string{"no helmfile here deploys the chart"})
		}
	}
}
