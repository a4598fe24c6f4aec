package workloads

import (
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// These functions build the pod spec that an operator would write. Each keeps the user's own nodes,
// and gives what it adds the position of the value that caused it.

func text(value string, pos yamldoc.Pos) *yamldoc.Node {
	return &yamldoc.Node{Pos: pos, Kind: yamldoc.String, Text: value}
}

func list(pos yamldoc.Pos, items ...*yamldoc.Node) *yamldoc.Node {
	return &yamldoc.Node{Pos: pos, Kind: yamldoc.List, Content: items}
}

// put returns the tree with a value under the names. The key is where the value was written.
func put(tree, key, value *yamldoc.Node, names ...string) *yamldoc.Node {
	if len(names) > 1 {
		existing, inner := tree.Entry(names[0])
		value = put(inner, key, value, names[1:]...)
		if !inner.IsEmpty() {
			key = existing
		}
	}
	if key.Text != names[0] {
		key = text(names[0], key.Pos)
	}
	return tree.With(key, value)
}

// without returns the tree less the value under the names.
func without(tree *yamldoc.Node, names ...string) *yamldoc.Node {
	key, inner := tree.Entry(names[0])
	switch {
	case key == nil:
		return tree
	case len(names) == 1:
		return tree.With(key, nil)
	}
	return tree.With(key, without(inner, names[1:]...))
}

// joined returns the items of one list and then another's. A value that is not a list is returned
// alone, so that it is reported.
func joined(first, second *yamldoc.Node) *yamldoc.Node {
	switch {
	case second.IsEmpty() || !first.IsEmpty() && !first.Is(yamldoc.List):
		return first
	case first.IsEmpty() || !second.Is(yamldoc.List):
		return second
	}
	return list(first.Pos, slices.Concat(first.Content, second.Content)...)
}

// mergeByName lays each item of a patch over the item of the same name, or adds it.
func mergeByName(base, patch *yamldoc.Node) *yamldoc.Node {
	if !base.Is(yamldoc.List) || !patch.Is(yamldoc.List) {
		return joined(base, patch)
	}
	items := slices.Clone(base.Content)
	for _, item := range patch.Content {
		if i := indexByName(items, item.Get("name").Str()); i >= 0 {
			items[i] = yamldoc.Merge(items[i], item)
		} else {
			items = append(items, item)
		}
	}
	return list(base.Pos, items...)
}

func indexByName(items []*yamldoc.Node, name string) int {
	return slices.IndexFunc(items, func(item *yamldoc.Node) bool { return item.Get("name").Str() == name })
}

// mergeSpecs lays one pod spec over another as a strategic merge patch does.
func mergeSpecs(base, patch *yamldoc.Node) *yamldoc.Node {
	for key, value := range patch.Entries() {
		switch under := base.Get(key.Text); {
		case value.IsEmpty():
		case key.Text == containers || key.Text == initContainers || key.Text == volumes:
			base = base.With(key, mergeByName(under, value))
		default:
			base = base.With(key, yamldoc.Merge(under, value))
		}
	}
	return base
}

// withoutNulls drops the keys of a map that have no value.
func withoutNulls(n *yamldoc.Node) *yamldoc.Node {
	for key, value := range n.Entries() {
		if value.IsNull() {
			n = n.With(key, nil)
		}
	}
	return n
}
