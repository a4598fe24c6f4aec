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
	// asWritten says that the pods have just what the template says under the key.
	asWritten labelOrigin = iota
	perRevision
	// perPod also stands for whatever an operator may add.
	perPod
)

func (p *Placement) originOf(key string) labelOrigin {
	t := p.Template
	_, own := t.Labels[key]
	operated := !admission.IsWholePod(t)
	stateful := t.Controller == model.StatefulSet || operated
	switch {
	case stateful && (key == appsv1.StatefulSetPodNameLabel || key == appsv1.PodIndexLabel):
		return perPod
	case stateful && key == appsv1.ControllerRevisionHashLabelKey,
		t.Controller == model.DaemonSet && key == appsv1.ControllerRevisionHashLabelKey,
		(t.Controller == model.Deployment || operated) && key == appsv1.DefaultDeploymentUniqueLabelKey:
		return perRevision
	case operated && !own:
		return perPod
	}
	return asWritten
}

// selectsSiblings reports whether a selector surely matches every other pod of the template.
func (p *Placement) selectsSiblings(selector *metav1.LabelSelector, matchLabelKeys []string, c census) bool {
	differs := func(key string) bool {
		origin := p.originOf(key)
		return origin == perPod || origin == perRevision && c.revisions
	}
	unknown := func(e metav1.LabelSelectorRequirement) bool { return p.originOf(e.Key) != asWritten }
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

// spreadSelectsSiblings allows for the scheduler counting no pods where the selector ends up empty.
func (p *Placement) spreadSelectsSiblings(s corev1.TopologySpreadConstraint, c census) bool {
	narrows := func(key string) bool {
		_, own := p.Template.Labels[key]
		return own || admission.IsWholePod(p.Template) && p.originOf(key) == perRevision
	}
	return p.selectsSiblings(s.LabelSelector, s.MatchLabelKeys, c) &&
		(len(s.LabelSelector.MatchLabels)+len(s.LabelSelector.MatchExpressions) > 0 || slices.ContainsFunc(s.MatchLabelKeys, narrows))
}

func (p *Placement) termSelectsSiblings(term corev1.PodAffinityTerm, c census) bool {
	excludesOwn := slices.ContainsFunc(term.MismatchLabelKeys, func(key string) bool {
		_, own := p.Template.Labels[key]
		return own || p.originOf(key) != asWritten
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
