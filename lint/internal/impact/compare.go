package impact

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/rules"
)

// An indexedResult is the result of checking a cluster, arranged so that it can be looked up by pod template.
type indexedResult struct {
	*pipeline.Result
	// placementOf has no entry for a template that a chart renders only as an upgrade.
	placementOf map[*model.Template]*placement.Placement
	findingsOf  map[*model.Template][]model.Finding
}

// check checks a cluster's pod templates against an inventory, which need not be the cluster's own.
func check(project *pipeline.Project, cluster *pipeline.Cluster, inventory *model.Inventory) indexedResult {
	result := indexedResult{
		Result:      project.CheckCluster(cluster, inventory),
		placementOf: map[*model.Template]*placement.Placement{},
		findingsOf:  map[*model.Template][]model.Finding{},
	}
	for _, p := range result.Placements {
		result.placementOf[p.Template] = p
	}
	for _, f := range result.Findings {
		result.findingsOf[f.Template] = append(result.findingsOf[f.Template], f)
	}
	return result
}

// newOrWorse returns the findings after a change that did not exist before it, or that the change made worse.
func newOrWorse(before, after indexedResult) []model.Finding {
	var findings []model.Finding
	for _, f := range after.Findings {
		oldPlacement := before.placementOf[f.Template]
		if isStranded(oldPlacement) {
			continue // It cannot get any worse.
		}
		if !before.has(f) || lostPlaces(f, oldPlacement, after.placementOf[f.Template]) {
			findings = append(findings, f)
		}
	}
	return findings
}

// has reports whether the result holds a finding that says the same about the same pod template.
func (r indexedResult) has(f model.Finding) bool {
	hasPlacement := r.placementOf[f.Template] != nil
	return slices.ContainsFunc(r.findingsOf[f.Template], func(old model.Finding) bool {
		if hasPlacement {
			return old.Rule == f.Rule && old.Severity == f.Severity
		}
		// Without a placement, only its findings can show that the template was stranded already.
		strandedAlready := leavesPodsPending(old) && leavesPodsPending(f)
		return old.Rule == f.Rule || strandedAlready
	})
}

// lostPlaces reports whether the change took away nodes or places for replicas that the finding is about.
func lostPlaces(f model.Finding, before, after *placement.Placement) bool {
	if before == nil || after == nil {
		return false
	}
	if f.MissesNodes {
		isMissed := func(node *model.Node) bool { return slices.Contains(f.Nodes, node.Name) }
		return slices.ContainsFunc(lostNodes(before, after), isMissed)
	}
	if before.ReplicaBound == nil || after.ReplicaBound == nil {
		return false
	}
	return leavesPodsPending(f) && after.ReplicaBound.Max < before.ReplicaBound.Max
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

// leavesPodsPending reports whether a finding says that some pods get no node. It asks the rule, because an
// uncertainty or the configuration can lower the finding's own severity.
func leavesPodsPending(f model.Finding) bool {
	rule, _ := rules.Lookup(f.Rule)
	return rule.Default == model.Error
}

// isStranded reports whether it is certain that no pod of a template can run.
func isStranded(p *placement.Placement) bool {
	if p == nil {
		return false
	}
	hasNoNode := p.FailsAt != placement.None && p.FailsAt != placement.Replicas
	return hasNoNode && len(p.Uncertainties) == 0
}

func isDaemonSet(t *model.Template) bool { return t.Controller == model.DaemonSet }
