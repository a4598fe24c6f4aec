// Package affinity matches the required affinity and anti-affinity of pods against other workloads.
//
// Terms that select the same pods are looked up once, in the catalog's index of labels, so the work grows with the
// matches and not with the pairs of workloads.
package affinity

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/catalog"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A match says whether a selector matches the pods of a template.
type match uint8

const (
	never match = iota
	maybe
	surely
)

// A selector is the pods that one term selects.
type selector struct {
	// id is equal for selectors that select the same pods.
	id         string
	namespaces []string
	// namespaceSelector adds to namespaces. It may be nil.
	namespaceSelector labels.Selector
	namespaceLabels   func(name string) map[string]string
	requirements      labels.Requirements
	// isPartial says that the term also compares a label whose value only the controller knows.
	isPartial bool
}

// newSelector returns nil for a term that has no label selector, or one that cannot be read.
func newSelector(owner *placement.Placement, term corev1.PodAffinityTerm) *selector {
	if term.LabelSelector == nil {
		return nil
	}
	s := &selector{namespaces: slices.Compact(slices.Sorted(slices.Values(term.Namespaces)))}
	merged := *term.LabelSelector
	s.addLabelKeys(&merged, owner.Template, term.MatchLabelKeys, metav1.LabelSelectorOpIn)
	s.addLabelKeys(&merged, owner.Template, term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
	parsed, err := metav1.LabelSelectorAsSelector(&merged)
	if err != nil {
		return nil
	}
	s.requirements, _ = parsed.Requirements()
	s.id = parsed.String()
	if term.NamespaceSelector != nil {
		s.namespaceLabels = owner.NamespaceLabels
		s.namespaceSelector, err = metav1.LabelSelectorAsSelector(term.NamespaceSelector)
		if err != nil {
			return nil
		}
		s.id += "\n" + s.namespaceSelector.String()
	} else if len(s.namespaces) == 0 {
		s.namespaces = []string{owner.Template.Object.Namespace}
	}
	s.id += "\t" + strings.Join(s.namespaces, ",")
	if s.isPartial {
		s.id += "?"
	}
	return s
}

// addLabelKeys does what the API server does with matchLabelKeys and mismatchLabelKeys.
func (s *selector) addLabelKeys(to *metav1.LabelSelector, owner *model.Template, keys []string,
	operator metav1.LabelSelectorOperator) {
	for _, key := range keys {
		value, isStated := owner.Labels[key]
		switch {
		case isAddedLater(owner, key), model.Unfilled(value), !isStated && !admission.IsWholePod(owner):
			s.isPartial = true
		case isStated:
			requirement := metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}}
			to.MatchExpressions = append(slices.Clip(to.MatchExpressions), requirement)
		}
	}
}

// controllerLabels are the keys that each controller adds to its pods. Kubernetes copies the topology from the node.
var (
	controllerLabels = map[model.Controller][]string{
		model.Deployment:  {appsv1.DefaultDeploymentUniqueLabelKey},
		model.StatefulSet: {appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, appsv1.ControllerRevisionHashLabelKey},
		model.DaemonSet:   {appsv1.ControllerRevisionHashLabelKey, "pod-template-generation"},
		model.Job: {
			batchv1.JobNameLabel, "job-name", batchv1.ControllerUidLabel, "controller-uid",
			batchv1.JobCompletionIndexAnnotation,
		},
	}
	topologyLabels = []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion}
	// nameLabels are those of them whose values start with the workload's name.
	nameLabels = []string{appsv1.StatefulSetPodNameLabel, batchv1.JobNameLabel, "job-name"}
)

func isAddedLater(t *model.Template, key string) bool {
	return slices.Contains(controllerLabels[t.Controller], key) || slices.Contains(topologyLabels, key)
}

func mayBeAddedLater(key string) bool {
	for _, keys := range controllerLabels {
		if slices.Contains(keys, key) {
			return true
		}
	}
	return slices.Contains(topologyLabels, key)
}

func wantsValue(r *labels.Requirement) bool {
	return r.Operator() == selection.Equals || r.Operator() == selection.In
}

func (s *selector) match(t *model.Template) match {
	result := s.matchNamespace(t.Object.Namespace)
	if s.isPartial {
		result = min(result, maybe)
	}
	for i := 0; i < len(s.requirements) && result != never; i++ {
		result = min(result, matchRequirement(&s.requirements[i], t))
	}
	return result
}

func matchRequirement(r *labels.Requirement, t *model.Template) match {
	value, isStated := t.Labels[r.Key()]
	if !isStated && isAddedLater(t, r.Key()) {
		isOwnName := func(wanted string) bool { return strings.HasPrefix(wanted, t.Object.Name) }
		namesOthers := slices.Contains(nameLabels, r.Key()) && !slices.ContainsFunc(r.ValuesUnsorted(), isOwnName)
		if wantsValue(r) && namesOthers && admission.IsWholePod(t) && !model.Unfilled(t.Object.Name) {
			return never
		}
		return maybe
	}
	switch {
	case model.Unfilled(value):
		return maybe
	case !r.Matches(labels.Set(t.Labels)):
		return never
	case !isStated && !admission.IsWholePod(t):
		return maybe // The operator may add the label.
	}
	return surely
}

func (s *selector) matchNamespace(name string) match {
	switch {
	case slices.Contains(s.namespaces, name):
		return surely
	case model.Unfilled(name), slices.ContainsFunc(s.namespaces, model.Unfilled):
		return maybe
	case s.namespaceSelector == nil:
		return never
	}
	known := labels.Set(s.namespaceLabels(name))
	requirements, _ := s.namespaceSelector.Requirements()
	result := surely
	for _, r := range requirements {
		// Deployment tools label namespaces too, so a label that no manifest shows may still be there.
		if !known.Has(r.Key()) || model.Unfilled(known.Get(r.Key())) {
			result = maybe
		} else if !r.Matches(known) {
			return never
		}
	}
	return result
}

// candidates returns the templates that the selector may match, sorted by name.
func (s *selector) candidates(declared catalog.View) []*model.Template {
	namespaces := s.namespaces
	if s.namespaceSelector != nil || slices.ContainsFunc(namespaces, model.Unfilled) {
		namespaces = []string{catalog.AnyNamespace}
	}
	rarest := []catalog.Label{{}}
	fewest := declared.CountPods(namespaces, rarest)
	for i := range s.requirements {
		r := &s.requirements[i]
		if !wantsValue(r) || mayBeAddedLater(r.Key()) {
			continue
		}
		var wanted []catalog.Label
		for _, value := range slices.Compact(slices.Sorted(slices.Values(r.ValuesUnsorted()))) {
			wanted = append(wanted, catalog.Label{Key: r.Key(), Value: value})
		}
		if count := declared.CountPods(namespaces, wanted); count < fewest {
			rarest = wanted
			fewest = count
		}
	}
	var found []*model.Template
	for t := range declared.Pods(namespaces, rarest) {
		if s.match(t) != never {
			found = append(found, t)
		}
	}
	slices.SortStableFunc(found, model.CompareTemplates)
	return found
}

// mentions reports whether the selector seems to be meant for the pods that an operator makes for an object.
// Operators put the object's name or kind in their labels.
func (s *selector) mentions(object *model.Object) bool {
	kind := strings.ToLower(object.Kind)
	for _, r := range s.requirements {
		for _, text := range append(r.ValuesUnsorted(), r.Key()) {
			if strings.Contains(text, object.Name) || strings.Contains(strings.ToLower(text), kind) {
				return true
			}
		}
	}
	return false
}
