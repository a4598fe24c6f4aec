package rules

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var nodesUnavailable = Rule{
	Name:    "nodes-unavailable",
	Summary: "Every node that the pod could use is cordoned, not ready or in another passing state.",
	Default: model.Error,
	Doc: doc(`
Kubernetes, autoscalers and add-ons taint a node while it starts, ails or leaves: a cordon, not ready,
unreachable, memory, disk or PID pressure, and start-up taints such as Cilium's. The pod has no node
beside those.

A toleration is rarely the cure. Bring the node back, or let the pod use others too.

A node dump shows one moment. «schedlint nodes import» makes an inventory of it without the passing
states.`),
	example: example{
		files: scene(`
nodes:
  - {name: a}
  - {name: b, labels: {disk: ssd}, unschedulable: true}
`, pod(`
nodeSelector: {disk: ssd}
containers: [{name: app, image: app}]
`)),
		before: "  - {name: b, labels: {disk: ssd}, unschedulable: true}\n",
		after:  "  - {name: b, labels: {disk: ssd}}\n",
	},
	step:  placement.Availability,
	check: checkAvailability,
}

func checkAvailability(p *placement.Placement, _ *neighbours) []model.Finding {
	groups := ruledOutAt(p, placement.Availability)
	d := about(p, groups)
	d.Headline = verdict(len(p.Uncertainties) == 0, "has no available node", "may have no available node")
	d.pointAtConfinement(p.Reaching(placement.Taints))
	d.noteAlike(groups, func(o placement.Outcome) string { return list(texts(o.Unavailable)) }, func(set placement.NodeSet, o placement.Outcome) {
		d.note("%s %s, with %s", subject(set, "is", "are"), state(o.Unavailable), d.taints(o.Unavailable))
	})
	d.noteTaints(ruledOutAt(p, placement.Taints))
	d.Help = "bring " + named(p.Cluster.Set(groups...)) + " back, or let the pod use other nodes"
	if slices.ContainsFunc(groups, func(g placement.Group) bool { return g.First().Dumped }) {
		d.Help += "; a node dump shows one moment, and `schedlint nodes import` leaves such states out"
	}
	return d.done()
}

func state(taints []model.Taint) string {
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
		return "in a passing state"
	}
	return list(distinct(states))
}
