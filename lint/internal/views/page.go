// Package views writes the tables and pages that the commands explain, list, nodes and rules print for people,
// and makes the map of the HTML report. Similar nodes share a row, so that a view of thousands of nodes is as short
// as a view of five.
package views

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fatih/color"

	"github.com/schedlint/schedlint/lint/internal/report"
)

// A Style says what the reader's terminal can show.
type Style struct {
	Color bool
	// Width is 0 where lines may be of any length.
	Width int
}

// A page is a view being written. Its methods escape all text with report.Printable.
type page struct {
	strings.Builder
	Style
}

// Wrap writes the prefix and the text, and indents continuation lines to the prefix. A width of 0 wraps nothing.
func Wrap(prefix, text string, width int) string {
	var lines strings.Builder
	indent := strings.Repeat(" ", report.DisplayWidth(prefix))
	line := ""
	flush := func() {
		// A break can bring any word to the start of a line, so each line is made safe again.
		lines.WriteString(report.Printable(strings.TrimRight(prefix+line, " ")) + "\n")
		prefix = indent
		line = ""
	}
	for word := range strings.FieldsSeq(report.Printable(text)) {
		tooWide := width > 0 && report.DisplayWidth(prefix+line+word) > width
		if tooWide && line != "" {
			flush()
		}
		line += word + " "
	}
	flush()
	return lines.String()
}

func (p *page) paint(text string, attributes ...color.Attribute) string {
	if !p.Color || len(attributes) == 0 {
		return text
	}
	painter := color.New(attributes...)
	painter.EnableColor()
	return painter.Sprint(text)
}

func (p *page) blank() { p.WriteByte('\n') }

// gap writes a blank line, except at the top of the page.
func (p *page) gap() {
	if p.Len() > 0 {
		p.blank()
	}
}

func (p *page) line(prefix, text string) { p.WriteString(Wrap(prefix, text, p.Width)) }

func (p *page) heading(text string) {
	for line := range strings.Lines(Wrap("", text, p.Width)) {
		p.WriteString(p.paint(strings.TrimSuffix(line, "\n"), color.Bold) + "\n")
	}
}

// A cell is one value of a table.
type cell struct {
	text  string
	paint []color.Attribute
}

func (c cell) width() int { return report.DisplayWidth(report.Printable(c.text)) }

func plainCells(texts ...string) []cell {
	cells := make([]cell, len(texts))
	for i, text := range texts {
		cells[i].text = text
	}
	return cells
}

// A row is a line of a table and the details that are printed under it.
type row struct {
	cells   []cell
	details []detail
}

type detail struct{ label, text string }

const (
	columnGap = 2
	// defaultTableWidth applies when the output is not a terminal.
	defaultTableWidth = 120
	// minFirstColumn is the width that the first column may take, however narrow the terminal is.
	minFirstColumn = 12
)

// table aligns the rows under a header. A first cell that would push a row past the width gets a line of
// its own, so that no name is ever cut.
func (p *page) table(header []string, rows []row) {
	head := row{cells: plainCells(header...)}
	for i := range head.cells {
		head.cells[i].paint = []color.Attribute{color.Bold}
	}
	rows = append([]row{head}, rows...)
	widths := p.columnWidths(rows)
	labelWidth := 0
	for _, r := range rows {
		for _, detail := range r.details {
			labelWidth = max(labelWidth, len(detail.label))
		}
	}
	for _, r := range rows {
		p.cells(r.cells, widths)
		for _, detail := range r.details {
			p.line(fmt.Sprintf("  %-*s ", labelWidth+1, detail.label+":"), detail.text)
		}
	}
}

// columnWidths makes each column as wide as its widest cell. The first column gets the width that the others
// leave, and its cells that are wider than that do not count.
func (p *page) columnWidths(rows []row) []int {
	widths := make([]int, len(rows[0].cells))
	remaining := cmp.Or(p.Width, defaultTableWidth)
	for i := 1; i < len(widths); i++ {
		for _, r := range rows {
			widths[i] = max(widths[i], r.cells[i].width())
		}
		remaining -= widths[i] + columnGap
	}
	limit := max(remaining, minFirstColumn)
	for _, r := range rows {
		if width := r.cells[0].width(); width <= limit {
			widths[0] = max(widths[0], width)
		}
	}
	return widths
}

func (p *page) cells(cells []cell, widths []int) {
	var line strings.Builder
	for i, c := range cells {
		text := report.Printable(c.text)
		line.WriteString(p.paint(text, c.paint...))
		padding := widths[i] - report.DisplayWidth(text)
		if padding < 0 {
			line.WriteByte('\n')
			padding = widths[i]
		}
		line.WriteString(strings.Repeat(" ", padding+columnGap))
	}
	p.WriteString(strings.TrimRight(line.String(), " ") + "\n")
}
