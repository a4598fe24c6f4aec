package placement

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/admission"
)

// Controllers add these labels, whose values differ from pod to pod or from revision to revision.
var (
	podLabels      = []string{appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel}
	revisionLabels = []string{appsv1.DefaultDeploymentUniqueLabelKey, appsv1.ControllerRevisionHashLabelKey}
)

// selectsSiblings reports whether a selector surely matches every other pod of the template.
func (p *Placement) selectsSiblings(selector *metav1.LabelSelector, matchLabelKeys []string, c census) bool {
	if selector == nil || slices.ContainsFunc(matchLabelKeys, func(key string) bool {
		return slices.Contains(podLabels, key) || c.revisions && slices.Contains(revisionLabels, key) || p.mayGain(key) && !slices.Contains(revisionLabels, key)
	}) {
		return false
	}
	if slices.ContainsFunc(selector.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool { return p.mayGain(e.Key) }) {
		return false
	}
	return selects(selector, p.Template.Labels)
}

// mayGain reports whether the pods may have a label that their template lacks.
func (p *Placement) mayGain(key string) bool {
	_, own := p.Template.Labels[key]
	return !own && (!admission.Complete(p.Template) || slices.Contains(podLabels, key) || slices.Contains(revisionLabels, key))
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	if selector != nil && len(selector.MatchExpressions) == 0 {
		return labels.ValidatedSetSelector(selector.MatchLabels).Matches(set) // Admission has checked it.
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}

func (p *Placement) termSelectsSiblings(term corev1.PodAffinityTerm, c census) bool {
	excludesOwn := slices.ContainsFunc(term.MismatchLabelKeys, func(key string) bool {
		_, own := p.Template.Labels[key]
		return own || p.mayGain(key)
	})
	return !excludesOwn && p.coversOwnNamespace(term) && p.selectsSiblings(term.LabelSelector, term.MatchLabelKeys, c)
}

func (p *Placement) coversOwnNamespace(term corev1.PodAffinityTerm) bool {
	namespace := p.Template.Object.Namespace
	if term.NamespaceSelector == nil {
		return len(term.Namespaces) == 0 || slices.Contains(term.Namespaces, namespace)
	}
	known := p.scope.chain.NamespaceLabels(namespace)
	hangsOnUnknown := slices.ContainsFunc(term.NamespaceSelector.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool { return !known.Has(e.Key) })
	return slices.Contains(term.Namespaces, namespace) || !hangsOnUnknown && selects(term.NamespaceSelector, known)
}

// termSelectsOnlySiblings reports whether pod affinity draws the replicas to each other and to nothing else.
func (p *Placement) termSelectsOnlySiblings(term corev1.PodAffinityTerm, c census) bool {
	return len(term.Namespaces) == 0 && term.NamespaceSelector == nil && p.termSelectsSiblings(term, c) && !c.selectsStranger(term.LabelSelector)
}

func (c census) selectsStranger(selector *metav1.LabelSelector) bool {
	return slices.ContainsFunc(c.strangers, func(set map[string]string) bool { return selects(selector, set) })
}
