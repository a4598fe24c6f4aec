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
	// ShowWorkloads says that workloads were checked, so each row lists those of Placements that it can take.
	ShowWorkloads bool
	Placements    []*placement.Placement
}

var resourceColumns = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourcePods}

// otherCapacityLabel heads the resources that have no column.
const otherCapacityLabel = "also has"

// maxNamesInTable is roughly how many workloads a table names. They are divided between its rows.
const maxNamesInTable = 60

// Nodes shows each inventory as a table and, if workloads were checked, which of them each group of nodes can take.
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
	shared := sharedLabels(labels)
	isShared := func(label string) bool { return slices.Contains(shared, label) }
	workloads, unplaceable := workloadsByGroup(groups, c.Placements)
	namesPerRow := max(maxNamesInTable/len(groups), 2)
	rows := make([]row, len(groups))
	for i, group := range groups {
		rows[i] = nodeRow(group, slices.DeleteFunc(labels[i], isShared))
		if c.ShowWorkloads {
			rows[i].details = append(rows[i].details, workloads[i].details(namesPerRow)...)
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
	if len(unplaceable) > 0 {
		p.line("None can take: ", spelling.ShortList(unplaceable, maxWorkloadNames))
	}
	count := countNodes(c.Inventory.Nodes)
	p.line("", spelling.Count(count.nodes, "node")+" and "+spelling.Count(count.pools, "pool"))
}

// sharedLabels returns the labels that are in every one of the lists.
func sharedLabels(lists [][]string) []string {
	shared := slices.Clone(lists[0])
	for _, list := range lists[1:] {
		shared = slices.DeleteFunc(shared, func(label string) bool { return !slices.Contains(list, label) })
	}
	return shared
}

func nodeRow(group []*model.Node, labels []string) row {
	first := group[0]
	count := strconv.Itoa(len(group))
	if first.Pool && first.MaxNodes == model.Unbounded {
		count = "any"
	} else if first.Pool {
		count = fmt.Sprintf("0-%d", first.MaxNodes)
	}
	r := row{cells: plainCells(nameNodes(group), count)}
	others := maps.Clone(first.Capacity)
	for _, name := range resourceColumns {
		text := markNotChecked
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
		{"taints", formatEach(first.Taints, describeTaint)}, {"labels", labels},
		{otherCapacityLabel, amounts(others)}, {"reserved", amounts(first.Reserved)},
	} {
		if len(list.items) > 0 {
			r.details = append(r.details, detail{list.label, strings.Join(list.items, ", ")})
		}
	}
	return r
}

// groupWorkloads names the workloads that a group of nodes can take.
type groupWorkloads struct {
	// only can run on no other group, and shared can.
	only, shared []string
}

func (w groupWorkloads) details(maxNames int) []detail {
	only := spelling.ShortList(w.only, maxNames)
	shared := spelling.ShortList(w.shared, maxNames)
	switch {
	case only == "":
		return []detail{{"can take", cmp.Or(shared, "nothing")}}
	case shared == "":
		return []detail{{"only here", only}}
	default:
		return []detail{{"only here", only}, {"also takes", shared}}
	}
}

// workloadsByGroup returns the workloads that each group can take, and those that no node can take.
func workloadsByGroup(groups [][]*model.Node, placements []*placement.Placement) ([]groupWorkloads, []string) {
	groupOf := map[*model.Node]int{}
	for i, group := range groups {
		for _, node := range group {
			groupOf[node] = i
		}
	}
	workloads := make([]groupWorkloads, len(groups))
	var unplaceable []string
	// Many templates can use the same set of nodes, so each set is counted only once.
	counted := map[string]map[int]int{}
	for _, p := range placements {
		usable := p.OpenNodes()
		usableInGroup := counted[usable.Key()]
		if usableInGroup == nil {
			usableInGroup = map[int]int{}
			for node := range usable.All() {
				usableInGroup[groupOf[node]]++
			}
			counted[usable.Key()] = usableInGroup
		}
		name := nameWorkload(p.Template)
		if len(usableInGroup) == 0 {
			unplaceable = append(unplaceable, name)
		}
		for i, count := range usableInGroup {
			switch {
			case len(usableInGroup) > 1:
				workloads[i].shared = append(workloads[i].shared, name)
			case count < len(groups[i]):
				workloads[i].only = append(workloads[i].only, name+" on "+nameNodes(slices.Collect(usable.All())))
			default:
				workloads[i].only = append(workloads[i].only, name)
			}
		}
	}
	return workloads, unplaceable
}
