package compare

import (
	"cmp"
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
	// A finding that names no node, such as a quota's, is the same on any nodes.
	lostLastNode := len(f.Nodes) > 0 && before.OpenNodes().Len() > 0 && after.OpenNodes().Len() == 0
	gainedPods := before.Count.Min == 0 && after.Count.Min > 0
	if lostLastNode || gainedPods {
		return true
	}
	if before.ReplicaBound == nil || after.ReplicaBound == nil {
		return false
	}
	return after.ReplicaBound.Max < before.ReplicaBound.Max
}

// AdmitsFewer reports whether, of two findings of one rule, the later lets fewer of the pods run.
func AdmitsFewer(earlier, later model.Finding) bool {
	return earlier.TooFewPlaces && isAsSevere(later, earlier) && (!later.TooFewPlaces || later.Places < earlier.Places)
}

// isAsSevere reports whether a finding is at least as severe as another.
func isAsSevere(f, other model.Finding) bool { return f.IsError() || !other.IsError() }

// TolerationsToStay returns the finding's change of tolerations, for the nodes that the pod used before if it can.
// The rule picks the nodes that are easiest to tolerate, and those may be tainted for another reason.
func TolerationsToStay(f model.Finding, before, after *placement.Placement) *model.TolerationFix {
	if before == nil || after == nil || !f.NeedsOnlyTolerations() {
		return f.Tolerations
	}
	return cmp.Or(rules.TolerationsFor(after, before.OpenNodes().Names()), f.Tolerations)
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
