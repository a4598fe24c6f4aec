package rules

import (
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// noteByReason writes one note for all the groups that have the same reason. The write function gets their
// nodes and the outcome of the first group. Reasons beyond the limit on notes share one last note.
func (finding *findingBuilder) noteByReason(
	groups []placement.Group,
	reasonOf func(placement.Outcome) string,
	write func(placement.NodeSet, placement.Outcome),
) {
	p := finding.placement
	var reasons []string
	byReason := map[string][]placement.Group{}
	for _, g := range groups {
		reason := reasonOf(p.Outcome(g))
		if byReason[reason] == nil {
			reasons = append(reasons, reason)
		}
		byReason[reason] = append(byReason[reason], g)
	}
	var rest []placement.Group
	for i, reason := range reasons {
		same := byReason[reason]
		if len(reasons) <= maxNotes || i < maxNotes-1 {
			write(p.Cluster.Set(same...), p.Outcome(same[0]))
		} else {
			rest = append(rest, same...)
		}
	}
	if len(rest) > 0 {
		nodes := nodesWithVerb(p.Cluster.Set(rest...), "is", "are")
		finding.note("%s ruled out for similar reasons; schedlint explain lists them", nodes)
	}
}

// noteTaints says which permanent taints keep the pod off the groups.
func (finding *findingBuilder) noteTaints(groups []placement.Group) {
	untolerated := func(o placement.Outcome) string { return joinAnd(stringsOf(o.Untolerated)) }
	finding.noteByReason(groups, untolerated, func(set placement.NodeSet, o placement.Outcome) {
		taints := finding.citeTaints(o.Untolerated)
		finding.note("%s %s, which the pod does not tolerate", nodesWithVerb(set, "has", "have"), taints)
	})
}

// noteLateTolerations explains why a toleration from admission does not help a DaemonSet.
func (finding *findingBuilder) noteLateTolerations(taints []model.Taint) {
	for _, added := range finding.placement.Pod.Additions {
		for _, taint := range taints {
			if added.Toleration != nil && placement.Tolerates(*added.Toleration, taint.Taint) {
				finding.note("the toleration from %s comes too late: the DaemonSet controller picks nodes "+
					"before admission", finding.citeSource(added.Source))
			}
		}
	}
}

// noteShortfalls says what the groups have too little of.
func (finding *findingBuilder) noteShortfalls(groups []placement.Group) {
	allocatable := func(o placement.Outcome) string {
		var amounts []string
		for _, s := range o.Shortfalls {
			amount := describeAmount(s.Allocatable)
			if s.Machine.Value > 0 {
				amount = "about " + amount + " for pods, of at most " + s.Machine.Quantity() + " in its instance type"
			}
			amounts = append(amounts, amount)
		}
		return joinAnd(amounts)
	}
	finding.noteByReason(groups, allocatable, func(set placement.NodeSet, o placement.Outcome) {
		node := set.First()
		amounts := allocatable(o)
		if len(node.Reserved) > 0 {
			amounts += " after what is reserved"
		}
		finding.cite("the capacity of "+nodeName(node), node.Pos)
		finding.note("%s only %s", nodesWithVerb(set, "has", "have"), withPosition(amounts, node.Pos))
	})
}

// noteUnreachableClaims says which claims can have no volume on the groups.
func (finding *findingBuilder) noteUnreachableClaims(groups []placement.Group) {
	firstClaim := func(o placement.Outcome) string { return o.UnreachableClaims[0].Name }
	finding.noteByReason(groups, firstClaim, func(set placement.NodeSet, o placement.Outcome) {
		binding := o.UnreachableClaims[0]
		if binding.Conflict != nil {
			finding.note("the claims %s each need one of %s, and %s too few of them",
				joinFew(binding.Conflict.Claims), finding.citeVolumes(binding.Candidates),
				nodesWithVerb(set, "can use", "can each use"))
			return
		}
		finding.note("the claim %s needs %s, which %s cannot use", binding.Name,
			finding.citeVolumes(binding.Candidates), nameNodes(set))
	})
}
