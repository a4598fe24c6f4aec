package views

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fatih/color"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

// These marks say how the nodes of a row do at a scheduling step.
const (
	markPasses     = "ok"
	markFails      = "no"
	markMaybe      = "maybe"
	markNotChecked = "-"
)

var markColors = map[string][]color.Attribute{
	markPasses: {color.FgGreen},
	markFails:  {color.FgRed, color.Bold},
	markMaybe:  {color.FgYellow},
}

// A stepRow holds the node groups that pass and fail the same steps, for the same reasons.
type stepRow struct {
	groups  []placement.Group
	marks   []string
	reasons []detail
	// largest has an entry for each resource that the nodes lack, with the most that any of them has.
	largest []placement.Shortfall
}

// stepTable writes a row for each set of nodes and a column for each step. The nodes that get furthest come first.
func (p *page) stepTable(placed *placement.Placement) {
	var columns []placement.Step
	header := []string{"NODES"}
	for _, step := range placement.NodeSteps {
		if needsColumn(placed, step) {
			columns = append(columns, step)
			header = append(header, strings.ToUpper(step.String()))
		}
	}
	all := stepRows(placed, columns)
	slices.SortStableFunc(all, func(a, b *stepRow) int { return cmp.Compare(b.progress(), a.progress()) })

	var rows []row
	for _, r := range all[:min(len(all), maxStepRows)] {
		rows = append(rows, r.row(placed))
	}
	p.table(header, rows)
	if hidden := len(all) - len(rows); hidden > 0 {
		p.line("", fmt.Sprintf("and %s of nodes that get no further", spelling.Count(hidden, "more row")))
	}
}

// progress is higher the later a step rules the nodes out, and highest if none does.
func (r *stepRow) progress() int {
	step := r.groups[0].RuledOutAt()
	if step == placement.None {
		return math.MaxInt
	}
	return int(step)
}

// needsColumn reports whether a step is shown. Volumes, topology and devices are shown only if they matter.
func needsColumn(p *placement.Placement, step placement.Step) bool {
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
		marks := formatEach(columns, func(step placement.Step) string { return mark(g, step) })
		outcome := p.Outcome(g)
		// The key has no locations, so that nodes with the same taint share a row.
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
			r.reasons = reasons(outcome, unmet[g.First()], taintWithLocation)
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

func taintWithLocation(t model.Taint) string { return withLocation(t.String(), t.Pos.String()) }

// unmetRequirements lists the selector requirements that each group fails. A group's key is its first node.
func unmetRequirements(p *placement.Placement) map[*model.Node][]string {
	unmet := map[*model.Node][]string{}
	for _, requirement := range p.Requirements() {
		met := map[*model.Node]bool{}
		for _, g := range requirement.Matches {
			met[g.First()] = true
		}
		for _, g := range p.Groups {
			first := g.First()
			if !met[first] && !slices.Contains(unmet[first], requirement.String()) {
				unmet[first] = append(unmet[first], requirement.String())
			}
		}
	}
	return unmet
}

func mark(g placement.Group, step placement.Step) string {
	node := g.First()
	needsCapacity := step == placement.Capacity || step == placement.Devices
	// A pool can create a node with whichever value the pod asks for, but a single node has only one.
	dependsOnOpenLabel := step == placement.Selection && !g.Certain() && !node.Pool
	switch {
	case g.Fails(step):
		return markFails
	case needsCapacity && !g.KnowsSize():
		return markNotChecked
	case dependsOnOpenLabel:
		return markMaybe
	}
	return markPasses
}

// reasons explains each failed step except capacity, which stepRow.row adds. For nodes that the pod does not
// select it gives no other reason, so that such nodes need few rows.
func reasons(o placement.Outcome, unmet []string, describe func(model.Taint) string) []detail {
	var all []detail
	add := func(step placement.Step, lead string, items []string) {
		if len(items) > 0 {
			all = append(all, detail{step.String(), lead + " " + strings.Join(items, ", ")})
		}
	}
	if !o.Selected {
		add(placement.Selection, "does not match", unmet)
		return all
	}
	claims := formatEach(o.UnreachableClaims, func(claim placement.ClaimBinding) string { return claim.Name })
	topologyKeys := formatEach(o.MissingKeys, func(k placement.TopologyKey) string { return k.Key })
	add(placement.Volumes, "can have no volume for", claims)
	add(placement.Devices, "has no", formatEach(o.MissingDevices, corev1.ResourceName.String))
	add(placement.Taints, "the pod does not tolerate", formatEach(o.Untolerated, describe))
	add(placement.Availability, "the pod does not tolerate", formatEach(o.Unavailable, describe))
	add(placement.Topology, "has no label", slices.Compact(topologyKeys))
	return all
}

func (r *stepRow) row(p *placement.Placement) row {
	nodes := slices.Collect(p.Cluster.Set(r.groups...).All())
	out := row{cells: plainCells(nameNodes(nodes)), details: r.reasons}
	for _, mark := range r.marks {
		out.cells = append(out.cells, cell{mark, markColors[mark]})
	}
	out.details = append(out.details, formatEach(r.largest, describeShortfall)...)
	return out
}

func describeShortfall(s placement.Shortfall) detail {
	text := fmt.Sprintf("has at most %s, and the pod needs %s", amount(s.Allocatable), s.Request.Quantity())
	return detail{placement.Capacity.String(), text}
}
