package cli

import (
	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/views"
	"github.com/schedlint/schedlint/rules"
)

func (cmd *invocation) list(c *urfave.Context) error {
	out, err := cmd.readOutput(c)
	if err != nil {
		return err
	}
	project, err := pipeline.Load(c.Context, cmd.options(c, c.Args().Slice()), cmd.observer)
	if err != nil {
		return err
	}
	results := checkForTable(project)
	out.listed = views.Listing(subjectsOf(results))
	if out.format == report.Text {
		if err := cmd.stdout.print(views.List(out.listed, c.Bool(flagWide), cmd.stdout.style())); err != nil {
			return err
		}
	}
	return cmd.reportAfterTable(c.Context, out, project, results)
}

// subjectsOf returns the pod templates that a run reports on, in the order of their clusters and targets.
func subjectsOf(results []*pipeline.Result) []views.Subject {
	var subjects []views.Subject
	for _, result := range results {
		targetOf := map[*model.Template]*model.Target{}
		for _, target := range result.Cluster.Targets {
			for _, template := range target.AllTemplates() {
				targetOf[template] = target
			}
		}
		proofs := map[*model.Template]*model.Finding{}
		for i, f := range result.Findings {
			if rules.IsProof(f) {
				proofs[f.Template] = &result.Findings[i]
			}
		}
		for _, p := range result.Placements {
			if target := targetOf[p.Template]; !target.Unchanged {
				subjects = append(subjects, views.Subject{
					Placement: p, ClusterName: result.Cluster.Name, Target: target.Name, Environment: target.Environment,
					Proof: proofs[p.Template],
				})
			}
		}
	}
	return subjects
}
