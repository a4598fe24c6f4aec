package fix

import (
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
)

// A place is the address of a value in a file. The value need not exist yet.
type place struct {
	file string
	// document is an index into the file's documents. Target is an address in the text of that one document.
	document int
	yamledit.Target
	// node is what stands there now, or nil.
	node *yamldoc.Node
}

func documentRoot(file string, index int, root *yamldoc.Node) place {
	return place{file: file, document: index, Target: yamledit.Target{Paths: []yamldoc.Path{nil}}, node: root}
}

// below returns the place that a path leads to from this one.
func (p place) below(path yamldoc.Path) place {
	last := len(p.Paths) - 1
	p.Paths = append(slices.Clone(p.Paths[:last]), p.Paths[last].Join(path))
	p.node = p.node.At(path)
	return p
}

// embedded returns the root of the YAML document that the string at this place holds.
func (p place) embedded() (place, bool) {
	roots, err := p.node.Embedded()
	if err != nil || len(roots) != 1 {
		return place{}, false
	}
	p.Paths = append(slices.Clone(p.Paths), nil)
	p.node = roots[0]
	return p, true
}

// holds reports whether a position lies within the lines of the place.
func (p place) holds(pos yamldoc.Pos) bool {
	if p.node == nil || pos.File == nil || pos.File.Name != p.file {
		return false
	}
	lastLine := p.node.Line
	p.node.Walk(func(_ yamldoc.Path, _, value *yamldoc.Node) bool {
		lastLine = max(lastLine, value.LastLine())
		return true
	})
	return p.node.Line <= pos.Line && pos.Line <= lastLine
}

// appending returns the edit that adds items to the list at this place.
func (p place) appending(items ...*yamldoc.Node) edit {
	return edit{at: p, apply: func(text string) (string, error) { return yamledit.Append(text, p.Target, items) }}
}
