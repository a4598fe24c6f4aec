// Package capacity finds the workloads that fit on their nodes alone, but not beside the other workloads.
//
// Every test here is a necessary condition for a packing. So a shortage holds in any order of arrival, but
// some workloads that cannot be packed have none.
package capacity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A Shortage says that some nodes have too little of one resource for the pods that must run there.
type Shortage struct {
	Cause    Cause
	Nodes    placement.NodeSet
	Resource corev1.ResourceName
	// DuringUpdate says that everything fits until a rolling update starts its surge pod.
	DuringUpdate bool
	// Competitors are the workloads that can run only on these nodes, the largest first.
	// There are none if the cause is DaemonSetRequests.
	Competitors []*placement.Placement

	// Free is what the DaemonSets leave. For DaemonSetRequests it is the most on one node, and otherwise the sum.
	Free int64
	// Requested is the sum of the competitors' requests.
	Requested int64
	// LargePods is the number of pods that request MinRequest or more. Both are set only for LargeRequests.
	LargePods, MinRequest int64
	// PodsThatFit is the most that fit of the large pods, or for DaemonSetRequests of the workload's own pods.
	PodsThatFit int64
}

// A Cause says which test found a shortage.
type Cause uint8

const (
	// DaemonSetRequests says that the DaemonSets alone leave too little for the workload.
	DaemonSetRequests Cause = iota
	// TotalRequests says that the competitors request more in sum than is free.
	TotalRequests
	// LargeRequests says that the sum fits, but too few nodes can take the larger pods.
	LargeRequests
)

// maxReported is the number of competitors that get a shortage for one set of nodes.
const maxReported = 5

// Shortages holds the shortage of each workload that has one.
type Shortages map[*placement.Placement]*Shortage

// FindShortages compares the requests of workloads with what is free on their nodes. All placements must be on
// one cluster, and daemonSets must be the result of DaemonSets for them.
func FindShortages(placements []*placement.Placement, daemonSets []DaemonSet) Shortages {
	if len(placements) < 2 {
		return nil
	}
	cluster := placements[0].Cluster
	if !slices.ContainsFunc(cluster.Inventory.Nodes, func(n *model.Node) bool { return n.Capacity != nil }) {
		return nil
	}
	shortages := Shortages{}
	free := newClusterFree(cluster, daemonSets)
	for _, daemonSet := range daemonSets {
		if shortage := free.shortageOf(daemonSet); shortage != nil {
			shortages[daemonSet.Placement] = shortage
		}
	}
	groups := groupByNodes(placements)
	for i, group := range groups {
		nodes := free.on(group.nodes)
		for _, p := range group.workloads {
			if shortage := nodes.shortageOf(p); shortage != nil {
				shortages[p] = shortage
			}
		}
		c := competition{nodes: nodes, group: group, confined: group.withSubsets(groups[:i]), daemonSets: daemonSets}
		c.addShortages(shortages)
	}
	return shortages
}
