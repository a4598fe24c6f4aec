package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render"
)

// checkEnvironments refuses an environment that is chosen and that no helmfile has, since it would check nothing.
func (p *Plan) checkEnvironments(request render.Request) error {
	request.Excluded = p.exclusion().excludes
	var allInputs []render.Input
	var allTargets []*model.Target
	for _, c := range p.Clusters {
		allInputs = append(allInputs, c.Inputs...)
		allTargets = append(allTargets, c.Targets...)
		// A helmfile that a target names has been checked already. This is for those in a folder.
		for _, input := range c.Inputs {
			if input.Environment == "" || !p.Files.IsDir(input.Path) || hasEnvironment(c.Targets, input.Environment) {
				continue
			}
			request.Inputs = []render.Input{input}
			if names, found := findEnvironment(request, input.Environment); !found && names != "" {
				return fmt.Errorf("the target %s has no helmfile with the environment %s, only with %s",
					p.Files.Name(input.Path), input.Environment, names)
			}
		}
	}
	wanted := p.Options.Environment
	if wanted == "" || hasEnvironment(allTargets, wanted) {
		return nil
	}
	request.Inputs = allInputs
	switch names, found := findEnvironment(request, wanted); {
	case found:
		return nil
	case names == "":
		return fmt.Errorf("--environment %s: it applies to helmfiles, and the targets hold none", wanted)
	default:
		return fmt.Errorf("--environment %s: the helmfiles have only %s", wanted, names)
	}
}

func hasEnvironment(targets []*model.Target, name string) bool {
	return slices.ContainsFunc(targets, func(t *model.Target) bool { return t.Environment == name })
}

// findEnvironment looks for an environment that gave no target, which may be because all its releases are off.
// If no helmfile of the request has it, it names the environments that they do have.
func findEnvironment(request render.Request, wanted string) (others string, found bool) {
	var names []string
	for _, helmfile := range render.FindHelmfiles(request) {
		if wanted == "default" || helmfile.AcceptsAnyEnvironment || slices.Contains(helmfile.Environments, wanted) {
			return "", true
		}
		names = append(names, helmfile.Environments...)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", "), false
}
