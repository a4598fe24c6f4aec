package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// Map sets each subject against the node groups of its cluster, which are the rows that Nodes shows. The subjects
// must be sorted by cluster.
func Map(subjects []Subject) report.NodeMap {
	var nodeMap report.NodeMap
	cellIndexes := map[string]int{}
	var columns *mapColumns
	for i, s := range subjects {
		if i == 0 || s.Cluster != subjects[i-1].Cluster {
			columns = newMapColumns(s.Cluster.Inventory)
			cluster := report.MapCluster{Name: report.Printable(s.ClusterName), Groups: columns.describe()}
			nodeMap.Clusters = append(nodeMap.Clusters, cluster)
		}
		row := mapRow(s)
		for _, c := range columns.cells(s) {
			key := c.key()
			if _, found := cellIndexes[key]; !found {
				cellIndexes[key] = len(nodeMap.Cells)
				described := report.MapCell{Mark: c.mark, Label: c.label, Reasons: factsOf(c.reasons)}
				nodeMap.Cells = append(nodeMap.Cells, described)
			}
			row.Cells = append(row.Cells, cellIndexes[key])
		}
		cluster := &nodeMap.Clusters[len(nodeMap.Clusters)-1]
		cluster.Rows = append(cluster.Rows, row)
	}
	for _, cluster := range nodeMap.Clusters {
		slices.SortStableFunc(cluster.Rows, func(a, b report.MapRow) int { return cmp.Compare(rankOf(a), rankOf(b)) })
	}
	return nodeMap
}

// rankOf puts first the rows that need the reader most.
func rankOf(row report.MapRow) int {
	order := []report.Verdict{report.Unschedulable, report.TooFewPlaces, report.Uncertain, report.NoPods}
	switch {
	case row.Verdict != report.Schedulable:
		return slices.Index(order, row.Verdict)
	case row.Remark != "":
		return len(order)
	}
	return len(order) + 1
}

func mapRow(s Subject) report.MapRow {
	row := report.MapRow{
		Name:      report.Printable(s.Template.String()),
		Namespace: report.Printable(s.Template.Object.Namespace),
		Target:    report.Printable(targetName(s.Target, s.Environment)),
		Verdict:   s.outcome(),
		Summary:   s.verdict(),
		Remark:    verdictRemarks[s.outcome()].text,
		Facts:     factsOf(podDetails(s)),
	}
	if open := s.OpenNodes(); row.Remark == "" && open.Len() == 1 {
		row.Remark = "single " + nodeOrPool(open.First().Pool)
	}
	return row
}

func factsOf(details []detail) []report.Fact {
	facts := make([]report.Fact, len(details))
	for i, d := range details {
		facts[i] = report.Fact{Label: report.Printable(d.label), Text: report.Printable(d.text)}
	}
	return facts
}

// mapColumns are the node groups of one cluster's table. A placement has groups of its own, which cut across them.
type mapColumns struct {
	groups   [][]*model.Node
	columnOf map[*model.Node]int
	// shares caches the result of sharesOf. Pods with the same selectors have the same groups.
	shares map[placement.Group][]share
}

// A share is the nodes of a placement's group that lie in one column.
type share struct {
	column, count int
	// names holds the first few of them.
	names []string
}

func newMapColumns(inventory *model.Inventory) *mapColumns {
	m := &mapColumns{
		groups: groupNodes(inventory.Nodes), columnOf: map[*model.Node]int{}, shares: map[placement.Group][]share{},
	}
	for i, group := range m.groups {
		for _, node := range group {
			m.columnOf[node] = i
		}
	}
	return m
}

func (m *mapColumns) describe() []report.MapGroup {
	described := make([]report.MapGroup, len(m.groups))
	for i, group := range m.groups {
		first := group[0]
		details := nodeRow(group, describeLabels(group)).details
		if capacity := amounts(first.Capacity); len(capacity) > 0 {
			details = slices.DeleteFunc(details, func(d detail) bool { return d.label == otherCapacityLabel })
			details = append(details, detail{"capacity", strings.Join(capacity, ", ")})
		}
		described[i] = report.MapGroup{
			Name:   report.Printable(nameNodes(group)),
			Size:   describeSize(group),
			Taints: formatEach(formatEach(first.Taints, describeTaint), report.Printable),
			Facts:  factsOf(details),
		}
	}
	return described
}

func describeSize(group []*model.Node) string {
	switch first := group[0]; {
	case !first.Pool:
		return spelling.Count(len(group), "node")
	case first.MaxNodes == model.Unbounded:
		return "any number of nodes"
	default:
		return fmt.Sprintf("up to %s", spelling.Count(first.MaxNodes, "node"))
	}
}

func (m *mapColumns) sharesOf(g placement.Group) []share {
	if shares, found := m.shares[g]; found {
		return shares
	}
	var shares []share
	for _, node := range g.Nodes() {
		column := m.columnOf[node]
		i := slices.IndexFunc(shares, func(s share) bool { return s.column == column })
		if i < 0 {
			i = len(shares)
			shares = append(shares, share{column: column})
		}
		shares[i].count++
		if len(shares[i].names) <= maxNodeNames {
			shares[i].names = append(shares[i].names, node.Name)
		}
	}
	m.shares[g] = shares
	return shares
}
