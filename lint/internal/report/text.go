package report

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/fatih/color"

	"github.com/schedlint/schedlint/internal/model"
)

// A style is a colour and a weight. The empty one is plain text.
type style []color.Attribute

var (
	plain     = style{}
	strong    = style{color.Bold}
	failing   = style{color.Bold, color.FgRed}
	cautious  = style{color.Bold, color.FgYellow}
	passing   = style{color.Bold, color.FgGreen}
	helpful   = style{color.Bold, color.FgCyan}
	marginal  = style{color.FgBlue}
	insertion = style{color.FgGreen}
)

const (
	// narrowest is the least width that text is wrapped to.
	narrowest = 40
	// hanging indents the further lines of a heading or a help.
	hanging = "  "
	// tabSpaces stands for a tab in a snippet, whose width the terminal would otherwise choose.
	tabSpaces = "    "
)

// A printer writes the text format.
type printer struct {
	w     io.Writer
	color bool
	width int
	// gutter is the blank as wide as the line number of the entry being written.
	gutter string
	// paths are the files of that entry, which wrapping must not break.
	paths []string
}

func writeText(w io.Writer, r Report, s Settings) {
	if s.Quiet && !r.hasNews() {
		return
	}
	p := &printer{w: w, color: s.Color, width: math.MaxInt}
	if s.Width > 0 {
		p.width = max(s.Width, narrowest)
	}
	for _, finding := range r.Findings {
		p.finding(finding)
	}
	for _, group := range groupByCause(r.Unchecked) {
		p.uncheckedGroup(group)
	}
	for _, note := range r.Notes {
		p.prose(helpful, "note: ", hanging, plain, note)
	}
	if len(r.Notes) > 0 {
		p.line("")
	}
	p.summary(r)
}

// summary gives what was left out a line of its own, if one line cannot hold it all.
func (p *printer) summary(r Report) {
	parts := []string{r.summaryLine()}
	if len(parts[0]) > p.width {
		parts = strings.SplitAfterN(parts[0], ";", 2)
	}
	for _, part := range parts {
		p.prose(plain, "", hanging, summaryStyle(r), strings.TrimSpace(part))
	}
}

func summaryStyle(r Report) style {
	switch {
	case r.Summary.Errors > 0 || r.fatalCount() > 0:
		return failing
	case r.Summary.Warnings > 0 || len(r.Unchecked) > 0:
		return cautious
	}
	return passing
}

func (p *printer) finding(f Finding) {
	accent := cautious
	if f.Severity == model.Error {
		accent = failing
	}
	p.begin(f.where(), f.Target)
	for _, related := range f.Related {
		p.paths = append(p.paths, related.Location.File)
	}
	if f.Fix != nil {
		p.paths = append(p.paths, f.Fix.File)
	}
	p.prose(accent, fmt.Sprintf("%s[%s]: ", f.Severity, f.Rule), hanging, strong, f.Title)
	p.pointer(f.where())
	if f.Snippet != nil && f.Location.Line > 0 {
		p.snippet(*f.Snippet, f.Location.Line, accent)
	}
	for _, remark := range f.remarks() {
		p.remark(remark)
	}
	p.help(f.Help)
	p.line("")
}

// begin starts an entry about a place.
func (p *printer) begin(at Location, target string) {
	p.gutter = strings.Repeat(" ", max(2, len(strconv.Itoa(at.Line))))
	p.paths = []string{at.File, target}
}

func (p *printer) pointer(at Location) {
	p.line(p.gutter + p.paint(marginal, "--> ") + Printable(at.described()))
}

func (p *printer) remark(text string) {
	p.prose(marginal, p.gutter+" = ", p.gutter+"   ", plain, text)
}

func (p *printer) help(help string) {
	if help == "" {
		return
	}
	sentence, toCopy := splitHelp(help)
	p.prose(helpful, helpLabel, hanging, plain, sentence)
	for _, line := range toCopy {
		p.line(copyIndent + p.paint(insertion, Printable(line)))
	}
}

// snippet shows a line of the source, with carets under the value and the label beside or below them.
func (p *printer) snippet(s Snippet, line int, accent style) {
	bar := p.paint(marginal, p.gutter+" |")
	room := p.width - len(p.gutter+" | ")
	before, value, after := s.fitted(room)
	indent := strings.Repeat(" ", DisplayWidth(before))
	carets := indent + strings.Repeat("^", max(1, DisplayWidth(value)))

	p.line(bar)
	p.line(p.paint(marginal, fmt.Sprintf("%*d | ", len(p.gutter), line)) + before + value + after)
	label := Printable(s.Label)
	if len(carets)+1+DisplayWidth(label) <= room {
		carets = carets + " " + label
		label = ""
	}
	p.line(bar + " " + p.paint(accent, strings.TrimRight(carets, " ")))
	if label != "" {
		indent = indent[:max(0, min(len(indent), room-DisplayWidth(label)))]
		for _, part := range wrap(label, room, room, p.paths) {
			p.line(bar + " " + indent + p.paint(accent, part))
		}
	}
	p.line(bar)
}

// fitted makes the line printable and cuts it to room cells, giving up the value last.
func (s Snippet) fitted(room int) (before, value, after string) {
	show := func(text string) string { return Printable(strings.ReplaceAll(text, "\t", tabSpaces)) }
	before = show(s.Before)
	value = show(s.Value)
	after = show(strings.TrimRight(s.After, " \t\r\n"))
	roomAfter := min(DisplayWidth(after), len(ellipsis))
	before = keepEnd(before, max(room/3, room-DisplayWidth(value)-roomAfter))
	value = keepStart(value, room-DisplayWidth(before)-roomAfter)
	return before, value, keepStart(after, room-DisplayWidth(before+value))
}

// prose writes text after a label, and wraps it to further lines that start with indent.
func (p *printer) prose(labelStyle style, label, indent string, textStyle style, text string) {
	lead := p.paint(labelStyle, label)
	for _, part := range wrap(Printable(text), p.width-len(label), p.width-len(indent), p.paths) {
		p.line(lead + p.paint(textStyle, part))
		lead = indent
	}
}

// line is the one way out, since joining or wrapping printable texts can form a log command anew.
func (p *printer) line(text string) {
	fmt.Fprintln(p.w, defuse(text))
}

func (p *printer) paint(s style, text string) string {
	if !p.color || len(s) == 0 || text == "" {
		return text
	}
	brush := color.New(s...)
	brush.EnableColor()
	return brush.Sprint(defuse(text))
}
