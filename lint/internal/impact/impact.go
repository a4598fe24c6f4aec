// Package impact finds what a change to the nodes would newly strand. It judges the same templates before
// and after the change, and keeps what differs.
package impact

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/rules"
)

// A Result holds only the findings that the change brings about.
type Result struct {
	Clusters []*pipeline.Result
	// Notes say what was left out.
	Notes []string
}

// OfEdit applies an edit to the chosen nodes, in whichever of the project's clusters they are.
func OfEdit(project *pipeline.Project, choice Choice, edit Edit) (Result, error) {
	inventories := make([]*model.Inventory, len(project.Clusters))
	picked := make([][]chosen, len(project.Clusters))
	for i, cluster := range project.Clusters {
		inventories[i], picked[i] = choice.pick(cluster.Inventory)
	}
	if err := choice.checkFound(slices.Concat(picked...), inventories); err != nil {
		return Result{}, err
	}
	if err := edit.checkRemovals(slices.Concat(picked...)); err != nil {
		return Result{}, err
	}
	var result Result
	for i, cluster := range project.Clusters {
		if len(picked[i]) == 0 {
			continue
		}
		edited := map[*model.Node]*model.Node{}
		for _, c := range picked[i] {
			edited[c.node] = edit.apply(c.inventory, c.node)
		}
		before := project.CheckCluster(cluster, inventories[i])
		result.add(before, project.CheckCluster(cluster, replace(inventories[i], edited)), edit.drain)
	}
	return result, nil
}

// OfInventories compares a cluster's inventory with an older one.
func OfInventories(project *pipeline.Project, cluster *pipeline.Cluster, old *model.Inventory) Result {
	var result Result
	result.add(project.CheckCluster(cluster, old), project.CheckCluster(cluster, cluster.Inventory), false)
	return result
}

// replace returns a copy of an inventory with some nodes replaced, or left out where the new one is nil.
func replace(inv *model.Inventory, replacements map[*model.Node]*model.Node) *model.Inventory {
	changed := *inv
	changed.Nodes = make([]*model.Node, 0, len(inv.Nodes))
	for _, node := range inv.Nodes {
		if replacement, found := replacements[node]; !found {
			changed.Nodes = append(changed.Nodes, node)
		} else if replacement != nil {
			changed.Nodes = append(changed.Nodes, replacement)
		}
	}
	return &changed
}

func (r *Result) add(before, after *pipeline.Result, drained bool) {
	was := index(before)
	now := index(after)
	change := newChange(after.Inventory, drained)
	after.Findings = was.news(now)
	for i := range after.Findings {
		f := &after.Findings[i]
		f.Headline += " after this change"
		if strands(*f) || f.Template.Controller == model.DaemonSet {
			f.Notes = slices.Concat(f.Notes, change.fates(was.placements[f.Template], now.placements[f.Template]))
		}
	}
	r.Clusters = append(r.Clusters, after)
	r.noteStranded(was)
}

func (r *Result) noteStranded(was state) {
	stranded := 0
	for _, p := range was.placements {
		if isStranded(p) && p.Template.Controller != model.DaemonSet {
			stranded++
		}
	}
	if stranded > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("left out%s: %s that cannot be scheduled even now; `schedlint check` says why",
			in(was.Cluster), spelling.Count(stranded, "pod template")))
	}
}

func in(cluster *pipeline.Cluster) string {
	if cluster.Name == "" {
		return ""
	}
	return " in " + cluster.Name
}

// A state is a judgement, by template.
type state struct {
	*pipeline.Result
	placements map[*model.Template]*placement.Placement
	findings   map[*model.Template][]model.Finding
}

func index(j *pipeline.Result) state {
	s := state{j, make(map[*model.Template]*placement.Placement, len(j.Placements)), map[*model.Template][]model.Finding{}}
	for _, p := range j.Placements {
		s.placements[p.Template] = p
	}
	for _, f := range j.Findings {
		s.findings[f.Template] = append(s.findings[f.Template], f)
	}
	return s
}

// strands reports whether a finding says that pods get no node, be it as a proof or with a doubt.
func strands(f model.Finding) bool {
	rule, _ := rules.Lookup(f.Rule)
	return rule.Default == model.Error
}

// isStranded reports whether it is certain that no pod of a template can run.
func isStranded(p *placement.Placement) bool {
	return p != nil && p.FailsAt != placement.None && p.FailsAt != placement.Replicas && len(p.Uncertainties) == 0
}

// news returns the findings of a later state that are worse than anything said in this one.
func (was state) news(now state) []model.Finding {
	return slices.DeleteFunc(slices.Clone(now.Findings), func(f model.Finding) bool {
		before := was.placements[f.Template]
		after := now.placements[f.Template]
		if isStranded(before) {
			return true
		}
		return !lostPlaces(f, before, after) && slices.ContainsFunc(was.findings[f.Template], func(old model.Finding) bool {
			if before == nil { // Only an upgrade renders it so, and it has no placement to compare.
				return old.Rule == f.Rule || strands(old) && strands(f)
			}
			return old.Rule == f.Rule && old.Severity == f.Severity
		})
	})
}

// lostPlaces reports whether a template that was already short of places has fewer still.
func lostPlaces(f model.Finding, before, after *placement.Placement) bool {
	switch {
	case before == nil || after == nil:
		return false
	case f.Rule == daemonSetGap:
		return slices.ContainsFunc(lostNodes(before, after), func(node *model.Node) bool { return slices.Contains(f.Nodes, node.Name) })
	}
	return strands(f) && before.Bound != nil && after.Bound != nil && after.Bound.Max < before.Bound.Max
}

const daemonSetGap = "daemonset-gap"
