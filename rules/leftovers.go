package rules

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// leftovers holds what the DaemonSets leave of each node. Like nodes share one leftover.
type leftovers struct {
	cluster *placement.Cluster
	// byKind is for the nodes that no DaemonSet runs on, and byNode for the others.
	byKind []*leftover
	byNode map[*model.Node]*leftover
}

func (l leftovers) on(node *model.Node) *leftover {
	if left := l.byNode[node]; left != nil {
		return left
	}
	return l.byKind[l.cluster.NodeTypeOf(node)]
}

type leftover struct {
	node *model.Node
	// taken is the DaemonSets' sum, and left caches the room less that.
	taken, left map[corev1.ResourceName]int64
	daemons     int
}

func newLeftovers(placements []*placement.Placement, daemons []daemon) leftovers {
	l := leftovers{cluster: placements[0].Cluster, byNode: map[*model.Node]*leftover{}}
	for _, nodes := range l.cluster.NodeTypes() {
		l.byKind = append(l.byKind, &leftover{node: nodes[0], left: map[corev1.ResourceName]int64{}})
	}
	for _, d := range daemons {
		next := map[*leftover]*leftover{}
		for node := range d.nodes.All() {
			before := l.on(node)
			if next[before] == nil {
				next[before] = before.less(d)
			}
			l.byNode[node] = next[before]
		}
	}
	return l
}

func (l *leftover) less(d daemon) *leftover {
	after := &leftover{node: l.node, taken: map[corev1.ResourceName]int64{}, left: map[corev1.ResourceName]int64{}, daemons: l.daemons + 1}
	maps.Copy(after.taken, l.taken)
	for _, amount := range d.Demand() {
		after.taken[amount.Name] = addTimes(after.taken[amount.Name], amount.Value, 1)
	}
	return after
}

// of returns what is left of a resource, which is negative if the DaemonSets alone need too much.
func (l *leftover) of(name corev1.ResourceName) int64 {
	left, known := l.left[name]
	if !known {
		left = placement.Allocatable(l.node, name)
		if left != placement.Unlimited {
			left -= l.taken[name]
		}
		l.left[name] = left
	}
	return left
}

// overdrawn returns a crowd if a DaemonSet and the others need more than some of its nodes have, with
// some spare pods of its own on each.
func (l leftovers) overdrawn(d daemon, spare int64) *crowd {
	for _, amount := range d.Pod.Requests {
		short := d.nodes.Filter(func(node *model.Node) bool { return l.on(node).of(amount.Name) < spare*amount.Value })
		if short.Len() == 0 {
			continue
		}
		c := &crowd{nodes: short, resource: amount.Name}
		for node := range short.All() {
			c.left = max(c.left, l.on(node).of(amount.Name)+amount.Value)
		}
		return c
	}
	return nil
}

// A tally counts the nodes that have each leftover.
type tally []share

type share struct {
	*leftover
	nodes int64
}

func (l leftovers) tally(set placement.NodeSet) tally {
	var t tally
	index := map[*leftover]int{}
	for node := range set.All() {
		left := l.on(node)
		i, found := index[left]
		if !found {
			i = len(t)
			index[left] = len(t)
			t = append(t, share{leftover: left})
		}
		t[i].nodes += int64(node.MaxNodes)
		if node.MaxNodes == model.Unbounded {
			t[i].nodes = placement.Unlimited
		}
	}
	return t
}

func (t tally) total(name corev1.ResourceName) int64 {
	var total int64
	for _, s := range t {
		total = addTimes(total, max(0, s.of(name)), s.nodes)
	}
	return total
}

// squeeze returns a crowd if the DaemonSets alone leave too little for a workload's pods, or for the
// spare one that its update needs.
func (t tally) squeeze(p *placement.Placement, nodes placement.NodeSet) *crowd {
	if !slices.ContainsFunc(t, func(s share) bool { return s.daemons > 0 }) {
		return nil
	}
	demand := p.Demand()
	lasting := int64(lastingPods(p))
	apart := p.OnePerNode()
	wanted := lasting + spares(p)
	var fitting int64
	var scarce corev1.ResourceName
	for _, s := range t {
		each := int64(placement.Unlimited)
		if apart {
			each = 1
		}
		for _, amount := range demand {
			if pods := max(0, s.of(amount.Name)) / amount.Value; pods < each {
				each = pods
				scarce = amount.Name
			}
		}
		fitting = addTimes(fitting, each, s.nodes)
		if fitting >= wanted {
			return nil
		}
	}
	if scarce == "" {
		return nil // The nodes are too few, whatever else runs there.
	}
	c := &crowd{nodes: nodes, resource: scarce, fitting: fitting, spare: fitting >= lasting}
	for _, s := range t {
		if left := s.of(scarce); left != placement.Unlimited {
			c.left = max(c.left, left)
		}
	}
	return c
}
