package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fatih/color"

	"github.com/schedlint/schedlint/internal/model"
)

// A style is a colour and a weight. The empty one is plain text.
type style []color.Attribute

var (
	plainStyle     = style{}
	boldStyle      = style{color.Bold}
	errorStyle     = style{color.Bold, color.FgRed}
	warningStyle   = style{color.Bold, color.FgYellow}
	successStyle   = style{color.Bold, color.FgGreen}
	helpStyle      = style{color.Bold, color.FgCyan}
	marginStyle    = style{color.FgBlue}
	insertionStyle = style{color.FgGreen}
)

const (
	// minWidth is the width that text is wrapped to on an even narrower terminal.
	minWidth = 40
	// hangingIndent starts the continuation lines of a heading or a help.
	hangingIndent = "  "
	// tabSpaces replaces a tab in a snippet. A tab's width varies, so the carets would not line up.
	tabSpaces = "    "
)

// A printer writes the text format.
type printer struct {
	w     io.Writer
	color bool
	width int
	// gutter is the left margin: as many spaces as the current entry's line number has digits.
	gutter string
	// paths are the files that the current entry names. They are never split across lines.
	paths []string
	// height counts the lines of the current entry.
	height int
}

func writeText(w io.Writer, r Report, s Settings) {
	if s.Quiet && !r.hasContent() {
		return
	}
	p := &printer{w: w, color: s.Color, width: math.MaxInt}
	if s.Width > 0 {
		p.width = max(s.Width, minWidth)
	}
	for _, b := range blocksOf(r.Findings) {
		p.block(b)
	}
	// A hook runs at each commit, so a quiet report only counts what was unchecked before the change too.
	p.unchecked(slices.DeleteFunc(slices.Clone(r.Unchecked), func(u Unchecked) bool {
		return s.Quiet && u.Existing && !u.Fatal
	}))
	for _, note := range r.Notes {
		p.prose(helpStyle, "note: ", hangingIndent, plainStyle, note)
	}
	if len(r.Notes) > 0 {
		p.line("")
	}
	if r.Since != nil {
		p.prose(plainStyle, "", hangingIndent, plainStyle, r.sinceLine())
	}
	p.summary(r)
}

// summary writes the last line. If it is too long, it is split before the count of unchecked entries.
func (p *printer) summary(r Report) {
	parts := []string{r.summaryLine()}
	if len(parts[0]) > p.width {
		parts = strings.SplitAfterN(parts[0], ";", 2)
	}
	for _, part := range parts {
		p.prose(plainStyle, "", hangingIndent, summaryStyle(r), strings.TrimSpace(part))
	}
}

func summaryStyle(r Report) style {
	switch {
	case r.Summary.Errors > 0 || r.fatalCount() > 0:
		return errorStyle
	case r.Summary.Warnings > 0 || len(r.Unchecked) > 0:
		return warningStyle
	}
	return successStyle
}

func (p *printer) block(b block) {
	f := b.example()
	accent := warningStyle
	if f.Severity == model.Error {
		accent = errorStyle
	}
	p.begin(f.shownLocation(), f.Target)
	for _, related := range f.Related {
		p.paths = append(p.paths, related.Location.File)
	}
	if f.Fix != nil {
		p.paths = append(p.paths, f.Fix.File)
	}
	p.prose(accent, fmt.Sprintf("%s[%s]: ", f.Severity, f.Rule), hangingIndent, boldStyle, b.title())
	p.location(f.shownLocation())
	if f.hasSnippet() {
		p.snippet(*f.Snippet, f.Location.Line, accent)
	}
	for _, detail := range b.sharedDetails() {
		p.detail(detail)
	}
	p.help(b.help())
	if len(b) > 1 {
		p.workloads(b.members(), blockHeight-p.height)
	}
	p.line("")
}

// begin sets the margin and the paths for a new entry.
func (p *printer) begin(at Location, target string) {
	p.gutter = strings.Repeat(" ", max(2, len(strconv.Itoa(at.Line))))
	p.paths = []string{at.File, target}
	p.height = 0
}

func (p *printer) location(at Location) {
	p.line(p.gutter + p.paint(marginStyle, "--> ") + Printable(at.withFlag()))
}

func (p *printer) detail(text string) {
	p.prose(marginStyle, p.gutter+" = ", p.gutter+"   ", plainStyle, text)
}

func (p *printer) help(help string) {
	if help == "" {
		return
	}
	sentence, toCopy := splitHelp(help)
	p.prose(helpStyle, helpLabel, hangingIndent, plainStyle, sentence)
	for _, line := range toCopy {
		p.line(copyIndent + p.paint(insertionStyle, Printable(line)))
	}
}

// snippet shows a line of the source, with carets under the value and the label beside or below them.
func (p *printer) snippet(s Snippet, line int, accent style) {
	bar := p.paint(marginStyle, p.gutter+" |")
	width := p.width - len(p.gutter+" | ")
	before, value, after := s.fitted(width)
	indent := strings.Repeat(" ", DisplayWidth(before))
	carets := indent + strings.Repeat("^", max(1, DisplayWidth(value)))

	p.line(bar)
	p.line(p.paint(marginStyle, fmt.Sprintf("%*d | ", len(p.gutter), line)) + before + value + after)
	label := Printable(s.Label)
	if len(carets)+1+DisplayWidth(label) <= width {
		carets = carets + " " + label
		label = ""
	}
	p.line(bar + " " + p.paint(accent, strings.TrimRight(carets, " ")))
	if label != "" {
		// The label starts under the carets, or further left if it would not fit there.
		spare := max(0, width-DisplayWidth(label))
		indent = indent[:min(len(indent), spare)]
		for _, part := range wrap(label, width, width, p.paths) {
			p.line(bar + " " + indent + p.paint(accent, part))
		}
	}
	p.line(bar)
}

// fitted makes the line printable and shortens it to the width. The text around the value is cut first.
func (s Snippet) fitted(width int) (before, value, after string) {
	show := func(text string) string { return Printable(strings.ReplaceAll(text, "\t", tabSpaces)) }
	before = show(s.Before)
	value = show(s.Value)
	after = show(strings.TrimRight(s.After, " \t\r\n"))
	widthAfter := min(DisplayWidth(after), len(ellipsis))
	before = keepEnd(before, max(width/3, width-DisplayWidth(value)-widthAfter))
	value = keepStart(value, width-DisplayWidth(before)-widthAfter)
	return before, value, keepStart(after, width-DisplayWidth(before+value))
}

// prose writes a label and a text. The text is wrapped, and its continuation lines start with indent.
func (p *printer) prose(labelStyle style, label, indent string, textStyle style, text string) {
	lead := p.paint(labelStyle, label)
	for _, part := range wrap(Printable(text), p.width-len(label), p.width-len(indent), p.paths) {
		p.line(lead + p.paint(textStyle, part))
		lead = indent
	}
}

// line writes all output. It escapes log commands again, because joining or wrapping safe texts can form one.
func (p *printer) line(text string) {
	fmt.Fprintln(p.w, escapeLogCommands(text))
	p.height++
}

func (p *printer) paint(s style, text string) string {
	if !p.color || len(s) == 0 || text == "" {
		return text
	}
	painter := color.New(s...)
	painter.EnableColor()
	return painter.Sprint(escapeLogCommands(text))
}
