package rules

import (
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
)

var hostPortConflict = Rule{
	Name:    "host-port-conflict",
	Summary: "A DaemonSet needs the same host port on the nodes that the pod can use.",
	Default: model.Warning,
	Doc: markdown(`
A node gives each port, protocol and address to one pod. With «hostNetwork», every «containerPort» is a
host port. When DaemonSets need the port on every node that a pod can use, or two DaemonSets need it on
the same node, one of the two waits. Order and priority decide which, so this is a warning.

Change one of the ports, or keep the two on different nodes.`),
	example: example{
		files: nodesAndApp(`
nodes: [{name: a}, {name: b}]
`, workloadManifest("DaemonSet", "exporter", "", `
hostNetwork: true
containers: [{name: exporter, image: exporter, ports: [{containerPort: 9100}]}]
`)+"---"+podManifest(`
containers:
  - name: app
    image: app
    ports: [{containerPort: 80, hostPort: 9100}]
`)),
		before: "      ports: [{containerPort: 80, hostPort: 9100}]\n",
		after:  "      ports: [{containerPort: 80, hostPort: 9101}]\n",
	},
	run: runHostPortConflict,
}

func runHostPortConflict(pass *Pass) {
	p := pass.Placement
	if len(p.Pod.HostPorts) == 0 || !p.Schedulable() || p.HasOwner() {
		return
	}
	open := p.OpenNodes()
	held := p.Cluster.Set()
	finding := pass.newFinding()
	var first admission.HostPort
	for _, other := range pass.Workloads.daemonSets() {
		// Of two DaemonSets, only the later by name is reported.
		if p.IsDaemonSet() && other.Template.String() >= p.Template.String() {
			break
		}
		for _, port := range p.Pod.HostPorts {
			if !slices.ContainsFunc(other.Pod.HostPorts, port.Conflicts) {
				continue
			}
			shared := open.And(other.Nodes)
			if shared.Len() == 0 {
				continue
			}
			if held.Len() == 0 {
				first = port
			}
			held = held.Or(shared)
			if len(finding.Notes) < maxNotes {
				holder := finding.cite(other.Template.String(), other.Template.Object.Pos)
				finding.note("%s needs host port %s on %s", holder, port, nameNodes(shared))
			}
		}
	}
	// A DaemonSet needs every one of its nodes. Any other pod needs only one on which the port is free.
	canAvoid := !p.IsDaemonSet() && !open.Within(held)
	if held.Len() == 0 || canAvoid {
		return
	}
	finding.Headline = "competes with a DaemonSet for host port " + first.String()
	finding.Nodes = held.Names()
	finding.At = p.Locate(first.Path)
	finding.Label = "taken on " + nameNodes(held)
	finding.Help = "change one of the ports, or keep the two on different nodes"
	pass.report(finding)
}
