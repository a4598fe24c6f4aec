package impact

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
)

// A Choice says which nodes and pools to change. It has either names or a label selector.
type Choice struct {
	Names    []string
	Selector labels.Selector
}

// A selection is what a Choice matches in one cluster.
type selection struct {
	// inventory is a copy of the cluster's, in which each pool that matches only in part is split.
	inventory *model.Inventory
	// nodes are the nodes and pools of that copy that match.
	nodes []*model.Node
}

func (c Choice) selectIn(original *model.Inventory) selection {
	inventory := *original
	inventory.Nodes = nil
	var chosen []*model.Node
	for _, node := range original.Nodes {
		matching, others := c.split(node)
		if matching != nil {
			inventory.Nodes = append(inventory.Nodes, matching)
			chosen = append(chosen, matching)
		}
		inventory.Nodes = append(inventory.Nodes, others...)
	}
	return selection{inventory: &inventory, nodes: chosen}
}

// split returns the part of a node or pool that matches, or nil, and the parts that do not. Each part of a pool
// keeps the whole pool's maxNodes. That can hide a shortage of nodes, but never causes a false error.
func (c Choice) split(node *model.Node) (matching *model.Node, others []*model.Node) {
	whole := []*model.Node{node}
	if c.Selector == nil {
		if slices.Contains(c.Names, node.Name) {
			return node, nil
		}
		return nil, whole
	}
	requirements, _ := c.Selector.Requirements()
	matching = node
	for _, requirement := range requirements {
		key := requirement.Key()
		values, isOpen := matching.Choices[key]
		if !isOpen || values.Any {
			if !requirement.Matches(knownLabels(matching, key)) {
				return nil, whole
			}
			continue
		}
		accepted, rejected := splitValues(values, requirement)
		if isEmpty(rejected) {
			continue
		}
		// A single node cannot be split. It may have one of the rejected values, so it does not match.
		if isEmpty(accepted) || !node.Pool {
			return nil, whole
		}
		others = append(others, partOfPool(matching, key, rejected))
		matching = partOfPool(matching, key, accepted)
	}
	return matching, others
}

// knownLabels returns labels to test a requirement on the key against. A label that is present with an unknown
// value is given as "*", which exists but is equal to no valid value.
func knownLabels(node *model.Node, key string) labels.Set {
	if choice := node.Choices[key]; choice.Any && !choice.Optional {
		return labels.Set{key: "*"}
	}
	return node.Labels
}

// splitValues divides the values that a label may have, and its possible absence, by a requirement.
func splitValues(choice model.LabelChoice, requirement labels.Requirement) (accepted, rejected model.LabelChoice) {
	for _, value := range choice.Values {
		if requirement.Matches(labels.Set{requirement.Key(): value}) {
			accepted.Values = append(accepted.Values, value)
		} else {
			rejected.Values = append(rejected.Values, value)
		}
	}
	acceptsAbsence := requirement.Matches(labels.Set{})
	accepted.Optional = choice.Optional && acceptsAbsence
	rejected.Optional = choice.Optional && !acceptsAbsence
	return accepted, rejected
}

func isEmpty(choice model.LabelChoice) bool { return len(choice.Values) == 0 && !choice.Optional }

// partOfPool returns a copy of a pool in which one label has only the given values. It is named "pool[a|b]".
func partOfPool(pool *model.Node, key string, choice model.LabelChoice) *model.Node {
	part := clone(pool)
	part.Name = fmt.Sprintf("%s[%s]", pool.Name, strings.Join(choice.Values, "|"))
	part.Choices[key] = choice
	if len(choice.Values) == 1 && !choice.Optional {
		part.Labels[key] = choice.Values[0]
		delete(part.Choices, key)
	}
	return part
}

// checkFound refuses a name or selector that matches nothing. Otherwise a typing mistake would change no node,
// and the run would pass.
func (c Choice) checkFound(selections []selection) error {
	var chosen, all []string
	for _, s := range selections {
		chosen = append(chosen, nodeNames(s.nodes)...)
		all = append(all, nodeNames(s.inventory.Nodes)...)
	}
	for _, name := range c.Names {
		if !slices.Contains(chosen, name) {
			nearest := spelling.Nearest(name, all)
			return fmt.Errorf("the inventory has no node or pool named %q; did you mean %q?", name, nearest)
		}
	}
	if len(chosen) == 0 {
		return fmt.Errorf("no node or pool in the inventory matches the selector %s", c.Selector)
	}
	return nil
}

func nodeNames(nodes []*model.Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return names
}
