package report

import (
	"fmt"
	"io"
	"strings"
)

// tableBudget limits each table's size in bytes, because GitHub discards a summary that is over 1 MiB.
const tableBudget = 300 << 10

// markup escapes everything that has a meaning inside a line of GitHub's Markdown: emphasis, code, links,
// bare URLs, HTML, table cells, maths, mentions and references.
var markup = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`,
	"[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`, "://", `\://`, "#", `\#`, "@", "@<!-- -->", "www.", `www\.`,
)

// WriteJobSummary writes the report as Markdown for the summary page of a GitHub Actions job.
func WriteJobSummary(w io.Writer, r Report) error {
	return buffered(w, func(w io.Writer) {
		fmt.Fprintf(w, "## schedlint\n\n%s\n\n", r.summaryLine())
		if r.Since != nil {
			fmt.Fprintf(w, "%s\n\n", cell(r.sinceLine()))
		}
		writeTable(w, "Findings", findingColumns, blocksOf(r.Findings), findingRow)
		writeTable(w, "Not checked", uncheckedColumns, remediesOf(r.Unchecked), uncheckedRow)
		writeTable(w, "Notes", []string{"Note"}, r.Notes, func(note string) []string { return []string{cell(note)} })
	})
}

var (
	findingColumns   = []string{"Severity", "Rule", "Where", "Problem", "What to do"}
	uncheckedColumns = []string{"Fatal", "Cause", "Where", "Reason", "What to do"}
)

func findingRow(b block) []string {
	f := b.example()
	problem := cell(append([]string{b.title()}, b.sharedDetails()...)...)
	if len(b) > 1 {
		var notes footnotes
		problem += listCell(b.members(), "workloads", func(m member) string {
			return joinNonEmpty(": ", m.Workload.String(), m.describe(&notes))
		})
		problem += cell(notes.lines...)
	}
	return []string{string(f.Severity), f.Rule, cell(f.shownLocation().withFlag()), problem, helpCell(b.help())}
}

func uncheckedRow(r remedy) []string {
	first := r[0]
	fatal := "no"
	if first.Fatal {
		fatal = "yes"
	}
	where := cell(first.shownLocation().withFlag())
	reason := cell(withParenthesis(first.Reason, first.origin()))
	if len(r) > 1 {
		where = fmt.Sprintf("%d places", len(r))
		reason = listCell(r, "entries", Unchecked.locatedReason)
	}
	if first.Existing {
		reason += "<br>" + existingNote
	}
	return []string{fatal, r.codes(), where, reason, helpCell(r.help())}
}

// listCell writes a list that the reader can fold. A long one starts folded, and is cut.
func listCell[T any](items []T, plural string, describe func(T) string) string {
	const maxUnfolded, maxListed = 10, 100
	var lines []string
	for _, item := range items[:min(len(items), maxListed)] {
		lines = append(lines, describe(item))
	}
	if others := len(items) - len(lines); others > 0 {
		lines = append(lines, fmt.Sprintf("%d more are in the step's log.", others))
	}
	open := unless(len(items) > maxUnfolded, " open")
	return fmt.Sprintf("<details%s><summary>%d %s</summary>%s</details>", open, len(items), plural, cell(lines...))
}

func writeTable[T any](w io.Writer, title string, columns []string, items []T, row func(T) []string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(w, "### %s\n\n%s%s|\n", title, tableLine(columns), strings.Repeat("|---", len(columns)))
	left := tableBudget
	for i, item := range items {
		line := tableLine(row(item))
		left -= len(line)
		if left < 0 {
			fmt.Fprintf(w, "\n%d more are in the step's log.\n", len(items)-i)
			break
		}
		fmt.Fprint(w, line)
	}
	fmt.Fprintln(w)
}

func tableLine(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func cell(lines ...string) string {
	return strings.ReplaceAll(markup.Replace(printableLines(lines)), "\n", "<br>")
}

func helpCell(help string) string {
	sentence, toCopy := splitHelp(help)
	if len(toCopy) == 0 {
		return cell(sentence)
	}
	return cell(sentence) + "<pre>" + cell(toCopy...) + "</pre>"
}
