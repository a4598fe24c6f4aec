package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/lint/internal/diagnose"
	"github.com/schedlint/schedlint/rules"
)

// A Result is what the rules say of a cluster's targets on one inventory.
type Result struct {
	Cluster    *Cluster
	Inventory  *model.Inventory
	Placements []*placement.Placement
	// Findings have the configured severities. None has been waived yet.
	Findings []model.Finding

	placer *placement.Cluster
}

// severities gives each rule the severity that the configuration and the flags leave it with.
func severities(cfg *config.Config, options Options) (map[string]model.Severity, error) {
	all := map[string]model.Severity{}
	var names []string
	for _, rule := range rules.All() {
		all[rule.Name] = rule.Default
		names = append(names, rule.Name)
	}
	if err := cfg.CheckRules(names); err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(options.Enable, options.Disable) {
		if all[name] == "" {
			return nil, fmt.Errorf("there is no rule %q; the nearest is %s, and `schedlint rules` lists them all", name, spelling.Nearest(name, names))
		}
	}
	for name, severity := range cfg.Rules {
		if severity != model.Off || !slices.Contains(options.Enable, name) {
			all[name] = severity
		}
	}
	for _, name := range options.Enable {
		if all[name] == model.Off {
			all[name] = model.Warning
		}
	}
	for _, name := range options.Disable {
		all[name] = model.Off
	}
	return all, nil
}

func (p *Project) enabled(rule string) bool { return p.severities[rule] != model.Off }

// weigh applies the configured severities. A doubt keeps a finding a warning, since an error is a proof.
func (p *Project) weigh(findings []model.Finding) []model.Finding {
	for i, f := range findings {
		if len(f.Uncertainties) == 0 {
			findings[i].Severity = p.severities[f.Rule]
		}
	}
	return findings
}

// Check judges each cluster on its own inventory, and looks for ignored values.
func (p *Project) Check(ctx context.Context) []*Result { return p.check(ctx, nil) }

// check takes the edits that the targets include.
func (p *Project) check(ctx context.Context, texts map[string]string) []*Result {
	var results []*Result
	for _, c := range p.Clusters {
		j := p.CheckCluster(c, c.Inventory)
		results = append(results, j)
		if !p.enabled(rules.IgnoredValue) {
			continue
		}
		byTarget := j.byTarget()
		charted := slices.DeleteFunc(slices.Clone(c.Targets), func(t *model.Target) bool { return len(t.Charts) == 0 || t.Unchanged })
		for _, findings := range parallel.Map(charted, func(t *model.Target) []model.Finding {
			if ctx.Err() != nil {
				return nil
			}
			return p.doctor(j, t, texts).IgnoredValues(byTarget[t])
		}) {
			j.Findings = append(j.Findings, p.weigh(findings)...)
		}
	}
	return results
}

// CheckCluster places a cluster's templates on an inventory and runs the rules.
func (p *Project) CheckCluster(c *Cluster, inventory *model.Inventory) *Result {
	j := &Result{Cluster: c, Inventory: inventory, placer: p.newPlacer(inventory)}
	groups := [][]*model.Target{c.Targets}
	if !c.together {
		groups = slices.Collect(slices.Chunk(c.Targets, 1))
	}
	for _, part := range parallel.Map(groups, func(group []*model.Target) Result { return p.judgeTogether(j, group) }) {
		j.Placements = append(j.Placements, part.Placements...)
		j.Findings = append(j.Findings, part.Findings...)
	}
	return j
}

func (p *Project) judgeTogether(j *Result, group []*model.Target) Result {
	var templates []*model.Template
	for _, t := range group {
		templates = append(templates, t.Templates...)
	}
	scope := j.scope(group...)
	var part Result
	const batchSize = 256
	part.Placements = parallel.MapBatches(templates, batchSize, func(batch []*model.Template) []*placement.Placement { return place(scope, batch) })
	part.Findings = rules.Check(part.Placements, p.enabled)
	// An upgrade's template takes the place of the installed one, so the two never compete.
	for _, t := range group {
		for _, variant := range t.Upgraded {
			placed := place(scope, []*model.Template{variant.Template})
			part.Findings = append(part.Findings, onlyOnUpgrade(rules.Check(placed, p.enabled), variant, part.Findings)...)
			if variant.Installed == nil {
				part.Placements = append(part.Placements, placed...)
			}
		}
	}
	part.Findings = p.weigh(part.Findings)
	return part
}

func place(scope *placement.Scope, templates []*model.Template) []*placement.Placement {
	placements := make([]*placement.Placement, len(templates))
	for i, t := range templates {
		placements[i] = scope.Place(t)
	}
	return placements
}

// onlyOnUpgrade drops what has been said of the installed template, which gets one error at most.
func onlyOnUpgrade(findings []model.Finding, variant model.Upgraded, installed []model.Finding) []model.Finding {
	findings = slices.DeleteFunc(findings, func(f model.Finding) bool {
		return slices.ContainsFunc(installed, func(other model.Finding) bool {
			return other.Template == variant.Installed && (other.Rule == f.Rule || other.Severity == model.Error && f.Severity == model.Error)
		})
	})
	for i, f := range findings {
		findings[i].Notes = append(slices.Clip(f.Notes), "this is the pod as the chart renders it on an upgrade")
	}
	return findings
}

func (j *Result) scope(group ...*model.Target) *placement.Scope {
	var declared model.Resources
	for _, t := range group {
		declared.Append(&t.Resources)
	}
	return j.placer.Scope(&declared)
}

// byTarget sorts the findings to the targets that their templates came from.
func (j *Result) byTarget() map[*model.Target][]model.Finding {
	sorted := map[*model.Target][]model.Finding{}
	if len(j.Findings) == 0 {
		return sorted
	}
	targets := map[*model.Template]*model.Target{}
	for _, t := range j.Cluster.Targets {
		for _, template := range t.AllTemplates() {
			targets[template] = t
		}
		for _, chart := range t.Charts {
			targets[chart.Subject] = t
		}
	}
	for _, f := range j.Findings {
		sorted[targets[f.Template]] = append(sorted[targets[f.Template]], f)
	}
	return sorted
}

// judgeAlone judges templates of a target, or of a trial of it, without regard to each other.
func (p *Project) judgeAlone(j *Result) diagnose.Judge {
	return func(target *model.Target, templates []*model.Template) []model.Finding {
		group := []*model.Target{target}
		if j.Cluster.together {
			group = append(slices.Clone(j.Cluster.Targets), target)
		}
		var findings []model.Finding
		for _, placed := range place(j.scope(group...), templates) {
			findings = append(findings, rules.Check([]*placement.Placement{placed}, p.enabled)...)
		}
		return findings
	}
}

func (p *Project) doctor(j *Result, target *model.Target, texts map[string]string) *diagnose.Doctor {
	return diagnose.New(p.Files, target, texts, p.judgeAlone(j))
}
