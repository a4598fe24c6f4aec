package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
)

// otherValue stands for any name or label value that the pod does not test. No valid name or value equals it.
const otherValue = "\x01"

// A nodeGroup is some nodes of one type that a pod's label tests cannot tell apart.
type nodeGroup struct {
	cluster  *Cluster
	nodeType *nodeType
	// members are indexes of nodes. Those also in excluded are named by the pod, and have a group of their own.
	members, excluded []int
	// bitmap holds the members as a NodeSet does. It is nil for a single node.
	bitmap []uint64

	// labels holds the tested labels whose value is fixed, and open those whose value is not known yet.
	labels map[string]string
	open   map[string]model.LabelChoice
	// variants are the concrete nodes that are worth trying: just one, unless something is open.
	variants []variant
	// certain says that the verdict depends on no open label.
	certain bool
}

// A partition groups the nodes by their type and the values of some label keys.
type partition struct {
	groups []*nodeGroup
	// groupOf gives each node's index in groups.
	groupOf []int
}

// A grouping is the node groups of all pods that make the same label tests.
type grouping struct {
	groups []*nodeGroup
	// open caches the results of OpenNodes. The key says which groups are open.
	open cache[NodeSet]
}

// groupingFor groups the nodes for a pod's label tests. Partitions ignore hostnames, so that many pods can share
// one. The nodes that a pod names are separated afterwards.
func (c *Cluster) groupingFor(tests labelTests, isDaemonSet bool) *grouping {
	options := partitionOptions{daemonSetLabels: isDaemonSet && c.hasDaemonSetLabels}
	return c.groupings.get(strconv.FormatBool(options.daemonSetLabels)+tests.signature(), func() *grouping {
		keys := tests.labelKeys()
		hostnames := tests.forKey(corev1.LabelHostname)
		comparesHostnames := hostnames.useOperator(corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt)
		options.keepHostnames = comparesHostnames || !c.grouped
		whole := c.partitions.get(fmt.Sprint(options)+strings.Join(keys, separator), func() *partition {
			return c.newPartition(keys, options)
		})
		groups := c.separateNamed(whole, c.indexesOfNamed(tests.forKey(nameKey).values(), hostnames.values()))
		for i, l := range groups {
			if len(l.open) > 0 || l.nodeType.node.Pool {
				groups[i] = l.withVariants(tests)
			}
		}
		return &grouping{groups: groups}
	})
}

type partitionOptions struct {
	// keepHostnames tells nodes apart by their hostnames.
	keepHostnames bool
	// daemonSetLabels counts the labels that only a DaemonSet can rely on.
	daemonSetLabels bool
}

// stableLabels maps each beta label to the label that the kubelet keeps it equal to.
var stableLabels = map[string]string{
	"beta.kubernetes.io/os":   corev1.LabelOSStable,
	"beta.kubernetes.io/arch": corev1.LabelArchStable,
}

func (c *Cluster) newPartition(keys []string, options partitionOptions) *partition {
	p := &partition{groupOf: make([]int, len(c.nodes))}
	late := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return !matchesAny(c.Inventory.LateLabels, key)
	})
	indexes := map[string]int{}
	for i := range c.nodes {
		l := c.groupForNode(i, keys, late, options)
		signature := l.signature(keys)
		index, found := indexes[signature]
		if !found || !c.grouped {
			index = len(p.groups)
			indexes[signature] = len(p.groups)
			p.groups = append(p.groups, l)
		}
		p.groupOf[i] = index
		p.groups[index].members = append(p.groups[index].members, i)
	}
	for _, l := range p.groups {
		l.variants = []variant{{name: otherValue, labels: l.labels, machine: l.nodeType.machine}}
		if len(l.members) > 1 {
			set := c.Set()
			set.add(l.members)
			l.bitmap = set.bitmap
		}
	}
	return p
}

