package placement

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
)

// A labelOrigin says how a label that the template lacks comes to be on its pods.
type labelOrigin uint8

const (
	// fromTemplate says that the pods have just what the template says under the key.
	fromTemplate labelOrigin = iota
	perRevision
	// perPod also stands for whatever an operator may add.
	perPod
)

func (p *Placement) originOf(key string) labelOrigin {
	t := p.Template
	_, own := t.Labels[key]
	fromOperator := !admission.IsWholePod(t)
	stateful := t.Controller == model.StatefulSet || fromOperator
	switch {
	case stateful && (key == appsv1.StatefulSetPodNameLabel || key == appsv1.PodIndexLabel):
		return perPod
	case stateful && key == appsv1.ControllerRevisionHashLabelKey,
		t.Controller == model.DaemonSet && key == appsv1.ControllerRevisionHashLabelKey,
		(t.Controller == model.Deployment || fromOperator) && key == appsv1.DefaultDeploymentUniqueLabelKey:
		return perRevision
	case fromOperator && !own:
		return perPod
	}
	return fromTemplate
}

// selectsOwnPods reports whether a selector surely matches every other pod of the template.
func (p *Placement) selectsOwnPods(selector *metav1.LabelSelector, matchLabelKeys []string, c podSet) bool {
	differs := func(key string) bool {
		origin := p.originOf(key)
		return origin == perPod || origin == perRevision && c.twoRevisions
	}
	unknown := func(e metav1.LabelSelectorRequirement) bool { return p.originOf(e.Key) != fromTemplate }
	return selector != nil && !slices.ContainsFunc(matchLabelKeys, differs) &&
		!slices.ContainsFunc(selector.MatchExpressions, unknown) && selects(selector, p.Template.Labels)
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	if selector != nil && len(selector.MatchExpressions) == 0 {
		return labels.ValidatedSetSelector(selector.MatchLabels).Matches(set) // Admission has checked it.
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}

// spreadSelectsOwnPods is selectsOwnPods for a spread constraint. The scheduler counts no pods if the selector
// is still empty after matchLabelKeys are added to it.
func (p *Placement) spreadSelectsOwnPods(s corev1.TopologySpreadConstraint, c podSet) bool {
	narrows := func(key string) bool {
		_, own := p.Template.Labels[key]
		return own || admission.IsWholePod(p.Template) && p.originOf(key) == perRevision
	}
	if !p.selectsOwnPods(s.LabelSelector, s.MatchLabelKeys, c) {
		return false
	}
	hasRequirements := len(s.LabelSelector.MatchLabels)+len(s.LabelSelector.MatchExpressions) > 0
	return hasRequirements || slices.ContainsFunc(s.MatchLabelKeys, narrows)
}

func (p *Placement) termSelectsOwnPods(term corev1.PodAffinityTerm, c podSet) bool {
	excludesOwn := slices.ContainsFunc(term.MismatchLabelKeys, func(key string) bool {
		_, own := p.Template.Labels[key]
		return own || p.originOf(key) != fromTemplate
	})
	return !excludesOwn && p.includesOwnNamespace(term) && p.selectsOwnPods(term.LabelSelector, term.MatchLabelKeys, c)
}

func (p *Placement) includesOwnNamespace(term corev1.PodAffinityTerm) bool {
	namespace := p.Template.Object.Namespace
	if term.NamespaceSelector == nil {
		return len(term.Namespaces) == 0 || slices.Contains(term.Namespaces, namespace)
	}
	known := p.scope.chain.NamespaceLabels(namespace)
	if slices.Contains(term.Namespaces, namespace) {
		return true
	}
	isUnknown := func(e metav1.LabelSelectorRequirement) bool { return !known.Has(e.Key) }
	if slices.ContainsFunc(term.NamespaceSelector.MatchExpressions, isUnknown) {
		return false
	}
	return selects(term.NamespaceSelector, known)
}

// termSelectsOnlyOwnPods reports whether pod affinity draws the replicas to each other and to nothing else.
func (p *Placement) termSelectsOnlyOwnPods(term corev1.PodAffinityTerm, c podSet) bool {
	ownNamespaceOnly := len(term.Namespaces) == 0 && term.NamespaceSelector == nil
	return ownNamespaceOnly && p.termSelectsOwnPods(term, c) && !c.selectsOtherWorkload(term.LabelSelector)
}

func (c podSet) selectsOtherWorkload(selector *metav1.LabelSelector) bool {
	return slices.ContainsFunc(c.otherLabels, func(set map[string]string) bool { return selects(selector, set) })
}
