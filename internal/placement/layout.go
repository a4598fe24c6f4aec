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

// unmentioned stands for any name or label value that the pod does not mention. No valid one equals it.
const unmentioned = "\x01"

// A like is a set of nodes that some mentions do not tell apart.
type like struct {
	cluster *Cluster
	kind    *kind
	// members are indexes of nodes. Those in carved are named by the pod and stand in a like of their own.
	members, carved []int
	// words holds members as a NodeSet does, where they are many.
	words []uint64

	// labels holds the mentioned keys whose value is fixed, and open the rest that a node may have.
	labels map[string]string
	open   map[string]model.LabelChoice
	// variants are the concrete nodes that are worth trying: just one, unless something is open.
	variants []variant
	// certain says that no label on which the verdict hangs is open.
	certain bool
}

// A partition divides the nodes by their kind and the values of some label keys.
type partition struct {
	likes []*like
	// likeOf gives the index in likes of each node.
	likeOf []int
}

// A layout is the likes of every pod that makes the same mentions.
type layout struct {
	likes []*like
	// open holds the sets of open nodes that such pods have, by which likes are open.
	open cache[NodeSet]
}

// layout divides the nodes as a pod's mentions do. A cluster has few partitions, since hostnames
// are left out of them and the nodes that a pod names are carved out afterwards.
func (c *Cluster) layout(m mentions) *layout {
	return c.layouts.get(m.signature(), func() *layout {
		keys := m.labelKeys()
		hostnames := m.of(corev1.LabelHostname)
		comparesHostnames := hostnames.use(corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt)
		whole := c.partitions.get(strconv.FormatBool(comparesHostnames)+strings.Join(keys, separator), func() *partition {
			return c.divide(keys, comparesHostnames || !c.grouped)
		})
		likes := c.carve(whole, c.named(m.of(nameKey).values(), hostnames.values()))
		for i, l := range likes {
			if len(l.open) > 0 || l.kind.node.Pool {
				likes[i] = l.withVariants(m)
			}
		}
		return &layout{likes: likes}
	})
}

func (c *Cluster) divide(keys []string, keepHostnames bool) *partition {
	p := &partition{likeOf: make([]int, len(c.nodes))}
	late := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !matchesAny(c.Inventory.LateLabels, key) })
	indexes := map[string]int{}
	for i := range c.nodes {
		l := c.describe(i, keys, late, keepHostnames)
		signature := l.signature(keys)
		index, found := indexes[signature]
		if !found || !c.grouped {
			index = len(p.likes)
			indexes[signature] = len(p.likes)
			p.likes = append(p.likes, l)
		}
		p.likeOf[i] = index
		p.likes[index].members = append(p.likes[index].members, i)
	}
	for _, l := range p.likes {
		l.variants = []variant{{name: unmentioned, labels: l.labels}}
		if len(l.members) > 1 {
			set := c.Set()
			set.add(l.members)
			l.words = set.words
		}
	}
	return p
}

// describe returns a like, still without members, for what one node has under the keys.
func (c *Cluster) describe(index int, keys, late []string, keepHostnames bool) *like {
	node := c.nodes[index]
	l := &like{cluster: c, kind: c.kinds[index], labels: map[string]string{}, certain: true}
	for _, key := range keys {
		value, fixed := node.Labels[key]
		choice, open := node.Choices[key]
		if !fixed && !open && (slices.Contains(late, key) || matchesAny(node.LateLabels, key)) {
			choice = model.LabelChoice{Any: true, Optional: true}
			open = true
		}
		switch {
		case fixed && key == corev1.LabelHostname && !keepHostnames && !c.hostnameShared(node, value):
			l.labels[key] = unmentioned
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

func (l *like) signature(keys []string) string {
	parts := []string{strconv.Itoa(l.kind.id)}
	for _, key := range keys {
		part := "absent"
		if value, fixed := l.labels[key]; fixed {
			part = "=" + value
		} else if choice, open := l.open[key]; open {
			part = fmt.Sprintf("%q %t %q %t", choice.Values, choice.Any, choice.Except, choice.Optional) + bound(choice.Above) + bound(choice.Below)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, separator)
}

func bound(limit *int64) string {
	if limit == nil {
		return ","
	}
	return "," + strconv.FormatInt(*limit, 10)
}

// named returns the sorted indexes of the nodes that have one of the names or hostnames.
func (c *Cluster) named(names, hostnames []string) []int {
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

// carve gives each named node a like of its own, and returns all likes in the order of their first nodes.
func (c *Cluster) carve(whole *partition, named []int) []*like {
	likes := slices.Clone(whole.likes)
	if len(named) == 0 {
		return likes
	}
	for _, i := range named {
		from := whole.likeOf[i]
		if likes[from] == whole.likes[from] {
			likes[from] = new(*whole.likes[from])
		}
		likes[from].carved = append(likes[from].carved, i)

		alone := *whole.likes[from]
		alone.members = []int{i}
		alone.words = nil
		alone.labels = maps.Clone(alone.labels)
		if _, mentioned := alone.labels[corev1.LabelHostname]; mentioned {
			alone.labels[corev1.LabelHostname] = c.nodes[i].Labels[corev1.LabelHostname]
		}
		alone.variants = []variant{{name: c.nodes[i].Name, labels: alone.labels}}
		likes = append(likes, &alone)
	}
	likes = slices.DeleteFunc(likes, func(l *like) bool { return l.Len() == 0 })
	slices.SortFunc(likes, func(a, b *like) int { return cmp.Compare(a.first(), b.first()) })
	return likes
}

// Len is the number of entries. A pool counts once.
func (l *like) Len() int { return len(l.members) - len(l.carved) }

func (l *like) first() int {
	for i, carved := range l.carved {
		if l.members[i] != carved {
			return l.members[i]
		}
	}
	return l.members[len(l.carved)]
}

// First returns the node that comes first by name. The others have the same taints and capacity.
func (l *like) First() *model.Node { return l.cluster.nodes[l.first()] }

// Certain reports whether the outcome holds whatever values the nodes' open labels take.
func (l *like) Certain() bool { return l.certain }
