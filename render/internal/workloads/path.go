package workloads

import (
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A place is a path in an object, with the value there, if any.
type place struct {
	path yamldoc.Path
	// key is the last key on the path that is really written. It has no children, so a template can keep it
	// without keeping the object's tree in memory.
	key   *yamldoc.Node
	value *yamldoc.Node
}

func rootPlace(root *yamldoc.Node) place {
	key, _ := root.Entry("kind")
	if key == nil {
		key = &yamldoc.Node{Pos: root.Position()}
	}
	return place{key: key, value: root}
}

func (p place) child(names ...string) place {
	p.path = p.path.Key(names...)
	for _, name := range names {
		var key *yamldoc.Node
		key, p.value = p.value.Entry(name)
		if key != nil {
			p.key = key
		}
	}
	return p
}

// next takes the first of some steps of a pattern, and returns the remaining ones. If the map has no such key
// but has one with dots in it, such as config.yaml, it takes all the steps that spell that key.
func (p place) next(steps []string) (place, []string) {
	if p.value.Is(yamldoc.Map) && p.value.Get(steps[0]) == nil {
		for end := 2; end <= len(steps); end++ {
			if name := strings.Join(steps[:end], "."); p.value.Get(name) != nil {
				return p.child(name), steps[end:]
			}
		}
	}
	return p.child(steps[0]), steps[1:]
}

// follow returns each place that the steps of a pattern lead to and that holds a value.
func (p place) follow(steps []string) []place {
	var inner []place
	switch {
	case p.value.IsNull():
		return nil
	case len(steps) == 0:
		return []place{p}
	case steps[0] == eachItem:
		inner = p.items()
	case steps[0] == eachEntry:
		inner = p.entries()
	default:
		child, rest := p.next(steps)
		return child.follow(rest)
	}
	var places []place
	for _, from := range inner {
		places = append(places, from.follow(steps[1:])...)
	}
	return places
}

// parentPath returns the path of the map or list that holds this place.
func (p place) parentPath() yamldoc.Path { return p.path[:max(len(p.path)-1, 0)] }

func (p place) items() []place {
	var items []place
	for i, value := range p.value.Items() {
		item := place{p.path.Index(i), p.key, value}
		if value.Is(yamldoc.Map) && len(value.Content) > 0 {
			item.key = value.Content[0]
		}
		items = append(items, item)
	}
	return items
}

func (p place) entries() []place {
	var entries []place
	for key, value := range p.value.Entries() {
		entries = append(entries, place{p.path.Key(key.Text), key, value})
	}
	return entries
}

// The steps of a pattern that stand for more than one place.
const (
	eachItem  = "[]"
	eachEntry = "*"
)

func isWildcard(step string) bool { return step == eachItem || step == eachEntry }

// A pattern is a path as the table writes it, such as "spec.nodeSets[]" or ".count".
type pattern struct {
	steps []string
	// relative says that the steps start at the template's base (its `at`), not at the object's root.
	relative bool
	source   *yamldoc.Node
}

// patternStep matches a key or *, followed by any number of [].
var patternStep = regexp.MustCompile(`^(\*|[^\s\[\]*$]+)((?:\[\])*)$`)

func parsePattern(n *yamldoc.Node) (*pattern, error) {
	if !n.Is(yamldoc.String) || n.Text == "" {
		return nil, n.Errorf("a path such as spec.workers[].template is expected here")
	}
	text, relative := strings.CutPrefix(n.Text, ".")
	p := &pattern{relative: relative, source: n}
	// A decoded text may be a list, whose items have no key before them.
	for relative && strings.HasPrefix(text, eachItem) {
		p.steps = append(p.steps, eachItem)
		text = strings.TrimPrefix(text[len(eachItem):], ".")
	}
	if text == "" {
		return p, nil
	}
	for part := range strings.SplitSeq(text, ".") {
		match := patternStep.FindStringSubmatch(part)
		if match == nil {
			return nil, n.Errorf("%q is not a path: join keys with dots, "+
				"and write [] for each item of a list or * for each value of a map", n.Text)
		}
		p.steps = append(p.steps, match[1])
		for range strings.Count(match[2], eachItem) {
			p.steps = append(p.steps, eachItem)
		}
	}
	return p, nil
}

// repeats reports whether the pattern can lead to several places.
func (p *pattern) repeats() bool { return p != nil && slices.ContainsFunc(p.steps, isWildcard) }

// throughLastWildcard returns the part of the pattern that leads to what it repeats over.
func (p *pattern) throughLastWildcard() *pattern {
	end := len(p.steps)
	for !isWildcard(p.steps[end-1]) {
		end--
	}
	return &pattern{steps: p.steps[:end:end], source: p.source}
}

// makeRelativeTo makes the pattern start at the base, if it leads through the base.
func (p *pattern) makeRelativeTo(base *pattern) {
	if !p.relative && len(p.steps) >= len(base.steps) && slices.Equal(p.steps[:len(base.steps)], base.steps) {
		p.steps = p.steps[len(base.steps):]
		p.relative = true
	}
}

// leadsThrough reports whether the path matches the first steps of a pattern, or all of them.
func leadsThrough(steps []string, path yamldoc.Path) bool {
	return len(steps) >= len(path) && slices.EqualFunc(steps[:len(path)], path, stepMatches)
}

func stepMatches(want string, step yamldoc.Step) bool {
	switch want {
	case eachItem:
		return step.IsIndex
	case eachEntry:
		return !step.IsIndex
	}
	return !step.IsIndex && want == step.Key
}

// A scope holds the two places that a pattern can start from: the object's root, and the template's base.
type scope struct{ root, base place }

func (s scope) start(p *pattern) place {
	if p.relative {
		return s.base
	}
	return s.root
}

// one follows a pattern that does not repeat. A nil pattern leads nowhere.
func (s scope) one(p *pattern) place {
	if p == nil {
		return place{}
	}
	at := s.start(p)
	for steps := p.steps; len(steps) > 0; {
		at, steps = at.next(steps)
	}
	return at
}

// all returns each place that a pattern leads to and that holds a value.
func (s scope) all(p *pattern) []place {
	if p == nil {
		return nil
	}
	return s.start(p).follow(p.steps)
}

// nonEmpty returns each place that a pattern leads to and that holds a value which is not empty.
func (s scope) nonEmpty(p *pattern) []place {
	return slices.DeleteFunc(s.all(p), func(at place) bool { return at.value.IsEmpty() })
}

// pathTo returns the path of a key in a tree. It returns nil if the key belongs to another tree.
func pathTo(root, wanted *yamldoc.Node) yamldoc.Path {
	var found yamldoc.Path
	root.Walk(func(path yamldoc.Path, key, _ *yamldoc.Node) bool {
		if found == nil && key == wanted {
			found = slices.Clone(path)
		}
		return found == nil
	})
	return found
}
