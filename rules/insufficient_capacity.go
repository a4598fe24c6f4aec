package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var insufficientCapacity = Rule{
	Name:    "insufficient-capacity",
	Summary: "One pod is larger than every node that it can use.",
	Default: model.Error,
	Doc: markdown(`
The pod's requests are compared with each node's «capacity», less what is «reserved», as if nothing else
ran there. They are added up as the scheduler does: a limit with no request is the request, an init
container runs alone, a sidecar runs beside the others, pod-level resources replace the containers', and
a RuntimeClass's overhead comes on top. A LimitRange fills in what a container leaves out.

On a node with a «capacity», unstated «cpu», «memory», «pods» and «ephemeral-storage» are unbounded.
A node without one is bounded only by its instance type. A request that reaches the machine's whole size
is an error. One that passes only what the provider leaves to pods by default is a warning.

Lower the request, or let the pod use a larger node.`),
	example: example{
		files: nodesAndApp(`
nodes:
  - {name: small, capacity: {cpu: 4, memory: 7Gi}}
`, podManifest(`
containers:
  - name: app
    image: app
    resources: {limits: {memory: 8Gi}}
`)),
		before: "      resources: {limits: {memory: 8Gi}}\n",
		after:  "      resources: {limits: {memory: 8Gi}, requests: {memory: 6Gi}}\n",
	},
	step:    placement.Capacity,
	explain: runInsufficientCapacity,
}

func runInsufficientCapacity(pass *Pass) {
	p := pass.Placement
	groups := p.RuledOutAt(placement.Capacity)
	finding := pass.newFinding()
	finding.setNodes(groups)
	nearest := smallestShortfalls(p, groups)
	request := nearest[0].Request
	finding.At = p.Locate(p.RequestPath(request.Name))
	finding.Label = "more than any of its nodes has"
	var asked, allocatable []string
	for _, g := range groups {
		for _, s := range p.Outcome(g).Shortfalls {
			asked = append(asked, describeAmount(s.Request))
		}
	}
	finding.note("the pod asks for %s in all", joinAnd(sortedUnique(asked)))
	for _, added := range p.Pod.Additions {
		r := added.Resource
		raisesRequest := r != nil && r.Name == request.Name && r.Field != admission.Limit
		if raisesRequest && len(finding.Notes) < maxNames {
			finding.note("the %s of %s comes from %s", r.Field, describeAmount(r.Amount),
				finding.citeSource(added.Source))
		}
	}
	finding.noteShortfalls(groups)
	for _, s := range nearest {
		allocatable = append(allocatable, describeAmount(s.Allocatable))
	}
	finding.Help = fmt.Sprintf("ask for at most %s, or add a larger node", joinAnd(allocatable))
	larger := p.Where(func(g placement.Group) bool { return g.KnowsSize() && !g.Fails(placement.Capacity) })
	if len(larger) > 0 {
		finding.Help = fmt.Sprintf("ask for at most %s, or let the pod use %s", joinAnd(allocatable),
			finding.nameGroups(larger))
	}
	pass.report(finding)
}

// smallestShortfalls returns the shortfalls of the group on which the pod comes closest to fitting.
func smallestShortfalls(p *placement.Placement, groups []placement.Group) []placement.Shortfall {
	var nearest []placement.Shortfall
	best := -1.0
	for _, g := range groups {
		shortfalls := p.Outcome(g).Shortfalls
		shares := make([]float64, len(shortfalls))
		for i, s := range shortfalls {
			shares[i] = float64(s.Allocatable.Value) / float64(s.Request.Value)
		}
		if share := slices.Min(shares); share > best {
			nearest = shortfalls
			best = share
		}
	}
	return nearest
}
