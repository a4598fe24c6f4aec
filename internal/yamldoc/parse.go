package yamldoc

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits on one document, far above what real ones need.
const (
	MaxDepth = 500
	// MaxAliased is the number of values that aliases may add to a document.
	MaxAliased = 1_000_000
)

// ErrLimit is wrapped by the errors for a document that is too deep or expands too far.
var ErrLimit = errors.New("over the limit")

func tooDeep(pos Pos) error { return pos.Errorf("its nesting is %w of %d levels", ErrLimit, MaxDepth) }

// Parse reads the document as kubectl would: of duplicate keys, the last wins.
func (d Document) Parse() (*Node, error) {
	if d.Packed != "" {
		return d.unpack(), nil
	}
	return d.parse(false)
}

// ParseStrict reads a document in which a duplicate key would hide something, and refuses one.
// Keys written in a map win over merged ones, wherever the merge key stands.
func (d Document) ParseStrict() (*Node, error) { return d.parse(true) }

// ParseAll parses every document of a file.
func ParseAll(file *File) ([]*Node, error) { return parseEach(Split(file)) }

// First returns a file's first document, or nil if the file is nil, is empty or does not parse. Use it
// only where a syntax error is reported elsewhere.
func First(file *File) *Node {
	if file != nil {
		if roots, _ := ParseAll(file); len(roots) > 0 {
			return roots[0]
		}
	}
	return nil
}

func parseEach(documents []Document) ([]*Node, error) {
	var roots []*Node
	for _, document := range documents {
		root, err := document.Parse()
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
	return roots, nil
}

// Embedded parses the YAML that a string holds. Positions are the file's own where the string is a
// literal block, and otherwise name the file alone.
func (n *Node) Embedded() ([]*Node, error) {
	if !n.Is(String) {
		return nil, nil
	}
	inner := &File{Text: n.Text, Rendered: true}
	if n.File != nil {
		inner.Name = n.File.Name
	}
	documents := Split(inner)
	if indent, ok := n.blockIndent(); ok {
		for i := range documents {
			documents[i].File = n.File
			documents[i].Indent = indent
			documents[i].LinesAbove += n.Line
		}
	}
	return parseEach(documents)
}

// blockIndent finds how far a literal block's lines are indented in the file.
func (n *Node) blockIndent() (int32, bool) {
	if n.Style != Literal || n.File == nil || n.File.Rendered {
		return 0, false
	}
	number := int(n.Line)
	for line := range strings.Lines(n.Text) {
		number++
		line = strings.TrimRight(line, "\n")
		if strings.TrimSpace(line) != "" {
			indent, ok := strings.CutSuffix(n.File.Line(number), line)
			return int32(len(indent)), ok && strings.TrimSpace(indent) == ""
		}
	}
	return 0, false
}

func (d Document) parse(strict bool) (*Node, error) {
	b := builder{document: d, strict: strict}
	if d.IsJSON {
		return b.fromJSON()
	}
	d.Text = strings.ReplaceAll(d.Text, "\n"+byteOrderMark, "\n")
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(d.Text), &root); err != nil {
		return nil, d.syntaxError(err)
	}
	if len(root.Content) == 0 {
		return &Node{Pos: d.Pos()}, nil
	}
	return b.build(root.Content[0], 0)
}

// A builder turns the library's tree into Nodes.
type builder struct {
	document Document
	strict   bool
	anchors  map[*yaml.Node]anchored
	// size counts the values made so far, with aliases expanded. Of these, aliased came from aliases.
	size, aliased int
}

type anchored struct {
	node *Node
	size int
}

func (b *builder) pos(line, column int) Pos {
	d := b.document
	return Pos{File: d.File, Line: d.LinesAbove + int32(line), Column: d.Indent + int32(column)}
}

