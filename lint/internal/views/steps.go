package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fatih/color"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

// The marks of the table of steps.
const (
	passes    = "ok"
	fails     = "no"
	mayPass   = "maybe"
	notJudged = "-"
)

// A stepRow is the groups of nodes that fare alike, for the same reasons.
type stepRow struct {
	groups  []placement.Group
	marks   []string
	reasons []remark
	// largest is the most that any of them has of each resource that they are short of.
	largest []placement.Shortfall
}

// steps writes the table of nodes against steps, with the nodes that get furthest first.
func (p *page) steps(placed *placement.Placement) {
	columns := slices.DeleteFunc(slices.Clone(placement.NodeSteps), func(step placement.Step) bool { return !applies(placed, step) })
	found := stepRows(placed, columns)
	// None is the least step, and becomes the greatest when one is taken off.
	slices.SortStableFunc(found, func(a, b *stepRow) int { return cmp.Compare(b.groups[0].RuledOutAt()-1, a.groups[0].RuledOutAt()-1) })

	var rows []row
	for _, r := range found[:min(len(found), mostRows)] {
		rows = append(rows, r.row(placed))
	}
	p.table(append([]string{"NODES"}, mapped(columns, func(step placement.Step) string { return strings.ToUpper(step.String()) })...), rows)
	if len(found) > mostRows {
		p.line("", fmt.Sprintf("and %s of nodes that get no further", spelling.Count(len(found)-mostRows, "more row")))
	}
}

// applies leaves out the steps that most pods give nothing to test.
func applies(p *placement.Placement, step placement.Step) bool {
	switch step {
	case placement.Volumes:
		return len(p.Bindings) > 0
	case placement.Topology:
		return len(placement.TopologyKeys(p.Pod)) > 0
	case placement.Devices:
		return len(p.Where(func(g placement.Group) bool { return g.Fails(step) })) > 0
	default:
		return true
	}
}

func stepRows(p *placement.Placement, columns []placement.Step) []*stepRow {
	var rows []*stepRow
	byKey := map[string]*stepRow{}
	unmet := unmetRequirements(p)
	for _, g := range p.Groups {
		marks := mapped(columns, func(step placement.Step) string { return mark(g, step) })
		outcome := p.Outcome(g)
		key := fmt.Sprint(marks, reasons(outcome, unmet[g.First()], model.Taint.String))
		if !outcome.Selected {
			outcome.Shortfalls = nil
		}
		for _, shortfall := range outcome.Shortfalls {
			key += " " + string(shortfall.Request.Name)
		}
		r := byKey[key]
		if r == nil {
			r = &stepRow{marks: marks, largest: outcome.Shortfalls}
			r.reasons = reasons(outcome, unmet[g.First()], func(t model.Taint) string { return withPlace(t.String(), t.Pos.String()) })
			byKey[key] = r
			rows = append(rows, r)
		}
		r.groups = append(r.groups, g)
		for i, shortfall := range outcome.Shortfalls {
			r.largest[i].Allocatable.Value = max(r.largest[i].Allocatable.Value, shortfall.Allocatable.Value)
		}
	}
	return rows
}

// unmetRequirements gives the tests that each group fails, by its first node.
func unmetRequirements(p *placement.Placement) map[*model.Node][]string {
	unmet := map[*model.Node][]string{}
	for _, requirement := range p.Requirements() {
		met := map[*model.Node]bool{}
		for _, g := range requirement.Matches {
			met[g.First()] = true
		}
		for _, g := range p.Groups {
			if first := g.First(); !met[first] && !slices.Contains(unmet[first], requirement.String()) {
				unmet[first] = append(unmet[first], requirement.String())
			}
		}
	}
	return unmet
}

func mark(g placement.Group, step placement.Step) string {
	switch {
	case g.Fails(step):
		return fails
	case g.First().Capacity == nil && (step == placement.Capacity || step == placement.Devices):
		return notJudged
	case step == placement.Selection && !g.Certain() && !g.First().Pool:
		return mayPass
	}
	return passes
}

// reasons explains each failed step but capacity. Of nodes that the pod does not select it says only that,
// so that they share few rows.
func reasons(o placement.Outcome, unmet []string, describe func(model.Taint) string) []remark {
	var all []remark
	add := func(step placement.Step, lead string, items []string) {
		if len(items) > 0 {
			all = append(all, remark{step.String(), lead + " " + strings.Join(items, ", ")})
		}
	}
	if !o.Selected {
		add(placement.Selection, "does not match", unmet)
		return all
	}
	add(placement.Volumes, "can have no volume for", mapped(o.UnreachableClaims, func(n placement.ClaimBinding) string { return n.Name }))
	add(placement.Devices, "has no", mapped(o.MissingDevices, corev1.ResourceName.String))
	add(placement.Taints, "the pod does not tolerate", mapped(o.Untolerated, describe))
	add(placement.Availability, "the pod does not tolerate", mapped(o.Unavailable, describe))
	add(placement.Topology, "has no label", slices.Compact(mapped(o.MissingKeys, func(k placement.TopologyKey) string { return k.Key })))
	return all
}

func (r *stepRow) row(p *placement.Placement) row {
	out := row{cells: plain(nameNodes(slices.Collect(p.Cluster.Set(r.groups...).All()))), remarks: r.reasons}
	paints := map[string][]color.Attribute{passes: {color.FgGreen}, fails: {color.FgRed, color.Bold}, mayPass: {color.FgYellow}}
	for _, mark := range r.marks {
		out.cells = append(out.cells, cell{mark, paints[mark]})
	}
	for _, shortfall := range r.largest {
		text := fmt.Sprintf("has at most %s, and the pod needs %s", amount(shortfall.Allocatable), shortfall.Request.Quantity())
		out.remarks = append(out.remarks, remark{placement.Capacity.String(), text})
	}
	return out
}
