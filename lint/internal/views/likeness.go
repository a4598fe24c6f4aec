package views

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
)

// fewRows is the length at which the table of nodes is short enough.
const fewRows = 24

// groupNodes puts like nodes together, in the inventory's order. Taints and capacity always tell nodes
// apart. So do labels, except for the hostname, the zone, and as many more as must go for the table to be
// short, those with the most values first.
func groupNodes(nodes []*model.Node) [][]*model.Node {
	values := labelValues(nodes)
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(key string) bool {
		return key == corev1.LabelHostname || strings.HasSuffix(key, "/zone") || strings.HasSuffix(key, "/zone-id")
	})
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(len(values[b]), len(values[a])) })
	shapes := mapped(nodes, shape)
	enough := max(fewRows, len(groupBy(nodes, shapes, nil)))
	for ; ; keys = keys[1:] {
		if groups := groupBy(nodes, shapes, keys); len(groups) <= enough {
			return groups
		}
	}
}

// shape is what a row shows of a node, but for its name and labels. Each pool has a row of its own.
func shape(node *model.Node) string {
	if node.Pool {
		return node.Name
	}
	taints := mapped(node.Taints, describeTaint)
	slices.Sort(taints)
	return strings.Join(slices.Concat(taints, []string{"|"}, amounts(node.Capacity), []string{"|"}, amounts(node.Reserved)), "\n")
}

// describeTaint leaves out the value of a passing taint, which is often the time at which it was set.
func describeTaint(t model.Taint) string {
	if t.Transient() {
		t.Value = ""
	}
	return t.String()
}

func amounts(list corev1.ResourceList) []string {
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(list)) {
		if a := admission.NewAmount(name, list[name]); a.Value > 0 {
			texts = append(texts, amount(a))
		}
	}
	return texts
}

func groupBy(nodes []*model.Node, shapes, keys []string) [][]*model.Node {
	var groups [][]*model.Node
	position := map[string]int{}
	for i, node := range nodes {
		signature := shapes[i] + "\n" + strings.Join(mapped(keys, func(key string) string { return labelValue(node, key) }), "\n")
		if _, found := position[signature]; !found {
			position[signature] = len(groups)
			groups = append(groups, nil)
		}
		groups[position[signature]] = append(groups[position[signature]], node)
	}
	return groups
}

const (
	anyValue = "*"
	noValue  = "(absent)"
)

func labelValue(node *model.Node, key string) string {
	if value, fixed := node.Labels[key]; fixed {
		return value
	}
	choice, open := node.Choices[key]
	values := slices.Clone(choice.Values)
	if choice.Any {
		values = []string{anyValue}
	}
	if !open || choice.Optional {
		values = append(values, noValue)
	}
	return strings.Join(values, "|")
}

// labelValues gives the sorted values that the nodes have under each key that any of them has.
func labelValues(nodes []*model.Node) map[string][]string {
	values := map[string][]string{}
	for _, node := range nodes {
		for key := range node.Labels {
			values[key] = append(values[key], labelValue(node, key))
		}
		for key := range node.Choices {
			values[key] = append(values[key], labelValue(node, key))
		}
	}
	for key, all := range values {
		slices.Sort(all)
		values[key] = slices.Compact(all)
		if len(all) < len(nodes) {
			values[key] = append(values[key], noValue)
		}
	}
	return values
}

// describeLabels gives "key=value", or "key=a|b" where the nodes differ. It leaves out what the inventory
// gives every node that does not state it.
func describeLabels(nodes []*model.Node) []string {
	values := labelValues(nodes)
	if !slices.ContainsFunc(nodes, hasOwnHostname) {
		delete(values, corev1.LabelHostname)
	}
	var labels []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		switch all := strings.Join(values[key], "|"); {
		case all == noValue, all == anyValue && key == corev1.LabelArchStable:
		case len(values[key]) > 2*mostNodes:
			labels = append(labels, key+"=(varies)")
		default:
			labels = append(labels, key+"="+all)
		}
	}
	return labels
}

func hasOwnHostname(node *model.Node) bool {
	hostname := labelValue(node, corev1.LabelHostname)
	return hostname != node.Name && hostname != anyValue
}
