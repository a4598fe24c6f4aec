package compare

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
)

// A Cause says what brought about a finding that is new or worse.
type Cause struct {
	By model.ChangedBy
	// IsAdded says that the old side does not have the workload, and WasUnchecked that it may have had it unseen.
	IsAdded, WasUnchecked bool
	// RunningPods are notes on what becomes of the pods that run now.
	RunningPods []string
}

// CauseOf explains a finding of the new side. The first call for a cluster checks its targets once more.
func (c *Comparison) CauseOf(cluster string, f model.Finding) Cause {
	now := c.after.byTemplate[templateID{cluster, f.Template}]
	old := now.previous
	isChart := slices.ContainsFunc(now.target.Charts, func(chart *model.Chart) bool { return chart.Subject == f.Template })
	switch {
	case old == nil:
		return Cause{By: model.ByWorkload, IsAdded: true, WasUnchecked: c.hidPodsBefore(now.targetKey)}
	case isChart:
		return Cause{By: model.ByWorkload}
	}
	var cause Cause
	workloadChanged := !old.has(f.Template)
	switch nodesMatter := c.needsNewNodes(now, f); {
	case nodesMatter && workloadChanged:
		cause.By = model.ByBoth
	case nodesMatter:
		cause.By = model.ByNodes
	case workloadChanged:
		cause.By = model.ByWorkload
	default:
		cause.By = model.ByOther
	}
	cause.RunningPods = c.runningPods(now, f, cause.By)
	return cause
}

// needsNewNodes reports whether the finding would not be reported if the nodes had stayed as they were.
func (c *Comparison) needsNewNodes(now *workload, f model.Finding) bool {
	check := c.onOldNodes[now.in]
	if check == nil {
		return false
	}
	return !slices.ContainsFunc(check().byKey[now.workloadKey].findings, func(other placedFinding) bool {
		return other.Rule == f.Rule && isAsSevere(other.Finding, f) && now.previous.changeTo(other) != ""
	})
}

func (c *Comparison) runningPods(now *workload, f model.Finding, by model.ChangedBy) []string {
	old := now.previous
	before := c.before.placementOf[templateID{old.cluster, old.templates[0]}]
	after := c.after.placementOf[templateID{now.cluster, f.Template}]
	if before == nil || after == nil || before.OpenNodes().Len() == 0 || !LeavesPodsPending(f) && !f.MissesNodes {
		return nil
	}
	change := NewNodeChange(now.in.Inventory, false)
	switch {
	case by == model.ByNodes:
		return change.RunningPodNotes(before, after)
	case by == model.ByOther && after.OpenNodes().Len() > 0:
		return nil
	case by == model.ByOther:
		return []string{"pods that run now " + failAtNextRestart}
	case by == model.ByBoth && !after.IsDaemonSet():
		// An eviction does not wait for the rollout.
		if notes := change.evictionNotes(before); len(notes) > 0 {
			return notes
		}
	}
	return change.rolloutNotes(before, after)
}
