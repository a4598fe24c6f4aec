package yamledit

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// flow writes a value for a place inside brackets. JSON is spread over lines if the model, a
// neighbouring value, is.
func (e *editor) flow(value *yamldoc.Node, model *span, at int) string {
	switch {
	case !e.json:
		return Flow(value)
	case !spansLines(e.text, model.body, model.end):
		return inline(value, jsonScalar)
	}
	unit := ""
	if len(e.root.content) > 0 {
		unit = strings.TrimPrefix(indentation(e.text, e.root.content[0].start), indentation(e.text, e.root.start))
	}
	return indentedJSON(value, indentation(e.text, at), cmp.Or(unit, "  "))
}

// flowParts writes each item, or each key with its value.
func (e *editor) flowParts(more *yamldoc.Node, model *span, at int) []string {
	var parts []string
	for _, item := range more.Items() {
		parts = append(parts, e.flow(item, model, at))
	}
	for key, value := range more.Entries() {
		parts = append(parts, e.flow(key, model, at)+": "+e.flow(value, model, at))
	}
	return parts
}

func (e *editor) addFlow(s *span, more *yamldoc.Node) {
	if len(s.content) == 0 {
		e.insert(min(s.body+1, s.end), strings.Join(e.flowParts(more, s, s.body), ", "))
		return
	}
	last := s.last()
	lastStart := s.last().start
	model := s.last()
	if s.kind == yaml.MappingNode {
		lastStart = s.content[len(s.content)-2].start
		model = s
	}
	parts := e.flowParts(more, model, lastStart)
	comma := ","
	if last.isOmitted() {
		comma = " ," // Straight after a colon or a tag, a comma would be read as part of it.
	}
	if !startsLine(e.text, lastStart) {
		e.insert(last.end, comma+" "+strings.Join(parts, ", "))
		return
	}
	newLine := "\n" + indentation(e.text, lastStart)
	lines := newLine + strings.Join(parts, ","+newLine)
	next := nextToken(e.text, last.end)
	switch hasComma := hasAt(e.text, next, ","); {
	case hasComma && spansLines(e.text, next, s.end):
		e.insert(lineEnd(e.text, next), lines+",")
	case !hasComma && spansLines(e.text, last.end, s.end):
		e.insert(last.end, comma)
		e.insert(lineEnd(e.text, last.end), lines)
	default:
		e.insert(last.end, comma+lines)
	}
}

// removeFlow takes out an entry with one comma, and its line if nothing else stands there.
func (e *editor) removeFlow(s *span, i int) {
	from := s.content[i].start
	to := s.content[i+1].end
	if next := nextToken(e.text, to); hasAt(e.text, next, ",") {
		if strings.Contains(e.text[to:next], "#") {
			e.splice(next, next+1, "")
		} else {
			to = next + 1
		}
	} else if i > 0 {
		e.dropComma(s.content[i-1])
	}
	switch rest := skip(e.text, to, blanks); {
	case startsLine(e.text, from) && hasAt(e.text, rest, "\r\n"):
		e.splice(lineStart(e.text, from), nextLine(e.text, rest), "")
	case !startsLine(e.text, from) && hasAt(e.text, rest, "}#\r\n"):
		e.splice(skipBack(e.text, from, blanks), to, "")
	default:
		e.splice(from, rest, "")
	}
}

// dropComma takes the comma from what becomes the last entry, as JSON requires.
func (e *editor) dropComma(value *span) {
	if at := nextToken(e.text, value.end); hasAt(e.text, at, ",") {
		e.splice(at, at+1, "")
	}
}
