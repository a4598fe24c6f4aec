package rules

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Findings stay short however large the cluster is.
const (
	mostNames = 3
	mostNotes = 4
)

// list joins items as a sentence does: "a, b and c".
func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// few is list for items that may be many: "a, b and 248 more".
func few(items []string) string { return fewOf(items, len(items)) }

func fewOf(first []string, total int) string {
	if total <= mostNames {
		return list(first)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(first[:mostNames-1], ", "), total-mostNames+1)
}

func texts[T fmt.Stringer](items []T) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = item.String()
	}
	return all
}

func distinct(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}

// quantity gives "500m CPU" or "2Gi of memory".
func quantity(a admission.Amount) string {
	switch a.Name {
	case corev1.ResourceCPU:
		return a.Quantity() + " CPU"
	case corev1.ResourcePods:
		return spelling.Count(int(a.Value), "pod slot")
	default:
		return a.Quantity() + " of " + string(a.Name)
	}
}

// named names the first few nodes of a set.
func named(set placement.NodeSet) string {
	var first []string
	for node := range set.All() {
		first = append(first, nodeName(node))
		if len(first) == mostNames {
			break
		}
	}
	return fewOf(first, set.Len())
}

func nodeName(node *model.Node) string {
	if node.Pool {
		return "pool " + node.Name
	}
	return node.Name
}

// subject names a set with the verb that agrees: "db-1 has", "db-1 and db-2 have".
func subject(set placement.NodeSet, singular, plural string) string {
	if set.Len() == 1 {
		return named(set) + " " + singular
	}
	return named(set) + " " + plural
}

// selects gives "selects 1 of 5 nodes: store".
func selects(p *placement.Placement, groups []placement.Group) string {
	set := p.Cluster.Set(groups...)
	return fmt.Sprintf("selects %d of %s: %s", set.Len(), spelling.Count(len(p.Cluster.Inventory.Nodes), "node"), named(set))
}

// cite adds a position to a thing's name: "RuntimeClass kata (nodes.yaml:9)".
func cite(name string, pos yamldoc.Pos) string {
	if pos.File == nil {
		return name
	}
	return name + " (" + pos.String() + ")"
}

// locate returns the node to point at for a path in the pod spec, and nil for no path.
func locate(p *placement.Placement, path yamldoc.Path) *yamldoc.Node {
	if len(path) == 0 {
		return nil
	}
	return p.Template.Locate(path)
}

// A draft is a finding that is being written.
type draft struct {
	model.Finding
	p *placement.Placement
}

// about starts a finding on some groups.
func about(p *placement.Placement, groups []placement.Group) *draft {
	return &draft{model.Finding{Nodes: p.Cluster.Set(groups...).Names()}, p}
}

func (d *draft) done() []model.Finding { return []model.Finding{d.Finding} }

func (d *draft) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(d.Notes, text) {
		d.Notes = append(d.Notes, text)
	}
}

// relate adds a place to the finding and returns the name with its position.
func (d *draft) relate(name string, pos yamldoc.Pos) string {
	if related := (model.Related{Pos: pos, Message: name}); pos.File != nil && !slices.Contains(d.Related, related) {
		d.Related = append(d.Related, related)
	}
	return cite(name, pos)
}

func (d *draft) source(s *admission.Source) string { return d.relate(s.String(), s.Pos) }

// taints gives "the taint a=b:NoSchedule (nodes.yaml:3)", and relates each.
func (d *draft) taints(taints []model.Taint) string {
	cited := make([]string, len(taints))
	for i, taint := range taints {
		d.relate("the taint "+taint.String(), taint.Pos)
		cited[i] = cite(taint.String(), taint.Pos)
	}
	if len(cited) == 1 {
		return "the taint " + cited[0]
	}
	return "the taints " + list(cited)
}

// noteAlike writes one note for all the groups that have the same reason, from the first one's outcome.
func (d *draft) noteAlike(groups []placement.Group, reason func(placement.Outcome) string, write func(placement.NodeSet, placement.Outcome)) {
	var order []string
	alike := map[string][]placement.Group{}
	for _, g := range groups {
		key := reason(d.p.Outcome(g))
		if alike[key] == nil {
			order = append(order, key)
		}
		alike[key] = append(alike[key], g)
	}
	var rest []placement.Group
	for i, key := range order {
		if i < mostNotes-1 || len(order) == mostNotes {
			write(d.p.Cluster.Set(alike[key]...), d.p.Outcome(alike[key][0]))
		} else {
			rest = append(rest, alike[key]...)
		}
	}
	if len(rest) > 0 {
		d.note("%s out for like reasons; schedlint explain lists them", subject(d.p.Cluster.Set(rest...), "is", "are"))
	}
}

// noteTaints says which permanent taints keep the pod off the groups.
func (d *draft) noteTaints(groups []placement.Group) {
	d.noteAlike(groups, func(o placement.Outcome) string { return list(texts(o.Untolerated)) }, func(set placement.NodeSet, o placement.Outcome) {
		d.note("%s %s, which the pod does not tolerate", subject(set, "has", "have"), d.taints(o.Untolerated))
	})
}

// noteShortfalls says what the groups have too little of.
func (d *draft) noteShortfalls(groups []placement.Group) {
	rooms := func(o placement.Outcome) string {
		var amounts []string
		for _, s := range o.Shortfalls {
			amounts = append(amounts, quantity(s.Allocatable))
		}
		return list(amounts)
	}
	d.noteAlike(groups, rooms, func(set placement.NodeSet, o placement.Outcome) {
		node := set.First()
		room := rooms(o)
		if len(node.Reserved) > 0 {
			room += " after what is reserved"
		}
		d.relate("the capacity of "+nodeName(node), node.Pos)
		d.note("%s only %s", subject(set, "has", "have"), cite(room, node.Pos))
	})
}

// ruledOutAt returns the groups that pass every step before this one, and fail it.
func ruledOutAt(p *placement.Placement, step placement.Step) []placement.Group {
	return p.Where(func(g placement.Group) bool { return g.RuledOutAt() == step })
}

func size(groups []placement.Group) int {
	n := 0
	for _, g := range groups {
		n += g.Len()
	}
	return n
}

// runs reports whether the template has a node for its pods, which most warnings take for granted.
func runs(p *placement.Placement) bool { return p.FailsAt == placement.None }

func isDaemon(p *placement.Placement) bool { return p.Template.Controller == model.DaemonSet }
