package rules

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

var missingExtendedResource = Rule{
	Name:    "missing-extended-resource",
	Summary: "No node that the pod selects has a device that it requests.",
	Default: model.Error,
	Doc: markdown(`
A request for an extended resource, such as «nvidia.com/gpu», or for huge pages confines the pod to the
nodes that have some. A node with a «capacity» has none of such a resource unless it is listed there.
A node with no «capacity» is not checked.

If no entry of the inventory states the resource at all, it may only have been left out, and the finding
is a warning. That does not hold for Node objects, which list all that they have.

Select nodes that have the device, or add it to their capacity in the inventory.`),
	example: example{
		files: nodesAndApp(`
nodes:
  - {name: cpu-1, labels: {pool: cpu}, capacity: {cpu: 8}}
  - {name: gpu-1, labels: {pool: gpu}, capacity: {cpu: 8, nvidia.com/gpu: 1}}
`, podManifest(`
nodeSelector: {pool: cpu}
containers: [{name: app, image: app, resources: {limits: {nvidia.com/gpu: 1}}}]
`)),
		before: "  nodeSelector: {pool: cpu}\n",
		after:  "  nodeSelector: {pool: gpu}\n",
	},
	step:    placement.Devices,
	explain: runMissingExtendedResource,
}

func runMissingExtendedResource(pass *Pass) {
	p := pass.Placement
	groups := p.RuledOutAt(placement.Devices)
	finding := pass.newFinding()
	finding.setNodes(groups)
	device := p.Outcome(groups[0]).MissingDevices[0]
	finding.At = p.Locate(p.RequestPath(device))
	finding.Label = "on none of the selected nodes"
	missing := func(o placement.Outcome) string { return joinAnd(stringsOf(o.MissingDevices)) }
	finding.noteByReason(groups, missing, func(set placement.NodeSet, o placement.Outcome) {
		reason := ""
		if set.First().Capacity == nil {
			reason = ", going by the instance type"
		}
		finding.note("%s no %s%s", nodesWithVerb(set, "has", "have"), missing(o), reason)
	})
	finding.Help = "add " + string(device) + " to the capacity of the nodes that have it, or drop the request"
	if groups[0].First().Capacity == nil {
		finding.Help = "select or add a pool whose instance type has a GPU, or drop the request"
	}
	var stated []string
	for _, g := range p.Groups {
		for name := range g.First().Capacity {
			stated = append(stated, string(name))
		}
	}
	elsewhere := p.Where(func(g placement.Group) bool {
		return g.First().Capacity != nil && !g.Fails(placement.Devices)
	})
	nearest := spelling.Nearest(string(device), sortedUnique(stated))
	if len(elsewhere) > 0 {
		finding.note("%s some, but the pod's selector or volumes rule that out",
			nodesWithVerb(p.Cluster.Set(elsewhere...), "has", "have"))
		finding.Help = "select a node that has " + string(device)
	} else if !slices.Contains(stated, string(device)) && spelling.Close(string(device), nearest) {
		finding.Help = "did you mean " + nearest + "?"
	}
	pass.report(finding)
}
