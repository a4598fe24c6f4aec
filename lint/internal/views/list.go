package views

import (
	"fmt"
	"math"
	"slices"

	"github.com/fatih/color"

	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// Listing gives each subject with the nodes and pools that it can use. The result is never nil.
func Listing(subjects []Subject) []report.Listed {
	type setKey struct {
		cluster *placement.Cluster
		nodes   string
	}
	// Many templates can use the same set of nodes, so they share the lists of names.
	namesOf := map[setKey]nodeNames{}
	listed := make([]report.Listed, len(subjects))
	for i, s := range subjects {
		open := s.OpenNodes()
		if s.isBlocked() && !s.Proof.TooFewPlaces {
			open = s.Cluster.Set()
		}
		key := setKey{s.Cluster, open.Key()}
		if _, found := namesOf[key]; !found {
			namesOf[key] = namesIn(open)
		}
		listed[i] = report.Listed{
			Cluster: s.ClusterName, Target: s.Target, Environment: s.Environment, Workload: report.WorkloadOf(s.Template),
			Verdict: s.outcome(), Nodes: namesOf[key].nodes, Pools: namesOf[key].pools, Single: open.Len() == 1,
		}
	}
	return listed
}

type nodeNames struct{ nodes, pools []string }

func namesIn(set placement.NodeSet) nodeNames {
	names := nodeNames{nodes: []string{}, pools: []string{}}
	for node := range set.All() {
		if node.Pool {
			names.pools = append(names.pools, node.Name)
		} else {
			names.nodes = append(names.nodes, node.Name)
		}
	}
	return names
}

func (s Subject) outcome() report.Verdict {
	switch {
	case s.isBlocked() && s.Proof.TooFewPlaces:
		return report.TooFewPlaces
	case s.isBlocked():
		return report.Unschedulable
	case s.FailsAt == placement.None:
		return report.Schedulable
	case s.isUnusedDaemonSet():
		return report.NoPods
	case len(s.Uncertainties) > 0:
		return report.Uncertain
	case s.FailsAt == placement.Replicas:
		return report.TooFewPlaces
	}
	return report.Unschedulable
}

// List writes one line for each pod template, however long it is, so that grep and diff work on the table. Unless
// wide is set, a line names only the first few nodes.
func List(listed []report.Listed, wide bool, style Style) string {
	hasCluster := slices.ContainsFunc(listed, func(l report.Listed) bool { return l.Cluster != "" })
	maxNames := maxNodeNames
	if wide {
		maxNames = math.MaxInt - 1
	}
	rows := [][]cell{plainCells("CLUSTER", "TARGET", "WORKLOAD", "CAN RUN ON")}
	for i := range rows[0] {
		rows[0][i].paint = []color.Attribute{color.Bold}
	}
	for _, l := range listed {
		cells := plainCells(l.Cluster, targetName(l.Target, l.Environment), typedName(l.Workload))
		rows = append(rows, append(cells, usable(l, maxNames)))
	}
	widths := make([]int, len(rows[0]))
	for _, cells := range rows {
		for i, c := range cells[:len(cells)-1] {
			widths[i] = max(widths[i], c.width())
		}
	}
	first := 1
	if hasCluster {
		first = 0
	}
	p := &page{Style: style}
	if len(listed) > 0 {
		for _, cells := range rows {
			widths[len(widths)-1] = cells[len(cells)-1].width()
			p.cells(cells[first:], widths[first:])
		}
	}
	p.gap()
	p.line("", listSummary(listed))
	return p.String()
}

var verdictRemarks = map[report.Verdict]cell{
	report.Unschedulable: {"cannot be scheduled", markColors[markFails]},
	report.TooFewPlaces:  {"not all replicas fit", markColors[markFails]},
	report.Uncertain:     {"may not be schedulable", markColors[markMaybe]},
	report.NoPods:        {"selects no node", markColors[markMaybe]},
}

// usable names the nodes and pools, and says if there is only one or too few.
func usable(l report.Listed, maxNames int) cell {
	names := slices.Clone(l.Nodes[:min(len(l.Nodes), maxNames+1)])
	for _, pool := range l.Pools[:min(len(l.Pools), maxNames+1)] {
		names = append(names, "pool "+pool)
	}
	c := cell{text: spelling.NameSome(names, len(l.Nodes)+len(l.Pools), maxNames)}
	if len(names) == 0 {
		c.text = "nothing"
	}
	if l.Single {
		c.text += " (single " + nodeOrPool(len(l.Pools) > 0) + ")"
		c.paint = markColors[markMaybe]
	}
	if remark, found := verdictRemarks[l.Verdict]; found {
		c.text += " (" + remark.text + ")"
		c.paint = remark.paint
	}
	return c
}

func nodeOrPool(isPool bool) string {
	if isPool {
		return "pool"
	}
	return "node"
}

func listSummary(listed []report.Listed) string {
	single := 0
	none := 0
	for _, l := range listed {
		switch len(l.Nodes) + len(l.Pools) {
		case 0:
			none++
		case 1:
			single++
		}
	}
	const format = "%s; %d with a single node or pool, %d with none"
	return fmt.Sprintf(format, spelling.Count(len(listed), "pod template"), single, none)
}
