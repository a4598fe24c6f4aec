package rules

import (
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/capacity"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var hostPortConflict = Rule{
	Name:    "host-port-conflict",
	Summary: "Other workloads need the same host port, and there are too few nodes for all.",
	Default: model.Warning,
	Doc: markdown(`
A node gives each port, protocol and address to one pod. With «hostNetwork», every «containerPort» is a
host port. Pods of all namespaces compete for it. When together they outnumber the nodes that they can use, or two
DaemonSets need the port on one node, some pod waits. Order and priority decide which, so each of the workloads gets
a warning.

Change one of the ports, or keep the workloads on different nodes.`),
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
	if len(p.Pod.HostPorts) == 0 || !p.Schedulable() {
		return
	}
	contention := pass.Workloads.overHostPorts().Always[p]
	if contention == nil {
		return
	}
	finding := pass.newFinding()
	port := finding.noteHostPort(contention)
	finding.Headline = "competes with other workloads for host port " + port.String()
	finding.At = p.Locate(port.Path)
	finding.Label = "taken on " + nameNodes(contention.Nodes)
	finding.Help = "change one of the ports, or keep the workloads on different nodes"
	pass.report(finding)
}

// noteHostPort names the workloads that need one of the pod's ports, and returns that port.
func (finding *findingBuilder) noteHostPort(c *capacity.Contention) admission.HostPort {
	p := finding.placement
	members := c.Members()
	isContended := func(port admission.HostPort) bool {
		return slices.ContainsFunc(members, func(other *placement.Placement) bool {
			return other != p && slices.ContainsFunc(other.Pod.HostPorts, port.Conflicts)
		})
	}
	port := p.Pod.HostPorts[max(0, slices.IndexFunc(p.Pod.HostPorts, isContended))]
	finding.note("host port %s is also needed by %s", port, finding.citeWorkloads(capacity.Templates(members)))
	finding.noteContention(c)
	return port
}
