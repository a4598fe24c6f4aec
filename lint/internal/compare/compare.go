// Package compare sets the findings before a change against those after it. It says which are new or worse, what
// changed to bring them about, and what becomes of the pods that are running.
package compare

import (
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A Cluster is what was checked and found in one cluster, on one side of the change.
type Cluster struct {
	Name       string
	Inventory  *model.Inventory
	Targets    []*model.Target
	Placements []*placement.Placement
	Findings   []model.Finding
	// CheckOn checks the same targets on other nodes. Only the new side needs it.
	CheckOn func(*model.Inventory) Cluster
}

// A Comparison holds both sides of a change, with each workload paired with what it was before.
type Comparison struct {
	before, after *side
	// onOldNodes gives, for each new cluster, its targets as checked on the inventory that it had before.
	onOldNodes map[*Cluster]func() *side
	// wasUnchecked holds the entries of the new side that the old side has too.
	wasUnchecked map[entryID]bool
	// noLongerUnchecked holds the entries of the old side that the new side does not have.
	noLongerUnchecked []entryID
}

// New compares two sides.
func New(before, after []Cluster) *Comparison {
	c := &Comparison{before: newSide(before), after: newSide(after), onOldNodes: map[*Cluster]func() *side{}}
	c.pairWorkloads()
	c.pairUnchecked()
	for i := range after {
		if old := c.oldCluster(after[i].Name); old != nil {
			check := func() *side { return newSide([]Cluster{after[i].CheckOn(old.Inventory)}) }
			c.onOldNodes[&after[i]] = sync.OnceValue(check)
		}
	}
	return c
}

// oldCluster returns the old cluster of this name, else one whose name has gone, else nil.
func (c *Comparison) oldCluster(name string) *Cluster {
	for i, cluster := range c.before.clusters {
		if c.lastingName(cluster.Name) == c.lastingName(name) {
			return &c.before.clusters[i]
		}
	}
	return nil
}

// lastingName is "" for a cluster that only one side has, since it may have been renamed.
func (c *Comparison) lastingName(cluster string) string {
	if c.before.hasCluster(cluster) && c.after.hasCluster(cluster) {
		return cluster
	}
	return ""
}

// ChangeOf says whether a finding of the new side is new or worse. It returns "" for one that was there already.
func (c *Comparison) ChangeOf(cluster string, f model.Finding) model.Change {
	return c.after.byTemplate[templateID{cluster, f.Template}].previous.changeTo(c.after.placed(cluster, f))
}

// TolerationsToStay returns the tolerations that a finding of the new side suggests, preferring the nodes that the
// workload used before the change.
func (c *Comparison) TolerationsToStay(cluster string, f model.Finding) *model.TolerationFix {
	now := templateID{cluster, f.Template}
	old := c.after.byTemplate[now].previous
	if old == nil {
		return f.Tolerations
	}
	before := c.before.placementOf[templateID{old.cluster, old.templates[0]}]
	return TolerationsToStay(f, before, c.after.placementOf[now])
}

// changeTo compares a later finding with those that the workload has. A nil workload has none.
func (w *workload) changeTo(later placedFinding) model.Change {
	if w == nil {
		return model.New
	}
	change := model.New
	for _, earlier := range w.findings {
		if earlier.Rule != later.Rule {
			continue
		}
		isMoreSevere := !isAsSevere(earlier.Finding, later.Finding)
		lostPlaces := LostPlaces(later.Finding, earlier.placement, later.placement)
		if !isMoreSevere && !lostPlaces && !AdmitsFewer(earlier.Finding, later.Finding) {
			return ""
		}
		change = model.Worse
	}
	return change
}

// Mended counts the findings of the old side that are gone. One that may only be out of sight does not count, and
// neither does one that has given way to another reason why the pods cannot run.
func (c *Comparison) Mended(isEnabled func(rule string) bool) int {
	outOfSight := c.targetsOutOfSight()
	count := 0
	for _, old := range c.before.workloads {
		if outOfSight[old.targetKey] && (old.next == nil || old.next.target.Unchanged) {
			continue
		}
		for _, f := range old.findings {
			if isEnabled(f.Rule) && !old.next.stillHas(f.Finding) {
				count++
			}
		}
	}
	return count
}

func (w *workload) stillHas(old model.Finding) bool {
	return w != nil && slices.ContainsFunc(w.findings, func(f placedFinding) bool {
		return f.Rule == old.Rule || LeavesPodsPending(old) && LeavesPodsPending(f.Finding)
	})
}

// targetsOutOfSight lists the targets of the new side that are left out, or that have newly become unchecked.
func (c *Comparison) targetsOutOfSight() map[targetKey]bool {
	targets := map[targetKey]bool{}
	for _, cluster := range c.after.clusters {
		for _, target := range cluster.Targets {
			key := keyOfTarget(cluster.Name, target)
			targets[key] = targets[key] || target.Unchanged
			for i := range target.Unchecked {
				targets[key] = targets[key] || !c.WasUnchecked(cluster.Name, target, i)
			}
		}
	}
	return targets
}
