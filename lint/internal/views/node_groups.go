package views

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/group"
	"github.com/schedlint/schedlint/internal/model"
)

// maxNodeRows is the length above which the table of nodes ignores labels to become shorter.
const maxNodeRows = 24

// groupNodes groups the nodes that can share a row, in the inventory's order. They must have the same taints
// and capacity, and the same labels apart from hostname and zone. While that gives too many groups, the label
// with the most distinct values is ignored too.
func groupNodes(nodes []*model.Node) [][]*model.Node {
	values := labelValues(nodes)
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), isHostnameOrZone)
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(len(values[b]), len(values[a])) })
	baseKeys := map[*model.Node]string{}
	for _, node := range nodes {
		baseKeys[node] = taintsAndCapacityKey(node)
	}
	fewestPossible := len(groupBy(nodes, baseKeys, nil))
	groups := groupBy(nodes, baseKeys, keys)
	for len(groups) > max(maxNodeRows, fewestPossible) {
		keys = keys[1:]
		groups = groupBy(nodes, baseKeys, keys)
	}
	return groups
}

func isHostnameOrZone(key string) bool {
	return key == corev1.LabelHostname || strings.HasSuffix(key, "/zone") || strings.HasSuffix(key, "/zone-id")
}

// taintsAndCapacityKey is the same for nodes with the same taints, capacity and reserved resources. A pool's
// key is its name, so that each pool has a row of its own.
func taintsAndCapacityKey(node *model.Node) string {
	if node.Pool {
		return node.Name
	}
	taints := formatEach(node.Taints, describeTaint)
	slices.Sort(taints)
	return fmt.Sprintf("%q %q %q", taints, amounts(node.Capacity), amounts(node.Reserved))
}

// describeTaint leaves out the value of a transient taint, which is often the time at which it was set.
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

// groupBy groups the nodes that have the same base key and the same values for the labels.
func groupBy(nodes []*model.Node, baseKeys map[*model.Node]string, labelKeys []string) [][]*model.Node {
	return group.By(nodes, func(node *model.Node) string {
		values := formatEach(labelKeys, func(key string) string { return labelValue(node, key) })
		return baseKeys[node] + "\n" + strings.Join(values, "\n")
	})
}

const (
	anyValue = "*"
	noValue  = "(absent)"
)

// labelValue gives a label's value on a node, or its possible values as "a|b".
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

// labelValues gives the sorted, distinct values of each label that any of the nodes has.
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

// describeLabels gives "key=value", or "key=a|b" where the nodes differ. It leaves out the default hostname
// and architecture, which the user did not write.
func describeLabels(nodes []*model.Node) []string {
	values := labelValues(nodes)
	if !slices.ContainsFunc(nodes, hasOwnHostname) {
		delete(values, corev1.LabelHostname)
	}
	var labels []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		all := strings.Join(values[key], "|")
		isDefaultArch := key == corev1.LabelArchStable && all == anyValue
		switch {
		case all == noValue || isDefaultArch:
			continue
		case len(values[key]) > 2*maxNodeNames:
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
