// Package views writes what explain, nodes and rules show a person. Like nodes are shown once, so that a
// view of thousands of nodes is as short as one of five.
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

// A page is a view being written. Its methods make all text printable.
type page struct {
	strings.Builder
	Style
}

// Wrap breaks text between words, after a prefix and then under its end. A width of 0 breaks nothing.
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
		if line != "" && width > 0 && report.DisplayWidth(prefix+line+word) > width {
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
	brush := color.New(attributes...)
	brush.EnableColor()
	return brush.Sprint(text)
}

func (p *page) blank() { p.WriteByte('\n') }

// gap parts what follows from whatever is already there.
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

func plain(texts ...string) []cell {
	cells := make([]cell, len(texts))
	for i, text := range texts {
		cells[i].text = text
	}
	return cells
}

// A row is a line of a table and the remarks that stand under it.
type row struct {
	cells   []cell
	remarks []remark
}

type remark struct{ label, text string }

const (
	columnGap = 2
	// leastFirstColumn is the room that the first column keeps however narrow the terminal is.
	leastFirstColumn = 12
)

// table aligns the rows under a header. A first cell that would push a row past the width gets a line of
// its own, so that no name is ever cut.
func (p *page) table(header []string, rows []row) {
	head := row{cells: plain(header...)}
	for i := range head.cells {
		head.cells[i].paint = []color.Attribute{color.Bold}
	}
	rows = append([]row{head}, rows...)
	widths := p.columnWidths(rows)
	labelWidth := 0
	for _, r := range rows {
		for _, remark := range r.remarks {
			labelWidth = max(labelWidth, len(remark.label))
		}
	}
	for _, r := range rows {
		p.cells(r.cells, widths)
		for _, remark := range r.remarks {
			p.line(fmt.Sprintf("  %-*s ", labelWidth+1, remark.label+":"), remark.text)
		}
	}
}

func (p *page) columnWidths(rows []row) []int {
	widths := make([]int, len(rows[0].cells))
	room := cmp.Or(p.Width, 120)
	for i := len(widths) - 1; i >= 0; i-- {
		for _, r := range rows {
			if width := report.DisplayWidth(report.Printable(r.cells[i].text)); i > 0 || width <= max(room, leastFirstColumn) {
				widths[i] = max(widths[i], width)
			}
		}
		room -= widths[i] + columnGap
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

// Some names the first few and counts the rest.
func Some(names []string, most int) string {
	if len(names) <= most+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
