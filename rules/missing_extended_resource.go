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
	Doc: doc(`
A request for an extended resource, such as «nvidia.com/gpu», or for huge pages confines the pod to the
nodes that have some. A node with a «capacity» has none of such a resource unless it is listed there.
A node with no «capacity» is not judged.

If no entry of the inventory states the resource at all, it may only have been left out, and the finding
is a warning. That does not hold for Node objects, which list all that they have.

Select nodes that have the device, or add it to their capacity in the inventory.`),
	example: example{
		files: scene(`
nodes:
  - {name: cpu-1, labels: {pool: cpu}, capacity: {cpu: 8}}
  - {name: gpu-1, labels: {pool: gpu}, capacity: {cpu: 8, nvidia.com/gpu: 1}}
`, pod(`
nodeSelector: {pool: cpu}
containers: [{name: app, image: app, resources: {limits: {nvidia.com/gpu: 1}}}]
`)),
		before: "  nodeSelector: {pool: cpu}\n",
		after:  "  nodeSelector: {pool: gpu}\n",
	},
	step:  placement.Devices,
	check: checkDevices,
}

func checkDevices(p *placement.Placement, _ *neighbours) []model.Finding {
	groups := ruledOutAt(p, placement.Devices)
	d := about(p, groups)
	device := p.Outcome(groups[0]).MissingDevices[0]
	d.At = locate(p, p.RequestPath(device))
	d.Label = "on none of the selected nodes"
	d.noteAlike(groups, func(o placement.Outcome) string { return list(texts(o.MissingDevices)) }, func(set placement.NodeSet, o placement.Outcome) {
		d.note("%s no %s", subject(set, "has", "have"), list(texts(o.MissingDevices)))
	})
	d.Help = "add " + string(device) + " to the capacity of the nodes that have it, or drop the request"
	var stated []string
	for _, g := range p.Groups {
		for name := range g.First().Capacity {
			stated = append(stated, string(name))
		}
	}
	elsewhere := p.Where(func(g placement.Group) bool { return g.First().Capacity != nil && !g.Fails(placement.Devices) })
	if nearest := spelling.Nearest(string(device), distinct(stated)); len(elsewhere) > 0 {
		d.note("%s some, but the pod's selector or volumes rule that out", subject(p.Cluster.Set(elsewhere...), "has", "have"))
		d.Help = "select a node that has " + string(device)
	} else if !slices.Contains(stated, string(device)) && spelling.Close(string(device), nearest) {
		d.Help = "did you mean " + nearest + "?"
	}
	return d.done()
}
