package cli

import (
	"context"
	"io"

	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// checkForTable places the pod templates for a command that prints a table in place of the text report.
func checkForTable(project *pipeline.Project) []*pipeline.Result {
	var results []*pipeline.Result
	for _, cluster := range project.Clusters {
		results = append(results, project.CheckCluster(cluster, cluster.Inventory))
	}
	return results
}

// reportAfterTable writes the other reports of such a command. Findings do not change its exit code.
func (cmd *invocation) reportAfterTable(
	ctx context.Context, out output, project *pipeline.Project, results []*pipeline.Result,
) error {
	if out.format == report.Text && len(out.files) == 0 {
		for _, result := range results {
			result.Findings = nil // Nobody would see them, and tracing them takes time.
		}
	}
	project.IgnoreStaleWaivers()
	result, err := project.Report(ctx, results)
	if err != nil {
		return err
	}
	out.failOn = failNever
	if out.format == report.Text {
		for _, note := range result.Notes {
			cmd.note("note: %s", note)
		}
		cmd.noteUnchecked(result)
		out.stream = newStream(io.Discard, cmd.Getenv) // The table is printed in place of the text report.
	}
	cmd.writeReports(out, project, result)
	return nil
}

// noteUnchecked says what could not be checked, for a command that prints no report.
func (cmd *invocation) noteUnchecked(r report.Report) {
	others := 0
	for _, entry := range r.Unchecked {
		if entry.Fatal {
			cmd.raiseExitCode(exitFailure)
			cmd.note("not checked: %s: %s", entry.Target, entry.Reason)
		} else {
			others++
		}
	}
	if others > 0 {
		cmd.note("not checked: %s of the input; `schedlint check` has the reasons", spelling.Count(others, "part"))
	}
}
