package rules

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var nodesUnavailable = Rule{
	Name:    "nodes-unavailable",
	Summary: "Every node that the pod could use is cordoned, not ready or in another transient state.",
	Default: model.Error,
	Doc: markdown(`
Kubernetes, autoscalers and add-ons taint a node while it starts, fails or leaves: a cordon, not ready,
unreachable, memory, disk or PID pressure, and start-up taints such as Cilium's. The pod can use no
other node.

A toleration is rarely the right fix. Bring the node back, or let the pod use others too.

A node dump shows one moment. «schedlint nodes import» makes an inventory of it without the transient
states.`),
	example: example{
		files: nodesAndApp(`
nodes:
  - {name: a}
  - {name: b, labels: {disk: ssd}, unschedulable: true}
`, podManifest(`
nodeSelector: {disk: ssd}
containers: [{name: app, image: app}]
`)),
		before: "  - {name: b, labels: {disk: ssd}, unschedulable: true}\n",
		after:  "  - {name: b, labels: {disk: ssd}}\n",
	},
	step:    placement.Availability,
	explain: runNodesUnavailable,
}

func runNodesUnavailable(pass *Pass) {
	p := pass.Placement
	groups := p.RuledOutAt(placement.Availability)
	finding := pass.newFinding()
	finding.setNodes(groups)
	finding.Headline = finding.byCertainty("has no available node", "may have no available node")
	finding.pointAtSelection(p.Reaching(placement.Taints))
	transientTaints := func(o placement.Outcome) string { return joinAnd(stringsOf(o.Unavailable)) }
	finding.noteByReason(groups, transientTaints, func(set placement.NodeSet, o placement.Outcome) {
		finding.note("%s %s, with %s", nodesWithVerb(set, "is", "are"), describeState(o.Unavailable),
			finding.citeTaints(o.Unavailable))
	})
	finding.noteTaints(p.RuledOutAt(placement.Taints))
	finding.Help = "bring " + finding.nameGroups(groups) + " back, or let the pod use other nodes"
	if slices.ContainsFunc(groups, func(g placement.Group) bool { return g.First().Dumped }) {
		finding.Help += "; a node dump shows one moment, and `schedlint nodes import` leaves such states out"
	}
	pass.report(finding)
}

func describeState(taints []model.Taint) string {
	var states []string
	for _, taint := range taints {
		switch taint.Key {
		case corev1.TaintNodeUnschedulable:
			states = append(states, "cordoned")
		case corev1.TaintNodeNotReady:
			states = append(states, "not ready")
		case corev1.TaintNodeUnreachable:
			states = append(states, "unreachable")
		}
	}
	if len(states) == 0 {
		return "in a transient state"
	}
	return joinAnd(sortedUnique(states))
}
