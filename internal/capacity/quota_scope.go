package capacity

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// computeKeys are the keys for which a quota makes every container state an amount.
var computeKeys = []corev1.ResourceName{
	corev1.ResourceCPU, corev1.ResourceRequestsCPU, corev1.ResourceLimitsCPU,
	corev1.ResourceMemory, corev1.ResourceRequestsMemory, corev1.ResourceLimitsMemory,
}

func scopesOf(quota *corev1.ResourceQuota) []corev1.ScopedResourceSelectorRequirement {
	var scopes []corev1.ScopedResourceSelectorRequirement
	for _, name := range quota.Spec.Scopes {
		scopes = append(scopes,
			corev1.ScopedResourceSelectorRequirement{ScopeName: name, Operator: corev1.ScopeSelectorOpExists})
	}
	if selector := quota.Spec.ScopeSelector; selector != nil {
		scopes = append(scopes, selector.MatchExpressions...)
	}
	return scopes
}

// isAccepted reports whether the API server takes a quota's scopes with its keys. One that it refuses limits nothing.
func isAccepted(quota *corev1.ResourceQuota) bool {
	for _, scope := range scopesOf(quota) {
		for key := range quota.Spec.Hard {
			isCompute := slices.Contains(computeKeys, key) && scope.ScopeName != corev1.ResourceQuotaScopeBestEffort
			if key != corev1.ResourcePods && !isCompute && !strings.Contains(string(key), "/") {
				return false
			}
		}
	}
	return true
}

// isInScope reports whether a quota surely counts a workload's pods. An operator may set any field that a scope reads.
func isInScope(quota *corev1.ResourceQuota, p *placement.Placement) bool {
	return !slices.ContainsFunc(scopesOf(quota), func(scope corev1.ScopedResourceSelectorRequirement) bool {
		return !admission.IsWholePod(p.Template) || !matchesScope(scope, p)
	})
}

func matchesScope(scope corev1.ScopedResourceSelectorRequirement, p *placement.Placement) bool {
	pod := p.Pod
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return pod.Spec.ActiveDeadlineSeconds != nil
	case corev1.ResourceQuotaScopeNotTerminating:
		return p.Template.Tree().Get("activeDeadlineSeconds").IsNull() // The spec lacks one that is a placeholder.
	case corev1.ResourceQuotaScopeBestEffort:
		return pod.IsBestEffort()
	case corev1.ResourceQuotaScopeNotBestEffort:
		return !pod.IsBestEffort()
	case corev1.ResourceQuotaScopePriorityClass:
		return matchesClass(scope, pod.Priority.Class)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return hasCrossNamespaceTerm(pod.Affinity)
	default:
		return false
	}
}

func matchesClass(scope corev1.ScopedResourceSelectorRequirement, class string) bool {
	if model.Unfilled(class) || slices.ContainsFunc(scope.Values, model.Unfilled) {
		return false
	}
	switch isListed := class != "" && slices.Contains(scope.Values, class); scope.Operator {
	case corev1.ScopeSelectorOpIn:
		return isListed
	case corev1.ScopeSelectorOpNotIn:
		return !isListed
	case corev1.ScopeSelectorOpExists:
		return class != ""
	case corev1.ScopeSelectorOpDoesNotExist:
		return class == ""
	}
	return false
}

func hasCrossNamespaceTerm(affinity *corev1.Affinity) bool {
	if affinity == nil {
		return false
	}
	var terms []corev1.PodAffinityTerm
	var preferred []corev1.WeightedPodAffinityTerm
	if a := affinity.PodAffinity; a != nil {
		terms = append(terms, a.RequiredDuringSchedulingIgnoredDuringExecution...)
		preferred = append(preferred, a.PreferredDuringSchedulingIgnoredDuringExecution...)
	}
	if a := affinity.PodAntiAffinity; a != nil {
		terms = append(terms, a.RequiredDuringSchedulingIgnoredDuringExecution...)
		preferred = append(preferred, a.PreferredDuringSchedulingIgnoredDuringExecution...)
	}
	for _, weighted := range preferred {
		terms = append(terms, weighted.PodAffinityTerm)
	}
	return slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool {
		return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
	})
}

// CoversClass reports whether a quota has a PriorityClass scope that may match a class.
func CoversClass(quota *corev1.ResourceQuota, class string) bool {
	return slices.ContainsFunc(scopesOf(quota), func(scope corev1.ScopedResourceSelectorRequirement) bool {
		mayMatch := matchesClass(scope, class) || slices.ContainsFunc(scope.Values, model.Unfilled)
		return scope.ScopeName == corev1.ResourceQuotaScopePriorityClass && mayMatch
	})
}
