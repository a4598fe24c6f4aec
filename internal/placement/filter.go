package placement

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An Outcome is what each step finds on a group, including the steps after the one that rules it out.
type Outcome struct {
	Selected bool
	// UnreachableClaims are the claims that can have no volume on these nodes.
	UnreachableClaims []ClaimBinding
	MissingDevices    []corev1.ResourceName
	// Untolerated are the permanent taints in the pod's way, and Unavailable the transient ones.
	// Their positions are those of the group's first node.
	Untolerated, Unavailable []model.Taint
	MissingKeys              []TopologyKey
	Shortfalls               []Shortfall
}

// A Shortfall is a resource of which a node has less than one pod asks for.
type Shortfall struct {
	Request, Allocatable admission.Amount
	// Machine is the whole size of the instance type, if Allocatable is estimated from that. Otherwise it is zero.
	Machine admission.Amount
}

// A TopologyKey is a label that a node must have for a hard spread constraint or required pod affinity.
type TopologyKey struct {
	Key string
	// Index is that of the spread constraint, or with Affinity that of the term.
	Index    int
	Affinity bool
}

// Path leads from the pod spec to the key.
func (k TopologyKey) Path() yamldoc.Path {
	if k.Affinity {
		return admission.AffinityPath.Index(k.Index).Key("topologyKey")
	}
	return admission.SpreadPath.Index(k.Index).Key("topologyKey")
}

// TopologyKeys lists the labels that the scheduler needs on a node before it puts the pod there.
func TopologyKeys(pod *admission.Pod) []TopologyKey {
	if pod.NodeName != "" {
		return nil
	}
	var keys []TopologyKey
	for i, constraint := range pod.Spread {
		if constraint.WhenUnsatisfiable == corev1.DoNotSchedule {
			keys = append(keys, TopologyKey{Key: constraint.TopologyKey, Index: i})
		}
	}
	for i, term := range pod.AffinityTerms() {
		keys = append(keys, TopologyKey{Key: term.TopologyKey, Index: i, Affinity: true})
	}
	return keys
}

// Outcome gives the reasons behind a group's verdict. They are worked out when asked for, by the
// tests that gave the verdict, because a clean run has no use for them.
func (p *Placement) Outcome(g Group) Outcome {
	f := p.newFilter()
	o := Outcome{Selected: !g.Fails(Selection)}
	v := g.bestVariant()
	if len(g.variants) > 0 {
		o.UnreachableClaims = filtered(p.Bindings, func(n ClaimBinding) bool { return !n.reaches(v) })
		o.MissingKeys = filtered(f.keys, v.lacks)
	}
	for _, taint := range g.First().Taints {
		switch {
		case !f.blocks(&taint.Taint):
		case taint.Transient():
			o.Unavailable = append(o.Unavailable, taint)
		default:
			o.Untolerated = append(o.Untolerated, taint)
		}
	}
	isCordon := func(t model.Taint) bool { return t.Key == cordon.Key }
	if f.cordoned(g.nodeType) && !slices.ContainsFunc(o.Unavailable, isCordon) {
		o.Unavailable = append(o.Unavailable, model.Taint{Taint: cordon, Pos: g.First().Pos})
	}
	for _, request := range f.requests {
		if f.lacksDevice(g.nodeType, v, request.Name) {
			o.MissingDevices = append(o.MissingDevices, request.Name)
		}
		if f.allocatable(g.nodeType, v, request.Name) < request.Value {
			o.Shortfalls = append(o.Shortfalls, f.shortfall(g.nodeType, v, request))
		}
	}
	return o
}

func (f *filter) shortfall(k *nodeType, v variant, request admission.Amount) Shortfall {
	s := Shortfall{Request: request}
	s.Allocatable = admission.Amount{Name: request.Name, Value: f.allocatable(k, v, request.Name)}
	if size := v.machine.SizeOf(request.Name); k.allocatable == nil && size.Whole > 0 {
		s.Allocatable.Value = size.Usual
		s.Machine = admission.Amount{Name: request.Name, Value: size.Whole}
	}
	return s
}

func (g Group) bestVariant() variant {
	if len(g.variants) == 0 {
		return variant{}
	}
	return g.variants[g.best]
}

