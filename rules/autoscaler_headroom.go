package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var autoscalerHeadroom = Rule{
	Name:    "autoscaler-headroom",
	Summary: "The autoscaler's minimum fits, but its maximum does not.",
	Default: model.Warning,
	Doc: markdown(`
A HorizontalPodAutoscaler, or KEDA's ScaledObject, reaches its maximum only under load. The pods that then find no
place stay Pending just when they are needed. The rule checks the maximum against the same limits as
[too-many-replicas](too-many-replicas.md), and against the namespace's quotas, as if nothing else ran.

Lower the maximum, add nodes, or loosen the limit that the finding names.`),
	example: example{
		files: nodesAndApp(`
nodes: [{name: a}, {name: b}]
`, `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: edge}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: edge}
  maxReplicas: 5
---`+workloadManifest("StatefulSet", "edge", "", `
containers: [{name: edge, image: edge, ports: [{containerPort: 80, hostPort: 80}]}]
`)),
		before: "  maxReplicas: 5\n",
		after:  "  maxReplicas: 2\n",
	},
	run: runAutoscalerHeadroom,
}

func runAutoscalerHeadroom(pass *Pass) {
	p := pass.Placement
	if !p.Schedulable() || p.Count.Max <= p.Count.Min || pass.Workloads.quotas.Alone(p) != nil {
		return
	}
	autoscaler := p.Count.Autoscaler
	largest := p.WithReplicas(p.Count.Max)
	finding := pass.newFinding()
	finding.setNodes(p.Open())
	finding.note("%s may ask for %d replicas", finding.cite(autoscaler.String(), autoscaler.MaxAt.Position()), p.Count.Max)
	var places int
	switch excess := pass.Workloads.quotas.Alone(largest); {
	case largest.FailsAt == placement.Replicas:
		places = largest.ReplicaBound.Max
		finding.placement = largest
		finding.Help = fmt.Sprintf("lower the maximum to %d, add nodes, or %s", places,
			finding.noteReplicaBound(largest.ReplicaBound))
	case excess != nil:
		places = int(excess.PodsThatFit)
		finding.noteExcess(excess)
		finding.Help = fmt.Sprintf("lower the maximum to %d, or raise the quota", places)
	case largest.FailsAt == placement.Claims:
		places = p.Count.Min
		finding.note("there are too few volumes for that many")
		finding.Help = "lower the maximum, or declare a PersistentVolume for each replica"
	default:
		return
	}
	finding.Headline = fmt.Sprintf("cannot grow to its autoscaler's maximum of %d", p.Count.Max)
	finding.At = autoscaler.MaxAt
	finding.Label = fmt.Sprintf("%d can run at once", places)
	pass.report(finding)
}
