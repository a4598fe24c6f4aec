package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// layout follows the nearest lists and maps that are written in block style.
func (e *editor) layout() layout {
	l := layout{mapIndent: 2, itemIndent: 2, literals: e.literals}
	if nested, indent := e.nearest(yaml.MappingNode); nested != nil {
		l.mapIndent = max(indent, 1)
	}
	l.listIndent = l.mapIndent
	if list, indent := e.nearest(yaml.SequenceNode); list != nil {
		l.listIndent = indent
		l.itemIndent = e.itemIndent(list)
	}
	return l
}

// nearest finds a list or map in block style under a key, and how far it is indented from that key.
func (e *editor) nearest(kind yaml.Kind) (*span, int) {
	for _, s := range slices.Backward(e.trail) {
		if found, indent := e.firstNested(s, kind); found != nil {
			return found, indent
		}
	}
	return nil, 0
}

func (e *editor) firstNested(s *span, kind yaml.Kind) (*span, int) {
	if s.isFlow() {
		return nil, 0
	}
	for _, child := range s.content {
		if s.kind == yaml.MappingNode && child.kind == kind && !child.isFlow() {
			return child, column(e.text, child.body) - column(e.text, s.body)
		}
		if found, indent := e.firstNested(child, kind); found != nil {
			return found, indent
		}
	}
	return nil, 0
}

func (e *editor) itemIndent(list *span) int {
	if first := list.content[0]; !spansLines(e.text, list.body, first.start) {
		return max(first.start-list.body, 2)
	}
	return 2
}

// writeRoot fills a text that holds only comments, or a null.
func (e *editor) writeRoot(value *yamldoc.Node) {
	lines := e.layout().lines(value, 0)
	switch {
	case e.root == nil && lineStart(e.text, len(e.text)) == len(e.text):
		e.insert(len(e.text), strings.TrimPrefix(lines, "\n")+"\n")
	case e.root == nil:
		e.insert(len(e.text), lines)
	case column(e.text, e.root.start) == 0 && lineEnd(e.text, e.root.end) == e.root.end:
		e.splice(e.root.start, e.root.end, strings.TrimPrefix(lines, "\n"))
	default:
		e.splice(skipBack(e.text, e.root.start, blanks), e.root.end, "")
		e.insert(lineEnd(e.text, e.root.end), lines)
	}
}

func (e *editor) addBlock(s *span, more *yamldoc.Node) {
	l := e.layout()
	indent := column(e.text, s.body)
	if s.kind == yaml.SequenceNode {
		l.itemIndent = e.itemIndent(s)
		l.flowItems = s.last().isFlow()
	}
	// Comments that are indented under the last entry belong to it.
	at := lineEnd(e.text, s.end)
	for next := nextLine(e.text, at); len(indentation(e.text, next)) > indent && next > at; next = nextLine(e.text, at) {
		if !hasAt(e.text, skip(e.text, next, blanks), "#") {
			break
		}
		at = lineEnd(e.text, next)
	}
	if last := s.lastLeaf(); last.isBlockScalar() && last.end == len(e.text) {
		e.stripNewline(last)
	}
	e.insert(at, l.lines(more, indent))
}

// stripNewline keeps a block scalar that ended the file from gaining a newline when lines follow it.
func (e *editor) stripNewline(s *span) {
	if header := e.text[s.body:skipUntil(e.text, s.body, spaces+"#")]; !strings.Contains(header, "-") {
		e.splice(s.body, s.body+len(header), strings.ReplaceAll(header, "+", "")+"-")
	}
}

// replaceBlock writes the value of a key. A comment after the old value stays on the key's line.
func (e *editor) replaceBlock(parent *span, i int, value *yamldoc.Node) {
	s := parent.content[i]
	colon := afterColon(e.text, parent.content[i-1])
	head, below := e.layout().value(value, column(e.text, parent.body))
	from := skipBack(e.text, s.start, spaces)
	switch {
	case s.isBlockScalar():
		e.splice(s.start, skipUntil(e.text, s.body, spaces+"#"), strings.TrimSpace(head))
		e.splice(lineEnd(e.text, s.body), s.end, below)
		return
	case head != "" && s.start < s.end:
		e.splice(s.start, s.end, head[1:])
	case s.anchor != "":
		e.splice(skipBack(e.text, s.body, blanks), s.end, "")
	default:
		// What stands between the colon and the value can only be comments.
		e.splice(max(from, colon), s.end, head)
	}
	e.insert(lineEnd(e.text, s.end), below)
}

// spliceLiteral rewrites just the changed lines of a literal block, and reports whether it could.
func (e *editor) spliceLiteral(s *span, value *yamldoc.Node) bool {
	if s.style&yaml.LiteralStyle == 0 || !value.Is(yamldoc.String) || !e.literals ||
		strings.HasSuffix(s.value, "\n") != strings.HasSuffix(value.Text, "\n") {
		return false
	}
	old := strings.Split(strings.TrimSuffix(s.value, "\n"), "\n")
	lines := strings.Split(strings.TrimSuffix(value.Text, "\n"), "\n")
	// ends[i] is the end of the line before old[i].
	ends := []int{lineEnd(e.text, s.body)}
	indent := -1
	for i, line := range old {
		start := nextLine(e.text, ends[i])
		ends = append(ends, lineEnd(e.text, start))
		if indent < 0 && line != "" {
			indent = ends[i+1] - start - len(line)
		}
	}
	if indent < 0 {
		return false
	}
	for len(old) > 0 && len(lines) > 0 && old[0] == lines[0] {
		old = old[1:]
		lines = lines[1:]
		ends = ends[1:]
	}
	for len(old) > 0 && len(lines) > 0 && old[len(old)-1] == lines[len(lines)-1] {
		old = old[:len(old)-1]
		lines = lines[:len(lines)-1]
	}
	e.splice(ends[0], ends[len(old)], literalLines(lines, indent))
	return true
}

// removeBlock takes out an entry, and leaves a comment that followed it on its line.
func (e *editor) removeBlock(s *span, i int) {
	from := s.content[i].start
	to := s.content[i+1].end
	rest := skip(e.text, to, blanks)
	switch {
	case len(s.content) == 2:
		e.splice(from, to, "{}")
	case hasAt(e.text, rest, "#"):
		e.splice(from, rest, "")
	case !startsLine(e.text, from):
		// The first key of a list item shares its line with the dash, where the next one moves up.
		e.splice(from, skip(e.text, to, spaces), "")
	case rest == len(e.text) && i > 0 && !s.content[i-1].lastLeaf().isBlockScalar():
		e.splice(skipBack(e.text, lineStart(e.text, from), "\r\n"), rest, "")
	default:
		e.splice(lineStart(e.text, from), nextLine(e.text, to), "")
	}
}
