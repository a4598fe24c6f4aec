package yamldoc

import (
	"slices"
	"strconv"
	"strings"
)

// A Step leads from a map to a value by Key, or from a list to an item by Index.
type Step struct {
	Key     string
	Index   int
	IsIndex bool
}

// A Path leads down a tree. Its methods return new paths and leave the receiver alone.
type Path []Step

// Keys makes a path of map keys.
func Keys(names ...string) Path { return Path(nil).Key(names...) }

// Key extends the path by map keys.
func (p Path) Key(names ...string) Path {
	longer := append(make(Path, 0, len(p)+len(names)), p...)
	for _, name := range names {
		longer = append(longer, Step{Key: name})
	}
	return longer
}

// Index extends the path by a list index.
func (p Path) Index(i int) Path { return append(slices.Clip(p), Step{Index: i, IsIndex: true}) }

// Join extends the path by another.
func (p Path) Join(rest Path) Path { return slices.Concat(p, rest) }

// HasPrefix reports whether the path is prefix or leads through it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// String writes the path as "a.b[0].c".
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch {
		case step.IsIndex:
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case i > 0:
			b.WriteString("." + step.Key)
		default:
			b.WriteString(step.Key)
		}
	}
	return b.String()
}

// At returns the value that the path leads to, or nil.
func (n *Node) At(path Path) *Node {
	for _, step := range path {
		_, n = n.step(step)
	}
	return n
}

// Nearest returns the node to point a reader at for a path: the scalar itself, the key of a list or
// map, and where the path leaves the tree, the last key on it. It is nil if the first step fails.
func (n *Node) Nearest(path Path) *Node {
	var nearest *Node
	for _, step := range path {
		key, value := n.step(step)
		if value == nil {
			break
		}
		n = value
		nearest = key
		if key == nil || value.IsScalar() {
			nearest = value
		}
	}
	return nearest
}

func (n *Node) step(step Step) (key, value *Node) {
	if !step.IsIndex {
		return n.Entry(step.Key)
	}
	if items := n.Items(); step.Index < len(items) {
		return nil, items[step.Index]
	}
	return nil, nil
}

// Walk visits the node and all below it, parents first, and goes below a value only if visit returns
// true. The key is nil for the root and for list items. The path is reused: clone it to keep it.
func (n *Node) Walk(visit func(path Path, key, value *Node) bool) {
	if n != nil {
		n.walk(make(Path, 0, 16), nil, visit)
	}
}

func (n *Node) walk(path Path, key *Node, visit func(path Path, key, value *Node) bool) {
	if !visit(path, key, n) {
		return
	}
	for i, item := range n.Items() {
		item.walk(append(path, Step{Index: i, IsIndex: true}), nil, visit)
	}
	for name, value := range n.Entries() {
		value.walk(append(path, Step{Key: name.Text}), name, visit)
	}
}
