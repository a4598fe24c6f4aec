package yamldoc

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode/utf8"
)

// splitJSON cuts a stream of JSON objects, and reports false for any other text. The YAML library knows
// neither such streams nor all of JSON's escapes, so JSON has its own reader, as it has in kubectl.
func splitJSON(file *File) ([]Document, bool) {
	if !strings.HasPrefix(strings.TrimLeft(file.Text, " \t\r\n"), "{") {
		return nil, false
	}
	var documents []Document
	decoder := json.NewDecoder(strings.NewReader(file.Text))
	at := cursor{text: file.Text}
	for {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		end := int(decoder.InputOffset())
		start := end - len(value)
		at.advance(start)
		documents = append(documents, Document{
			File: file, Offset: start, Text: file.Text[start:end],
			LinesAbove: int32(at.lines), FirstColumn: int32(at.columns), IsJSON: true,
		})
	}
}

// A cursor counts the lines and characters before an offset that only grows.
type cursor struct {
	text                   string
	offset, lines, columns int
}

func (c *cursor) advance(offset int) {
	passed := c.text[c.offset:offset]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		c.lines += strings.Count(passed, "\n")
		c.columns = 0
		passed = passed[last+1:]
	}
	c.offset = offset
	c.columns += utf8.RuneCountInString(passed)
}

type jsonReader struct {
	*builder
	decoder *json.Decoder
	at      cursor
}

func (b *builder) fromJSON() (*Node, error) {
	text := b.document.Text
	r := jsonReader{b, json.NewDecoder(strings.NewReader(text)), cursor{text: text, columns: int(b.document.FirstColumn)}}
	r.decoder.UseNumber()
	return r.value(0)
}

func (r *jsonReader) value(depth int) (*Node, error) {
	rest := strings.TrimLeft(r.at.text[r.decoder.InputOffset():], " \t\r\n,:")
	r.at.advance(len(r.at.text) - len(rest))
	n := &Node{Pos: r.pos(r.at.lines+1, r.at.columns+1)}
	if depth > MaxDepth {
		return nil, tooDeep(n.Pos)
	}
	token, err := r.decoder.Token()
	if err != nil {
		return nil, n.Errorf("invalid JSON: %v", err)
	}
	switch t := token.(type) {
	case bool:
		return FromValue(t, n.Pos), nil
	case string:
		n.Kind = String
		n.Style = Quoted
		n.Text = t
	case json.Number:
		n.Kind = Int
		n.Text = t.String()
		if strings.ContainsAny(n.Text, ".eE") {
			n.Kind = Float
		}
	case json.Delim:
		return n, r.collection(n, t == '{', depth)
	}
	return n, nil
}

func (r *jsonReader) collection(n *Node, isMap bool, depth int) error {
	n.Kind = List
	for r.decoder.More() {
		child, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		n.Content = append(n.Content, child)
	}
	if _, err := r.decoder.Token(); err != nil {
		return n.Errorf("invalid JSON: %v", err)
	}
	if isMap {
		return r.finishMap(n)
	}
	return nil
}
