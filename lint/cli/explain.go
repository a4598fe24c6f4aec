package cli

import (
	"slices"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/views"
)

func (cmd *invocation) explain(c *urfave.Context) error {
	if c.NArg() == 0 {
		return usagef("explain needs a workload, as [NAMESPACE/]KIND/NAME")
	}
	workload, err := views.ParseWorkload(c.Args().First())
	if err != nil {
		return usagef("%v", err)
	}
	out, err := cmd.readOutput(c)
	if err != nil {
		return err
	}
	project, err := pipeline.Load(c.Context, cmd.options(c, c.Args().Tail()), cmd.observer)
	if err != nil {
		return err
	}
	results := project.Check(c.Context)
	subjects, all := keepWorkload(results, workload)
	project.IgnoreStaleWaivers()
	project.ExplainInFull()
	result, err := project.Report(c.Context, results)
	if err != nil {
		return err
	}
	if len(subjects) == 0 {
		cmd.noteUnchecked(result)
		return workload.NotFound(all)
	}
	// The report below the table gives the line and the fix. It counts only the workload that was asked for.
	result.Summary.Templates = len(subjects)
	result.Summary.Targets = countTargets(subjects)
	table := out.tableStream(cmd.stderr)
	if err := table.print(views.Explain(subjects, table.style()) + "\n"); err != nil {
		return err
	}
	cmd.writeReports(out, project, result)
	if out.failOn != failNever && slices.ContainsFunc(subjects, views.Subject.Stranded) {
		cmd.raiseExitCode(exitFindings) // Even if the finding is waived, the pod has no node.
	}
	return nil
}

// countTargets counts the targets of the subjects, which are sorted by cluster and target.
func countTargets(subjects []views.Subject) int {
	sameTarget := func(a, b views.Subject) bool { return a.Target == b.Target && a.ClusterName == b.ClusterName }
	return len(slices.CompactFunc(slices.Clone(subjects), sameTarget))
}

// keepWorkload removes the findings of all other workloads from the results. It returns the workload's pod
// templates as subjects, and also every pod template, for suggesting a name if none matched.
func keepWorkload(results []*pipeline.Result, workload views.Workload) ([]views.Subject, []*model.Template) {
	isOther := func(f model.Finding) bool { return !workload.Matches(f.Template) }
	for _, result := range results {
		result.Findings = slices.DeleteFunc(result.Findings, isOther)
	}
	var subjects []views.Subject
	var all []*model.Template
	for _, subject := range subjectsOf(results) {
		all = append(all, subject.Template)
		if workload.Matches(subject.Template) {
			subjects = append(subjects, subject)
		}
	}
	return subjects, all
}
