package rules

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A crowd is a set of nodes that has too little of a resource for what must run there.
type crowd struct {
	nodes    placement.NodeSet
	resource corev1.ResourceName
	// rivals need more between them than is left on all the nodes. They are sorted, largest first.
	rivals       []*placement.Placement
	needed, left int64
	// Without rivals, the DaemonSets alone leave room for only so many pods, and left is the most on one node.
	fitting int
}

// mostCrowded is the number of workloads that are reported for one set of nodes.
const mostCrowded = 5

// An enclosure is the workloads that can use exactly the same nodes.
type enclosure struct {
	nodes     placement.NodeSet
	size      int
	workloads []*placement.Placement
	needed    map[corev1.ResourceName]int64
}

func findCrowds(placements []*placement.Placement, daemons []daemon) map[*placement.Placement]*crowd {
	if len(placements) < 2 || !slices.ContainsFunc(placements[0].Cluster.Inventory.Nodes, func(n *model.Node) bool { return n.Capacity != nil }) {
		return nil
	}
	crowds := map[*placement.Placement]*crowd{}
	left := newLeftovers(placements, daemons)
	for _, d := range daemons {
		if c := left.overdrawn(d); c != nil {
			crowds[d.Placement] = c
		}
	}
	enclosures := enclose(placements)
	for i, e := range enclosures {
		rooms := left.tally(e.nodes)
		for _, p := range e.workloads {
			if c := rooms.squeeze(p, e.nodes); c != nil {
				crowds[p] = c
			}
		}
		e.report(e.within(enclosures[:i]), rooms, crowds)
	}
	return crowds
}

// enclose sorts the workloads by their nodes, the smallest sets first.
func enclose(placements []*placement.Placement) []*enclosure {
	byNodes := map[string]*enclosure{}
	for _, p := range placements {
		if isDaemon(p) || !runs(p) || p.Template.Replicas == 0 || derived(p) {
			continue
		}
		nodes := p.OpenNodes()
		key := nodes.Key()
		e := byNodes[key]
		if e == nil {
			e = &enclosure{nodes: nodes, size: nodes.Len(), needed: map[corev1.ResourceName]int64{}}
			byNodes[key] = e
		}
		e.workloads = append(e.workloads, p)
		for _, amount := range p.Demand() {
			e.needed[amount.Name] = addTimes(e.needed[amount.Name], amount.Value, lastingLoad(p))
		}
	}
	return slices.SortedFunc(maps.Values(byNodes), func(a, b *enclosure) int { return cmp.Compare(a.size, b.size) })
}

// within returns the enclosure and those of the smaller ones that lie inside it.
func (e *enclosure) within(smaller []*enclosure) []*enclosure {
	inside := []*enclosure{e}
	for _, other := range smaller {
		if other.size == e.size {
			break
		}
		if other.nodes.Within(e.nodes) {
			inside = append(inside, other)
		}
	}
	return inside
}

// report marks the enclosure's largest workloads if all that is confined to its nodes needs more than they have.
func (e *enclosure) report(inside []*enclosure, rooms tally, crowds map[*placement.Placement]*crowd) {
	for _, name := range slices.Sorted(maps.Keys(e.needed)) {
		c := &crowd{nodes: e.nodes, resource: name, left: rooms.total(name)}
		for _, other := range inside {
			c.needed = addTimes(c.needed, other.needed[name], 1)
		}
		if c.needed <= c.left {
			continue
		}
		for _, other := range inside {
			c.rivals = append(c.rivals, largestFirst(other.workloads, name)...)
		}
		own := largestFirst(e.workloads, name)
		for _, p := range own[:min(len(own), mostCrowded)] {
			crowds[p] = cmp.Or(crowds[p], c)
		}
		if c.rivals = largestFirst(c.rivals, name); len(own) > 0 {
			return
		}
	}
}

// largestFirst returns the workloads that take some of a resource for good.
func largestFirst(workloads []*placement.Placement, name corev1.ResourceName) []*placement.Placement {
	load := make(map[*placement.Placement]int64, len(workloads))
	for _, p := range workloads {
		load[p] = addTimes(0, demandFor(p, name), lastingLoad(p))
	}
	takers := slices.DeleteFunc(slices.Clone(workloads), func(p *placement.Placement) bool { return load[p] == 0 })
	slices.SortStableFunc(takers, func(a, b *placement.Placement) int {
		x, y := a.Template, b.Template
		return cmp.Or(cmp.Compare(load[b], load[a]), cmp.Compare(x.Object.Name, y.Object.Name),
			cmp.Compare(x.Object.Namespace, y.Object.Namespace), cmp.Compare(x.Object.Kind, y.Object.Kind), cmp.Compare(x.Name, y.Name))
	})
	return takers
}

func demandFor(p *placement.Placement, name corev1.ResourceName) int64 {
	for _, amount := range p.Demand() {
		if amount.Name == name {
			return amount.Value
		}
	}
	return 0
}

// lastingPods is the number of a workload's pods that need a place at one time.
func lastingPods(p *placement.Placement) int {
	if p.Template.Controller == model.Job || isDaemon(p) {
		return 1
	}
	return p.Template.Replicas
}

// lastingLoad is the number of its pods that never give their place up.
func lastingLoad(p *placement.Placement) int64 {
	if p.Template.Controller == model.Job {
		return 0
	}
	return int64(p.Template.Replicas)
}

// addTimes gives sum + amount × times, and Unlimited where that would overflow.
func addTimes(sum, amount, times int64) int64 {
	if times > 0 && amount > (placement.Unlimited-sum)/times {
		return placement.Unlimited
	}
	return sum + amount*times
}
