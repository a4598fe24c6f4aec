package placement

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/admission"
)

// An uncertainty is something that is known to be missing, and that could change a failure.
type uncertainty struct {
	text string
	// relax assumes the best case. It gets a copy of the placement, whose lists and maps may be shared with the
	// original.
	relax func(*Placement)
}

// assumptions holds the parts of a best case that cannot be written into the pod.
type assumptions struct {
	// hasUnstatedDevices lets a node have any resource that no entry of the inventory states.
	hasUnstatedDevices bool
	// hasWholeMachine lets pods use all but a trace of a machine whose size comes from its instance type.
	hasWholeMachine bool
	// ignoreSpread stops spread from limiting the replicas. With another selector or toleration, other domains would
	// count.
	ignoreSpread bool
	// ignoreReplicas leaves the replicas uncounted.
	ignoreReplicas bool
	// isMutated says that the pod is not the one that the scheduler will see.
	isMutated bool
	// preemptsReserved lets the pod evict the pods that hold what the inventory calls reserved.
	preemptsReserved bool
	// poolsHaveNodes is a worst case: a spread constraint counts a node in each pool that the pod cannot use.
	poolsHaveNodes bool
}

// applyUncertainties decides whether a failure is a proof. It runs the steps again with the best case of every
// uncertainty. If the failure then moves or goes away, it names the uncertainties that caused that.
func (p *Placement) applyUncertainties() *Placement {
	p.Uncertainties = p.WholePodUncertainties()
	if len(p.Uncertainties) > 0 {
		return p
	}
	uncertainties := p.fieldUncertainties()
	if len(uncertainties) == 0 {
		return p
	}
	best := p.bestCase(uncertainties...)
	if best.FailsAt == p.FailsAt {
		return best
	}
	decisive := filtered(uncertainties, func(u uncertainty) bool { return p.bestCase(u).FailsAt != p.FailsAt })
	if len(decisive) == 0 {
		decisive = uncertainties
	}
	for _, u := range decisive {
		if !slices.Contains(p.Uncertainties, u.text) {
			p.Uncertainties = append(p.Uncertainties, u.text)
		}
	}
	if best.FailsAt == None {
		return p
	}
	best.AsWritten = p
	return best
}

// WholePodUncertainties returns the uncertainties under which no failure is a proof.
func (p *Placement) WholePodUncertainties() []string {
	uncertainties := slices.Clip(p.Template.Uncertainties)
	name := p.Template.Spec.SchedulerName
	if name != "" && name != corev1.DefaultSchedulerName && p.Pod.NodeName == "" {
		text := fmt.Sprintf("the pod is placed by %s, which may decide differently from the default scheduler", name)
		uncertainties = append(uncertainties, text)
	}
	return uncertainties
}

// bestCase returns the placement that results if each of the uncertainties turns out well.
func (p *Placement) bestCase(uncertainties ...uncertainty) *Placement {
	best := &Placement{
		Cluster: p.Cluster, Template: p.Template, Count: p.Count, Pod: new(*p.Pod), Bindings: p.Bindings, scope: p.scope,
	}
	best.Pod.Affinity = p.Pod.Affinity.DeepCopy()
	best.Pod.NodeSelector = maps.Clone(p.Pod.NodeSelector)
	best.Pod.Tolerations = slices.Clone(p.Pod.Tolerations)
	best.Pod.Spread = slices.Clone(p.Pod.Spread)
	for _, u := range uncertainties {
		u.relax(best)
	}
	best.runSteps()
	return best
}

// fieldUncertainties returns the uncertainties that affect only some fields of the pod.
func (p *Placement) fieldUncertainties() []uncertainty {
	var uncertainties []uncertainty
	add := func(text string, relax func(best *Placement)) {
		uncertainties = append(uncertainties, uncertainty{text, relax})
	}
	for _, placeholder := range p.Template.Placeholders {
		text := fmt.Sprintf("%s holds %s, which is filled in later", placeholder.Path, placeholder.At.Str())
		add(text, func(best *Placement) { best.relaxField(placeholder.Path) })
	}
	if p.Count.Unfilled() {
		text := fmt.Sprintf("the number of replicas is %s, which is filled in later", p.Count.At.Str())
		add(text, func(best *Placement) { best.assumed.ignoreReplicas = true })
	}
	for _, change := range p.Pod.PossibleChanges {
		add(change.Uncertainty, func(best *Placement) { best.assumeChange(change) })
	}
	if name := p.Pod.UndeclaredRuntimeClass; name != "" && !p.IsDaemonSet() {
		add("RuntimeClass "+name+" is not declared, and may add tolerations and a selector", (*Placement).tolerateAll)
	}
	if gates := p.Pod.Spec.SchedulingGates; len(gates) > 0 && !p.IsDaemonSet() {
		add("whatever lifts the scheduling gate "+gates[0].Name+" may add tolerations", (*Placement).tolerateAll)
	}
	for _, request := range p.Pod.Requests {
		mayHave := func(g Group) bool { return p.Cluster.mayHaveUnstated(g.nodeType, request.Name) }
		if slices.ContainsFunc(p.Groups, mayHave) {
			text := fmt.Sprintf("no entry of the inventory states %s, so it may just have been left out", request.Name)
			add(text, func(best *Placement) { best.assumed.hasUnstatedDevices = true })
		}
	}
	if len(p.Pod.Requests) > 0 && slices.ContainsFunc(p.Groups, Group.hasEstimatedSize) {
		add(estimatedSize, func(best *Placement) { best.assumed.hasWholeMachine = true })
	}
	return slices.Concat(uncertainties, p.storageUncertainties(), p.mutationUncertainties(), p.schedulerUncertainties())
}

