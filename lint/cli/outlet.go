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
	"github.com/schedlint/schedlint/lint/internal/report"
)

// A threshold is the least severity that fails a run.
type threshold string

const (
	failOnError   threshold = "error"
	failOnWarning threshold = "warning"
	failNever     threshold = "never"
)

func thresholdNames() []string { return words([]threshold{failOnError, failOnWarning, failNever}) }

func words[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

// An outlet is where a report goes and what it does to the exit code.
type outlet struct {
	to     stream
	format report.Format
	files  []reportFile
	quiet  bool
	failOn threshold
}

// table is where a table for people goes: it must not stand in the way of a report for programs.
func (out outlet) table(stderr stream) stream {
	if out.format == report.Text {
		return out.to
	}
	return stderr
}

type reportFile struct {
	format report.Format
	path   string
}

// readOutlet is called before any work, so that a slip in a flag costs no render.
func (s *session) readOutlet(c *urfave.Context) (outlet, error) {
	out := outlet{to: s.stdout, quiet: c.Bool(flagQuiet), failOn: cmp.Or(threshold(c.String(flagFailOn)), failOnError)}
	if err := oneOf("--fail-on level", string(out.failOn), thresholdNames()); err != nil {
		return outlet{}, err
	}
	var err error
	out.format, err = parseFormat(cmp.Or(c.String(flagFormat), string(report.Text)))
	if err != nil {
		return outlet{}, err
	}
	for _, value := range c.StringSlice(flagOutput) {
		name, path, _ := strings.Cut(value, "=")
		if path == "" || path == "-" {
			return outlet{}, usagef("--output takes FORMAT=FILE, such as sarif=out.sarif, not %q; --format chooses what is printed", value)
		}
		file := reportFile{path: filepath.Clean(path)}
		file.format, err = parseFormat(name)
		if err != nil {
			return outlet{}, err
		}
		if slices.ContainsFunc(out.files, func(other reportFile) bool { return other.path == file.path && other != file }) {
			return outlet{}, usagef("--output names %s for two formats", path)
		}
		out.files = append(out.files, file)
	}
	return out, nil
}

func parseFormat(name string) (report.Format, error) {
	format, err := report.ParseFormat(name)
	if err != nil {
		return "", oneOf("format", name, words(report.Formats))
	}
	return format, nil
}

// deliver writes a report everywhere that it was asked for, even if one place fails, and sets the exit code.
func (s *session) deliver(out outlet, fs *files.FS, r report.Report) {
	settings := report.Settings{ToolVersion: toolVersion(), Rules: ruleInfos()}
	settings.PathPrefix, _ = filepath.Rel(fs.Root(), fs.Dir()) // The root holds the working directory.
	attempt := func(err error) {
		if err != nil {
			s.fail(err)
		}
	}
	write := func(format report.Format, save func([]byte) error) {
		var text bytes.Buffer
		err := report.Write(&text, format, r, settings)
		if err == nil {
			err = save(text.Bytes())
		}
		attempt(err)
	}
	for _, file := range out.files {
		write(file.format, func(text []byte) error { return files.WriteAtomically(fs.Abs(file.path), text) })
	}
	settings.Color = out.to.color
	settings.Width = out.to.width
	settings.Quiet = out.quiet
	write(out.format, func(text []byte) error { return out.to.print(string(text)) })
	if path := s.Getenv("GITHUB_STEP_SUMMARY"); path != "" && out.format == report.GitHub {
		attempt(appendJobSummary(fs.Abs(path), r))
	}
	s.raise(out.failOn.exitCode(r))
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

func (t threshold) exitCode(r report.Report) int {
	switch {
	case hasFatal(r):
		return exitFailure
	case t != failNever && r.Summary.Errors > 0, t == failOnWarning && r.Summary.Warnings > 0:
		return exitFindings
	}
	return exitClean
}

func hasFatal(r report.Report) bool {
	return slices.ContainsFunc(r.Unchecked, func(u report.Unchecked) bool { return u.Fatal })
}
