package yamledit

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A source is one document and where each of its values is written.
type source struct {
	text string
	// root is nil where the text holds only comments.
	root *span
	json bool
}

// A span is a value as written. Unlike a yamldoc.Node, it has an end, and its aliases, merge keys and
// duplicate keys are still there.
type span struct {
	kind  yaml.Kind
	style yaml.Style
	// value is a scalar's meaning, or the name that an alias refers to.
	value, anchor string
	// start is before the anchor and tag, body after them. An omitted value starts and ends after its
	// colon or dash.
	start, body, end int
	content          []*span
}

func (s *span) isFlow() bool        { return s.style&yaml.FlowStyle != 0 }
func (s *span) isBlockScalar() bool { return s.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }
func (s *span) isOmitted() bool     { return s.body == s.end }
func (s *span) last() *span         { return s.content[len(s.content)-1] }

// lastLeaf is the value that the span's text ends with.
func (s *span) lastLeaf() *span {
	for len(s.content) > 0 && !s.isFlow() {
		s = s.last()
	}
	return s
}

func newSource(text string, hasDocument bool) (*source, error) {
	s := &source{text: text}
	if !hasDocument {
		return s, nil
	}
	s.json = hasAt(text, skip(text, 0, spaces), "{[") && json.Valid([]byte(text))
	if s.json {
		s.root = jsonSpan(text, 0)
		return s, nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, err
	}
	if len(document.Content) > 0 {
		s.root = (&locator{text: text, line: 1, column: 1}).span(document.Content[0])
	}
	return s, nil
}

// jsonSpan reads the next value of a valid JSON text, not all of which is valid YAML.
func jsonSpan(text string, at int) *span {
	at = skip(text, at, spaces+",:")
	s := &span{kind: yaml.ScalarNode, start: at, body: at}
	switch text[at] {
	case '"':
		s.style = yaml.DoubleQuotedStyle
		s.end = quotedEnd(text, at)
		_ = json.Unmarshal([]byte(text[at:s.end]), &s.value) // The whole text is valid.
	case '{', '[':
		s.kind = yaml.SequenceNode
		s.style = yaml.FlowStyle
		if text[at] == '{' {
			s.kind = yaml.MappingNode
		}
		for at = skip(text, at+1, spaces); !hasAt(text, at, "}]"); at = skip(text, s.last().end, spaces) {
			s.content = append(s.content, jsonSpan(text, at))
		}
		s.end = at + 1
	default:
		s.end = skipUntil(text, at, spaces+",}]")
	}
	return s
}

// A locator finds the extent of the library's nodes, which know only the line and column of their start.
type locator struct {
	text                 string
	offset, line, column int
}

// seek counts lines as the library does. Nodes come in the order written, so it only moves forward.
func (l *locator) seek(n *yaml.Node) int {
	for l.offset < len(l.text) && (l.line < n.Line || l.line == n.Line && l.column < n.Column) {
		char, size := utf8.DecodeRuneInString(l.text[l.offset:])
		if strings.HasPrefix(l.text[l.offset:], "\r\n") {
			size = 2
		}
		l.offset += size
		l.column++
		if strings.ContainsRune("\r\n\u0085\u2028\u2029", char) {
			l.line++
			l.column = 1
		}
	}
	return l.offset
}

func isOmitted(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
}

func (l *locator) span(n *yaml.Node) *span {
	s := &span{kind: n.Kind, style: n.Style, value: n.Value, anchor: n.Anchor, start: l.seek(n)}
	s.body = l.afterProperties(n, s.start)
	if !isOmitted(n) {
		s.body = nextToken(l.text, s.body)
	}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 1 && isOmitted(child) && child.Anchor == "" && child.Style == 0 {
			// The library places an omitted value at whatever comes next.
			at := afterColon(l.text, s.last())
			s.content = append(s.content, &span{kind: yaml.ScalarNode, start: at, body: at, end: at})
		} else {
			s.content = append(s.content, l.span(child))
		}
	}
	s.end = l.end(s)
	return s
}

// afterProperties skips the node's own anchor and tag, and not those of its first key.
func (l *locator) afterProperties(n *yaml.Node, at int) int {
	for _, has := range []bool{n.Anchor != "", n.Style&yaml.TaggedStyle != 0} {
		switch next := nextToken(l.text, at); {
		case has && hasAt(l.text, next, "&"):
			at = min(next+1+len(n.Anchor), len(l.text))
		case has && hasAt(l.text, next, "!"):
			at = skipUntil(l.text, next, spaces)
		}
	}
	return at
}

// afterColon is the offset after a key's colon, or after the key itself if it has none, as in {a, b}.
func afterColon(text string, key *span) int {
	if at := nextToken(text, key.end); hasAt(text, at, ":") {
		return at + 1
	}
	return key.end
}

func (l *locator) end(s *span) int {
	switch {
	case s.kind == yaml.AliasNode:
		return min(s.body+1+len(s.value), len(l.text))
	case s.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return quotedEnd(l.text, s.body)
	case s.isBlockScalar():
		return blockScalarEnd(l.text, s)
	case s.kind == yaml.ScalarNode:
		return wordsEnd(l.text, s.body, s.value)
	case len(s.content) > 0 && !s.isBracketed():
		return max(s.last().end, s.body)
	}
	at := min(s.body+1, len(l.text))
	if len(s.content) > 0 {
		at = max(at, s.last().end)
	}
	for at = nextToken(l.text, at); hasAt(l.text, at, ",:"); {
		at = nextToken(l.text, at+1)
	}
	return min(at+1, len(l.text))
}

// isBracketed is false for block style, and for the map with no braces in [key: value].
func (s *span) isBracketed() bool {
	return s.isFlow() && (len(s.content) == 0 || s.content[0].start > s.body)
}

func quotedEnd(text string, at int) int {
	for i := at + 1; i < len(text); i++ {
		switch quote := text[at]; {
		case quote == '"' && text[i] == '\\', quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return len(text)
}

// wordsEnd finds the end of an unquoted scalar, whose text differs from its value only in white space.
func wordsEnd(text string, at int, value string) int {
	for word := range strings.FieldsFuncSeq(value, func(char rune) bool { return strings.ContainsRune(spaces, char) }) {
		i := strings.Index(text[at:], word)
		if i < 0 {
			break
		}
		at += i + len(word)
	}
	return at
}

// blockScalarEnd is the end of the last line that counts towards the value, even if it is blank.
func blockScalarEnd(text string, s *span) int {
	at := lineEnd(text, wordsEnd(text, lineEnd(text, s.body), s.value))
	words := strings.TrimRight(s.value, spaces)
	blankLines := strings.Count(strings.TrimSuffix(s.value[len(words):], "\n"), "\n")
	if words == "" && s.value != "" {
		blankLines++
	}
	for range blankLines {
		at = lineEnd(text, nextLine(text, at))
	}
	return at
}