// groupForNode returns a group, still without members, that has one node's values for the keys.
func (c *Cluster) groupForNode(index int, keys, late []string, options partitionOptions) *nodeGroup {
	node := c.nodes[index]
	l := &nodeGroup{cluster: c, nodeType: c.typeByIndex[index], labels: map[string]string{}, certain: true}
	for _, key := range keys {
		value, fixed := node.Labels[key]
		choice, open := node.Choices[key]
		if stable, isBeta := stableLabels[key]; isBeta && !fixed && !open {
			value, fixed = node.Labels[stable]
			choice, open = node.Choices[stable]
		}
		setLater := slices.Contains(late, key) || matchesAny(node.LateLabels, key) ||
			options.daemonSetLabels && matchesAny(node.DaemonSetLabels, key)
		if !fixed && !open && setLater {
			choice = model.LabelChoice{Any: true, Optional: true}
			open = true
		}
		switch {
		case fixed && key == corev1.LabelHostname && !options.keepHostnames && !c.hostnameShared(node, value):
			l.labels[key] = otherValue
		case fixed:
			l.labels[key] = value
		case open && l.open == nil:
			l.open = map[string]model.LabelChoice{key: choice}
		case open:
			l.open[key] = choice
		}
	}
	return l
}

func (c *Cluster) hostnameShared(node *model.Node, hostname string) bool {
	return node.Pool || len(c.byHostname[hostname]) > 1
}

func matchesAny(patterns []string, key string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return model.MatchPattern(pattern, key) })
}

func (l *nodeGroup) signature(keys []string) string {
	parts := []string{strconv.Itoa(l.nodeType.id)}
	for _, key := range keys {
		part := "absent"
		if value, fixed := l.labels[key]; fixed {
			part = "=" + value
		} else if choice, open := l.open[key]; open {
			part = fmt.Sprintf("%q %t %q %t", choice.Values, choice.Any, choice.Except, choice.Optional)
			part += formatLimit(choice.Above) + formatLimit(choice.Below)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, separator)
}

func formatLimit(limit *int64) string {
	if limit == nil {
		return ","
	}
	return "," + strconv.FormatInt(*limit, 10)
}

// indexesOfNamed returns the sorted indexes of the nodes that have one of the names or hostnames.
func (c *Cluster) indexesOfNamed(names, hostnames []string) []int {
	var indexes []int
	for _, name := range names {
		if i, found := c.byName[name]; found {
			indexes = append(indexes, i)
		}
	}
	for _, hostname := range hostnames {
		indexes = append(indexes, c.byHostname[hostname]...)
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

// separateNamed gives each named node a group of its own. It returns all groups in the order of their first
// nodes.
func (c *Cluster) separateNamed(whole *partition, named []int) []*nodeGroup {
	groups := slices.Clone(whole.groups)
	if len(named) == 0 {
		return groups
	}
	for _, i := range named {
		from := whole.groupOf[i]
		if groups[from] == whole.groups[from] {
			groups[from] = new(*whole.groups[from])
		}
		groups[from].excluded = append(groups[from].excluded, i)

		alone := *whole.groups[from]
		alone.members = []int{i}
		alone.bitmap = nil
		alone.labels = maps.Clone(alone.labels)
		if _, tested := alone.labels[corev1.LabelHostname]; tested {
			alone.labels[corev1.LabelHostname] = c.nodes[i].Labels[corev1.LabelHostname]
		}
		alone.variants = []variant{{name: c.nodes[i].Name, labels: alone.labels, machine: alone.nodeType.machine}}
		groups = append(groups, &alone)
	}
	groups = slices.DeleteFunc(groups, func(l *nodeGroup) bool { return l.Len() == 0 })
	slices.SortFunc(groups, func(a, b *nodeGroup) int { return cmp.Compare(a.first(), b.first()) })
	return groups
}

// Len is the number of entries. A pool counts once.
func (l *nodeGroup) Len() int { return len(l.members) - len(l.excluded) }

func (l *nodeGroup) first() int {
	for i, excluded := range l.excluded {
		if l.members[i] != excluded {
			return l.members[i]
		}
	}
	return l.members[len(l.excluded)]
}

// First returns the node that comes first by name. The others have the same taints and capacity.
func (l *nodeGroup) First() *model.Node { return l.cluster.nodes[l.first()] }

// Certain reports whether the outcome holds whatever values the nodes' open labels take.
func (l *nodeGroup) Certain() bool { return l.certain }
