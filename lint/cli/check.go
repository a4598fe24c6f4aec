package cli

import (
	"context"
	"errors"
	"fmt"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/waiver"
)

func (cmd *invocation) check(c *urfave.Context) error {
	out, err := cmd.readOutput(c)
	if err != nil {
		return err
	}
	if err := checkExclusive(c, flagFix, flagDiff, flagWriteBaseline); err != nil {
		return err
	}
	// A baseline of only some findings would drop the entries of all the others.
	for _, filter := range []string{flagChanged, flagSince} {
		if err := checkExclusive(c, filter, flagWriteBaseline); err != nil {
			return err
		}
	}
	if c.IsSet(flagSince) && c.String(flagSince) == "" {
		return usagef("--since needs a git revision, such as origin/main")
	}
	project, err := pipeline.Load(c.Context, cmd.options(c, c.Args().Slice()), cmd.observer)
	if err != nil {
		return err
	}
	if c.IsSet(flagWriteBaseline) {
		project.IgnoreBaseline()
	}
	results := project.Check(c.Context)
	var result report.Report
	switch {
	case c.Bool(flagFix):
		result, err = cmd.fix(c.Context, project, results)
	case c.Bool(flagDiff):
		result, err = cmd.diff(c.Context, project, results)
	default:
		result, err = project.Report(c.Context, results)
	}
	if err != nil {
		return err
	}
	switch {
	case c.Bool(flagDiff):
		out.stream = cmd.stderr // Standard output holds only the patch.
		cmd.writeReports(out, project, result)
	case c.IsSet(flagWriteBaseline):
		out.failOn = failNever
		// The report comes first, so that the note about the baseline is the last thing that the user reads.
		cmd.writeReports(out, project, result)
		err = cmd.writeBaseline(project.Files, c.String(flagWriteBaseline), result)
	default:
		cmd.writeReports(out, project, result)
	}
	return err
}

// fix writes the fixes and returns a report of the findings that remain.
func (cmd *invocation) fix(
	ctx context.Context, project *pipeline.Project, results []*pipeline.Result,
) (report.Report, error) {
	changes, rest, err := project.Fix(ctx, results)
	if err != nil {
		return report.Report{}, err
	}
	var failures []error
	for _, change := range changes {
		if err := project.Files.Rewrite(change.File, change.New); err != nil {
			failures = append(failures, err)
		} else {
			cmd.note("fixed %s", project.Files.Name(change.File))
		}
	}
	return rest, errors.Join(failures...)
}

// diff prints the fixes as a patch, and returns a report of all the findings.
func (cmd *invocation) diff(
	ctx context.Context, project *pipeline.Project, results []*pipeline.Result,
) (report.Report, error) {
	if err := cmd.printPatch(ctx, project, results); err != nil {
		return report.Report{}, err
	}
	return project.Report(ctx, results)
}

func (cmd *invocation) writeBaseline(fs *files.FS, path string, result report.Report) error {
	if err := cmd.checkOverwrite(fs, path, waiver.IsBaseline); err != nil {
		return err
	}
	if hasFatal(result) && fs.Exists(path) {
		return fmt.Errorf("%s was left as it is, since it may list findings in what could not be checked", path)
	}
	if err := files.WriteAtomically(fs.Abs(path), waiver.Baseline(fs, path, result.Findings)); err != nil {
		return err
	}
	cmd.note("wrote %s to the baseline %s", spelling.Count(len(result.Findings), "finding"), path)
	return nil
}
