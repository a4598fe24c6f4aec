package capacity

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/placement"
)

// HostPorts is the Exclusion between workloads that need the same host port.
type HostPorts map[int32][]*placement.Placement

// NewHostPorts indexes the result of Running by port number.
func NewHostPorts(running []*placement.Placement) HostPorts {
	byNumber := HostPorts{}
	for _, p := range running {
		for _, port := range p.Pod.HostPorts {
			byNumber[port.Number] = append(byNumber[port.Number], p)
		}
	}
	return byNumber
}

// Exclusions returns the host ports for a workload that has any.
func (h HostPorts) Exclusions(p *placement.Placement) []Exclusion {
	if len(p.Pod.HostPorts) == 0 {
		return nil
	}
	return []Exclusion{h}
}

// TopologyKey makes each node a domain.
func (HostPorts) TopologyKey() string { return corev1.LabelHostname }

// Excludes reports whether a port of one workload conflicts with one of the other.
func (HostPorts) Excludes(a, b *placement.Placement) bool {
	for _, port := range a.Pod.HostPorts {
		if slices.ContainsFunc(b.Pod.HostPorts, port.Conflicts) {
			return true
		}
	}
	return false
}

// Competitors yields the workloads that have one of the same port numbers.
func (h HostPorts) Competitors(p *placement.Placement) iter.Seq[*placement.Placement] {
	return func(yield func(*placement.Placement) bool) {
		for _, port := range p.Pod.HostPorts {
			for _, other := range h[port.Number] {
				if !yield(other) {
					return
				}
			}
		}
	}
}
