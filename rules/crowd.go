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
	// With least set, the sum fits, but only fitting of the rivals' pods that ask for that much do.
	least, pods int64
	// Without rivals, the DaemonSets alone leave room for only so many pods, and left is the most on one node.
	fitting int64
	// spare says that all fits until an update asks for one pod more.
	spare bool
}

// mostCrowded is the number of workloads that are reported for one set of nodes.
const mostCrowded = 5

// An enclosure is the workloads that can use exactly the same nodes.
type enclosure struct {
	nodes     placement.NodeSet
	size      int
	workloads []*placement.Placement
	// pods counts the lasting pods by how much of each resource they ask for.
	pods map[corev1.ResourceName]map[int64]int64
}

func findCrowds(placements []*placement.Placement, daemons []daemon) map[*placement.Placement]*crowd {
	if len(placements) < 2 || !slices.ContainsFunc(placements[0].Cluster.Inventory.Nodes, func(n *model.Node) bool { return n.Capacity != nil }) {
		return nil
	}
	crowds := map[*placement.Placement]*crowd{}
	left := newLeftovers(placements, daemons)
	for _, d := range daemons {
		if c := left.overdrawn(d, 0); c != nil {
			crowds[d.Placement] = c
		} else if c := left.overdrawn(d, spares(d.Placement)); c != nil {
			c.spare, crowds[d.Placement] = true, c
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
	workloads := slices.DeleteFunc(slices.Clone(placements), func(p *placement.Placement) bool {
		return isDaemon(p) || !runs(p) || p.Template.Replicas == 0 || derived(p)
	})
	// Two of one name are the same workload, however many files hold it.
	slices.SortStableFunc(workloads, byIdentity)
	for _, p := range slices.CompactFunc(workloads, func(a, b *placement.Placement) bool { return byIdentity(a, b) == 0 }) {
		nodes := p.OpenNodes()
		key := nodes.Key()
		e := byNodes[key]
		if e == nil {
			e = &enclosure{nodes: nodes, size: nodes.Len(), pods: map[corev1.ResourceName]map[int64]int64{}}
			byNodes[key] = e
		}
		e.workloads = append(e.workloads, p)
		for _, amount := range p.Demand() {
			if e.pods[amount.Name] == nil {
				e.pods[amount.Name] = map[int64]int64{}
			}
			e.pods[amount.Name][amount.Value] += lastingLoad(p)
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

// report marks the enclosure's largest workloads if all that is confined to its nodes does not fit there.
// If it does, it marks those whose passing pod finds no room beside it.
func (e *enclosure) report(inside []*enclosure, rooms tally, crowds map[*placement.Placement]*crowd) {
	var fitting []load
	for _, name := range slices.Sorted(maps.Keys(e.pods)) {
		l := loadOf(inside, name)
		c := l.overflow(rooms)
		if c == nil {
			fitting = append(fitting, l)
			continue
		}
		own := c.among([]*enclosure{e})
		if len(own) == 0 {
			continue
		}
		c.nodes, c.rivals = e.nodes, c.among(inside)
		for _, p := range own[:min(len(own), mostCrowded)] {
			if crowds[p] == nil || crowds[p].spare {
				crowds[p] = c
			}
		}
		return
	}
	for _, l := range fitting {
		e.reportPassing(l, inside, rooms, crowds)
	}
}

// reportPassing tries one more pod of each of the largest Jobs and rolling updates beside the lasting load.
func (e *enclosure) reportPassing(l load, inside []*enclosure, rooms tally, crowds map[*placement.Placement]*crowd) {
	if l.plus(l.sizes[0]).overflow(rooms) == nil {
		return
	}
	passing := largestFirst(e.workloads, func(p *placement.Placement) int64 {
		if crowds[p] != nil || lastingLoad(p) > 0 && spares(p) == 0 {
			return 0
		}
		return demandFor(p, l.resource)
	})
	for _, p := range passing[:min(len(passing), mostCrowded)] {
		c := l.plus(demandFor(p, l.resource)).overflow(rooms)
		if c == nil {
			return
		}
		c.nodes, c.rivals, c.spare = e.nodes, c.among(inside), lastingLoad(p) > 0
		if !c.spare {
			c.rivals = slices.Insert(c.rivals, 0, p)
		}
		crowds[p] = c
	}
}

// among returns the workloads of some enclosures whose lasting pods are part of the crowd.
func (c *crowd) among(enclosures []*enclosure) []*placement.Placement {
	var workloads []*placement.Placement
	for _, e := range enclosures {
		workloads = append(workloads, e.workloads...)
	}
	return largestFirst(workloads, func(p *placement.Placement) int64 {
		if size := demandFor(p, c.resource); size >= c.least {
			return addTimes(0, size, lastingLoad(p))
		}
		return 0
	})
}

// largestFirst returns the workloads that weigh something.
func largestFirst(workloads []*placement.Placement, weigh func(*placement.Placement) int64) []*placement.Placement {
	weight := make(map[*placement.Placement]int64, len(workloads))
	for _, p := range workloads {
		weight[p] = weigh(p)
	}
	takers := slices.DeleteFunc(slices.Clone(workloads), func(p *placement.Placement) bool { return weight[p] == 0 })
	slices.SortStableFunc(takers, func(a, b *placement.Placement) int {
		return cmp.Or(cmp.Compare(weight[b], weight[a]), byIdentity(a, b))
	})
	return takers
}

func byIdentity(a, b *placement.Placement) int {
	x := a.Template
	y := b.Template
	return cmp.Or(cmp.Compare(x.Object.Name, y.Object.Name), cmp.Compare(x.Object.Namespace, y.Object.Namespace),
		cmp.Compare(x.Object.Kind, y.Object.Kind), cmp.Compare(x.Name, y.Name))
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
	t := p.Template
	completes := t.Spec.RestartPolicy == corev1.RestartPolicyNever || t.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
	if t.Controller == model.Job || completes && t.Object.Is("", "Pod") {
		return 0
	}
	return int64(p.Template.Replicas)
}
