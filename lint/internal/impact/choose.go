package impact

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
)

// A Choice picks nodes and pools, by their names or else by their labels.
type Choice struct {
	Names    []string
	Selector labels.Selector
}

// chosen is a node that a Choice picked.
type chosen struct {
	inventory *model.Inventory
	node      *model.Node
}

// pick returns the inventory with each pool divided where the selector takes only a part of it, and the
// nodes of that inventory that are chosen.
func (c Choice) pick(whole *model.Inventory) (*model.Inventory, []chosen) {
	divided := *whole
	divided.Nodes = nil
	var picked []chosen
	for _, node := range whole.Nodes {
		in, out := c.divide(node)
		if in != nil {
			divided.Nodes = append(divided.Nodes, in)
			picked = append(picked, chosen{&divided, in})
		}
		divided.Nodes = append(divided.Nodes, out...)
	}
	return &divided, picked
}

// divide returns the part of a node or pool that is chosen, or nil, and the parts that are not. Each part
// keeps the pool's whole bound, which can hide a shortage but never invents one.
func (c Choice) divide(node *model.Node) (in *model.Node, out []*model.Node) {
	untouched := []*model.Node{node}
	if c.Selector == nil {
		if slices.Contains(c.Names, node.Name) {
			return node, nil
		}
		return nil, untouched
	}
	requirements, _ := c.Selector.Requirements()
	in = node
	for _, requirement := range requirements {
		key := requirement.Key()
		choice, open := in.Choices[key]
		if !open || choice.Any {
			if !requirement.Matches(knownLabels(in, key)) {
				return nil, untouched
			}
			continue
		}
		switch yes, no := divideChoice(choice, requirement); {
		case isEmpty(no):
		case isEmpty(yes) || !node.Pool: // One node cannot be divided, and may not be among those meant.
			return nil, untouched
		default:
			in, out = narrowed(in, key, yes), append(out, narrowed(in, key, no))
		}
	}
	return in, out
}

// knownLabels holds what is known of one label. A value that may be anything equals nothing.
func knownLabels(node *model.Node, key string) labels.Set {
	if choice := node.Choices[key]; choice.Any && !choice.Optional {
		return labels.Set{key: "*"}
	}
	return node.Labels
}

func divideChoice(choice model.LabelChoice, requirement labels.Requirement) (yes, no model.LabelChoice) {
	for _, value := range choice.Values {
		if requirement.Matches(labels.Set{requirement.Key(): value}) {
			yes.Values = append(yes.Values, value)
		} else {
			no.Values = append(no.Values, value)
		}
	}
	takesAbsence := requirement.Matches(labels.Set{})
	yes.Optional = choice.Optional && takesAbsence
	no.Optional = choice.Optional && !takesAbsence
	return yes, no
}

func isEmpty(choice model.LabelChoice) bool { return len(choice.Values) == 0 && !choice.Optional }

func narrowed(pool *model.Node, key string, choice model.LabelChoice) *model.Node {
	part := clone(pool)
	part.Name = fmt.Sprintf("%s[%s]", pool.Name, strings.Join(choice.Values, "|"))
	part.Choices[key] = choice
	if len(choice.Values) == 1 && !choice.Optional {
		part.Labels[key] = choice.Values[0]
		delete(part.Choices, key)
	}
	return part
}

// checkFound refuses a choice that missed, since a change to no node strands nothing and would pass.
func (c Choice) checkFound(picked []chosen, inventories []*model.Inventory) error {
	for _, name := range c.Names {
		if slices.ContainsFunc(picked, func(p chosen) bool { return p.node.Name == name }) {
			continue
		}
		var known []string
		for _, inv := range inventories {
			for _, node := range inv.Nodes {
				known = append(known, node.Name)
			}
		}
		return fmt.Errorf("the inventory has no node or pool named %q; did you mean %q?", name, spelling.Nearest(name, known))
	}
	if len(picked) == 0 {
		return fmt.Errorf("no node or pool in the inventory matches the selector %s", c.Selector)
	}
	return nil
}
