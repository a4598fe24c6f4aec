package capacity

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A workloadGroup is the workloads that can use exactly the same nodes.
type workloadGroup struct {
	nodes     placement.NodeSet
	nodeCount int
	workloads []*placement.Placement
	// pods counts the long-running pods, by resource and size of request. A Job's size is there with no pods.
	pods map[corev1.ResourceName]map[int64]int64
}

// groupByNodes groups the workloads other than DaemonSets. Groups with fewer nodes come first.
func groupByNodes(placements []*placement.Placement) []*workloadGroup {
	workloads := slices.DeleteFunc(slices.Clone(placements), func(p *placement.Placement) bool {
		return p.IsDaemonSet() || placedReplicas(p) == 0 || p.HasOwner() || isExpendable(p)
	})
	// A workload counts once, however many files declare it.
	workloads = distinct(workloads)
	groups := map[string]*workloadGroup{}
	for _, p := range workloads {
		nodes := p.OpenNodes()
		key := nodes.Key()
		if groups[key] == nil {
			groups[key] = &workloadGroup{
				nodes:     nodes,
				nodeCount: nodes.Len(),
				pods:      map[corev1.ResourceName]map[int64]int64{},
			}
		}
		groups[key].add(p)
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b *workloadGroup) int {
		return cmp.Compare(a.nodeCount, b.nodeCount)
	})
}

func (g *workloadGroup) add(p *placement.Placement) {
	g.workloads = append(g.workloads, p)
	for _, request := range p.Demand() {
		if g.pods[request.Name] == nil {
			g.pods[request.Name] = map[int64]int64{}
		}
		g.pods[request.Name][request.Value] += longRunningPods(p)
	}
}

// withSubsets returns the group, followed by each earlier group whose nodes are all among its own.
func (g *workloadGroup) withSubsets(earlier []*workloadGroup) []*workloadGroup {
	groups := []*workloadGroup{g}
	for _, other := range earlier {
		if other.nodeCount == g.nodeCount {
			break // The rest are as large as g and differ from it, so none is a subset.
		}
		if other.nodes.Within(g.nodes) {
			groups = append(groups, other)
		}
	}
	return groups
}

// A competition is the nodes of one group, with all the workloads that can run nowhere else.
type competition struct {
	nodes freeNodes
	group *workloadGroup
	// confined holds the group itself and the groups that use only some of its nodes.
	confined []*workloadGroup
	// daemonSets are all of the cluster's.
	daemonSets []DaemonSet
}

// addShortages gives the largest workloads a shortage for each resource of which the long-running pods need too much.
// If they all fit, it tries a Job's pod or a surge pod beside them.
func (c competition) addShortages(shortages Shortages) {
	var fitting []load
	isShort := false
	for _, resource := range slices.Sorted(maps.Keys(c.group.pods)) {
		longRunning := loadOf(c.confined, resource)
		shortage := longRunning.shortageOn(c.nodes)
		if shortage == nil {
			fitting = append(fitting, longRunning)
			continue
		}
		if len(competitors(shortage, c.group)) == 0 {
			continue // Only the workloads of a subset are short, and their own competition reports that.
		}
		shortage.Competitors = competitors(shortage, c.confined...)
		for _, p := range c.mayWait(shortage, longRunning) {
			isShort = true
			if shortages[p] == nil || shortages[p].DuringUpdate {
				shortages[p] = shortage
			}
		}
	}
	if isShort {
		return
	}
	for _, longRunning := range fitting {
		c.addTemporaryShortages(longRunning, shortages)
	}
}

// mayWait returns the largest of the workloads whose pod may be the one that finds the nodes full. A DaemonSet's pod
// is among them, since it has no claim to its node unless it preempts.
func (c competition) mayWait(shortage *Shortage, longRunning load) []*placement.Placement {
	workloads := c.withoutPreempting(slices.Clone(shortage.Competitors), longRunning)
	for _, daemonSet := range c.daemonSets {
		competes := daemonSet.DemandFor(shortage.Resource) > 0 && daemonSet.Nodes.Intersects(shortage.Nodes)
		isNotPreempted := func(other *placement.Placement) bool { return !givesWay(other, daemonSet.Placement) }
		if competes && slices.ContainsFunc(shortage.Competitors, isNotPreempted) {
			workloads = append(workloads, daemonSet.Placement)
		}
	}
	return workloads[:min(len(workloads), maxReported)]
}

// addTemporaryShortages tries one more pod of each of the largest Jobs and rolling updates, one at a time.
func (c competition) addTemporaryShortages(longRunning load, shortages Shortages) {
	largest := longRunning.sizes[0]
	if longRunning.plusPod(largest).shortageOn(c.nodes) == nil {
		return
	}
	workloads := largestFirst(c.group.workloads, func(p *placement.Placement) int64 {
		hasTemporaryPod := longRunningPods(p) == 0 || NeedsSurgePod(p)
		if shortages[p] != nil || !hasTemporaryPod {
			return 0
		}
		return p.DemandFor(longRunning.resource)
	})
	remaining := c.newRemainingLoads(longRunning)
	reported := 0
	for _, p := range workloads {
		request := p.DemandFor(longRunning.resource)
		if reported == maxReported || longRunning.plusPod(request).shortageOn(c.nodes) == nil {
			return // The remaining pods are no larger.
		}
		shortage := remaining.beside(p).plusPod(request).shortageOn(c.nodes)
		if shortage == nil {
			continue
		}
		reported++
		shortage.Competitors = competitors(shortage, c.confined...)
		shortage.Competitors = slices.DeleteFunc(shortage.Competitors, func(other *placement.Placement) bool {
			return givesWay(other, p)
		})
		shortage.DuringUpdate = longRunningPods(p) > 0
		if !shortage.DuringUpdate {
			shortage.Competitors = slices.Insert(shortage.Competitors, 0, p)
		}
		shortages[p] = shortage
	}
}

// competitors returns the workloads of the groups whose long-running pods count towards a shortage.
func competitors(shortage *Shortage, groups ...*workloadGroup) []*placement.Placement {
	var workloads []*placement.Placement
	for _, group := range groups {
		workloads = append(workloads, group.workloads...)
	}
	return largestFirst(workloads, func(p *placement.Placement) int64 {
		request := p.DemandFor(shortage.Resource)
		if request < shortage.MinRequest {
			return 0
		}
		return multiply(request, longRunningPods(p))
	})
}

// largestFirst sorts workloads by their size, and leaves out those whose size is zero.
func largestFirst(workloads []*placement.Placement, sizeOf func(*placement.Placement) int64) []*placement.Placement {
	size := make(map[*placement.Placement]int64, len(workloads))
	for _, p := range workloads {
		size[p] = sizeOf(p)
	}
	sorted := slices.DeleteFunc(slices.Clone(workloads), func(p *placement.Placement) bool { return size[p] == 0 })
	slices.SortStableFunc(sorted, func(a, b *placement.Placement) int {
		return cmp.Or(cmp.Compare(size[b], size[a]), compareIdentity(a, b))
	})
	return sorted
}

// compareIdentity orders workloads by name, namespace, kind and the name of the template.
func compareIdentity(a, b *placement.Placement) int {
	return model.CompareTemplates(a.Template, b.Template)
}
