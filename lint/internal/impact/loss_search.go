package impact

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
)

// A lossSearch finds the nodes whose loss causes a finding.
type lossSearch struct {
	project *pipeline.Project
	before  indexedResult
	losses  *lossFindings
	// mayRuleOutMany says that if the cluster can lose several nodes at once, it can lose any one of them.
	mayRuleOutMany bool
	// isOnlyNode holds each node that is the only one for some pod.
	isOnlyNode map[*model.Node]bool
}

// try loses one node of each set at once. If that causes a finding, it tries each half of the sets. Most nodes are
// not critical, so this takes far fewer checks than there are sets.
func (s lossSearch) try(ctx context.Context, sets [][]*model.Node) {
	if len(sets) == 0 || ctx.Err() != nil {
		return
	}
	var lost []*model.Node
	for _, nodes := range sets {
		lost = append(lost, nodes[0])
	}
	if len(sets) == 1 {
		s.losses.add(findingsWithout(s.project, s.before, lost), sets[0])
		return
	}
	// It is plain that the cluster cannot lose all its nodes, or a pod's only one.
	hasOnlyNode := slices.ContainsFunc(lost, func(node *model.Node) bool { return s.isOnlyNode[node] })
	isWorthTrying := s.mayRuleOutMany && !hasOnlyNode && len(lost) < len(s.before.Inventory.Nodes)
	if !isWorthTrying || len(findingsWithout(s.project, s.before, lost)) > 0 {
		s.try(ctx, sets[:len(sets)/2])
		s.try(ctx, sets[len(sets)/2:])
	}
}

func onlyNodes(result indexedResult) map[*model.Node]bool {
	nodes := map[*model.Node]bool{}
	for _, p := range result.Placements {
		if open := p.Open(); placement.CountNodes(open) == 1 && !isDaemonSet(p.Template) {
			nodes[open[0].First()] = true
		}
	}
	return nodes
}

// lossesOnlyHarm reports whether no loss of a node can help a pod. One can, if it takes out of a topology spread
// the domain that has the fewest places.
func lossesOnlyHarm(result indexedResult) bool {
	for _, p := range result.Placements {
		toleratesOutage := slices.ContainsFunc(p.Template.Spec.Tolerations, func(t corev1.Toleration) bool {
			return placement.Tolerates(t, markUnreachable.addTaints[0])
		})
		for _, spread := range p.Template.Spec.TopologySpreadConstraints {
			policy := spread.NodeTaintsPolicy
			forgetsLostNodes := toleratesOutage || policy != nil && *policy == corev1.NodeInclusionPolicyHonor
			if forgetsLostNodes && spread.WhenUnsatisfiable != corev1.ScheduleAnyway {
				return false
			}
		}
	}
	return true
}
