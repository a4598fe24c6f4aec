package workloads

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A specTree is a pod spec as a YAML tree. Its methods replace the tree and never change a node, so a copy of
// a specTree is independent and the object's own tree stays as it is.
type specTree struct {
	tree *yamldoc.Node
}

func (s *specTree) get(field string) *yamldoc.Node { return s.tree.Get(keysInSpec(field)...) }

// set gives a field a value. The key is the one under which the user wrote that value.
func (s *specTree) set(field string, key, value *yamldoc.Node) {
	s.tree = put(s.tree, key, value, keysInSpec(field)...)
}

func (s *specTree) remove(field string) { s.tree = without(s.tree, keysInSpec(field)...) }

// inherit sets a field only if it is still empty.
func (s *specTree) inherit(field string, from place) {
	if s.get(field).IsEmpty() && !from.value.IsEmpty() {
		s.set(field, from.key, from.value)
	}
}

// join adds items to the end of a list, so that the items already in it keep their indexes.
func (s *specTree) join(field string, from place) {
	own := s.get(field)
	if own.IsEmpty() {
		s.inherit(field, from)
		return
	}
	key := s.tree.Nearest(yamldoc.Keys(keysInSpec(field)...))
	s.set(field, key, concatLists(own, from.value))
}

// setResources merges resources over those of the named container, or of the first if the name is "".
func (s *specTree) setResources(name string, from place) {
	key, existing := s.tree.Entry(containers)
	if name == "" {
		name = "main"
		if len(existing.Items()) > 0 {
			name = existing.Content[0].Get("name").Str()
		}
	}
	container := yamldoc.FromValue(map[string]any{"name": name}, from.key.Pos)
	container = put(container, from.key, from.value, resources)
	s.set(containers, cmp.Or(key, from.key), mergeByName(existing, list(from.key.Pos, container)))
}

// An amount is a request or a limit that a program keeps as a setting of its own.
type amount struct {
	// side is "requests" or "limits".
	side, resource string
	from           place
}

// setAmounts gives the named container those of the amounts that are set.
func (s *specTree) setAmounts(container string, amounts []amount) {
	for _, a := range amounts {
		if !a.from.value.IsEmpty() {
			s.setResources(container, place{key: a.from.key, value: put(nil, a.from.key, a.from.value, a.side, a.resource)})
		}
	}
}

// selectLabel sets a label in the node selector, in place of any other value for it.
func (s *specTree) selectLabel(label string, value *yamldoc.Node) {
	s.tree = put(s.tree, value, value, nodeSelector, label)
}

// requireLabel restricts the pod to nodes that have the label, with one of the values if any are given.
func (s *specTree) requireLabel(key, values *yamldoc.Node) {
	expression := yamldoc.FromValue(map[string]any{"operator": "Exists"}, key.Pos)
	expression = put(expression, key, key, "key")
	if !values.IsEmpty() {
		expression = put(expression, key, text("In", key.Pos), "operator")
		expression = put(expression, key, values, "values")
	}
	s.requireTerm(put(nil, key, list(key.Pos, expression), "matchExpressions"))
}

// requireTerm adds the requirements of a node selector term to each term of the required node affinity.
func (s *specTree) requireTerm(term *yamldoc.Node) {
	if term.IsEmpty() {
		return
	}
	terms := slices.Clone(s.nodeTerms())
	if len(terms) == 0 {
		terms = append(terms, nil)
	}
	for i := range terms {
		terms[i] = bothTerms(terms[i], term)
	}
	s.setNodeTerms(terms)
}

// nodeTerms returns the terms of the required node affinity.
func (s *specTree) nodeTerms() []*yamldoc.Node {
	return s.get(nodeAffinity).Get(required, nodeSelectorTerms).Items()
}

func (s *specTree) setNodeTerms(terms []*yamldoc.Node) {
	key, _ := s.get(nodeAffinity).Get(required).Entry(nodeSelectorTerms)
	value := list(terms[0].Pos, terms...)
	s.tree = put(s.tree, cmp.Or(key, terms[0]), value, affinity, nodeAffinity, required, nodeSelectorTerms)
}

// addAntiAffinityTerm adds a term to the required pod anti-affinity, and returns its index.
func (s *specTree) addAntiAffinityTerm(term *yamldoc.Node) int {
	terms := concatLists(s.get(podAntiAffinity).Get(required), list(term.Pos, term))
	s.tree = put(s.tree, text(required, terms.Pos), terms, affinity, podAntiAffinity, required)
	return len(terms.Items()) - 1
}

// bothTerms returns a node selector term with the requirements of both terms.
func bothTerms(first, second *yamldoc.Node) *yamldoc.Node {
	if first == nil {
		return second
	}
	for key, requirements := range second.Entries() {
		own, existing := first.Entry(key.Text)
		first = first.With(cmp.Or(own, key), concatLists(existing, requirements))
	}
	return first
}
