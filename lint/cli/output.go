package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/views"
)

// A failLevel is a value of --fail-on: the lowest severity that fails a run.
type failLevel string

const (
	failOnError   failLevel = "error"
	failOnWarning failLevel = "warning"
	failNever     failLevel = "never"
)

func failLevelNames() []string { return toStrings([]failLevel{failOnError, failOnWarning, failNever}) }

func toStrings[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

// An output says where the reports of a run are written, and which findings fail the run.
type output struct {
	stream stream
	format report.Format
	files  []reportFile
	quiet  bool
	failOn failLevel
	// listed is nil except for the command list.
	listed []report.Listed
}

// has reports whether any report is written in a format.
func (out output) has(format report.Format) bool {
	return out.format == format || slices.ContainsFunc(out.files, func(f reportFile) bool { return f.format == format })
}

// tableStream returns the stream for a table. That is standard error if standard output holds a report that
// a program will read.
func (out output) tableStream(stderr stream) stream {
	if out.format == report.Text {
		return out.stream
	}
	return stderr
}

type reportFile struct {
	format report.Format
	path   string
}

// readOutput reads the flags about reports. Call it before rendering, so that a mistake in them shows at once.
func (cmd *invocation) readOutput(c *urfave.Context) (output, error) {
	failOn := cmp.Or(c.String(flagFailOn), string(failOnError))
	if err := checkOneOf("--fail-on level", failOn, failLevelNames()); err != nil {
		return output{}, err
	}
	format, err := parseFormat(cmp.Or(c.String(flagFormat), string(report.Text)))
	if err != nil {
		return output{}, err
	}
	reportFiles, err := parseReportFiles(c.StringSlice(flagOutput))
	if err != nil {
		return output{}, err
	}
	return output{
		stream: cmd.stdout, format: format, files: reportFiles, quiet: c.Bool(flagQuiet), failOn: failLevel(failOn),
	}, nil
}

// parseReportFiles reads the values of --output.
func parseReportFiles(values []string) ([]reportFile, error) {
	var reportFiles []reportFile
	for _, value := range values {
		name, path, _ := strings.Cut(value, "=")
		if path == "" || path == "-" {
			return nil, usagef("--output takes FORMAT=FILE, such as sarif=out.sarif, not %q; "+
				"--format chooses what is printed", value)
		}
		format, err := parseFormat(name)
		if err != nil {
			return nil, err
		}
		file := reportFile{format: format, path: filepath.Clean(path)}
		for _, other := range reportFiles {
			if other.path == file.path && other.format != file.format {
				return nil, usagef("--output names %s for two formats", path)
			}
		}
		reportFiles = append(reportFiles, file)
	}
	return reportFiles, nil
}

func parseFormat(name string) (report.Format, error) {
	format, err := report.ParseFormat(name)
	if err != nil {
		return "", checkOneOf("format", name, toStrings(report.Formats))
	}
	return format, nil
}

// writeReports writes the report to every place that was asked for, even if one fails, and sets the exit code.
func (cmd *invocation) writeReports(out output, project *pipeline.Project, r report.Report) {
	fs := project.Files
	settings := report.Settings{ToolVersion: toolVersion(), Rules: ruleInfos(), Listed: out.listed}
	if out.has(report.HTML) {
		settings.Map = views.Map(subjectsOf(project.Reported))
	}
	settings.PathPrefix, _ = filepath.Rel(fs.Root(), fs.Dir()) // It cannot fail: the root holds the directory.
	for _, file := range out.files {
		if err := cmd.saveReport(fs, file, r, settings); err != nil {
			cmd.fail(err)
		}
	}
	if err := out.printReport(r, settings); err != nil {
		cmd.fail(err)
	}
	summaryPath := cmd.Getenv("GITHUB_STEP_SUMMARY")
	if summaryPath != "" && out.format == report.GitHub {
		if err := appendJobSummary(fs.Abs(summaryPath), r); err != nil {
			cmd.fail(err)
		}
	}
	cmd.raiseExitCode(out.failOn.exitCode(r))
}

func (cmd *invocation) saveReport(fs *files.FS, to reportFile, r report.Report, settings report.Settings) error {
	if err := cmd.checkOverwrite(fs, to.path, isReport); err != nil {
		return err
	}
	var text bytes.Buffer
	if err := report.Write(&text, to.format, r, settings); err != nil {
		return err
	}
	return files.WriteAtomically(fs.Abs(to.path), text.Bytes())
}

// printReport adds the settings that only a printed report has: colour, width and --quiet.
func (out output) printReport(r report.Report, settings report.Settings) error {
	settings.Color = out.stream.color
	settings.Width = out.stream.width
	settings.Quiet = out.quiet
	var text strings.Builder
	if err := report.Write(&text, out.format, r, settings); err != nil {
		return err
	}
	return out.stream.print(text.String())
}

func appendJobSummary(path string, r report.Report) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		err = errors.Join(report.WriteJobSummary(file, r), file.Close())
	}
	if err != nil {
		return fmt.Errorf("writing the job summary: %w", err)
	}
	return nil
}

func (level failLevel) exitCode(r report.Report) int {
	switch {
	case hasFatal(r):
		return exitFailure
	case level == failNever:
		return exitClean
	case r.Summary.Errors > 0:
		return exitFindings
	case level == failOnWarning && r.Summary.Warnings > 0:
		return exitFindings
	}
	return exitClean
}

func hasFatal(r report.Report) bool {
	return slices.ContainsFunc(r.Unchecked, func(u report.Unchecked) bool { return u.Fatal })
}