func (b *builder) build(from *yaml.Node, depth int) (*Node, error) {
	pos := b.pos(from.Line, from.Column)
	if from.Kind == yaml.AliasNode {
		return b.alias(from, pos)
	}
	if depth > MaxDepth {
		return nil, tooDeep(pos)
	}
	n := &Node{Pos: pos}
	sizeBefore := b.size
	b.size++
	if from.Kind == yaml.ScalarNode {
		n.Kind = scalarKind(from)
		n.Style = scalarStyle(from)
		n.Text = from.Value
	} else {
		n.Kind = List
		n.Content = make([]*Node, len(from.Content))
		for i, child := range from.Content {
			var err error
			n.Content[i], err = b.build(child, depth+1)
			if err != nil {
				return nil, err
			}
		}
	}
	if from.Kind == yaml.MappingNode {
		if err := b.finishMap(n); err != nil {
			return nil, err
		}
	}
	if from.Anchor != "" {
		if b.anchors == nil {
			b.anchors = map[*yaml.Node]anchored{}
		}
		b.anchors[from] = anchored{n, b.size - sizeBefore}
	}
	return n, nil
}

func (b *builder) alias(from *yaml.Node, pos Pos) (*Node, error) {
	target, ok := b.anchors[from.Alias]
	if !ok {
		return nil, pos.Errorf("invalid YAML: the anchor %q contains itself", from.Value)
	}
	b.size += target.size
	b.aliased += target.size
	if b.aliased > MaxAliased {
		return nil, pos.Errorf("its aliases expand to %w of %d values", ErrLimit, MaxAliased)
	}
	return target.node, nil
}

func isMergeKey(key *Node) bool { return key.Text == "<<" && key.Style == Plain }

// finishMap resolves merge keys and duplicates.
func (b *builder) finishMap(n *Node) error {
	n.Kind = Map
	// Most maps are small and have neither, which comparing their keys shows without allocating.
	resolved := len(n.Content) <= 32
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if key.Kind >= List {
			return key.Errorf("invalid YAML: %s cannot be a key; is this an unrendered template?", key.Kind)
		}
		if key.Style == Plain && strings.HasPrefix(key.Text, noBreakSpace) {
			return key.Errorf("invalid YAML: the line is indented with no-break spaces (U+00A0), " +
				"which would become part of its key")
		}
		resolved = resolved && !isMergeKey(key)
		for j := 0; resolved && j < i; j += 2 {
			resolved = n.Content[j].Text != key.Text
		}
	}
	if resolved {
		return nil
	}
	return b.resolveKeys(n)
}

func (b *builder) resolveKeys(n *Node) error {
	content := make([]*Node, 0, len(n.Content))
	index := map[string]int{}
	written := map[string]*Node{}
	set := func(key, value *Node) {
		if i, ok := index[key.Text]; ok {
			content[i] = key
			content[i+1] = value
			return
		}
		index[key.Text] = len(content)
		content = append(content, key, value)
	}
	for key, value := range n.Entries() {
		if !isMergeKey(key) {
			if first := written[key.Text]; first != nil && b.strict {
				return key.Errorf("the key %q is given twice; the first is on line %d", key.Text, first.Line)
			}
			written[key.Text] = key
			set(key, value)
			continue
		}
		sources := []*Node{value}
		if value.Kind == List {
			sources = value.Content
		}
		// In kubectl's reading a merge overrides what was written above it, and earlier sources win.
		for _, source := range slices.Backward(sources) {
			if source.Kind != Map {
				return key.Errorf("invalid YAML: a merge key takes a map or a list of maps")
			}
			for k, v := range source.Entries() {
				if !b.strict || written[k.Text] == nil {
					set(k, v)
				}
			}
		}
	}
	n.Content = content
	return nil
}

func scalarKind(from *yaml.Node) Kind {
	switch from.Tag {
	case "!!null":
		return Null
	case "!!bool":
		return Bool
	case "!!int":
		return Int
	case "!!float":
		return Float
	}
	if _, ok := boolean(from.Value); ok && from.Style == 0 {
		return Bool
	}
	return String
}

func scalarStyle(from *yaml.Node) Style {
	switch {
	case from.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return Quoted
	case from.Style&yaml.LiteralStyle != 0:
		return Literal
	case from.Style&yaml.FoldedStyle != 0:
		return Folded
	}
	return Plain
}
