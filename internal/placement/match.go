package placement

import (
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedlint/schedlint/internal/admission"
)

// A matcher tests a concrete node's labels and name.
type matcher func(variant) bool

// scratchNodes saves allocating most of a kilobyte for each match.
var scratchNodes = sync.Pool{New: func() any { return new(corev1.Node) }}

// adaptMatcher adapts one of the scheduler's selectors. As in the scheduler, a term that does not parse matches
// nothing.
func adaptMatcher(match func(*corev1.Node) (bool, error)) matcher {
	return func(v variant) bool {
		node, _ := scratchNodes.Get().(*corev1.Node)
		defer scratchNodes.Put(node)
		node.Name = v.name
		node.Labels = v.labels
		matches, _ := match(node)
		return matches || v.matchesAll
	}
}

func selectionMatcher(pod *admission.Pod) matcher {
	matches := adaptMatcher(nodeaffinity.NewRequiredNodeAffinity(pod.NodeSelector, pod.Affinity).Match)
	if pod.NodeName == "" {
		return matches
	}
	return func(v variant) bool { return (v.name == pod.NodeName || v.matchesAll) && matches(v) }
}

func termsMatcher(terms ...corev1.NodeSelectorTerm) matcher {
	return adaptMatcher(nodeaffinity.NewLazyErrorNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: terms}).Match)
}

func requirementMatcher(r corev1.NodeSelectorRequirement) matcher {
	if r.Key == nameKey {
		r.Key = metav1.ObjectNameField
		return termsMatcher(corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{r}})
	}
	return termsMatcher(corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{r}})
}

// matching returns the groups that have a variant which all the matchers accept.
func (p *Placement) matching(matchers ...matcher) []Group {
	return p.Where(func(g Group) bool {
		return slices.ContainsFunc(g.variants, func(v variant) bool {
			return !slices.ContainsFunc(matchers, func(matches matcher) bool { return !matches(v) })
		})
	})
}

// Preferred returns the selected groups that a term of preferred node affinity points at.
func (p *Placement) Preferred(term corev1.NodeSelectorTerm) []Group {
	return p.matching(selectionMatcher(p.Pod), termsMatcher(term))
}

// DeselectedByAdmission returns the groups for which a DaemonSet's controller makes a pod, but which a selector
// that admission adds then rules out.
func (p *Placement) DeselectedByAdmission() []Group {
	if len(p.Pod.PossibleChanges) > 0 || maps.Equal(p.Pod.NodeSelector, p.Pod.TemplateSelector) {
		return nil
	}
	written := *p.Pod
	written.NodeSelector = p.Pod.TemplateSelector
	admitted := selectionMatcher(p.Pod)
	picked := p.matching(selectionMatcher(&written))
	return filtered(picked, func(g Group) bool {
		return !g.Fails(Taints) && !g.Fails(Availability) && !slices.ContainsFunc(g.variants, admitted)
	})
}

// OperatingSystems returns the groups open to the pod by the system that they run, and nothing if the
// cluster has only one.
func (p *Placement) OperatingSystems() map[string][]Group {
	if !p.Cluster.mixedOS {
		return nil
	}
	systems := map[string][]Group{}
	f := p.newFilter()
	for _, g := range p.Open() {
		for _, v := range g.variants {
			system := v.labels[corev1.LabelOSStable]
			if system != "" && system != otherValue && f.labelFailures(v) == 0 {
				systems[system] = append(systems[system], g)
			}
		}
	}
	return systems
}
