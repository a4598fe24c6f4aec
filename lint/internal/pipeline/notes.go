package pipeline

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/fix"
	"github.com/schedlint/schedlint/rules"
)

// describeObstacle says why --fix has left a finding, or returns "" if it has not.
func describeObstacle(o fix.Obstacle) string {
	switch o.Kind {
	case fix.NoPlace:
		return "no file of yours can give this pod a toleration"
	case fix.NoEffect:
		return "a toleration in " + o.File + " does not reach this pod"
	case fix.CannotEdit:
		return fmt.Sprintf("%s cannot be edited safely: %v", o.File, o.Err)
	case fix.ChangesMore:
		return "an edit of " + o.File + " would change more than tolerations in " + describePeer(o.Peer)
	case fix.StillFails:
		return "the pod would still fail with the toleration"
	case fix.ReachesPassingPod:
		const format = "an edit of %s would also give the toleration to %s in %s, which does not need it"
		return fmt.Sprintf(format, o.File, o.Pod, describePeer(o.Peer))
	case fix.SharedBase:
		return o.File + " is also built for " + describePeer(o.Peer) + ", which does not need the toleration"
	case fix.ReadOnly:
		return o.File + " is read-only"
	case fix.NotChosen:
		return "the pod does not ask for these nodes, and the taint may be meant to keep it away"
	case fix.NotStranded:
		return "it edits only where a toleration alone gives a node to a pod that has none"
	case fix.Uncertain:
		return "the finding is not certain"
	case fix.NoObstacle, fix.PastBudget:
	}
	return ""
}

func describePeer(peer *fix.Peer) string {
	if peer.Cluster == "" {
		return peer.Target.Name
	}
	return peer.Target.Name + " (cluster " + peer.Cluster + ")"
}

// unfixableNotes counts the findings that --fix has left because they are not about tolerations.
func unfixableNotes(targets []*tracedTarget) []string {
	count := 0
	for _, t := range targets {
		for _, f := range t.findings {
			if f.Tolerations == nil {
				count++
			}
		}
	}
	if count == 0 {
		return nil
	}
	return []string{"--fix only adds tolerations, so it left " + spelling.Count(count, "finding") + " of another kind"}
}

// unknownRuleNotes points out each name in a schedlint/ignore annotation that is no rule, at its first use.
func unknownRuleNotes(results []*Result) []string {
	var names, notes []string
	for _, rule := range rules.All() {
		names = append(names, rule.Name)
	}
	seen := slices.Clone(names)
	for _, result := range results {
		for _, target := range result.Cluster.Targets {
			for _, template := range target.Templates {
				for _, name := range template.Waived {
					if target.Unchanged || name == "" || slices.Contains(seen, name) {
						continue
					}
					seen = append(seen, name)
					const format = "the annotation schedlint/ignore of %s in %s names %q, which is no rule; the nearest is %s"
					notes = append(notes, fmt.Sprintf(format, template, target.Name, name, spelling.Nearest(name, names)))
				}
			}
		}
	}
	return notes
}
