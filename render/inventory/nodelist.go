package inventory

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A nodeList holds the nodes and pools that have been read, and keeps their names unique.
type nodeList struct {
	all []*model.Node
	// defined holds those of the nodes that come from another tool's definition.
	defined []*model.Node
	byName  map[string]sourcedNode
}

type sourcedNode struct {
	node   *model.Node
	source string
}

// add appends a node or pool. Two different sources may use the same name if at least one of the two is a pool.
// A pool's name decides no verdict, so the pool then gets its source as a suffix. Any other repeated name is
// an error.
func (list *nodeList) add(node *model.Node, source string) error {
	list.all = append(list.all, node)
	name := node.Name
	first, taken := list.byName[name]
	switch {
	case !taken:
		return list.giveName(node, name, source)
	case first.source == source, !node.Pool && !first.node.Pool:
		return repeatedNameError(node, first.node)
	case node.Pool:
		return list.giveName(node, name+"-"+source, source)
	}
	if err := list.giveName(first.node, name+"-"+first.source, first.source); err != nil {
		return err
	}
	delete(list.byName, name)
	return list.giveName(node, name, source)
}

func (list *nodeList) giveName(node *model.Node, name, source string) error {
	if first, taken := list.byName[name]; taken {
		return repeatedNameError(node, first.node)
	}
	if list.byName == nil {
		list.byName = map[string]sourcedNode{}
	}
	node.Name = name
	list.byName[name] = sourcedNode{node, source}
	return nil
}

func repeatedNameError(node, first *model.Node) error {
	return node.Pos.Errorf("the name %q is given twice; the first is at %s", node.Name, first.Pos)
}

func (list *nodeList) hasName(name string) bool { return list.byName[name].node != nil }

// sourceOf returns the source of the node with this name, or "" if there is none.
func (list *nodeList) sourceOf(name string) string { return list.byName[name].source }

// nameAfterFile returns a free name for a pool whose definition gives none.
func (list *nodeList) nameAfterFile(file *yamldoc.File) string {
	base := path.Base(file.Name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	return unusedName(cmp.Or(stem, "nodes"), list.hasName)
}

// unusedName returns the wanted name, with a number as a suffix if it is taken.
func unusedName(wanted string, isTaken func(string) bool) string {
	name := wanted
	for i := 2; isTaken(name); i++ {
		name = wanted + "-" + strconv.Itoa(i)
	}
	return name
}
