package yamldoc

import "encoding/binary"

// Pack returns the document with its tree in a compact form, which Parse reads several times faster than YAML. That
// pays for a document that is stored, and parsed again in each run. A document that does not parse stays as it is.
func (d Document) Pack() Document {
	root, err := d.Parse()
	if err != nil {
		return d
	}
	// Aliases can make a tree far larger than its text.
	if count := countNodes(root); count <= len(d.Text) {
		d.Packed = string(appendPacked(binary.AppendUvarint(nil, uint64(count)), root))
	}
	return d
}

func countNodes(n *Node) int {
	count := 1
	for _, child := range n.Content {
		count += countNodes(child)
	}
	return count
}

func appendPacked(out []byte, n *Node) []byte {
	for _, number := range [...]int{int(n.Kind), int(n.Style), int(n.Line), int(n.Column), len(n.Content), len(n.Text)} {
		out = binary.AppendUvarint(out, uint64(number))
	}
	out = append(out, n.Text...)
	for _, child := range n.Content {
		out = appendPacked(out, child)
	}
	return out
}

// An unpacker takes all nodes of a tree from one allocation, and all their lists of children from another.
type unpacker struct {
	rest     string
	file     *File
	nodes    []Node
	children []*Node
}

func (d Document) unpack() *Node {
	u := unpacker{rest: d.Packed, file: d.File}
	count := u.number()
	u.nodes = make([]Node, count)
	u.children = make([]*Node, count)
	return u.node()
}

func (u *unpacker) number() int {
	number, length := binary.Uvarint([]byte(u.rest[:min(len(u.rest), binary.MaxVarintLen64)]))
	u.rest = u.rest[length:]
	return int(number)
}

func (u *unpacker) node() *Node {
	n := &u.nodes[0]
	u.nodes = u.nodes[1:]
	n.Kind = Kind(u.number())
	n.Style = Style(u.number())
	n.Pos = Pos{File: u.file, Line: int32(u.number()), Column: int32(u.number())}
	childCount := u.number()
	textLength := u.number()
	n.Text = u.rest[:textLength]
	u.rest = u.rest[textLength:]
	if childCount > 0 {
		n.Content = u.children[:childCount:childCount]
		u.children = u.children[childCount:]
	}
	for i := range n.Content {
		n.Content[i] = u.node()
	}
	return n
}
