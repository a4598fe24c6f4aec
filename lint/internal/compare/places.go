package compare

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/rules"
)

// LostPlaces reports whether the change took away nodes or places for replicas that the finding is about.
func LostPlaces(f model.Finding, before, after *placement.Placement) bool {
	if before == nil || after == nil {
		return false
	}
	if f.MissesNodes {
		isMissed := func(node *model.Node) bool { return slices.Contains(f.Nodes, node.Name) }
		return slices.ContainsFunc(lostNodes(before, after), isMissed)
	}
	if !LeavesPodsPending(f) {
		return false
	}
	if before.OpenNodes().Len() > 0 && after.OpenNodes().Len() == 0 {
		return true
	}
	if before.ReplicaBound == nil || after.ReplicaBound == nil {
		return false
	}
	return after.ReplicaBound.Max < before.ReplicaBound.Max
}

// lostNodes returns the nodes of the old inventory that a template could use before the change and not after it.
func lostNodes(before, after *placement.Placement) []*model.Node {
	stillUsable := after.OpenNodes().Names()
	var lost []*model.Node
	for node := range before.OpenNodes().All() {
		if _, usable := slices.BinarySearch(stillUsable, node.Name); !usable {
			lost = append(lost, node)
		}
	}
	return lost
}

// LeavesPodsPending reports whether a finding says that some pods get no node. It asks the rule, because an
// uncertainty or the configuration can lower the finding's own severity.
func LeavesPodsPending(f model.Finding) bool {
	rule, _ := rules.Lookup(f.Rule)
	return rule.Default == model.Error
}
