package placement

import (
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// MutationsOf names, as uncertainties, the mutating policies that may change one of some fields of the pod.
func (p *Placement) MutationsOf(fields ...admission.Field) []string {
	return p.describeMutations(func(m admission.Mutation) bool { return m.Fields.HasAny(fields...) })
}

func (p *Placement) describeMutations(test func(admission.Mutation) bool) []string {
	var uncertainties []string
	for _, m := range p.scope.chain.Mutations(p.Template) {
		if test(m) && !slices.Contains(uncertainties, m.Uncertainty()) {
			uncertainties = append(uncertainties, m.Uncertainty())
		}
	}
	return uncertainties
}

// refusalUncertainties names the policies that may mend the pod. It returns none if any refusal is beyond them.
func (p *Placement) refusalUncertainties() []string {
	var uncertainties []string
	for _, refusal := range p.Pod.Refusals {
		mending := p.describeMutations(func(m admission.Mutation) bool { return m.MayMend(refusal) })
		if len(mending) == 0 {
			return nil
		}
		uncertainties = append(uncertainties, mending...)
	}
	slices.Sort(uncertainties)
	return slices.Compact(uncertainties)
}

// assumeMutated gives each of the fields whichever value would suit the pod best.
func (p *Placement) assumeMutated(fields ...admission.Field) {
	p.assumed.isMutated = true
	for _, field := range fields {
		switch field {
		case admission.Tolerations, admission.RuntimeClassName:
			p.tolerateAll()
		case admission.NodeSelector:
			p.assumed.ignoreSpread = true
			p.Pod.NodeSelector = nil
		case admission.NodeAffinity:
			p.relaxAffinity(admission.RequiredTermsPath)
		case admission.PodAffinity:
			p.relaxAffinity(admission.AffinityPath)
			p.relaxAffinity(admission.AntiAffinityPath)
		case admission.NodeName, admission.SchedulerName:
			p.relaxField(nodeNamePath)
		case admission.Spread:
			p.Pod.Spread = nil
		case admission.Resources:
			p.Pod.Requests = nil
		case admission.HostPorts:
			p.Pod.HostPorts = nil
		case admission.Claims:
			p.Bindings = nil
		case admission.PriorityClassName:
			p.assumed.preemptsReserved = true
		case admission.Replicas:
			p.assumed.ignoreReplicas = true
		case admission.NoField, admission.ResourceClaims, admission.Strategy:
		}
	}
}

var nodeNamePath = yamldoc.Keys("nodeName")
