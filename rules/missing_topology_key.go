package rules

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var missingTopologyKey = Rule{
	Name:    "missing-topology-key",
	Summary: "No node that the pod can use has the label that its spread or pod affinity goes by.",
	Default: model.Error,
	Doc: doc(`
The scheduler skips a node that lacks the «topologyKey» of a spread constraint with «DoNotSchedule», or
of required pod affinity. Charts often spread over zones, and nodes outside a cloud have no zone label.
Anti-affinity and «ScheduleAnyway» need no such label.

Label the nodes and add that to the inventory, spread over «kubernetes.io/hostname», or make the
constraint a preference.`),
	example: example{
		files: scene(`
nodes: [{name: a}, {name: b}]
`, workload("Deployment", "web", "", `
topologySpreadConstraints:
  - topologyKey: topology.kubernetes.io/zone
    maxSkew: 1
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {app: web}}
containers: [{name: web, image: web}]
`)),
		before: "        - topologyKey: topology.kubernetes.io/zone\n",
		after:  "        - topologyKey: kubernetes.io/hostname\n",
	},
	step:  placement.Topology,
	check: checkTopology,
}

func checkTopology(p *placement.Placement, _ *neighbours) []model.Finding {
	groups := ruledOutAt(p, placement.Topology)
	d := about(p, groups)
	missing := p.Outcome(groups[0]).MissingKeys[0]
	d.At = locate(p, missing.Path())
	d.Label = "not a label of " + named(p.Cluster.Set(groups...))
	d.noteAlike(groups, func(o placement.Outcome) string { return o.MissingKeys[0].Key }, func(set placement.NodeSet, o placement.Outcome) {
		user := "a hard spread constraint"
		if o.MissingKeys[0].Affinity {
			user = "required pod affinity"
		}
		d.note("%s no label %s, which %s needs", subject(set, "has", "have"), o.MissingKeys[0].Key, user)
	})
	d.Help = "give the nodes that label and add it to the inventory, or use whenUnsatisfiable: ScheduleAnyway"
	if missing.Affinity {
		d.Help = "give the nodes that label and add it to the inventory, or make the affinity a preference"
	}
	for _, key := range slices.Sorted(maps.Keys(groups[0].First().Labels)) {
		if key != missing.Key && similarKeys(missing.Key, key) {
			d.Help = "did you mean " + key + "?"
		}
	}
	return d.done()
}
