package cli

import (
	"context"
	"strings"

	urfave "github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/lint/internal/impact"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
)

// An impactFunc works out the impact of one change on a project.
type impactFunc func(*pipeline.Project) (impact.Result, error)

func (cmd *invocation) impact(c *urfave.Context) error {
	out, err := cmd.readOutput(c)
	if err != nil {
		return err
	}
	impactOn, err := readChange(c)
	if err != nil {
		return err
	}
	project, err := pipeline.Load(c.Context, cmd.options(c, c.Args().Slice()), cmd.observer)
	if err != nil {
		return err
	}
	found, err := impactOn(project)
	if err != nil {
		return err
	}
	project.IgnoreStaleWaivers()
	result, err := project.Report(c.Context, found.Clusters)
	if err != nil {
		return err
	}
	result.Notes = append(result.Notes, found.Notes...)
	cmd.writeReports(out, project, result)
	return nil
}

// readChange reads the flags that describe the change. It runs before rendering, so that a mistake shows at once.
func readChange(c *urfave.Context) (impactFunc, error) {
	edits := usedFlags(c, flagTaint, flagLabel, flagDrain)
	for _, editFlag := range append([]string{flagNode, flagSelector}, edits...) {
		if err := checkExclusive(c, flagFrom, flagEachNode, editFlag); err != nil {
			return nil, err
		}
	}
	switch {
	case c.Bool(flagEachNode):
		return func(project *pipeline.Project) (impact.Result, error) {
			return impact.OfEachLoss(c.Context, project)
		}, nil
	case c.IsSet(flagFrom):
		return func(project *pipeline.Project) (impact.Result, error) {
			return compareWithOldInventory(c.Context, project, c.StringSlice(flagFrom))
		}, nil
	case len(edits) == 0:
		return nil, usagef("impact needs a change: --taint, --label or --drain with --node or -l; " +
			"or --from FILE; or --each-node")
	}
	choice, err := readChoice(c)
	if err != nil {
		return nil, err
	}
	edit, err := impact.ParseEdit(c.StringSlice(flagTaint), c.StringSlice(flagLabel), c.Bool(flagDrain))
	if err != nil {
		return nil, usagef("%v", err)
	}
	return func(project *pipeline.Project) (impact.Result, error) { return impact.OfEdit(project, choice, edit) }, nil
}

func readChoice(c *urfave.Context) (impact.Choice, error) {
	if err := checkExclusive(c, flagNode, flagSelector); err != nil {
		return impact.Choice{}, err
	}
	if names := commaSeparated(c, flagNode); len(names) > 0 {
		return impact.Choice{Names: names}, nil
	}
	text := c.String(flagSelector)
	if strings.TrimSpace(text) == "" {
		return impact.Choice{}, usagef("say which nodes change, with --node NAME or -l SELECTOR")
	}
	selector, err := labels.Parse(text)
	if err != nil {
		return impact.Choice{}, usagef("invalid selector %q: %v", text, err)
	}
	return impact.Choice{Selector: selector}, nil
}

func compareWithOldInventory(ctx context.Context, project *pipeline.Project, oldFiles []string) (impact.Result, error) {
	if len(project.Clusters) > 1 {
		return impact.Result{}, usagef("--from is the older inventory of one cluster: say which with --cluster")
	}
	old, err := project.ReadInventory(oldFiles)
	if err != nil {
		return impact.Result{}, err
	}
	return impact.OfInventories(ctx, project, project.Clusters[0], old)
}
