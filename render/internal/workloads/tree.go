package workloads

import (
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// These functions build the pod spec that an operator would write. They keep the nodes that the user wrote.
// A node that they add gets the position of the value that caused it.

func text(value string, pos yamldoc.Pos) *yamldoc.Node {
	return &yamldoc.Node{Pos: pos, Kind: yamldoc.String, Text: value}
}

func list(pos yamldoc.Pos, items ...*yamldoc.Node) *yamldoc.Node {
	return &yamldoc.Node{Pos: pos, Kind: yamldoc.List, Content: items}
}

// put returns a copy of the tree with the value at the path of names. The key gives the position at which the user
// wrote the value.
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

// without returns a copy of the tree that lacks the value at the path of names.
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

// concatLists returns the items of one list followed by those of another. If either value is not a list, it
// returns that value alone, so that the wrong type is reported.
func concatLists(first, second *yamldoc.Node) *yamldoc.Node {
	firstIsInvalid := !first.IsEmpty() && !first.Is(yamldoc.List)
	switch {
	case second.IsEmpty() || firstIsInvalid:
		return first
	case first.IsEmpty() || !second.Is(yamldoc.List):
		return second
	}
	return list(first.Pos, slices.Concat(first.Content, second.Content)...)
}

// mergeByName merges each item of a patch over the item of the same name, or adds it if there is none.
func mergeByName(base, patch *yamldoc.Node) *yamldoc.Node {
	if !base.Is(yamldoc.List) || !patch.Is(yamldoc.List) {
		return concatLists(base, patch)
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

// mergeSpecs merges one pod spec over another, as a strategic merge patch does.
func mergeSpecs(base, patch *yamldoc.Node) *yamldoc.Node {
	for key, value := range patch.Entries() {
		under := base.Get(key.Text)
		switch {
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
