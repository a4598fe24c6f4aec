package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
)

// zoneLabels are those that the scheduler compares between a bound volume and a node. A node that
// lacks a retired one is asked for its successor.
var zoneLabels = []struct{ key, successor string }{
	{corev1.LabelTopologyZone, ""},
	{corev1.LabelTopologyRegion, ""},
	{corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyZone},
	{corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion},
}

// zoneTerms says what a bound volume's topology labels ask of a node: the same values, or no such labels.
func zoneTerms(labels map[string]string) []corev1.NodeSelectorTerm {
	var same []corev1.NodeSelectorTerm
	var none corev1.NodeSelectorTerm
	for _, label := range zoneLabels {
		absent := corev1.NodeSelectorRequirement{Key: label.key, Operator: corev1.NodeSelectorOpDoesNotExist}
		none.MatchExpressions = append(none.MatchExpressions, absent)
		values := strings.Split(labels[label.key], "__")
		if slices.Contains(values, "") || model.Unfilled(labels[label.key]) {
			continue
		}
		in := corev1.NodeSelectorRequirement{Key: label.key, Operator: corev1.NodeSelectorOpIn, Values: values}
		either := []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{in}}}
		in.Key = label.successor
		if in.Key != "" {
			either = append(either,
				corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{absent, in}})
		}
		same = intersectTerms(same, either)
	}
	if same == nil {
		return nil
	}
	return append(same, none)
}

// intersectTerms returns the terms for a node that matches one of each list. An empty first list asks nothing.
func intersectTerms(first, second []corev1.NodeSelectorTerm) []corev1.NodeSelectorTerm {
	if len(first) == 0 {
		return second
	}
	var terms []corev1.NodeSelectorTerm
	for _, a := range first {
		for _, b := range second {
			terms = append(terms,
				corev1.NodeSelectorTerm{MatchExpressions: slices.Concat(a.MatchExpressions, b.MatchExpressions)})
		}
	}
	return terms
}

// ignoreZones drops the terms that come from the volumes' zone labels. Only the scheduler checks those.
func ignoreZones(bindings []ClaimBinding) {
	for _, binding := range bindings {
		for i, candidate := range binding.Candidates {
			if candidate.unzoned != nil {
				binding.Candidates[i] = *candidate.unzoned
			}
		}
	}
}
