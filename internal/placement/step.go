package placement

import "math/bits"

// A Step is one test that a pod must pass. Steps run in the order of their values.
type Step uint8

// The steps. None stands where no step fails.
const (
	None Step = iota
	Admission
	Selection
	Claims
	Volumes
	Devices
	Taints
	Availability
	Topology
	Capacity
	Replicas
)

// NodeSteps lists the steps that rule out nodes one by one. The others check the template as a whole.
var NodeSteps = []Step{Selection, Volumes, Devices, Taints, Availability, Topology, Capacity}

// String gives a name short enough for the head of a table.
func (s Step) String() string {
	return [...]string{"none", "admission", "selector", "claims", "volumes", "devices", "taints", "available",
		"topology", "capacity", "replicas"}[s]
}

type stepSet uint16

func (s stepSet) has(step Step) bool { return s&(1<<step) != 0 }

func (s *stepSet) addIf(fails bool, step Step) {
	if fails {
		*s |= 1 << step
	}
}

func (s stepSet) first() Step {
	if s == 0 {
		return None
	}
	return Step(bits.TrailingZeros16(uint16(s)))
}

// betterThan reports whether a node that fails these steps gets further than one that fails the others.
func (s stepSet) betterThan(other stepSet) bool {
	return bits.Reverse16(uint16(s)) < bits.Reverse16(uint16(other))
}
