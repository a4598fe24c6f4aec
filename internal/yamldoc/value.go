package yamldoc

import (
	"maps"
	"slices"
	"strconv"
)

// Value returns the tree as encoding/json would hold it, for the libraries that take that form.
func (n *Node) Value() any {
	if n == nil {
		return nil
	}
	switch n.Kind {
	case Bool:
		return n.IsTrue()
	case Int, Float:
		if whole, ok := n.Integer(); ok {
			return float64(whole)
		}
		return n.float()
	case String:
		return n.Text
	case List:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = item.Value()
		}
		return items
	case Map:
		entries := make(map[string]any, len(n.Content)/2)
		for key, value := range n.Entries() {
			entries[key.canonical()] = value.Value()
		}
		return entries
	default:
		return nil
	}
}

// canonical is the text of a scalar once it has been through JSON: "true" for yes, "8" for 010.
func (n *Node) canonical() string {
	if whole, ok := n.Integer(); ok {
		return strconv.FormatInt(whole, 10)
	}
	switch n.Kind {
	case Bool:
		return strconv.FormatBool(n.IsTrue())
	case Float:
		return strconv.FormatFloat(n.float(), 'g', -1, 64)
	default:
		return n.Text
	}
}

// FromValue is the reverse of Value. Every node gets the same position.
func FromValue(value any, pos Pos) *Node {
	n := &Node{Pos: pos}
	switch v := value.(type) {
	case bool:
		n.Kind = Bool
		n.Text = strconv.FormatBool(v)
	case int:
		n.Kind = Int
		n.Text = strconv.Itoa(v)
	case int64:
		n.Kind = Int
		n.Text = strconv.FormatInt(v, 10)
	case float64:
		n.Kind = Float
		n.Text = strconv.FormatFloat(v, 'f', -1, 64)
	case string:
		n.Kind = String
		n.Text = v
	case []any:
		n.Kind = List
		for _, item := range v {
			n.Content = append(n.Content, FromValue(item, pos))
		}
	case map[string]any:
		n.Kind = Map
		for _, name := range slices.Sorted(maps.Keys(v)) {
			n.Content = append(n.Content, FromValue(name, pos), FromValue(v[name], pos))
		}
	}
	return n
}

// With returns a copy of a map in which the key has the value, or is gone if the value is nil.
// Anything but a map counts as an empty one.
func (n *Node) With(key, value *Node) *Node {
	changed := &Node{Pos: key.Pos, Kind: Map}
	if n.Is(Map) {
		changed.Pos = n.Pos
	}
	for k, v := range n.Entries() {
		if k.Text != key.Text {
			changed.Content = append(changed.Content, k, v)
		}
	}
	if value != nil {
		changed.Content = append(changed.Content, key, value)
	}
	return changed
}

// Merge lays one tree over another as Helm does with values files: maps merge, all else is replaced.
func Merge(base, over *Node) *Node {
	if over == nil {
		return base
	}
	if !base.Is(Map) || !over.Is(Map) {
		return over
	}
	for key, value := range over.Entries() {
		base = base.With(key, Merge(base.Get(key.Text), value))
	}
	return base
}
