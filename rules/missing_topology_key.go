package rules

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var missingTopologyKey = Rule{
	Name:    "missing-topology-key",
	Summary: "No node that the pod can use has the label that its spread or pod affinity needs.",
	Default: model.Error,
	Doc: markdown(`
The scheduler skips a node that lacks the «topologyKey» of a spread constraint with «DoNotSchedule», or
of required pod affinity. Charts often spread over zones, and nodes outside a cloud have no zone label.
Anti-affinity and «ScheduleAnyway» need no such label.

Label the nodes and add that to the inventory, spread over «kubernetes.io/hostname», or make the
constraint a preference.`),
	example: example{
		files: nodesAndApp(`
nodes: [{name: a}, {name: b}]
`, workloadManifest("Deployment", "web", "", `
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
	step:    placement.Topology,
	explain: runMissingTopologyKey,
}

func runMissingTopologyKey(pass *Pass) {
	p := pass.Placement
	groups := p.RuledOutAt(placement.Topology)
	finding := pass.newFinding()
	finding.setNodes(groups)
	missing := p.Outcome(groups[0]).MissingKeys[0]
	finding.At = p.Locate(missing.Path())
	finding.Label = "not a label of " + finding.nameGroups(groups)
	firstKey := func(o placement.Outcome) string { return o.MissingKeys[0].Key }
	finding.noteByReason(groups, firstKey, func(set placement.NodeSet, o placement.Outcome) {
		user := "a hard spread constraint"
		if o.MissingKeys[0].Affinity {
			user = "required pod affinity"
		}
		finding.note("%s no label %s, which %s needs", nodesWithVerb(set, "has", "have"), o.MissingKeys[0].Key, user)
	})
	finding.Help = "give the nodes that label and add it to the inventory, or use whenUnsatisfiable: ScheduleAnyway"
	if missing.Affinity {
		finding.Help = "give the nodes that label and add it to the inventory, or make the affinity a preference"
	}
	for _, key := range slices.Sorted(maps.Keys(groups[0].First().Labels)) {
		if key != missing.Key && similarKeys(missing.Key, key) {
			finding.Help = "did you mean " + key + "?"
		}
	}
	pass.report(finding)
}
