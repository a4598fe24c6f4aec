package cli

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// patchContext is the number of unchanged lines on each side of an edit. git accepts no fewer, and more
// could show secret values.
const patchContext = 1

func (cmd *invocation) printPatch(ctx context.Context, project *pipeline.Project, results []*pipeline.Result) error {
	changes, _, err := project.Fix(ctx, results)
	if err != nil {
		return err
	}
	var patch strings.Builder
	for _, change := range changes {
		name := project.Files.Name(change.File)
		before := asOnDisk(project.Files, name, change.Old)
		after := asOnDisk(project.Files, name, change.New)
		edits := udiff.Lines(before, after)
		text, err := udiff.ToUnified(patchName("a/"+name), patchName("b/"+name), before, edits, patchContext)
		if err != nil {
			return fmt.Errorf("comparing %s: %w", name, err)
		}
		patch.WriteString(text)
	}
	if !cmd.stdout.terminal {
		return cmd.stdout.print(patch.String()) // A patch only applies if every byte is kept.
	}
	var shown strings.Builder
	for line := range strings.Lines(patch.String()) {
		shown.WriteString(report.Printable(strings.TrimRight(line, "\r\n")) + "\n")
	}
	return cmd.stdout.print(shown.String())
}

// asOnDisk restores a UTF-8 byte order mark. No patch can apply to a UTF-16 file, so its text stays decoded.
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
		isPrintableASCII := ' ' <= b && b <= '~'
		// "#" is escaped too, because it can start a command to a CI runner.
		if !isPrintableASCII || strings.IndexByte(`"\#`, b) >= 0 {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(append(quoted, '"'))
}
