package views

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

// A Cluster is an inventory to show.
type Cluster struct {
	Name      string
	Inventory *model.Inventory
	// Judged says that there was input, of which Placements holds the verdicts.
	Judged     bool
	Placements []*placement.Placement
}

var resourceColumns = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourcePods}

// mostListed is about how many workloads a table names, shared out among its rows.
const mostListed = 60

// Nodes shows each inventory as a table and, where there was input, what each kind of node can take.
func Nodes(clusters []Cluster, style Style) string {
	p := &page{Style: style}
	for _, c := range clusters {
		p.gap()
		if c.Name != "" {
			p.heading("Cluster " + c.Name)
		}
		p.inventory(c)
	}
	return p.String()
}

func (p *page) inventory(c Cluster) {
	groups := groupNodes(c.Inventory.Nodes)
	labels := make([][]string, len(groups))
	for i, group := range groups {
		labels[i] = describeLabels(group)
	}
	shared := slices.DeleteFunc(slices.Clone(labels[0]), func(label string) bool {
		return slices.ContainsFunc(labels, func(own []string) bool { return !slices.Contains(own, label) })
	})
	loads, homeless := assign(groups, c.Placements)
	rows := make([]row, len(groups))
	for i, group := range groups {
		rows[i] = nodeRow(group, slices.DeleteFunc(labels[i], func(label string) bool { return slices.Contains(shared, label) }))
		if c.Judged {
			rows[i].remarks = append(rows[i].remarks, loads[i].remarks(max(mostListed/len(groups), 2))...)
		}
	}
	p.table([]string{"NODES", "COUNT", "CPU", "MEMORY", "PODS"}, rows)
	p.blank()
	if len(shared) > 0 {
		p.line("All have: ", strings.Join(shared, ", "))
	}
	if len(c.Inventory.LateLabels) > 0 {
		p.line("Any may get: ", strings.Join(c.Inventory.LateLabels, ", "))
	}
	if len(homeless) > 0 {
		p.line("None can take: ", Some(homeless, mostWorkloads))
	}
	count := tally(c.Inventory.Nodes)
	p.line("", spelling.Count(count.nodes, "node")+" and "+spelling.Count(count.pools, "pool"))
}

func nodeRow(group []*model.Node, labels []string) row {
	first := group[0]
	count := strconv.Itoa(len(group))
	if first.Pool && first.MaxNodes == model.Unbounded {
		count = "any"
	} else if first.Pool {
		count = fmt.Sprintf("0-%d", first.MaxNodes)
	}
	r := row{cells: plain(nameNodes(group), count)}
	others := maps.Clone(first.Capacity)
	for _, name := range resourceColumns {
		text := notJudged
		if stated, found := first.Capacity[name]; found {
			text = quantity(admission.NewAmount(name, stated))
		}
		r.cells = append(r.cells, cell{text: text})
		delete(others, name)
	}
	for _, list := range []struct {
		label string
		items []string
	}{
		{"taints", mapped(first.Taints, describeTaint)}, {"labels", labels},
		{"also has", amounts(others)}, {"reserved", amounts(first.Reserved)},
	} {
		if len(list.items) > 0 {
			r.remarks = append(r.remarks, remark{list.label, strings.Join(list.items, ", ")})
		}
	}
	return r
}

// A load is the templates that some nodes can take: those that have no other nodes, and the rest.
type load struct{ only, shared []string }

func (l load) remarks(most int) []remark {
	switch only, shared := Some(l.only, most), Some(l.shared, most); {
	case only == "":
		return []remark{{"can take", cmp.Or(shared, "nothing")}}
	case shared == "":
		return []remark{{"only here", only}}
	default:
		return []remark{{"only here", only}, {"also takes", shared}}
	}
}

// assign gives each group's load, and the templates that no node can take.
func assign(groups [][]*model.Node, placements []*placement.Placement) (loads []load, homeless []string) {
	groupOf := map[*model.Node]int{}
	for i, group := range groups {
		for _, node := range group {
			groupOf[node] = i
		}
	}
	loads = make([]load, len(groups))
	// Many templates have the same open nodes, so each such set is counted once.
	counted := map[string]map[int]int{}
	for _, p := range placements {
		open := p.OpenNodes()
		shares := counted[open.Key()]
		if shares == nil {
			shares = map[int]int{}
			for node := range open.All() {
				shares[groupOf[node]]++
			}
			counted[open.Key()] = shares
		}
		name := nameWorkload(p.Template)
		if len(shares) == 0 {
			homeless = append(homeless, name)
		}
		for i, share := range shares {
			switch {
			case len(shares) > 1:
				loads[i].shared = append(loads[i].shared, name)
			case share < len(groups[i]):
				loads[i].only = append(loads[i].only, name+" on "+nameNodes(slices.Collect(open.All())))
			default:
				loads[i].only = append(loads[i].only, name)
			}
		}
	}
	return loads, homeless
}
