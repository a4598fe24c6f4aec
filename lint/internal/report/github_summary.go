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
		writeTable(w, "Findings", findingColumns, r.Findings, findingRow)
		writeTable(w, "Not checked", uncheckedColumns, r.Unchecked, uncheckedRow)
		writeTable(w, "Notes", []string{"Note"}, r.Notes, func(note string) []string { return []string{cell(note)} })
	})
}

var (
	findingColumns   = []string{"Severity", "Rule", "Where", "Problem", "What to do"}
	uncheckedColumns = []string{"Fatal", "Cause", "Where", "Reason", "What to do"}
)

func findingRow(f Finding) []string {
	problem := cell(append([]string{f.Title}, f.details()...)...)
	return []string{string(f.Severity), f.Rule, cell(f.shownLocation().withFlag()), problem, helpCell(f.Help)}
}

func uncheckedRow(u Unchecked) []string {
	fatal := "no"
	if u.Fatal {
		fatal = "yes"
	}
	reason := cell(withParenthesis(u.Reason, u.origin()))
	return []string{fatal, string(u.Code), cell(u.shownLocation().withFlag()), reason, helpCell(u.Help)}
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
