package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

var tooManyReplicas = Rule{
	Name:    "too-many-replicas",
	Summary: "The nodes can hold some of the replicas, but never all of them.",
	Default: model.Error,
	Doc: markdown(`
The rule works out the most pods that could run at once if nothing else ran and they arrived in the best
order. These limit it, alone or together:

| Limit | Effect |
|---|---|
| Required anti-affinity to its own pods | one pod for each value of the topology key |
| A host port | one pod a node |
| A spread constraint with «DoNotSchedule» | no domain is more than «maxSkew» ahead of the emptiest |
| Required affinity to its own pods | all pods in one domain |
| Requests, and the node's «pods» | as many as fit, less what is «reserved» |
| Static volumes | one pod a volume |
| A shared claim on static volumes | all pods where one of the volumes can be used |

A spread constraint counts tainted nodes as domains unless it says «nodeTaintsPolicy: Honor». A tainted
control-plane node is then a domain that stays empty, and holds every other to «maxSkew» pods. A tainted pool
does the same while it has a node, which gives a warning.

An autoscaler's minimum counts in place of «replicas». A pool counts as «maxNodes» nodes. Jobs are not counted,
since their pods can run in waves. Where the number of replicas is a placeholder, there is a warning if only
one pod can run.

Lower the replicas, add nodes, or loosen the limit that the finding names.`),
	example: example{
		files: nodesAndApp(`
nodes:
  - {name: a}
  - {name: b}
  - {name: cp, taints: [node-role.kubernetes.io/control-plane:NoSchedule]}
`, workloadManifest("Deployment", "web", `
replicas: 4`, `
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {app: web}}
containers: [{name: web, image: web}]
`)),
		before: "          maxSkew: 1\n",
		after:  "          maxSkew: 1\n          nodeTaintsPolicy: Honor\n",
	},
	step:    placement.Replicas,
	explain: runTooManyReplicas,
}

func runTooManyReplicas(pass *Pass) {
	p := pass.Placement
	if _, isExclusive := exclusiveClaimOf(p); isExclusive {
		return // That is a shared-volume-conflict.
	}
	finding := pass.newFinding()
	finding.setNodes(p.Open())
	finding.TooFewPlaces = true
	replicas := p.Count.Min
	if fitsWithOtherPods(pass) {
		finding.Uncertainties = []string{
			"its selector also matches another workload's pods, which may let more replicas run",
		}
	}
	never := finding.byCertainty("can never", "may never")
	finding.Headline = fmt.Sprintf("%s run more than %d of its %d replicas", never, p.ReplicaBound.Max, replicas)
	if p.Count.Unfilled() {
		finding.Headline = "has a place for only " + spelling.Count(p.ReplicaBound.Max, "replica")
	}
	finding.At = p.Count.At
	finding.Label = fmt.Sprintf("only %d can run at once", p.ReplicaBound.Max)
	if len(p.ReplicaBound.Limits) > 0 {
		finding.At = cmp.Or(p.Locate(p.ReplicaBound.Limits[0].Path(p)), finding.At)
	}
	if finding.At != p.Count.At {
		finding.cite("the number of replicas", p.Count.At.Position())
	}
	advice := finding.noteReplicaBound(p.ReplicaBound)
	finding.Help = fmt.Sprintf("run at most %d, add nodes, or %s", p.ReplicaBound.Max, advice)
	pass.report(finding)
}

// fitsWithOtherPods reports whether all replicas may fit once the pods of other workloads are counted too.
// Those pods matter if a spread constraint or a pod affinity term selects them.
func fitsWithOtherPods(pass *Pass) bool {
	p := pass.Placement
	selectsPods := func(l placement.Limit) bool { return l.Kind == placement.BySpread || l.Kind == placement.ByAffinity }
	if !slices.ContainsFunc(p.ReplicaBound.Limits, selectsPods) {
		return false
	}
	own := p.Template
	var otherLabels []map[string]string
	for _, other := range pass.Workloads.byNamespace()[own.Object.Namespace] {
		t := other.Template
		if t.Object.Name != own.Object.Name || t.Object.Kind != own.Object.Kind || t.Name != own.Name {
			otherLabels = append(otherLabels, t.Labels)
		}
	}
	bound := p.BoundWithOtherPods(otherLabels)
	return bound == nil || bound.Max >= p.Count.Min
}
