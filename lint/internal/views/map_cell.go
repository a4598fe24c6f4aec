package views

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// A mapCell says whether a pod can run on some nodes, and why.
type mapCell struct {
	mark    report.Mark
	label   string
	reasons []detail
	// isOpen says that the pod can run there, perhaps depending on a label that the inventory leaves open.
	isOpen bool
}

func (c mapCell) key() string {
	var key strings.Builder
	key.WriteString(string(c.mark) + "\x00" + c.label)
	for _, reason := range c.reasons {
		key.WriteString("\x00" + reason.label + "\x00" + reason.text)
	}
	return key.String()
}

// A cellPart is the nodes of one column that have the same result for a pod.
type cellPart struct {
	mapCell
	count int
	names []string
}

// cells returns a subject's cell in each column. It only reads the placement, and filters no node again.
func (m *mapColumns) cells(s Subject) []mapCell {
	if s.FailsAt == placement.Admission {
		refused := s.failingCell("refused", nil)
		for _, refusal := range s.Pod.Refusals {
			refused.reasons = append(refused.reasons, detail{"refused", describeRefusal(refusal)})
		}
		return slices.Repeat([]mapCell{refused}, len(m.groups))
	}
	parts := make([][]cellPart, len(m.groups))
	unmet := unmetRequirements(s.Placement)
	for _, g := range s.Groups {
		result := s.cellFor(g, unmet[g.First()])
		for _, share := range m.sharesOf(g) {
			parts[share.column] = addPart(parts[share.column], result, share)
		}
	}
	cells := make([]mapCell, len(parts))
	for i := range parts {
		cells[i] = joinParts(parts[i])
	}
	return cells
}

func addPart(parts []cellPart, result mapCell, nodes share) []cellPart {
	i := slices.IndexFunc(parts, func(part cellPart) bool { return part.key() == result.key() })
	if i < 0 {
		return append(parts, cellPart{result, nodes.count, slices.Clip(nodes.names)})
	}
	parts[i].count += nodes.count
	parts[i].names = append(parts[i].names, nodes.names...)
	return parts
}

// joinParts makes one cell of the parts of a column. If they differ, each reason starts with the nodes it is about.
func joinParts(parts []cellPart) mapCell {
	joined := parts[0].mapCell
	if len(parts) == 1 {
		return joined
	}
	joined.reasons = nil
	open := 0
	all := 0
	for _, part := range parts {
		all += part.count
		verdict := "cannot run"
		if part.isOpen {
			open += part.count
			verdict = "can run"
		}
		names := spelling.NameSome(part.names, part.count, maxNodeNames)
		joined.reasons = append(joined.reasons, detail{verdict, "on " + names})
		joined.reasons = append(joined.reasons, part.reasons...)
	}
	if open > 0 && open < all {
		joined.mark = report.MarkSome
		joined.label = fmt.Sprintf("%d of %d", open, all)
	}
	return joined
}

// stepLabels name a failed step where its own name would mislead.
var stepLabels = map[placement.Step]string{placement.Taints: "taint", placement.Availability: "unavailable"}

func (s Subject) cellFor(g placement.Group, unmet []string) mapCell {
	step := g.RuledOutAt()
	if s.FailsAt == placement.Claims && step != placement.Selection {
		unbound := slices.DeleteFunc(slices.Clone(s.Bindings), func(b placement.ClaimBinding) bool {
			return b.Unbound == nil
		})
		reason := detail{placement.Claims.String(), strings.Join(formatEach(unbound, describeBinding), "; ")}
		return s.failingCell("claim", []detail{reason})
	}
	if step == placement.None {
		return s.openCell(g)
	}
	outcome := s.Outcome(g)
	failures := reasons(outcome, unmet, model.Taint.String)
	if outcome.Selected {
		for _, shortfall := range outcome.Shortfalls {
			failures = append(failures, describeShortfall(shortfall))
		}
	}
	label, found := stepLabels[step]
	if !found {
		label = step.String()
	}
	return s.failingCell(label, failures)
}

func (s Subject) failingCell(label string, reasons []detail) mapCell {
	if len(s.Uncertainties) > 0 {
		return mapCell{mark: report.MarkMaybe, label: label, reasons: reasons}
	}
	return mapCell{mark: report.MarkNo, label: label, reasons: reasons}
}

// openCell says why the pod passes the selector, the taints and the capacity.
func (s Subject) openCell(g placement.Group) mapCell {
	c := mapCell{mark: report.MarkYes, label: "yes", isOpen: true}
	selection := "allows these nodes"
	if mark(g, placement.Selection) == markMaybe {
		c.mark = report.MarkMaybe
		c.label = "maybe"
		selection = "depends on a label whose value the inventory leaves open"
	}
	taints := "none keeps pods away"
	blocking := slices.DeleteFunc(slices.Clone(g.First().Taints), func(t model.Taint) bool {
		isSkipped := t.Effect == corev1.TaintEffectNoSchedule && s.SkipsScheduler()
		return isSkipped || t.Effect == corev1.TaintEffectPreferNoSchedule
	})
	if len(blocking) > 0 {
		taints = "the pod tolerates " + strings.Join(formatEach(blocking, describeTaint), ", ")
	} else if s.SkipsScheduler() {
		taints = "the pod names its node, so only NoExecute would stop it"
	}
	capacity := "one pod fits"
	if !g.KnowsSize() {
		capacity = "not checked, since the inventory states none"
	}
	c.reasons = []detail{
		{placement.Selection.String(), selection}, {placement.Taints.String(), taints},
		{placement.Capacity.String(), capacity},
	}
	return c
}