func filtered[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// A filter holds one pod's tests of a node.
type filter struct {
	*Placement
	selects matcher
	keys    []TopologyKey
	// requests include one pod slot.
	requests []admission.Amount
	// fargateRefusal names what keeps the pod off Fargate's nodes, if anything does.
	fargateRefusal string
}

func (p *Placement) newFilter() *filter {
	return &filter{p, selectionMatcher(p.Pod), TopologyKeys(p.Pod), p.Demand(), p.FargateRefusal()}
}

// FargateRefusal names what the pod has and Fargate does not support. It is "" in a cluster without Fargate.
func (p *Placement) FargateRefusal() string {
	if !p.Cluster.hasFargate {
		return ""
	}
	return admission.FargateRefusal(p.Template)
}

// check runs the node steps on a group. Of several variants, the one that gets furthest counts.
func (f *filter) check(l *nodeGroup) Group {
	g := Group{nodeGroup: l}
	g.fails.addIf(len(l.variants) == 0, Selection)
	for i, v := range l.variants {
		if fails := f.labelFailures(v) | f.resourceFailures(l.nodeType, v); i == 0 || fails.betterThan(g.fails) {
			g.fails = fails
			g.best = uint16(i) //nolint:gosec // There are at most maxVariants.
		}
	}
	g.fails.addIf(l.nodeType.node.Pool && l.nodeType.node.MaxNodes == 0, Selection)
	g.fails.addIf(f.fargateRefusal != "" && l.nodeType.node.IsFargate(), Selection)
	g.fails.addIf(f.cordoned(l.nodeType), Availability)
	for i := range l.nodeType.blocking {
		if taint := &l.nodeType.blocking[i]; f.blocks(&taint.Taint.Taint) {
			g.fails.addIf(taint.transient, Availability)
			g.fails.addIf(!taint.transient, Taints)
		}
	}
	return g
}

// resourceFailures runs the steps that read a node's size.
func (f *filter) resourceFailures(k *nodeType, v variant) stepSet {
	var fails stepSet
	for _, request := range f.requests {
		if f.allocatable(k, v, request.Name) < request.Value {
			fails.addIf(true, Capacity)
			fails.addIf(f.lacksDevice(k, v, request.Name), Devices)
		}
	}
	return fails
}

// labelFailures runs the steps that read a node's labels.
func (f *filter) labelFailures(v variant) stepSet {
	var fails stepSet
	fails.addIf(!f.selects(v), Selection)
	fails.addIf(slices.ContainsFunc(f.Bindings, func(n ClaimBinding) bool { return !n.reaches(v) }), Volumes)
	fails.addIf(slices.ContainsFunc(f.keys, v.lacks), Topology)
	return fails
}

func (v variant) lacks(key TopologyKey) bool {
	_, found := v.labels[key.Key]
	return !found
}

// Tolerates reports whether a toleration matches a taint. The operators Gt and Lt count. If the taint's value is
// a placeholder, any value may be the right one.
func Tolerates(toleration corev1.Toleration, taint corev1.Taint) bool {
	if toleration.Key == taint.Key && model.Unfilled(taint.Value) {
		toleration.Operator = corev1.TolerationOpExists
	}
	return toleration.ToleratesTaint(klog.Logger{}, &taint, true)
}

func (f *filter) tolerates(taint *corev1.Taint) bool {
	for i := range f.Pod.Tolerations {
		if Tolerates(f.Pod.Tolerations[i], *taint) {
			return true
		}
	}
	return false
}

// SkipsScheduler reports whether the pod is bound by nodeName, so that NoSchedule means nothing to it.
// A DaemonSet's controller still respects such taints.
func (p *Placement) SkipsScheduler() bool {
	return p.Pod.NodeName != "" && p.Template.Controller != model.DaemonSet
}

func (f *filter) blocks(taint *corev1.Taint) bool {
	noSchedule := taint.Effect == corev1.TaintEffectNoSchedule && !f.SkipsScheduler()
	return (noSchedule || taint.Effect == corev1.TaintEffectNoExecute) && !f.tolerates(taint)
}

var cordon = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

func (f *filter) cordoned(k *nodeType) bool { return k.node.Unschedulable && f.blocks(&cordon) }

// Unlimited is the allocatable amount of a resource that the inventory does not bound.
const Unlimited = math.MaxInt64

// Allocatable returns how much of a resource the pods of these manifests may use on a node.
func Allocatable(node *model.Node, name corev1.ResourceName) int64 {
	capacity, stated := node.Capacity[name]
	if node.Capacity == nil || !stated && isBasic(name) {
		return Unlimited
	}
	return max(0, admission.NewAmount(name, capacity).Value-admission.NewAmount(name, node.Reserved[name]).Value)
}

// isBasic reports whether every node has some of the resource.
func isBasic(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourcePods ||
		name == corev1.ResourceEphemeralStorage
}

func (f *filter) allocatable(k *nodeType, v variant, name corev1.ResourceName) int64 {
	if k.allocatable == nil {
		return f.machineAllocatable(v.machine, name)
	}
	if allocatable, stated := k.allocatable[name]; stated {
		if f.assumed.preemptsReserved {
			return admission.NewAmount(name, k.node.Capacity[name]).Value
		}
		return allocatable
	}
	if isBasic(name) || f.assumed.hasUnstatedDevices && f.Cluster.mayHaveUnstated(k, name) {
		return Unlimited
	}
	return 0
}

func (f *filter) lacksDevice(k *nodeType, v variant, name corev1.ResourceName) bool {
	capacity := k.node.Capacity[name]
	return !isBasic(name) && capacity.IsZero() && f.allocatable(k, v, name) == 0
}

// mayHaveUnstated reports whether a node may have a resource that the inventory is silent on. A Node object
// lists all that it has.
func (c *Cluster) mayHaveUnstated(k *nodeType, name corev1.ResourceName) bool {
	return k.allocatable != nil && !k.node.Dumped && !isBasic(name) && !c.statedResources[name]
}

func isDevice(request admission.Amount) bool { return !isBasic(request.Name) }
