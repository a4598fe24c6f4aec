package admission

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	required  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

// The places of the lists of terms in a pod spec.
var (
	RequiredTermsPath  = yamldoc.Keys("affinity", "nodeAffinity", required, "nodeSelectorTerms")
	PreferredTermsPath = yamldoc.Keys("affinity", "nodeAffinity", preferred)
	AffinityPath       = yamldoc.Keys("affinity", "podAffinity", required)
	AntiAffinityPath   = yamldoc.Keys("affinity", "podAntiAffinity", required)
	SpreadPath         = yamldoc.Keys("topologySpreadConstraints")
)

func (p *Pod) requiredNodeAffinity() *corev1.NodeSelector {
	if p.Affinity == nil || p.Affinity.NodeAffinity == nil {
		return nil
	}
	return p.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// RequiredTerms returns the terms of required node affinity, of which a node must match one.
func (p *Pod) RequiredTerms() []corev1.NodeSelectorTerm {
	if selector := p.requiredNodeAffinity(); selector != nil {
		return selector.NodeSelectorTerms
	}
	return nil
}

// PreferredTerms returns the terms of preferred node affinity.
func (p *Pod) PreferredTerms() []corev1.PreferredSchedulingTerm {
	if p.Affinity == nil || p.Affinity.NodeAffinity == nil {
		return nil
	}
	return p.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
}

// AffinityTerms returns the terms of required pod affinity.
func (p *Pod) AffinityTerms() []corev1.PodAffinityTerm {
	if p.Affinity == nil || p.Affinity.PodAffinity == nil {
		return nil
	}
	return p.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// AntiAffinityTerms returns the terms of required pod anti-affinity.
func (p *Pod) AntiAffinityTerms() []corev1.PodAffinityTerm {
	if p.Affinity == nil || p.Affinity.PodAntiAffinity == nil {
		return nil
	}
	return p.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}
