package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Priority is what a pod gets from its PriorityClass.
type Priority struct {
	// Class is the pod's own, else the one that is the global default, else "".
	Class string
	// Value is 0 if the class is Undeclared.
	Value      int32
	Undeclared bool
	// Preempts says that the scheduler evicts pods of lower priority to make room for this one.
	Preempts bool
}

// systemPriorities are the classes that every cluster has.
var systemPriorities = map[string]int32{"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}

type priorityClass = model.Declared[schedulingv1.PriorityClass]

// priorityClasses are the declared classes of a chain.
type priorityClasses struct {
	byName map[string]priorityClass
	// globalDefault names the class of the pods that name none, or is "".
	globalDefault string
}

func newPriorityClasses(declared []priorityClass) priorityClasses {
	classes := priorityClasses{byName: map[string]priorityClass{}}
	for _, class := range declared {
		classes.byName[class.Value.Name] = class
	}
	// Of several defaults, the API server takes the lowest.
	for _, name := range slices.Sorted(maps.Keys(classes.byName)) {
		class := classes.byName[name].Value
		lowest, found := classes.byName[classes.globalDefault]
		if class.GlobalDefault && (!found || class.Value < lowest.Value.Value) {
			classes.globalDefault = name
		}
	}
	return classes
}

// applyPriority gives the pod the priority of its class, and refuses a pod that states another.
func (r *review) applyPriority() {
	name := cmp.Or(r.spec.PriorityClassName, r.priorityClasses.globalDefault)
	value, isSystem := systemPriorities[name]
	policy := corev1.PreemptLowerPriority
	source := &Source{Kind: PriorityClass, Name: name}
	class, isDeclared := r.priorityClasses.byName[name]
	if isDeclared && !isSystem {
		value = class.Value.Value
		source.Pos = class.Tree.Position()
		if own := class.Value.PreemptionPolicy; own != nil {
			policy = *own
		}
	}
	isKnown := isDeclared || isSystem
	r.pod.Priority = Priority{
		Class: name, Value: value, Undeclared: name != "" && !isKnown, Preempts: policy != corev1.PreemptNever,
	}
	switch {
	case !IsWholePod(r.template):
	case isKnown:
		r.checkOwnPriority(source, source.String(), value, policy)
	case name == "" && r.complete:
		r.checkOwnPriority(nil, "a pod with no PriorityClass", value, policy)
	}
}

func (r *review) checkOwnPriority(source *Source, owner string, value int32, policy corev1.PreemptionPolicy) {
	const help = "remove it: only a PriorityClass may set it"
	if own := r.spec.Priority; own != nil && *own != value {
		r.refuseFor(source, yamldoc.Keys("priority"), fmt.Sprintf("is %d, but %s has %d", *own, owner, value), help)
	}
	if own := r.spec.PreemptionPolicy; own != nil && *own != policy && !model.Unfilled(string(*own)) {
		r.refuseFor(source, yamldoc.Keys("preemptionPolicy"), fmt.Sprintf("is %s, but %s has %s", *own, owner, policy), help)
	}
}

// MayPreempt reports whether the pod may evict pods that have no PriorityClass. A pod with nodeName skips the
// scheduler, and the kubelet makes room only for a system class.
func (p *Pod) MayPreempt() bool {
	if p.NodeName != "" {
		return IsSystemClass(p.Priority.Class)
	}
	return p.Priority.Preempts && (p.Priority.Value > 0 || p.Priority.Undeclared)
}

// IsSystemClass reports whether every cluster has a PriorityClass of this name.
func IsSystemClass(name string) bool { return systemPriorities[name] > 0 }
