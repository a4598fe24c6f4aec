package report

import (
	"fmt"
	"io"
	"strings"
)

// tableBudget bounds each table in bytes, since GitHub drops a summary of over 1 MiB whole.
const tableBudget = 300 << 10

// markup escapes what GitHub's Markdown gives a meaning inside a line: emphasis, code, links bare or
// written out, HTML, table cells, maths, mentions and references.
var markup = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`,
	"[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`, "://", `\://`, "#", `\#`, "@", "@<!-- -->", "www.", `www\.`,
)

// WriteJobSummary writes the report as Markdown for the summary page of a GitHub Actions job.
func WriteJobSummary(w io.Writer, r Report) error {
	return buffered(w, func(w io.Writer) {
		fmt.Fprintf(w, "## schedlint\n\n%s\n\n", r.summaryLine())
		writeTable(w, "Findings", []string{"Severity", "Rule", "Where", "Problem", "Cure"}, r.Findings, findingRow)
		writeTable(w, "Not checked", []string{"Fatal", "Cause", "Where", "Reason", "Cure"}, r.Unchecked, uncheckedRow)
		writeTable(w, "Notes", []string{"Note"}, r.Notes, func(note string) []string { return []string{cell(note)} })
	})
}

func findingRow(f Finding) []string {
	problem := cell(append([]string{f.Title}, f.remarks()...)...)
	return []string{string(f.Severity), f.Rule, cell(f.where().described()), problem, helpCell(f.Help)}
}

func uncheckedRow(u Unchecked) []string {
	fatal := "no"
	if u.Fatal {
		fatal = "yes"
	}
	reason := cell(withAside(u.Reason, u.origin()))
	return []string{fatal, string(u.Code), cell(u.where().described()), reason, helpCell(u.Help)}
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
	return strings.ReplaceAll(markup.Replace(paragraph(lines)), "\n", "<br>")
}

func helpCell(help string) string {
	sentence, toCopy := splitHelp(help)
	if len(toCopy) == 0 {
		return cell(sentence)
	}
	return cell(sentence) + "<pre>" + cell(toCopy...) + "</pre>"
}
