package capacity

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// nodeFree is what the DaemonSets leave free on one node. Nodes of one type with the same DaemonSets share it.
type nodeFree struct {
	node *model.Node
	// used is the sum of the DaemonSets' requests.
	used map[corev1.ResourceName]int64
	// cached holds the results of amount.
	cached map[corev1.ResourceName]int64
}

func newNodeFree(node *model.Node) *nodeFree {
	return &nodeFree{node: node, used: map[corev1.ResourceName]int64{}, cached: map[corev1.ResourceName]int64{}}
}

// minus returns what is free once a further DaemonSet has its pod on the node.
func (n *nodeFree) minus(daemonSet DaemonSet) *nodeFree {
	after := newNodeFree(n.node)
	maps.Copy(after.used, n.used)
	for _, request := range daemonSet.Demand() {
		after.used[request.Name] = add(after.used[request.Name], request.Value)
	}
	return after
}

// amount returns how much of a resource is free. It is negative if the DaemonSets alone request too much.
func (n *nodeFree) amount(resource corev1.ResourceName) int64 {
	free, known := n.cached[resource]
	if known {
		return free
	}
	free = placement.Allocatable(n.node, resource)
	if free != placement.Unlimited {
		free -= n.used[resource]
	}
	n.cached[resource] = free
	return free
}

// podsThatFit returns how many pods with one request the node can take.
func (n *nodeFree) podsThatFit(resource corev1.ResourceName, request int64) int64 {
	return max(0, n.amount(resource)) / request
}

// clusterFree is what the DaemonSets leave free on each node of a cluster.
type clusterFree struct {
	cluster *placement.Cluster
	// byNode has the nodes that run a DaemonSet. The others are found in byType.
	byNode map[*model.Node]*nodeFree
	byType []*nodeFree
}

func newClusterFree(cluster *placement.Cluster, daemonSets []DaemonSet) clusterFree {
	c := clusterFree{cluster: cluster, byNode: map[*model.Node]*nodeFree{}}
	for _, nodes := range cluster.NodeTypes() {
		c.byType = append(c.byType, newNodeFree(nodes[0]))
	}
	for _, daemonSet := range daemonSets {
		after := map[*nodeFree]*nodeFree{}
		for node := range daemonSet.Nodes.All() {
			before := c.onNode(node)
			if after[before] == nil {
				after[before] = before.minus(daemonSet)
			}
			c.byNode[node] = after[before]
		}
	}
	return c
}

func (c clusterFree) onNode(node *model.Node) *nodeFree {
	if free := c.byNode[node]; free != nil {
		return free
	}
	return c.byType[c.cluster.NodeTypeOf(node)]
}

// shortageOf finds the nodes on which a DaemonSet's pod, or else its surge pod, does not fit beside the other
// DaemonSets. It returns nil if there are none.
func (c clusterFree) shortageOf(daemonSet DaemonSet) *Shortage {
	shortage := c.shortageWithSurge(daemonSet, 0)
	if shortage == nil && NeedsSurgePod(daemonSet.Placement) {
		return c.shortageWithSurge(daemonSet, 1)
	}
	return shortage
}

func (c clusterFree) shortageWithSurge(daemonSet DaemonSet, surgePods int64) *Shortage {
	for _, request := range daemonSet.Pod.Requests {
		// The DaemonSet's own pod is already taken off the free amount.
		tooSmall := daemonSet.Nodes.Filter(func(node *model.Node) bool {
			return c.onNode(node).amount(request.Name) < surgePods*request.Value
		})
		if tooSmall.Len() == 0 {
			continue
		}
		shortage := &Shortage{
			Cause:        DaemonSetRequests,
			Nodes:        tooSmall,
			Resource:     request.Name,
			DuringUpdate: surgePods > 0,
		}
		for node := range tooSmall.All() {
			shortage.Free = max(shortage.Free, c.onNode(node).amount(request.Name)+request.Value)
		}
		return shortage
	}
	return nil
}

// freeNodes is what the DaemonSets leave free on a set of nodes.
type freeNodes struct {
	set    placement.NodeSet
	groups []freeGroup
}

// A freeGroup is a number of nodes that have the same amounts free.
type freeGroup struct {
	*nodeFree
	count int64
}

// on returns what is free on a set of nodes. A pool counts as the most nodes that it may have.
func (c clusterFree) on(set placement.NodeSet) freeNodes {
	var groups []freeGroup
	indexes := map[*nodeFree]int{}
	for node := range set.All() {
		free := c.onNode(node)
		i, found := indexes[free]
		if !found {
			i = len(groups)
			indexes[free] = i
			groups = append(groups, freeGroup{nodeFree: free})
		}
		groups[i].count += int64(node.MaxNodes)
		if node.MaxNodes == model.Unbounded {
			groups[i].count = placement.Unlimited
		}
	}
	return freeNodes{set: set, groups: groups}
}

// total returns how much of a resource is free on all the nodes together.
func (f freeNodes) total(resource corev1.ResourceName) int64 {
	var total int64
	for _, group := range f.groups {
		total = add(total, multiply(max(0, group.amount(resource)), group.count))
	}
	return total
}

// largest returns the most of a resource that is free on one node.
func (f freeNodes) largest(resource corev1.ResourceName) int64 {
	var largest int64
	for _, group := range f.groups {
		largest = max(largest, group.amount(resource))
	}
	return largest
}

// slots returns how many pods with one request the nodes can take. It stops counting once there are enough.
func (f freeNodes) slots(resource corev1.ResourceName, request, enough int64) int64 {
	var slots int64
	for _, group := range f.groups {
		slots = add(slots, multiply(group.podsThatFit(resource, request), group.count))
		if slots >= enough {
			break
		}
	}
	return slots
}

// shortageOf returns a shortage if the DaemonSets alone leave too little for a workload's pods or its surge pod.
func (f freeNodes) shortageOf(p *placement.Placement) *Shortage {
	if !slices.ContainsFunc(f.groups, func(group freeGroup) bool { return len(group.used) > 0 }) {
		return nil
	}
	running := int64(concurrentPods(p))
	wanted := running
	if NeedsSurgePod(p) {
		wanted++
	}
	maxPerNode := int64(placement.Unlimited)
	if p.OnePerNode() {
		maxPerNode = 1
	}
	demand := p.Demand()
	shortage := Shortage{Cause: DaemonSetRequests, Nodes: f.set}
	for _, group := range f.groups {
		perNode := maxPerNode
		for _, request := range demand {
			if pods := group.podsThatFit(request.Name, request.Value); pods < perNode {
				perNode = pods
				shortage.Resource = request.Name
			}
		}
		shortage.PodsThatFit = add(shortage.PodsThatFit, multiply(perNode, group.count))
		if shortage.PodsThatFit >= wanted {
			return nil
		}
	}
	if shortage.Resource == "" {
		return nil // There are too few nodes, whatever else runs on them.
	}
	shortage.DuringUpdate = shortage.PodsThatFit >= running
	for _, group := range f.groups {
		if free := group.amount(shortage.Resource); free != placement.Unlimited {
			shortage.Free = max(shortage.Free, free)
		}
	}
	return new(shortage)
}
