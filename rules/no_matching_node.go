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
	Doc: markdown(`
A node must have every entry of «nodeSelector» and match one whole term of the required node affinity.
A RuntimeClass, a Namespace or a declared webhook may add entries. Keys and values are case-sensitive,
and an empty value matches only an empty value.

The finding names the test that no node passes and what the nodes have instead. Correct the selector,
or add the label to the nodes and to the inventory. If an add-on sets the label after a node starts,
list its key under «lateLabels».

A DaemonSet that selects no node gets the warning daemonset-gap instead.`),
	example: example{
		files: nodesAndApp(`
nodes:
  - {name: fast-1, labels: {disktype: SSD}}
`, podManifest(`
nodeSelector: {disktype: ssd}
containers: [{name: app, image: app}]
`)),
		before: "  nodeSelector: {disktype: ssd}\n",
		after:  "  nodeSelector: {disktype: SSD}\n",
	},
	step:    placement.Selection,
	explain: runNoMatchingNode,
}

func runNoMatchingNode(pass *Pass) {
	if pass.Placement.IsDaemonSet() {
		return
	}
	finding := pass.newFinding()
	finding.explainEmptySelection()
	pass.report(finding)
}

// explainEmptySelection says why the pod selects no node. The rule daemonset-gap uses it too.
func (finding *findingBuilder) explainEmptySelection() {
	p := finding.placement
	finding.Label = "selects none of " + spelling.Count(len(p.Cluster.Inventory.Nodes), "node")
	requirements := p.Requirements()
	unmet := slices.DeleteFunc(slices.Clone(requirements), func(r placement.Requirement) bool {
		return len(r.Matches) > 0
	})
	for _, r := range firstFew(unmet, maxNotes) {
		finding.noteUnmet(r)
	}
	refusal := p.FargateRefusal()
	if refusal != "" {
		finding.note("Fargate does not support %s", refusal)
	}
	if p.Pod.NodeSelector[model.ComputeTypeLabel] == model.Fargate && !p.IsDaemonSet() {
		finding.note("a pod that a Fargate profile selects can run on no other node")
		finding.Help = "keep the pod out of the Fargate profile, or drop what Fargate cannot give it"
	}
	if len(unmet) == 0 {
		if refusal == "" {
			finding.noteNoCommonNode(requirements)
		}
		unmet = requirements
	}
	narrowest, found := narrowestRequirement(unmet)
	finding.At = p.Locate(narrowest.Path)
	if found && narrowest.Path == nil {
		finding.At = p.Locate(yamldoc.Keys("runtimeClassName"))
	}
	if finding.Help == "" {
		finding.Help = "select labels that one node has together, or add the nodes to the inventory"
	}
}

// noteNoCommonNode explains an empty selection in which each requirement alone matches some node.
func (finding *findingBuilder) noteNoCommonNode(requirements []placement.Requirement) {
	set := finding.placement.Cluster.Set
	idle := finding.placement.Where(func(g placement.Group) bool { return g.First().Pool && g.First().MaxNodes == 0 })
	if len(idle) > 0 {
		finding.note("%s a limit of zero nodes", nodesWithVerb(set(idle...), "has", "have"))
	}
	inTerm := func(r placement.Requirement) bool { return r.Term != placement.EveryTerm }
	if len(finding.placement.Pod.RequiredTerms()) > 0 && !slices.ContainsFunc(requirements, inTerm) {
		finding.note("an empty term of node affinity matches no node")
		finding.Help = "fill in the term, or remove the required node affinity"
		return
	}
	for _, r := range firstFew(requirements, maxNotes) {
		finding.note("%s%s matches %s", r, finding.sourceClause(r), nameNodes(set(r.Matches...)))
	}
	if len(requirements) > 1 {
		finding.note("no one node matches them together")
	}
}

// sourceClause names what added a requirement in admission. It is empty for one of the template's own.
func (finding *findingBuilder) sourceClause(r placement.Requirement) string {
	if r.Source == nil {
		return ""
	}
	return ", from " + finding.citeSource(r.Source) + ","
}

// noteUnmet says what the nodes have in place of what a requirement asks for.
func (finding *findingBuilder) noteUnmet(r placement.Requirement) {
	instead, meant := describeAlternatives(finding.placement.Cluster, r)
	verb := "matches"
	if r.Operator == corev1.NodeSelectorOpIn {
		verb = "has"
	}
	finding.note("no node %s %s%s", verb, r, strings.TrimSuffix(finding.sourceClause(r), ",")+instead)
	switch {
	case finding.Help != "":
	case meant != "":
		finding.Help = "did you mean " + meant + "?"
	case r.Key == "":
		finding.Help = "name a node of the inventory, or add this one to it"
	default:
		finding.Help = fmt.Sprintf("correct the selector, or give a node the label %s and add that to the inventory",
			r.Key)
	}
}

// describeAlternatives returns a clause on what the inventory has instead, and what was probably meant.
func describeAlternatives(cluster *placement.Cluster, r placement.Requirement) (instead, meant string) {
	labels := cluster.LabelValues()
	values := labels[r.Key]
	if r.Key == "" {
		for _, node := range cluster.Inventory.Nodes {
			values = append(values, node.Name)
		}
		values = sortedUnique(values)
		return "; the inventory has " + joinFew(values), similarValue(r, values)
	}
	if len(values) > 0 {
		quoted := make([]string, len(values))
		for i, value := range values {
			quoted[i] = fmt.Sprintf("%q", value)
		}
		instead = fmt.Sprintf("; %s is %s", r.Key, strings.Replace(joinFew(quoted), `" and "`, `" or "`, 1))
		if value := similarValue(r, values); value != "" {
			return instead, r.Key + "=" + value
		}
	}
	meant = similarLabel(labels, r)
	if meant != "" {
		return instead + "; the inventory has " + meant, meant
	}
	return instead, ""
}

// similarValue returns the value that a wanted one is probably a mistake for, or "".
func similarValue(r placement.Requirement, values []string) string {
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

// similarLabel finds a label with a similar key, or else one that has the wanted value under any key.
func similarLabel(labels map[string][]string, r placement.Requirement) string {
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
