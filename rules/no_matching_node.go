package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var noMatchingNode = Rule{
	Name:    "no-matching-node",
	Summary: "No node matches the pod's nodeName, nodeSelector and required node affinity.",
	Default: model.Error,
	Doc: doc(`
A node must have every entry of «nodeSelector» and match one whole term of the required node affinity.
A RuntimeClass, a Namespace or a declared webhook may add entries. Keys and values are case-sensitive,
and an empty value matches only an empty value.

The finding names the test that no node passes and what the nodes have instead. Correct the selector,
or add the label to the nodes and to the inventory. If an add-on sets the label after a node starts,
list its key under «lateLabels».

A DaemonSet that selects no node gets the warning daemonset-gap instead.`),
	example: example{
		files: scene(`
nodes:
  - {name: fast-1, labels: {disktype: SSD}}
`, pod(`
nodeSelector: {disktype: ssd}
containers: [{name: app, image: app}]
`)),
		before: "  nodeSelector: {disktype: ssd}\n",
		after:  "  nodeSelector: {disktype: SSD}\n",
	},
	step:  placement.Selection,
	check: checkSelection,
}

func checkSelection(p *placement.Placement, _ *neighbours) []model.Finding {
	if isDaemon(p) {
		return nil
	}
	return explainEmptySelection(p).done()
}

func explainEmptySelection(p *placement.Placement) *draft {
	d := about(p, nil)
	d.Label = "selects none of " + spelling.Count(len(p.Cluster.Inventory.Nodes), "node")
	requirements := p.Requirements()
	unmet := slices.DeleteFunc(slices.Clone(requirements), func(r placement.Requirement) bool { return len(r.Matches) > 0 })
	for _, r := range unmet[:min(len(unmet), mostNotes)] {
		d.noteUnmet(r)
	}
	if len(unmet) == 0 {
		d.noteNoneTogether(requirements)
		unmet = requirements
	}
	culprit, found := narrowest(unmet)
	d.At = locate(p, culprit.Path)
	if found && culprit.Path == nil {
		d.At = locate(p, yamldoc.Keys("runtimeClassName"))
	}
	if d.Help == "" {
		d.Help = "select labels that one node has together, or add the nodes to the inventory"
	}
	return d
}

func (d *draft) noteNoneTogether(requirements []placement.Requirement) {
	set := d.p.Cluster.Set
	idle := d.p.Where(func(g placement.Group) bool { return g.First().Pool && g.First().MaxNodes == 0 })
	if len(idle) > 0 {
		d.note("%s a limit of zero nodes", subject(set(idle...), "has", "have"))
	}
	if len(d.p.Pod.RequiredTerms()) > 0 && !slices.ContainsFunc(requirements, func(r placement.Requirement) bool { return r.Term != placement.EveryTerm }) {
		d.note("an empty term of node affinity matches no node")
		d.Help = "fill in the term, or remove the required node affinity"
		return
	}
	for _, r := range requirements[:min(len(requirements), mostNotes)] {
		d.note("%s%s matches %s", r, d.origin(r), named(set(r.Matches...)))
	}
	if len(requirements) > 1 {
		d.note("no one node matches them together")
	}
}

func (d *draft) origin(r placement.Requirement) string {
	if r.Source == nil {
		return ""
	}
	return ", from " + d.source(r.Source) + ","
}

// noteUnmet says what the nodes have in place of what a requirement asks for.
func (d *draft) noteUnmet(r placement.Requirement) {
	instead, meant := alternatives(d.p.Cluster, r)
	verb := "matches"
	if r.Operator == corev1.NodeSelectorOpIn {
		verb = "has"
	}
	d.note("no node %s %s%s", verb, r, strings.TrimSuffix(d.origin(r), ",")+instead)
	switch {
	case d.Help != "":
	case meant != "":
		d.Help = "did you mean " + meant + "?"
	case r.Key == "":
		d.Help = "name a node of the inventory, or add this one to it"
	default:
		d.Help = fmt.Sprintf("correct the selector, or give a node the label %s and add that to the inventory", r.Key)
	}
}

// alternatives returns a clause on what the inventory has, and the near miss that was likely meant.
func alternatives(cluster *placement.Cluster, r placement.Requirement) (instead, meant string) {
	labels := cluster.LabelValues()
	values := labels[r.Key]
	if r.Key == "" {
		for _, node := range cluster.Inventory.Nodes {
			values = append(values, node.Name)
		}
		values = distinct(values)
		return "; the inventory has " + few(values), closeValue(r, values)
	}
	if len(values) > 0 {
		quoted := make([]string, len(values))
		for i, value := range values {
			quoted[i] = fmt.Sprintf("%q", value)
		}
		instead = fmt.Sprintf("; %s is %s", r.Key, strings.Replace(few(quoted), `" and "`, `" or "`, 1))
		if value := closeValue(r, values); value != "" {
			return instead, r.Key + "=" + value
		}
	}
	meant = underAnotherKey(labels, r)
	if meant != "" {
		return instead + "; the inventory has " + meant, meant
	}
	return instead, ""
}

// closeValue returns the value that differs from a wanted one by a slip, or "".
func closeValue(r placement.Requirement, values []string) string {
	if r.Operator != corev1.NodeSelectorOpIn {
		return ""
	}
	for _, wanted := range r.Values {
		nearest := spelling.Nearest(wanted, values)
		// Some distributions give role labels the value true, and others none.
		if spelling.Close(wanted, nearest) || wanted == "" && slices.Equal(values, []string{"true"}) {
			return nearest
		}
		if wanted == "true" && slices.Equal(values, []string{""}) {
			return `""`
		}
	}
	return ""
}

// underAnotherKey finds the label under a like key, or else the wanted value under any key.
func underAnotherKey(labels map[string][]string, r placement.Requirement) string {
	if r.Operator == corev1.NodeSelectorOpNotIn || r.Operator == corev1.NodeSelectorOpDoesNotExist {
		return ""
	}
	best := ""
	bestScore := 0
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		label := key
		score := 0
		if similarKeys(r.Key, key) {
			score = 2
		}
		if i := slices.IndexFunc(r.Values, func(v string) bool { return slices.Contains(labels[key], v) }); i >= 0 {
			label += "=" + r.Values[i]
			if !slices.Contains([]string{"", "true", "false"}, r.Values[i]) {
				score++
			}
		}
		if key != r.Key && score > bestScore {
			best = label
			bestScore = score
		}
	}
	return best
}
