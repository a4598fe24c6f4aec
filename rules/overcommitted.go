package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var overcommitted = Rule{
	Name:    "overcommitted",
	Summary: "The workload fits alone, but not beside the others that are confined to the same nodes.",
	Default: model.Warning,
	Doc: doc(`
The rule takes the DaemonSets' requests off each node. It then checks that the workload's replicas fit in
what is left, and that all workloads which can run only on those nodes fit there together: in sum, and
pod by pod, since no pod can span two nodes. Order and priority decide which pod waits, so this is a
warning. Where many workloads share too little room, the five largest are reported.

Only what is judged together counts. State what other pods hold under «reserved» in the inventory. Jobs, and
Pods that run to completion, take no lasting room, but one pod of each must fit beside the rest. Nodes with
no «capacity» and pools with no «maxNodes» never run out.

Lower the requests, or add nodes.`),
	example: example{
		files: scene(`
nodes:
  - {name: a, capacity: {cpu: 16}}
`, workload("DaemonSet", "agent", "", `
containers: [{name: agent, image: agent, resources: {requests: {cpu: 1500m}}}]
`)+"---"+pod(`
containers: [{name: app, image: app, resources: {requests: {cpu: 15}}}]
`)),
		before: "  containers: [{name: app, image: app, resources: {requests: {cpu: 15}}}]\n",
		after:  "  containers: [{name: app, image: app, resources: {requests: {cpu: 14}}}]\n",
	},
	check: checkCrowding,
}

func checkCrowding(p *placement.Placement, all *neighbours) []model.Finding {
	c := all.crowding()[p]
	if c == nil || c.spare {
		return nil
	}
	d := about(p, nil)
	d.Headline = "does not fit beside the other workloads on its nodes"
	d.Nodes = c.nodes.Names()
	d.At = locate(p, p.RequestPath(c.resource))
	d.Label = "more than is left on " + named(c.nodes)
	d.noteCrowd(c, all)
	d.Help = fmt.Sprintf("ask for less %s, or add nodes", c.resource)
	return d.done()
}

// noteCrowd says what takes the room that the pod lacks.
func (d *draft) noteCrowd(c *crowd, all *neighbours) {
	amount := func(value int64) string { return quantity(admission.Amount{Name: c.resource, Value: value}) }
	after := d.besideDaemons(c, all)
	var first []string
	for _, rival := range c.rivals[:min(len(c.rivals), mostNames)] {
		first = append(first, rival.Template.String())
	}
	rivals := fewOf(first, len(c.rivals))
	withSpare := ""
	if c.spare {
		withSpare = " during the update"
	}
	switch {
	case c.least > 0:
		d.note("%s can run nowhere else, and have %d pods that ask for %s or more%s", rivals, c.pods, amount(c.least), withSpare)
		d.note("%s room for at most %d of those%s", subject(c.nodes, "has", "have"), c.fitting, after)
	case len(c.rivals) > 0:
		d.note("%s can run nowhere else, and need %s in all%s", rivals, amount(c.needed), withSpare)
		d.note("%s %s%s", subject(c.nodes, "has", "have"), amount(c.left), after)
	case c.fitting > 0 && d.p.OnePerNode():
		d.note("each pod asks for %s, and no two can share a node", amount(demandFor(d.p, c.resource)))
		d.note("only %d of %s can take one%s", c.fitting, named(c.nodes), after)
	default:
		d.note("each pod asks for %s", amount(demandFor(d.p, c.resource)))
		d.note("%s at most %s left%s", subject(c.nodes, "has", "each have"), amount(c.left), after)
		if c.fitting > 0 && !c.spare {
			d.note("that is room for %d of its %d replicas", c.fitting, d.p.Template.Replicas)
		}
	}
}

// besideDaemons names the other DaemonSets that take some of a crowd's room, as the end of a note.
func (d *draft) besideDaemons(c *crowd, all *neighbours) string {
	var daemons []string
	for _, other := range all.daemons() {
		if other.Placement != d.p && other.nodes.And(c.nodes).Len() > 0 && demandFor(other.Placement, c.resource) > 0 {
			daemons = append(daemons, other.Template.String())
		}
	}
	if len(daemons) == 0 {
		return ""
	}
	return " beside " + few(daemons)
}
