package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/waiver"
)

func (s *session) check(c *urfave.Context) error {
	out, err := s.readOutlet(c)
	if err != nil {
		return err
	}
	if err := exclusive(c, flagFix, flagDiff, flagWriteBaseline); err != nil {
		return err
	}
	// A baseline of only the changed targets would drop the entries of all the others.
	if err := exclusive(c, flagChanged, flagWriteBaseline); err != nil {
		return err
	}
	project, err := pipeline.Load(c.Context, s.options(c, c.Args().Slice()), s.observer)
	if err != nil {
		return err
	}
	if c.IsSet(flagWriteBaseline) {
		project.IgnoreBaseline()
	}
	results := project.Check(c.Context)
	var result report.Report
	if c.Bool(flagFix) {
		result, err = s.fix(c.Context, project, results)
	} else {
		result, err = project.Report(c.Context, results)
	}
	switch {
	case err != nil:
		return err
	case c.Bool(flagDiff):
		out.to = s.stderr
		err = s.diff(c.Context, project, results)
	case c.IsSet(flagWriteBaseline):
		out.failOn = failNever
		// The note that follows the report is the last thing that the user reads.
		s.deliver(out, project.Files, result)
		return s.writeBaseline(project.Files, c.String(flagWriteBaseline), result)
	}
	s.deliver(out, project.Files, result)
	return err
}

// exclusive refuses a line that uses more than one of the flags.
func exclusive(c *urfave.Context, names ...string) error {
	if used := usedFlags(c, names...); len(used) > 1 {
		return usagef("--%s and --%s cannot be used together", used[0], used[1])
	}
	return nil
}

func usedFlags(c *urfave.Context, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		on, isToggle := c.Value(name).(bool)
		return !c.IsSet(name) || isToggle && !on
	})
}

// fix writes the fixes and returns the report of what is left.
func (s *session) fix(ctx context.Context, project *pipeline.Project, results []*pipeline.Result) (report.Report, error) {
	changes, rest, err := project.Fix(ctx, results)
	if err != nil {
		return report.Report{}, err
	}
	var failures []error
	for _, change := range changes {
		if err := project.Files.Rewrite(change.File, change.New); err != nil {
			failures = append(failures, err)
		} else {
			s.note("fixed %s", project.Files.Name(change.File))
		}
	}
	return rest, errors.Join(failures...)
}

// patchContext is the least with which git applies a patch. The lines around a fix may be secret values.
const patchContext = 1

func (s *session) diff(ctx context.Context, project *pipeline.Project, results []*pipeline.Result) error {
	changes, _, err := project.Fix(ctx, results)
	if err != nil {
		return err
	}
	var patch strings.Builder
	for _, change := range changes {
		name := project.Files.Name(change.File)
		before := asOnDisk(project.Files, name, change.Old)
		after := asOnDisk(project.Files, name, change.New)
		text, err := udiff.ToUnified(patchName("a/"+name), patchName("b/"+name), before, udiff.Lines(before, after), patchContext)
		if err != nil {
			return fmt.Errorf("comparing %s: %w", name, err)
		}
		patch.WriteString(text)
	}
	if !s.stdout.terminal {
		return s.stdout.print(patch.String()) // A patch that is to apply must keep every byte.
	}
	var shown strings.Builder
	for line := range strings.Lines(patch.String()) {
		shown.WriteString(report.Printable(strings.TrimRight(line, "\r\n")) + "\n")
	}
	return s.stdout.print(shown.String())
}

// asOnDisk puts a UTF-8 byte order mark back. No patch can apply to UTF-16, so that is shown as text.
func asOnDisk(fs *files.FS, name, text string) string {
	if encoded, err := fs.Encode(name, text); err == nil && utf8.Valid(encoded) {
		return string(encoded)
	}
	return text
}

// patchName quotes a name as git does, so that it stays on its line.
func patchName(name string) string {
	if report.Printable(name) == name && !strings.ContainsAny(name, ` "\`) {
		return name
	}
	quoted := []byte{'"'}
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' || b == '#' {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(append(quoted, '"'))
}

func (s *session) writeBaseline(fs *files.FS, path string, result report.Report) error {
	if hasFatal(result) && fs.Exists(path) {
		return fmt.Errorf("%s was left as it is, since it may list findings in what could not be checked", path)
	}
	if err := files.WriteAtomically(fs.Abs(path), waiver.Baseline(fs, result.Findings)); err != nil {
		return err
	}
	s.note("wrote %s to the baseline %s", spelling.Count(len(result.Findings), "finding"), path)
	return nil
}
