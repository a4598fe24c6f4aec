package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/instancetype"
	"github.com/schedlint/schedlint/internal/model"
)

const estimatedSize = "how much of a machine is left to pods is estimated from its instance type, " +
	"and the provider's default can be changed"

// machineLimits returns what a node's instance type implies, and reports whether that may be relied on. It may
// not for a Node object, which states its own size, or for labels that contradict each other.
func machineLimits(node *model.Node) (instancetype.Limits, bool) {
	if node.Dumped {
		return instancetype.Limits{}, false
	}
	return instancetype.Match(node.Label)
}

// possibleMachines drops the variants of a pool whose labels describe no machine that it can make, such as a
// family outside its categories. It gives each of the others the limits of its own machines.
func possibleMachines(pool *model.Node, variants []variant) []variant {
	var possible []variant
	for _, v := range variants {
		limits, exists := instancetype.Match(func(key string) (model.LabelChoice, bool) {
			if value, tested := v.labels[key]; tested && !slices.Contains(v.anyValueKeys, key) {
				return model.LabelChoice{Values: []string{value}}, true
			}
			return pool.Label(key)
		})
		if exists {
			v.machine = limits
			possible = append(possible, v)
		}
	}
	return possible
}

// machineAllocatable is how much of a resource pods may use on a node that states no capacity.
func (f *filter) machineAllocatable(machine instancetype.Limits, name corev1.ResourceName) int64 {
	size := machine.SizeOf(name)
	switch {
	case machine.Lacks(name):
		return 0
	case size.Whole == 0:
		return Unlimited
	case f.assumed.hasWholeMachine:
		return size.Whole - 1 // The system always takes something.
	}
	return size.Usual
}

// hasEstimatedSize reports whether only an instance type bounds what pods may use on the group's nodes.
func (g Group) hasEstimatedSize() bool {
	return g.nodeType.allocatable == nil && slices.ContainsFunc(g.variants, func(v variant) bool {
		return v.machine.CPU.Whole > 0 || v.machine.Memory.Whole > 0
	})
}

// KnowsSize reports whether the inventory states the nodes' capacity, or their instance type bounds it.
func (g Group) KnowsSize() bool { return g.nodeType.allocatable != nil || g.hasEstimatedSize() }
