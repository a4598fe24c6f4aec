package capacity

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/placement"
)

// A load is what some pods request of one resource.
type load struct {
	resource corev1.ResourceName
	// pods counts the pods by the size of their request.
	pods map[int64]int64
	// sizes lists the keys of pods, the largest first.
	sizes []int64
}

// loadOf adds up the long-running pods of some groups. The sizes also include those of Jobs, for plusPod.
func loadOf(groups []*workloadGroup, resource corev1.ResourceName) load {
	l := load{resource: resource, pods: map[int64]int64{}}
	for _, group := range groups {
		for size, pods := range group.pods[resource] {
			l.pods[size] = add(l.pods[size], pods)
		}
	}
	l.sizes = slices.Sorted(maps.Keys(l.pods))
	slices.Reverse(l.sizes)
	return l
}

// plusPod returns a copy of the load with one more pod. The size must be one of the load's sizes.
func (l load) plusPod(size int64) load {
	l.pods = maps.Clone(l.pods)
	l.pods[size] = add(l.pods[size], 1)
	return l
}

// shortageOn returns a shortage, still without competitors, if the load cannot be packed on the nodes.
// It first compares the sums. Then, for each size, it counts the slots for the pods of that size or more.
func (l load) shortageOn(nodes freeNodes) *Shortage {
	shortage := &Shortage{Cause: TotalRequests, Nodes: nodes.set, Resource: l.resource, Free: nodes.total(l.resource)}
	for size, pods := range l.pods {
		shortage.Requested = add(shortage.Requested, multiply(size, pods))
	}
	if shortage.Requested > shortage.Free {
		return shortage
	}
	largestNode := nodes.largest(l.resource)
	var pods int64
	for _, size := range l.sizes {
		pods = add(pods, l.pods[size])
		wasted := l.wastedSlots(nodes, size, largestNode)
		usable := nodes.slots(l.resource, size, add(pods, wasted)) - wasted
		if usable < pods {
			shortage.Cause = LargeRequests
			shortage.MinRequest = size
			shortage.LargePods = pods
			shortage.PodsThatFit = max(0, usable)
			return shortage
		}
	}
	return nil
}

// wastedSlots counts the slots of one size that must stay empty. A pod may be so large that no pod of that size
// fits beside it, even on the largest node. It then counts as one pod, but uses up all the slots of its node.
func (l load) wastedSlots(nodes freeNodes, size, largestNode int64) int64 {
	maxSharingSize := largestNode - size
	var solitaryPods int64
	for _, other := range l.sizes {
		if other <= maxSharingSize || other < size {
			break
		}
		solitaryPods = add(solitaryPods, l.pods[other])
	}
	if solitaryPods == 0 {
		return 0
	}
	// At best, each of those pods gets the smallest node that could take one of them.
	smallestNode := largestNode
	for _, group := range nodes.groups {
		if free := group.amount(l.resource); free > maxSharingSize {
			smallestNode = min(smallestNode, free)
		}
	}
	return multiply(max(0, smallestNode/size-1), solitaryPods)
}

// add returns a + b, or Unlimited if that would overflow. Neither may be negative.
func add(a, b int64) int64 {
	if b > placement.Unlimited-a {
		return placement.Unlimited
	}
	return a + b
}

// multiply returns a × b, or Unlimited if that would overflow. Neither may be negative.
func multiply(a, b int64) int64 {
	if b > 0 && a > placement.Unlimited/b {
		return placement.Unlimited
	}
	return a * b
}
