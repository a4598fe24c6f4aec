package impact

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/lint/internal/compare"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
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

// byTemplatesOf returns the result as it is looked up by the templates of another render of the same targets.
func (r indexedResult) byTemplatesOf(other *pipeline.Cluster) indexedResult {
	type key struct{ target, environment, template string }
	own := map[key][]*model.Template{}
	for _, target := range r.Cluster.Targets {
		for _, t := range target.AllTemplates() {
			k := key{target.Name, target.Environment, t.String()}
			own[k] = append(own[k], t)
		}
	}
	moved := indexedResult{r.Result, map[*model.Template]*placement.Placement{}, map[*model.Template][]model.Finding{}}
	for _, target := range other.Targets {
		for _, t := range target.AllTemplates() {
			k := key{target.Name, target.Environment, t.String()}
			if len(own[k]) > 0 {
				moved.placementOf[t] = r.placementOf[own[k][0]]
				moved.findingsOf[t] = r.findingsOf[own[k][0]]
				own[k] = own[k][1:]
			}
		}
	}
	return moved
}

// newOrWorse returns the findings after a change that did not exist before it, or that the change made worse.
func newOrWorse(before, after indexedResult) []model.Finding {
	var findings []model.Finding
	for _, f := range after.Findings {
		oldPlacement := before.placementOf[f.Template]
		if isStranded(oldPlacement) {
			continue // It cannot get any worse.
		}
		if !before.has(f) || compare.LostPlaces(f, oldPlacement, after.placementOf[f.Template]) {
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
			return old.Rule == f.Rule && old.Severity == f.Severity && !compare.AdmitsFewer(old, f)
		}
		// Without a placement, only its findings can show that the template was stranded already.
		strandedAlready := compare.LeavesPodsPending(old) && compare.LeavesPodsPending(f)
		return old.Rule == f.Rule || strandedAlready
	})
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
