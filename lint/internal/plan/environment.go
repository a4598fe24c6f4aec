package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render"
)

// checkEnvironment refuses an --environment that no helmfile of the run has, since it would check nothing.
func (p *Plan) checkEnvironment(request render.Request) error {
	wanted := p.Options.Environment
	if wanted == "" {
		return nil
	}
	request.Inputs = nil
	for _, c := range p.Clusters {
		if slices.ContainsFunc(c.Targets, func(t *model.Target) bool { return t.Environment == wanted }) {
			return nil
		}
		request.Inputs = append(request.Inputs, c.Inputs...)
	}
	// The environment may exist and have no release that is switched on.
	var names []string
	for _, helmfile := range render.FindHelmfiles(request) {
		if helmfile.AcceptsAnyEnvironment || slices.Contains(helmfile.Environments, wanted) {
			return nil
		}
		names = append(names, helmfile.Environments...)
	}
	if len(names) == 0 {
		return fmt.Errorf("--environment %s: it applies to helmfiles, and the targets hold none", wanted)
	}
	slices.Sort(names)
	return fmt.Errorf("--environment %s: the helmfiles have only %s", wanted, strings.Join(slices.Compact(names), ", "))
}