// mutationUncertainties covers what may edit the pod before the scheduler sees it.
func (p *Placement) mutationUncertainties() []uncertainty {
	var uncertainties []uncertainty
	if p.Template.StartsSuspended {
		const text = "the Job is suspended, and whatever resumes it may first change its selector and tolerations"
		uncertainties = append(uncertainties, uncertainty{text, func(best *Placement) {
			best.assumeMutated(admission.Tolerations, admission.NodeSelector, admission.NodeAffinity)
		}})
	}
	for _, m := range p.scope.chain.Mutations(p.Template) {
		relax := func(best *Placement) { best.assumeMutated(sets.List(m.Fields)...) }
		uncertainties = append(uncertainties, uncertainty{m.Uncertainty(), relax})
	}
	return uncertainties
}

// schedulerUncertainties covers what the scheduler may do beyond its filters.
func (p *Placement) schedulerUncertainties() []uncertainty {
	var uncertainties []uncertainty
	hasReserved := func(g Group) bool { return len(g.nodeType.node.Reserved) > 0 }
	if p.Pod.MayPreempt() && slices.ContainsFunc(p.Groups, hasReserved) {
		text := "with PriorityClass " + p.Pod.Priority.Class + " it may preempt the pods that hold what is reserved"
		uncertainties = append(uncertainties, uncertainty{text, func(best *Placement) {
			best.assumed.preemptsReserved = true
		}})
	}
	if p.scope.chain.IgnoresSidecarPorts() && slices.ContainsFunc(p.Pod.HostPorts, admission.HostPort.InSidecar) {
		const text = "before Kubernetes 1.34 the scheduler ignores a sidecar's host port, so the pods clash on the node"
		uncertainties = append(uncertainties, uncertainty{text, func(best *Placement) {
			best.Pod.HostPorts = slices.DeleteFunc(slices.Clone(best.Pod.HostPorts), admission.HostPort.InSidecar)
		}})
	}
	return uncertainties
}

func (p *Placement) storageUncertainties() []uncertainty {
	var uncertainties []uncertainty
	hasConflict := func(b ClaimBinding) bool { return b.Conflict != nil }
	if !p.scope.storage.complete && slices.ContainsFunc(p.Bindings, hasConflict) {
		uncertainties = append(uncertainties, uncertainty{incompleteStorage, (*Placement).ignoreVolumeConflicts})
	}
	for _, binding := range p.Bindings {
		if binding.uncertainty != "" {
			uncertainties = append(uncertainties, uncertainty{binding.uncertainty, func(best *Placement) {
				best.Bindings = filtered(best.Bindings, func(other ClaimBinding) bool {
					return other.Name != binding.Name
				})
			}})
		}
	}
	return uncertainties
}

// assumeChange gives the pod the tolerations of a possible change, and drops the selector entries that it
// affects.
func (p *Placement) assumeChange(change admission.PossibleChange) {
	p.assumed.ignoreSpread = true
	p.Pod.Tolerations = append(p.Pod.Tolerations, change.Tolerations...)
	for _, key := range change.SelectorKeys {
		delete(p.Pod.NodeSelector, key)
	}
}

func (p *Placement) tolerateAll() {
	p.assumed.ignoreSpread = true
	p.Pod.Tolerations = append(p.Pod.Tolerations, corev1.Toleration{Operator: corev1.TolerationOpExists})
}

func (p *Placement) dropRequests(test func(admission.Amount) bool) {
	p.Pod.Requests = slices.DeleteFunc(slices.Clone(p.Pod.Requests), test)
}
