package rules

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/placement"
)

// A load is what some pods ask for of one resource.
type load struct {
	resource corev1.ResourceName
	// pods counts them by the size of their request, and sizes lists those, largest first.
	pods  map[int64]int64
	sizes []int64
}

// loadOf adds up the pods that never give their place up. Its sizes include those of Jobs.
func loadOf(enclosures []*enclosure, name corev1.ResourceName) load {
	l := load{resource: name, pods: map[int64]int64{}}
	for _, e := range enclosures {
		for size, pods := range e.pods[name] {
			l.pods[size] = addTimes(l.pods[size], pods, 1)
		}
	}
	l.sizes = slices.Sorted(maps.Keys(l.pods))
	slices.Reverse(l.sizes)
	return l
}

// plus returns the load with one more pod, of one of its sizes.
func (l load) plus(size int64) load {
	l.pods = maps.Clone(l.pods)
	l.pods[size] = addTimes(l.pods[size], 1, 1)
	return l
}

// overflow returns a crowd, still without nodes and rivals, if the pods need more in all than the nodes
// have left, or those from some size up need more places than there are.
func (l load) overflow(rooms tally) *crowd {
	c := &crowd{resource: l.resource, left: rooms.total(l.resource)}
	for size, pods := range l.pods {
		c.needed = addTimes(c.needed, size, pods)
	}
	if c.needed > c.left {
		return c
	}
	largest := rooms.largest(l.resource)
	for _, size := range l.sizes {
		c.least = size
		c.pods = addTimes(c.pods, l.pods[size], 1)
		lost := l.placesLost(rooms, size, largest-size)
		if places := rooms.places(l.resource, size, addTimes(c.pods, lost, 1)); places-lost < c.pods {
			c.fitting = max(0, places-lost)
			return c
		}
	}
	return nil
}

// placesLost counts the places of one size that stay empty beside the pods above a limit, each of which
// leaves too little of any node for a second.
func (l load) placesLost(rooms tally, size, limit int64) int64 {
	var alone int64
	for i := 0; i < len(l.sizes) && l.sizes[i] > limit && l.sizes[i] >= size; i++ {
		alone = addTimes(alone, l.pods[l.sizes[i]], 1)
	}
	if alone == 0 {
		return 0
	}
	smallest := limit + size
	for _, s := range rooms {
		if left := s.of(l.resource); left > limit {
			smallest = min(smallest, left)
		}
	}
	return addTimes(0, max(0, smallest/size-1), alone)
}

// largest returns the most that is left on one node.
func (t tally) largest(name corev1.ResourceName) int64 {
	var largest int64
	for _, s := range t {
		largest = max(largest, s.of(name))
	}
	return largest
}

// places counts the pods of one size that the nodes have room for, until there are enough.
func (t tally) places(name corev1.ResourceName, size, enough int64) int64 {
	var places int64
	for _, s := range t {
		places = addTimes(places, max(0, s.of(name))/size, s.nodes)
		if places >= enough {
			break
		}
	}
	return places
}

// addTimes gives sum + amount × times, and Unlimited where that would overflow.
func addTimes(sum, amount, times int64) int64 {
	if times > 0 && amount > (placement.Unlimited-sum)/times {
		return placement.Unlimited
	}
	return sum + amount*times
}
