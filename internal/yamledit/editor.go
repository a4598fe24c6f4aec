package yamledit

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An editor collects the splices that make one change to a source.
type editor struct {
	*source
	newline string
	// literals allows new strings to be written as literal blocks.
	literals bool
	// trail holds the lists and maps on the way to the change, outermost first.
	trail   []*span
	splices []splice
}

type splice struct {
	from, to int
	text     string
}

func (e *editor) splice(from, to int, text string) {
	e.splices = append(e.splices, splice{from, max(from, to), strings.ReplaceAll(text, "\n", e.newline)})
}

func (e *editor) insert(at int, text string) { e.splice(at, at, text) }

func (e *editor) result() string {
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Compare(a.from, b.from) })
	var text strings.Builder
	done := 0
	for _, s := range e.splices {
		text.WriteString(e.text[done:max(done, s.from)] + s.text)
		done = max(done, s.to)
	}
	return text.String() + e.text[done:]
}

// rewrite makes the source mean want, which differs from old only at the end of the path.
func (e *editor) rewrite(path yamldoc.Path, old, want *yamldoc.Node) error {
	if e.root == nil || e.root.kind == yaml.ScalarNode {
		e.writeRoot(want)
		return nil
	}
	for s := e.root; ; path = path[1:] {
		e.trail = append(e.trail, s)
		if len(path) == 0 {
			e.add(s, &yamldoc.Node{Kind: yamldoc.List, Content: want.Content[len(old.Items()):]})
			return nil
		}
		i := s.find(path[0])
		value := want.At(path[:1])
		switch {
		case i < 0 && value == nil:
			return errors.New("it comes from a merge key, whose other users would change too")
		case i < 0:
			e.add(s, new(yamldoc.Node).With(stringNode(path[0].Key), value))
		case value == nil:
			e.remove(s, i-1)
		case !e.canEnter(s.content[i], old.At(path[:1]), path[1:]):
			e.replace(s, i, overAlias(s.content[i], path[1:], value))
		default:
			s = s.content[i]
			old = old.At(path[:1])
			want = value
			continue
		}
		return nil
	}
}

// find returns the index in the content of the value that a step leads to, or -1 if it is not written here.
func (s *span) find(step yamldoc.Step) int {
	if step.IsIndex {
		if step.Index >= len(s.content) {
			return -1
		}
		return step.Index
	}
	for i := len(s.content) - 2; i >= 0; i -= 2 {
		if key := s.content[i]; key.kind == yaml.ScalarNode && key.value == step.Key {
			return i + 1
		}
	}
	return -1
}

// anchorOn names the first anchor on a path.
func (s *span) anchorOn(path yamldoc.Path) string {
	if s == nil {
		return ""
	}
	if s.anchor == "" && len(path) > 0 {
		if i := s.find(path[0]); i >= 0 {
			return s.content[i].anchorOn(path[1:])
		}
	}
	return s.anchor
}

// canEnter reports whether the change is made inside a written list or map. An empty one is replaced
// instead, in the style of its surroundings, unless it holds a comment.
func (e *editor) canEnter(s *span, meaning *yamldoc.Node, rest yamldoc.Path) bool {
	isList := s.kind == yaml.SequenceNode && meaning.Is(yamldoc.List)
	isMapOnPath := s.kind == yaml.MappingNode && meaning.Is(yamldoc.Map) && len(rest) > 0
	if !isList && !isMapOnPath || s.isFlow() && !s.isBracketed() {
		return false
	}
	return len(s.content) > 0 || strings.Contains(e.text[s.body:s.end], "#")
}

// overAlias keeps the link to an aliased map, by merging it in and overriding the one key.
func overAlias(s *span, rest yamldoc.Path, want *yamldoc.Node) *yamldoc.Node {
	if s.kind != yaml.AliasNode || len(rest) == 0 || len(want.Content) <= 2 {
		return want
	}
	key, value := want.Entry(rest[0].Key)
	if value == nil {
		return want
	}
	return &yamldoc.Node{Kind: yamldoc.Map, Content: []*yamldoc.Node{verbatim("<<"), verbatim("*" + s.value), key, value}}
}

// add writes further items or entries at the end of a list or map.
func (e *editor) add(s *span, more *yamldoc.Node) {
	if s.isFlow() {
		e.addFlow(s, more)
	} else {
		e.addBlock(s, more)
	}
}

func (e *editor) remove(s *span, keyIndex int) {
	if s.isFlow() {
		e.removeFlow(s, keyIndex)
	} else {
		e.removeBlock(s, keyIndex)
	}
}

// replace writes a value in place of the one at an index of a list's or map's content.
func (e *editor) replace(parent *span, i int, value *yamldoc.Node) {
	s := parent.content[i]
	switch requoted, ok := e.requoted(s, value); {
	case ok:
		e.splice(s.body, s.end, requoted)
	case e.spliceLiteral(s, value):
	case !parent.isFlow() && parent.kind == yaml.MappingNode:
		e.replaceBlock(parent, i, value)
	case s.start == s.end && parent.kind == yaml.MappingNode && s.start == parent.content[i-1].end:
		e.insert(s.start, ": "+e.flow(value, parent, s.start))
	case s.start == s.end:
		e.insert(s.start, " "+e.flow(value, parent, s.start))
	default:
		e.splice(s.start, s.end, e.flow(value, parent, s.start))
	}
}

// requoted writes a string in the quotes of the one that it replaces.
func (e *editor) requoted(s *span, value *yamldoc.Node) (string, bool) {
	if e.json || !value.Is(yamldoc.String) || s.value == "" && strings.Contains(value.Text, "\n") {
		return "", false
	}
	quoted := strconv.Quote(value.Text)
	if s.style&yaml.SingleQuotedStyle != 0 && !strings.Contains(quoted, `\`) {
		return "'" + strings.ReplaceAll(value.Text, "'", "''") + "'", true
	}
	return quoted, s.style&yaml.DoubleQuotedStyle != 0
}
