package yamledit

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Flow writes a value on one line, such as {key: gpu, value: "true"}.
func Flow(n *yamldoc.Node) string { return inline(n, scalar) }

// Block writes a list or map as the lines of a document.
func Block(n *yamldoc.Node) string {
	return strings.TrimPrefix(layout{mapIndent: 2, listIndent: 2, itemIndent: 2}.lines(n, 0), "\n") + "\n"
}

func inline(n *yamldoc.Node, writeScalar func(*yamldoc.Node) string) string {
	if n.IsNull() || n.IsScalar() {
		return writeScalar(n)
	}
	var parts []string
	for _, item := range n.Items() {
		parts = append(parts, inline(item, writeScalar))
	}
	for key, value := range n.Entries() {
		parts = append(parts, writeScalar(key)+": "+inline(value, writeScalar))
	}
	open, closing := brackets(n)
	return open + strings.Join(parts, ", ") + closing
}

func brackets(n *yamldoc.Node) (open, closing string) {
	if n.Kind == yamldoc.Map {
		return "{", "}"
	}
	return "[", "]"
}

// verbatim is a value that is written as given, such as an alias.
func verbatim(text string) *yamldoc.Node { return &yamldoc.Node{Kind: yamldoc.Int, Text: text} }

func scalar(n *yamldoc.Node) string {
	switch {
	case n.IsNull():
		return "null"
	case n.Kind != yamldoc.String || isPlain(n.Text):
		return n.Text
	}
	return strconv.Quote(n.Text) // Go's escapes are among YAML's.
}

var (
	plainText = regexp.MustCompile(`^[\pL\pN_/]([ :]?[\pL\pN_/.=*+@-])*$`)
	// Some readers of YAML 1.1 take these for dates or for numbers in base 60, or drop the underscores.
	numberLike = regexp.MustCompile(`^(\d{4}-\d\d?-\d|\d[\d_:]*(\.[\d_]*)?$)`)
)

// isPlain reports whether a string stays itself without quotes, in block and in flow style.
func isPlain(text string) bool {
	if !plainText.MatchString(text) || numberLike.MatchString(text) {
		return false
	}
	roots, err := yamldoc.ParseAll(&yamldoc.File{Text: text})
	return err == nil && len(roots) == 1 && roots[0].Kind == yamldoc.String
}

func jsonScalar(n *yamldoc.Node) string {
	if n.IsScalar() && n.Kind != yamldoc.String && json.Valid([]byte(n.Text)) {
		return n.Text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(n.Value()) // What cannot be encoded leaves a gap, and the result is then refused.
	return strings.TrimSpace(text.String())
}

// indentedJSON writes a value that starts on a line with the given indentation.
func indentedJSON(n *yamldoc.Node, indent, unit string) string {
	if n == nil || len(n.Content) == 0 {
		return inline(n, jsonScalar)
	}
	var parts []string
	for _, item := range n.Items() {
		parts = append(parts, indentedJSON(item, indent+unit, unit))
	}
	for key, value := range n.Entries() {
		parts = append(parts, jsonScalar(key)+": "+indentedJSON(value, indent+unit, unit))
	}
	open, closing := brackets(n)
	return open + "\n" + indent + unit + strings.Join(parts, ",\n"+indent+unit) + "\n" + indent + closing
}

// A layout is a way to write block style.
type layout struct {
	// mapIndent and listIndent are how far a key and a dash stand to the right of their parent key, and
	// itemIndent how far an item stands to the right of its dash.
	mapIndent, listIndent, itemIndent int
	flowItems, literals               bool
}

// lines writes a list or map with its dashes or keys at the column. Each line starts with its break.
func (l layout) lines(n *yamldoc.Node, column int) string {
	var text strings.Builder
	for _, item := range n.Items() {
		text.WriteString("\n" + pad(column) + "-" + pad(l.itemIndent-1) + l.item(item, column))
	}
	for key, value := range n.Entries() {
		head, below := l.value(value, column)
		text.WriteString("\n" + pad(column) + scalar(key) + ":" + head + below)
	}
	return text.String()
}

func (l layout) item(n *yamldoc.Node, dashColumn int) string {
	switch {
	case n == nil || l.flowItems:
		return Flow(n)
	case len(n.Content) > 0:
		return strings.TrimLeft(l.lines(n, dashColumn+l.itemIndent), spaces)
	}
	head, below := l.value(n, dashColumn)
	return head[1:] + below
}

// value returns what follows the colon of a key at the column: on the key's line, and below it.
func (l layout) value(n *yamldoc.Node, keyColumn int) (head, below string) {
	switch {
	case n.Is(yamldoc.Map) && len(n.Content) > 0:
		return "", l.lines(n, keyColumn+l.mapIndent)
	case n.Is(yamldoc.List) && len(n.Content) > 0:
		return "", l.lines(n, keyColumn+l.listIndent)
	case !l.literals || !n.Is(yamldoc.String) || !fitsLiteral(n.Text):
		return " " + Flow(n), ""
	}
	text, endsLine := strings.CutSuffix(n.Text, "\n")
	head = " |"
	if !endsLine {
		head = " |-"
	}
	return head, literalLines(strings.Split(text, "\n"), keyColumn+l.mapIndent)
}

func fitsLiteral(text string) bool {
	return strings.Contains(text, "\n") && !hasAt(text, 0, spaces) && !strings.HasSuffix(text, "\n\n") &&
		!strings.ContainsFunc(text, func(char rune) bool { return char != '\n' && char != '\t' && !unicode.IsGraphic(char) })
}

func literalLines(lines []string, column int) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString("\n")
		if line != "" {
			text.WriteString(pad(column) + line)
		}
	}
	return text.String()
}
