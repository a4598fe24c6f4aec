package cli

import (
	"slices"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/views"
)

func (s *session) explain(c *urfave.Context) error {
	if c.NArg() == 0 {
		return usagef("explain needs a workload, as [NAMESPACE/]KIND/NAME")
	}
	workload, err := views.ParseWorkload(c.Args().First())
	if err != nil {
		return usagef("%v", err)
	}
	out, err := s.readOutlet(c)
	if err != nil {
		return err
	}
	project, err := pipeline.Load(c.Context, s.options(c, c.Args().Tail()), s.observer)
	if err != nil {
		return err
	}
	results := project.Check(c.Context)
	subjects, all := narrow(results, workload)
	project.IgnoreStaleWaivers()
	result, err := project.Report(c.Context, results)
	if err != nil {
		return err
	}
	if len(subjects) == 0 {
		s.noteUnchecked(result)
		return workload.NotFound(all)
	}
	text := views.Explain(subjects, out.table(s.stderr).style())
	// The report gives the line and the cure. Its counts are of the subjects alone.
	result.Summary.Templates = len(subjects)
	result.Summary.Targets = len(slices.CompactFunc(slices.Clone(subjects), func(a, b views.Subject) bool {
		return a.Target == b.Target && a.ClusterName == b.ClusterName
	}))
	if err := out.table(s.stderr).print(text + "\n"); err != nil {
		return err
	}
	s.deliver(out, project.Files, result)
	if out.failOn != failNever && slices.ContainsFunc(subjects, views.Subject.Stranded) {
		s.raise(exitFindings) // A waiver does not get it a node.
	}
	return nil
}

// narrow drops the findings of all other workloads, and returns this one's placements and all templates.
func narrow(results []*pipeline.Result, workload views.Workload) (subjects []views.Subject, all []*model.Template) {
	for _, j := range results {
		j.Findings = slices.DeleteFunc(j.Findings, func(f model.Finding) bool { return !workload.Matches(f.Template) })
		targets := map[*model.Template]string{}
		for _, target := range j.Cluster.Targets {
			for _, template := range target.AllTemplates() {
				targets[template] = target.Name
			}
		}
		for _, p := range j.Placements {
			all = append(all, p.Template)
			if workload.Matches(p.Template) {
				subjects = append(subjects, views.Subject{Placement: p, ClusterName: j.Cluster.Name, Target: targets[p.Template]})
			}
		}
	}
	return subjects, all
}
