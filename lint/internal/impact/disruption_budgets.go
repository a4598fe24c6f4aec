package impact

import (
	"fmt"
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

type disruptionBudget = model.Declared[policyv1.PodDisruptionBudget]

// noteBlockingBudgets names the PodDisruptionBudgets that would refuse an eviction from the drained nodes.
func (r *Result) noteBlockingBudgets(before, after indexedResult, drained []*model.Node) {
	budgetsOf := map[*placement.Placement][]disruptionBudget{}
	podsOf := map[*policyv1.PodDisruptionBudget]int{}
	for _, p := range before.Placements {
		budgetsOf[p] = matchingBudgets(p)
		for _, budget := range budgetsOf[p] {
			podsOf[budget.Value] += p.Count.Min
		}
	}
	isDrained := func(node *model.Node) bool { return slices.Contains(drained, node) }
	for _, p := range before.Placements {
		budgets := budgetsOf[p]
		if len(budgets) == 0 || p.OpenNodes().Filter(isDrained).Len() == 0 {
			continue
		}
		cause := blockingCause(budgets, podsOf[budgets[0].Value], after.placementOf[p.Template])
		if cause == "" {
			continue
		}
		var names []string
		for _, budget := range budgets {
			names = append(names, fmt.Sprintf("PodDisruptionBudget %s (%s)", budget.Value.Name, budget.Object.Pos))
		}
		r.Notes = append(r.Notes, fmt.Sprintf("%s would block the drain of a node that runs %s%s: %s",
			strings.Join(names, " and "), p.Template, inCluster(before.Cluster), cause))
	}
}

// matchingBudgets returns none for pods that a drain does not evict, or that finish by themselves.
func matchingBudgets(p *placement.Placement) []disruptionBudget {
	t := p.Template
	if p.IsDaemonSet() || t.Controller == model.Job || p.Count.Min == 0 || p.Count.Unfilled() || p.HasOwner() {
		return nil
	}
	var matching []disruptionBudget
	for _, budget := range p.Objects().DisruptionBudgets {
		if budget.Value.Namespace != t.Object.Namespace {
			continue
		}
		// Of two with one name, the later counts.
		matching = slices.DeleteFunc(matching, func(b disruptionBudget) bool { return b.Value.Name == budget.Value.Name })
		selector, err := metav1.LabelSelectorAsSelector(budget.Value.Spec.Selector)
		if err == nil && selector.Matches(labels.Set(t.Labels)) {
			matching = append(matching, budget)
		}
	}
	return matching
}

// blockingCause says why some budgets refuse an eviction, or gives "". The first of them covers this many pods.
func blockingCause(budgets []disruptionBudget, pods int, after *placement.Placement) string {
	if len(budgets) > 1 {
		return "Kubernetes refuses to evict a pod that has two budgets"
	}
	allowed, isKnown := allowedDisruptions(&budgets[0].Value.Spec, pods)
	switch {
	case !isKnown:
	case allowed <= 0:
		return "it allows no eviction among its " + spelling.Count(pods, "pod")
	case isStranded(after) && after.Count.Min > allowed:
		return "it allows " + spelling.Count(allowed, "eviction") + ", and an evicted pod has nowhere to go"
	}
	return ""
}

// allowedDisruptions follows the disruption controller, with every pod healthy. It reports false for a placeholder.
func allowedDisruptions(spec *policyv1.PodDisruptionBudgetSpec, pods int) (int, bool) {
	switch {
	case spec.MaxUnavailable != nil:
		unavailable, err := intstr.GetScaledValueFromIntOrPercent(spec.MaxUnavailable, pods, true)
		return unavailable, err == nil
	case spec.MinAvailable != nil:
		available, err := intstr.GetScaledValueFromIntOrPercent(spec.MinAvailable, pods, true)
		return pods - available, err == nil
	}
	return 0, true
}
