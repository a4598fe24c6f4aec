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
	Doc: doc(`
The pod's requests are compared with each node's «capacity», less what is «reserved», as if nothing else
ran there. They are added up as the scheduler does: a limit with no request is the request, an init
container runs alone, a sidecar runs beside the others, pod-level resources replace the containers', and
a RuntimeClass's overhead comes on top. A LimitRange fills in what a container leaves out.

A node with no «capacity» is not judged. With one, unstated «cpu», «memory», «pods» and
«ephemeral-storage» are unbounded.

Lower the request, or let the pod use a larger node.`),
	example: example{
		files: scene(`
nodes:
  - {name: small, capacity: {cpu: 4, memory: 7Gi}}
`, pod(`
containers:
  - name: app
    image: app
    resources: {limits: {memory: 8Gi}}
`)),
		before: "      resources: {limits: {memory: 8Gi}}\n",
		after:  "      resources: {limits: {memory: 8Gi}, requests: {memory: 6Gi}}\n",
	},
	step:  placement.Capacity,
	check: checkCapacity,
}

func checkCapacity(p *placement.Placement, _ *neighbours) []model.Finding {
	groups := ruledOutAt(p, placement.Capacity)
	d := about(p, groups)
	nearest := nearestFit(p, groups)
	request := nearest[0].Request
	d.At = locate(p, p.RequestPath(request.Name))
	d.Label = "more than any of its nodes has"
	var asked, rooms []string
	for _, g := range groups {
		for _, s := range p.Outcome(g).Shortfalls {
			asked = append(asked, quantity(s.Request))
		}
	}
	d.note("the pod asks for %s in all", list(distinct(asked)))
	for _, added := range p.Pod.Additions {
		if r := added.Resource; r != nil && r.Name == request.Name && r.Field != admission.Limit && len(d.Notes) < mostNames {
			d.note("the %s of %s comes from %s", r.Field, quantity(r.Amount), d.source(added.Source))
		}
	}
	d.noteShortfalls(groups)
	for _, s := range nearest {
		rooms = append(rooms, quantity(s.Allocatable))
	}
	d.Help = fmt.Sprintf("ask for at most %s, or add a larger node", list(rooms))
	if larger := p.Where(func(g placement.Group) bool { return g.First().Capacity != nil && !g.Fails(placement.Capacity) }); len(larger) > 0 {
		d.Help = fmt.Sprintf("ask for at most %s, or let the pod use %s", list(rooms), named(p.Cluster.Set(larger...)))
	}
	return d.done()
}

// nearestFit returns the shortfalls of the group that misses by the least.
func nearestFit(p *placement.Placement, groups []placement.Group) []placement.Shortfall {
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
