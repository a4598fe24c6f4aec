package pipeline

import (
	"context"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/lint/internal/ignored"
	"github.com/schedlint/schedlint/lint/internal/plan"
	"github.com/schedlint/schedlint/lint/internal/trial"
	"github.com/schedlint/schedlint/rules"
)

// A Result is what the rules say about a cluster's targets on one inventory.
type Result struct {
	Cluster    *Cluster
	Inventory  *model.Inventory
	Placements []*placement.Placement
	// Findings have the configured severities. None has been waived yet.
	Findings []model.Finding

	checker checker
	nodes   *placement.Cluster
	sharing *sharing
}

// A checker places pod templates on nodes and runs the rules.
type checker struct {
	files *files.FS
	// edits are the files that --fix has changed in memory, and with which the targets were rendered.
	edits      map[string]string
	severities plan.Severities
	// noShortcuts turns off the grouping of nodes, so that a test can show that it changes nothing.
	noShortcuts bool
}

func (c checker) checkAll(ctx context.Context, clusters []*Cluster) []*Result {
	var results []*Result
	for _, cluster := range clusters {
		result := c.checkCluster(cluster, cluster.Inventory)
		if c.severities.Enabled(rules.IgnoredValue) {
			result.Findings = append(result.Findings, c.ignoredValues(ctx, result)...)
		}
		results = append(results, result)
	}
	return results
}

func (c checker) checkCluster(cluster *Cluster, inventory *model.Inventory) *Result {
	newNodes := placement.NewCluster
	if c.noShortcuts {
		newNodes = placement.NewUngroupedCluster
	}
	shared := newSharing(c.files, cluster, inventory)
	nodes := newNodes(shared.inventory)
	result := &Result{Cluster: cluster, Inventory: inventory, checker: c, nodes: nodes, sharing: shared}
	parts := parallel.Map(shared.groups, func(group *targetGroup) groupResult { return c.checkGroup(nodes, group) })
	for _, part := range parts {
		result.Placements = append(result.Placements, part.placements...)
		result.Findings = append(result.Findings, part.findings...)
	}
	c.severities.Apply(result.Findings)
	return result
}

// A groupResult is the part of a Result for some targets that see each other's objects.
type groupResult struct {
	placements []*placement.Placement
	findings   []model.Finding
}

func (c checker) checkGroup(nodes *placement.Cluster, group *targetGroup) groupResult {
	var templates []*model.Template
	var upgrades []model.Upgraded
	for _, target := range group.targets {
		templates = append(templates, target.Templates...)
		upgrades = append(upgrades, target.Upgraded...)
	}
	scope := scopeOf(nodes, group.seen())
	const batchSize = 256
	placements := parallel.MapBatches(templates, batchSize, func(batch []*model.Template) []*placement.Placement {
		return place(scope, batch...)
	})
	findings := c.runRules(placements, group)
	// An upgraded template replaces the installed one. The two never compete, so it is checked by itself.
	for _, upgraded := range upgrades {
		placed := place(scope, upgraded.Template)
		findings = append(findings, newOnUpgrade(c.runRules(placed, group), upgraded, findings)...)
		if upgraded.Installed == nil {
			placements = append(placements, placed...)
		}
	}
	return groupResult{placements: placements, findings: findings}
}

func (c checker) runRules(placements []*placement.Placement, group *targetGroup) []model.Finding {
	return rules.Check(placements, group.declared, c.severities.Enabled)
}

func (c checker) ignoredValues(ctx context.Context, result *Result) []model.Finding {
	others := result.findingsByTarget()
	withCharts := slices.DeleteFunc(slices.Clone(result.Cluster.Targets), func(target *model.Target) bool {
		return len(target.Charts) == 0 || target.Unchanged
	})
	perTarget := parallel.Map(withCharts, func(target *model.Target) []model.Finding {
		if ctx.Err() != nil {
			return nil
		}
		return ignored.Values(result.newRunner(target), result.CheckAlone, others[target])
	})
	findings := slices.Concat(perTarget...)
	c.severities.Apply(findings)
	return findings
}

func scopeOf(nodes *placement.Cluster, group []*model.Target) *placement.Scope {
	var declared model.Resources
	for _, target := range group {
		declared.Append(&target.Resources)
	}
	return nodes.Scope(&declared)
}

func place(scope *placement.Scope, templates ...*model.Template) []*placement.Placement {
	placements := make([]*placement.Placement, len(templates))
	for i, template := range templates {
		placements[i] = scope.Place(template)
	}
	return placements
}

// newOnUpgrade keeps the findings of an upgraded template that the installed one does not have. The two
// templates get at most one error between them.
func newOnUpgrade(findings []model.Finding, upgraded model.Upgraded, earlier []model.Finding) []model.Finding {
	var kept []model.Finding
	for _, f := range findings {
		isRepeated := slices.ContainsFunc(earlier, func(other model.Finding) bool {
			bothErrors := other.IsError() && f.IsError()
			return other.Template == upgraded.Installed && (other.Rule == f.Rule || bothErrors)
		})
		if !isRepeated {
			f.Notes = append(slices.Clip(f.Notes), "this is the pod as the chart renders it on an upgrade")
			kept = append(kept, f)
		}
	}
	return kept
}

// CheckAlone is the trial.CheckFunc for this result's cluster and inventory.
func (r *Result) CheckAlone(target *model.Target, templates []*model.Template) []model.Finding {
	if len(templates) == 0 {
		return nil
	}
	group := r.sharing.groupOf(target)
	seen := []*model.Target{target}
	if r.Cluster.SharesObjects() {
		seen = slices.Concat(group.seen(), seen)
	}
	scope := scopeOf(r.nodes, seen)
	var findings []model.Finding
	for _, template := range templates {
		findings = append(findings, r.checker.runRules(place(scope, template), group)...)
	}
	return findings
}

// newRunner returns a runner that no budget limits.
func (r *Result) newRunner(target *model.Target) *trial.Runner {
	return trial.NewRunner(r.checker.files, target, r.checker.edits, trial.Unlimited())
}

func (r *Result) findingsByTarget() map[*model.Target][]model.Finding {
	if len(r.Findings) == 0 {
		return nil
	}
	targetOf := map[*model.Template]*model.Target{}
	for _, target := range r.Cluster.Targets {
		for _, template := range target.AllTemplates() {
			targetOf[template] = target
		}
		for _, chart := range target.Charts {
			targetOf[chart.Subject] = target
		}
	}
	byTarget := map[*model.Target][]model.Finding{}
	for _, f := range r.Findings {
		target := targetOf[f.Template]
		byTarget[target] = append(byTarget[target], f)
	}
	return byTarget
}
