package pipeline

import (
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/lint/internal/fix"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// describeFix turns a fix into the ranges of text that it replaces.
func describeFix(fs *files.FS, found *fix.Fix) *report.Fix {
	file, _ := fs.Text(found.File) // It cannot fail, because the fix has been tried on this text.
	described := &report.Fix{Description: "Tolerate the taints of the selected nodes", File: found.File}
	for _, change := range udiff.Lines(found.Old, found.New) {
		change = trimUnchanged(change, found.Old)
		from := file.PosAt(found.Offset + change.Start)
		to := file.PosAt(found.Offset + change.End)
		described.Edits = append(described.Edits, report.Edit{
			Line: int(from.Line), Column: int(from.Column),
			EndLine: int(to.Line), EndColumn: int(to.Column),
			Text: change.New,
		})
	}
	return described
}

// trimUnchanged leaves out the unchanged start and end of a replaced line, which may hold a secret.
func trimUnchanged(change udiff.Edit, text string) udiff.Edit {
	for change.Start < change.End {
		first, size := utf8.DecodeRuneInString(text[change.Start:change.End])
		rest, isSame := strings.CutPrefix(change.New, string(first))
		if !isSame {
			break
		}
		change.Start += size
		change.New = rest
	}
	for change.Start < change.End {
		last, size := utf8.DecodeLastRuneInString(text[change.Start:change.End])
		rest, isSame := strings.CutSuffix(change.New, string(last))
		if !isSame {
			break
		}
		change.End -= size
		change.New = rest
	}
	return change
}

// firstNewLine returns the line on which an edit's text starts. An edit at the end of a file with no final
// line break starts with one.
func firstNewLine(edit report.Edit) int {
	if strings.HasPrefix(strings.TrimPrefix(edit.Text, "\r"), "\n") {
		return edit.Line + 1
	}
	return edit.Line
}
