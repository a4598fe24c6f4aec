package report

import (
	"fmt"
	"strings"
)

const (
	// blockHeight is the number of lines that a block aims to stay within, so that it fits on a screen.
	blockHeight = 36
	// minListHeight is what the list of workloads may take, however long the rest of the block is.
	minListHeight = 8
	// minRows is how many workloads get a row of their own in any case.
	minRows = 3
	// namesWidth limits a line of names where the text is not wrapped.
	namesWidth = 120
	// maxNameColumn is the width up to which the names in rows are aligned.
	maxNameColumn = 48
	// hiddenNamesHeight is what the names may take if there is no room for all of them.
	hiddenNamesHeight = 3
)

// workloads lists the members of a block in about height lines. As many as possible get a row of their own, and
// the others are only named. If even the names are too many, the last ones are only counted.
func (p *printer) workloads(members []member, height int) {
	height = max(height, minListHeight) - 1
	for _, m := range members[:min(len(members), height)] {
		p.paths = append(p.paths, m.Location.File, m.Target)
	}
	p.line(p.paint(helpStyle, "workloads:"))
	for _, line := range p.workloadLines(members, height) {
		p.line(line)
	}
}

func (p *printer) workloadLines(members []member, height int) []string {
	names := distinctNames(members)
	most := min(len(members), height)
	fewest := min(len(members), minRows)
	for count := most; count >= fewest; count-- {
		rows := p.rows(members[:count])
		packed, left := p.packNames(names[count:], height-len(rows))
		if left == 0 && len(rows) <= height {
			return append(rows, packed...)
		}
	}
	count := most
	for count > fewest && len(p.rows(members[:count])) > height-hiddenNamesHeight-1 {
		count--
	}
	packed, left := p.packNames(names[count:], hiddenNamesHeight)
	lines := append(p.rows(members[:count]), packed...)
	if left > 0 {
		lines = append(lines, fmt.Sprintf("%sand %d more; `--format html` shows each one", hangingIndent, left))
	}
	return lines
}

// distinctNames names each member, with its origin if another has the same name.
func distinctNames(members []member) []string {
	counts := map[Workload]int{}
	for _, m := range members {
		counts[m.Workload]++
	}
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Workload.String()
		if counts[m.Workload] > 1 {
			names[i] = joinNonEmpty(" ", names[i], unless(m.origin != "", m.place), m.origin)
		}
	}
	return names
}

// rows gives each member a row, and then writes the footnotes that the rows refer to.
func (p *printer) rows(members []member) []string {
	column := 0
	for _, m := range members {
		if width := DisplayWidth(Printable(m.Workload.String())); width <= maxNameColumn {
			column = max(column, width)
		}
	}
	var notes footnotes
	var texts []string
	for _, m := range members {
		name := Printable(m.Workload.String())
		padding := strings.Repeat(" ", max(0, column-DisplayWidth(name))+2)
		texts = append(texts, strings.TrimRight(name+padding+m.describe(&notes), " "))
	}
	var lines []string
	for _, text := range append(texts, notes.lines...) {
		indent := hangingIndent
		for _, part := range wrap(Printable(text), p.width-len(indent), p.width-len(copyIndent), p.paths) {
			lines = append(lines, indent+part)
			indent = copyIndent
		}
	}
	return lines
}

// packNames fills at most height lines with names, and counts the names that are left.
func (p *printer) packNames(names []string, height int) (lines []string, left int) {
	width := min(p.width, namesWidth)
	for i, name := range names {
		name = Printable(name) + unless(i == len(names)-1, ",")
		last := len(lines) - 1
		switch {
		case last >= 0 && DisplayWidth(lines[last]+" "+name) <= width:
			lines[last] += " " + name
		case len(lines) >= height:
			return lines, len(names) - i
		default:
			lines = append(lines, hangingIndent+unless(i > 0, "also ")+name)
		}
	}
	return lines, 0
}
