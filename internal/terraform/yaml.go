package terraform

import (
	"sort"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Documents parses a text as YAML or JSON, and returns the list of its documents. Each value has its place in
// the template or file that the text came from. The list is unknown if the text does not parse.
func (v *Value) Documents() *Value {
	switch {
	case v.IsNull():
		return nil
	case v.encoded != nil:
		return newList(v.pos, v.encoded)
	case v.Unknown() && v.pieces == nil:
		return v
	}
	file := &yamldoc.File{Text: v.PartialText()}
	if len(file.Text) > maxDecodedSize {
		// This is no error, since a bundle of CRDs may be that large.
		return unknown(v.pos, "a text that is too large to decode at "+v.pos.String())
	}
	roots, err := yamldoc.ParseAll(file)
	if err != nil && v.Unknown() {
		return unknownFrom(v.pos, v)
	}
	if err != nil {
		return failure(v.pos, "the text is not valid YAML")
	}
	decoder := nodeDecoder{locate: newTextMap(file.Text, v.textPieces()).locate, text: v}
	var documents []*Value
	for _, root := range roots {
		documents = append(documents, decoder.decode(root))
	}
	return newList(v.pos, documents...).from(v)
}

// A textMap finds where each part of a text was written.
type textMap struct {
	pieces []piece
	// The offsets at which each piece and each line starts.
	pieceStarts, lineStarts []int
}

func newTextMap(joined string, pieces []piece) textMap {
	m := textMap{pieces: pieces, pieceStarts: []int{0}, lineStarts: []int{0}}
	for i, p := range pieces[:len(pieces)-1] {
		m.pieceStarts = append(m.pieceStarts, m.pieceStarts[i]+len(p.text))
	}
	for line := range strings.Lines(joined) {
		m.lineStarts = append(m.lineStarts, m.lineStarts[len(m.lineStarts)-1]+len(line))
	}
	return m
}

func (m textMap) locate(inText yamldoc.Pos) yamldoc.Pos {
	line := min(max(int(inText.Line), 1), len(m.lineStarts))
	offset := m.lineStarts[line-1] + max(int(inText.Column)-1, 0)
	i := sort.SearchInts(m.pieceStarts, offset+1) - 1
	p := m.pieces[i]
	if !p.verbatim {
		return p.pos
	}
	firstLine := sort.SearchInts(m.lineStarts, m.pieceStarts[i]+1)
	return yamldoc.Pos{File: p.pos.File, Line: p.pos.Line + int32(max(line-firstLine, 0))}
}

// A nodeDecoder turns parsed YAML or JSON into values.
type nodeDecoder struct {
	locate func(yamldoc.Pos) yamldoc.Pos
	// text is what was parsed, if it may hold placeholders.
	text *Value
}

// fromNode keeps the node's own positions.
func fromNode(n *yamldoc.Node) *Value {
	return nodeDecoder{locate: func(pos yamldoc.Pos) yamldoc.Pos { return pos }}.decode(n)
}

func (d nodeDecoder) isUnknown(n *yamldoc.Node) bool {
	return d.text.Unknown() && strings.Contains(n.Text, Placeholder)
}

func (d nodeDecoder) decode(n *yamldoc.Node) *Value {
	pos := d.locate(n.Pos)
	if d.isUnknown(n) {
		return unknownFrom(pos, d.text)
	}
	switch n.Kind {
	case yamldoc.List:
		list := emptyCollection(pos, listKind)
		for _, item := range n.Items() {
			list.items = append(list.items, d.decode(item))
		}
		return list.finish()
	case yamldoc.Map:
		object := emptyCollection(pos, mapKind)
		for key, value := range n.Entries() {
			if d.isUnknown(key) {
				object.openBy(d.text)
			} else {
				object.entries[key.Text] = d.decode(value)
			}
		}
		return object.finish()
	}
	return scalar(pos, plainScalar(n))
}

func plainScalar(n *yamldoc.Node) cty.Value {
	switch n.Kind {
	case yamldoc.Null:
		return cty.NullVal(cty.DynamicPseudoType)
	case yamldoc.Bool:
		return cty.BoolVal(n.IsTrue())
	case yamldoc.Int, yamldoc.Float:
		if whole, ok := n.Integer(); ok {
			return cty.NumberIntVal(whole)
		}
		if parsed, err := cty.ParseNumberVal(n.Text); err == nil && !isHugeNumber(parsed) {
			return parsed
		}
	}
	return cty.StringVal(n.Text)
}

// Node returns the value as YAML, with Placeholder for what is unknown. Members that only may exist are left out.
func (v *Value) Node() *yamldoc.Node {
	n := &yamldoc.Node{Pos: v.Pos(), Text: v.Text()}
	switch {
	case v.IsNull():
	case v.Unknown():
		n.Kind = yamldoc.String
		n.Text = Placeholder
	case v.IsList():
		n.Kind = yamldoc.List
		for _, item := range v.items {
			n.Content = append(n.Content, item.Node())
		}
	case v.IsMap():
		n.Kind = yamldoc.Map
		for name, entry := range v.Entries() {
			n.Content = append(n.Content, yamldoc.FromValue(name, entry.pos), entry.Node())
		}
	case v.plain.Type() == cty.Bool:
		n.Kind = yamldoc.Bool
	case v.plain.Type() == cty.Number:
		n.Kind = yamldoc.Float
	default:
		n.Kind = yamldoc.String
	}
	return n
}
