package rules

import (
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var hostPortConflict = Rule{
	Name:    "host-port-conflict",
	Summary: "A DaemonSet needs the same host port on the nodes that the pod can use.",
	Default: model.Warning,
	Doc: doc(`
A node gives each port, protocol and address to one pod. With «hostNetwork», every «containerPort» is a
host port. When DaemonSets need the port on every node that a pod can use, or two DaemonSets need it on
the same node, one of the two waits. Order and priority decide which, so this is a warning.

Change one of the ports, or keep the two on different nodes.`),
	example: example{
		files: scene(`
nodes: [{name: a}, {name: b}]
`, workload("DaemonSet", "exporter", "", `
hostNetwork: true
containers: [{name: exporter, image: exporter, ports: [{containerPort: 9100}]}]
`)+"---"+pod(`
containers:
  - name: app
    image: app
    ports: [{containerPort: 80, hostPort: 9100}]
`)),
		before: "      ports: [{containerPort: 80, hostPort: 9100}]\n",
		after:  "      ports: [{containerPort: 80, hostPort: 9101}]\n",
	},
	check: checkHostPorts,
}

func checkHostPorts(p *placement.Placement, all *neighbours) []model.Finding {
	if len(p.Pod.HostPorts) == 0 || !runs(p) || derived(p) {
		return nil
	}
	open := p.OpenNodes()
	held := p.Cluster.Set()
	d := about(p, nil)
	var first admission.HostPort
	for _, other := range all.daemons() {
		// Of two DaemonSets, only the later by name is reported.
		if isDaemon(p) && byName(other.Placement, p) >= 0 {
			break
		}
		for _, port := range p.Pod.HostPorts {
			theirs := slices.IndexFunc(other.Pod.HostPorts, port.Conflicts)
			if theirs < 0 || open.And(other.nodes).Len() == 0 {
				continue
			}
			if held.Len() == 0 {
				first = port
			}
			held = held.Or(open.And(other.nodes))
			if len(d.Notes) < mostNotes {
				holder := d.relate(other.Template.String(), other.Template.Object.Pos)
				d.note("%s needs host port %s on %s", holder, port, named(open.And(other.nodes)))
			}
		}
	}
	if held.Len() == 0 || !isDaemon(p) && !open.Within(held) {
		return nil
	}
	d.Headline = "competes with a DaemonSet for host port " + first.String()
	d.Nodes = held.Names()
	d.At = locate(p, first.Path)
	d.Label = "taken on " + named(held)
	d.Help = "change one of the ports, or keep the two on different nodes"
	return d.done()
}
