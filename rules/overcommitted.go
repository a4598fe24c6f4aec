package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/model"
)

var overcommitted = Rule{
	Name:    "overcommitted",
	Summary: "The workload fits alone, but not beside the others that are confined to the same nodes.",
	Default: model.Warning,
	Doc: markdown(`
The rule takes the DaemonSets' requests off each node. It then checks that the workload's replicas fit in
what is left, and that all workloads which can run only on those nodes fit there together: in sum, and
pod by pod, since no pod can span two nodes. Order and priority decide which pod waits, so this is a
warning for each of them, the DaemonSets included. If many workloads compete for the same nodes, the five largest are
reported. A workload that fits once it has preempted others is not reported, and pods of negative priority are not
counted. A hook that runs only before its release is installed does not compete with that release.

Only the workloads that are checked together count. State what other pods use under «reserved» in the
inventory. Jobs, and Pods that run to completion, are not part of the sum, but one pod of each must fit
beside the rest. Nodes with no «capacity» and pools with no «maxNodes» are never full.

Lower the requests, or add nodes.`),
	example: example{
		files: nodesAndApp(`
nodes:
  - {name: a, capacity: {cpu: 16}}
`, workloadManifest("DaemonSet", "agent", "", `
containers: [{name: agent, image: agent, resources: {requests: {cpu: 1500m}}}]
`)+"---"+podManifest(`
containers: [{name: app, image: app, resources: {requests: {cpu: 15}}}]
`)),
		before: "  containers: [{name: app, image: app, resources: {requests: {cpu: 15}}}]\n",
		after:  "  containers: [{name: app, image: app, resources: {requests: {cpu: 14}}}]\n",
	},
	run: runOvercommitted,
}

func runOvercommitted(pass *Pass) {
	p := pass.Placement
	shortage := pass.Workloads.shortages()[p]
	if shortage == nil || shortage.DuringUpdate || !p.Schedulable() {
		return
	}
	finding := pass.newFinding()
	finding.Headline = "does not fit beside the other workloads on its nodes"
	finding.Nodes = shortage.Nodes.Names()
	finding.At = p.Locate(p.RequestPath(shortage.Resource))
	finding.Label = "more than is left on " + nameNodes(shortage.Nodes)
	finding.noteShortage(shortage, pass.Workloads.daemonSets())
	finding.Help = fmt.Sprintf("ask for less %s, or add nodes", shortage.Resource)
	pass.report(finding)
}
