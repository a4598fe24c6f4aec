// Package yamldoc reads YAML and JSON as kubectl does, into trees whose every value knows its position.
package yamldoc

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// A File is a text that values were read from.
type File struct {
	// Name is the path as reports show it: relative to the working directory, with slashes.
	Name string
	Text string
	// Rendered says that Text was made from the named file and is not its content, so that
	// its line numbers mean nothing to the user.
	Rendered bool
}

// Line returns the text of a line, counted from 1, without its line end.
func (f *File) Line(number int) string {
	for line := range strings.Lines(f.Text) {
		number--
		if number == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// PosAt returns the position of a byte offset.
func (f *File) PosAt(offset int) Pos {
	at := cursor{text: f.Text}
	at.advance(offset)
	return Pos{File: f, Line: int32(at.lines) + 1, Column: int32(at.columns) + 1}
}

// A Pos is a place in a file. Lines and columns count from 1, columns in characters; 0 is unknown.
type Pos struct {
	File         *File
	Line, Column int32
}

// String gives "file:line", or the file alone where the line would mislead.
func (p Pos) String() string {
	switch {
	case p.File == nil:
		return ""
	case p.File.Rendered || p.Line == 0:
		return p.File.Name
	}
	return fmt.Sprintf("%s:%d", p.File.Name, p.Line)
}

// An Error is a fault in the input at a known place.
type Error struct {
	Pos     Pos
	Message string
	cause   error
}

func (e *Error) Unwrap() error { return e.cause }

func (e *Error) Error() string {
	if e.Pos.File == nil {
		return e.Message
	}
	return e.Pos.String() + ": " + e.Message
}

// Errorf returns an *Error at the position.
func (p Pos) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &Error{Pos: p, Message: err.Error(), cause: errors.Unwrap(err)}
}

// Kind is the type that a value has for kubectl.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a number", "a string", "a list", "a map"}[k]
}

// Style is how a scalar was written.
type Style uint8

// The styles of scalar.
const (
	Plain Style = iota
	Quoted
	Literal
	Folded
)

// A Node is one value, with aliases and merge keys resolved and only the last of duplicate keys kept.
// Trees share nodes, so they are never changed. Every method accepts a nil Node, which is an absent value.
type Node struct {
	Pos
	Kind  Kind
	Style Style
	// Text is a scalar as typed, whatever its Kind.
	Text string
	// Content is a list's items, or a map's keys and values in turn.
	Content []*Node
}

// Is reports whether the node is present and of the kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// IsNull reports whether the value is absent or null, which the API server does not tell apart.
func (n *Node) IsNull() bool { return n == nil || n.Kind == Null }

// IsScalar reports whether the value is a boolean, a number or a string.
func (n *Node) IsScalar() bool { return !n.IsNull() && n.Kind < List }

// IsEmpty reports whether the value is absent, null, or an empty string, list or map.
func (n *Node) IsEmpty() bool { return n.IsNull() || n.Text == "" && len(n.Content) == 0 }

// Position is the node's position, or the zero Pos of an absent one.
func (n *Node) Position() Pos {
	if n == nil {
		return Pos{}
	}
	return n.Pos
}

// LastLine is the last line of a literal block, and as near as can be told that of another scalar.
func (n *Node) LastLine() int32 {
	if n.Style != Literal && n.Style != Folded {
		return n.Line
	}
	return n.Line + int32(strings.Count(strings.TrimRight(n.Text, "\n"), "\n")) + 1
}

// Entry returns a map's key and value nodes for a name, or nils.
func (n *Node) Entry(name string) (key, value *Node) {
	if n.Is(Map) {
		for i := 0; i < len(n.Content); i += 2 {
			if n.Content[i].Text == name {
				return n.Content[i], n.Content[i+1]
			}
		}
	}
	return nil, nil
}

// Get follows map keys down the tree.
func (n *Node) Get(names ...string) *Node {
	for _, name := range names {
		_, n = n.Entry(name)
	}
	return n
}

// Entries yields a map's keys and values in the order written.
func (n *Node) Entries() iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		if !n.Is(Map) {
			return
		}
		for i := 0; i < len(n.Content); i += 2 {
			if !yield(n.Content[i], n.Content[i+1]) {
				return
			}
		}
	}
}

// Items returns a list's items, and nothing for any other value.
func (n *Node) Items() []*Node {
	if !n.Is(List) {
		return nil
	}
	return n.Content
}

// Str returns a scalar as typed, and "" for any other value.
func (n *Node) Str() string {
	if !n.IsScalar() {
		return ""
	}
	return n.Text
}

// Strings returns the items of a list of scalars as typed.
func (n *Node) Strings() []string {
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, item.Str())
	}
	return texts
}

// StringMap returns a map of scalars as typed.
func (n *Node) StringMap() map[string]string {
	if !n.Is(Map) {
		return nil
	}
	texts := make(map[string]string, len(n.Content)/2)
	for key, value := range n.Entries() {
		texts[key.Text] = value.Str()
	}
	return texts
}

// IsTrue reports whether the value is the boolean true, in any YAML 1.1 spelling.
func (n *Node) IsTrue() bool {
	if !n.Is(Bool) {
		return false
	}
	value, _ := boolean(n.Text)
	return value
}

// Integer returns a whole number's value.
func (n *Node) Integer() (int64, bool) {
	if n.Is(Int) {
		value, err := strconv.ParseInt(strings.ReplaceAll(n.Text, "_", ""), 0, 64)
		return value, err == nil
	}
	if n.Is(Float) {
		value := n.float()
		return int64(value), float64(int64(value)) == value
	}
	return 0, false
}

func (n *Node) float() float64 {
	value, _ := strconv.ParseFloat(strings.ReplaceAll(n.Text, "_", ""), 64) // .inf and .nan have no JSON form.
	return value
}

// boolean knows YAML 1.1's spellings, which kubectl and Helm follow.
func boolean(text string) (value, ok bool) {
	switch text {
	case "true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON":
		return true, true
	case "false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}
