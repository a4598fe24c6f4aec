package rules

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var rolloutDeadlock = Rule{
	Name:    "rollout-deadlock",
	Summary: "The replicas fit, but an update needs a spare place that does not exist.",
	Default: model.Warning,
	Doc: doc(`
A rolling update with no pod unavailable starts a new pod before it stops an old one. The default
«maxUnavailable» of 25% rounds down to none for up to three replicas. If anti-affinity, a host port,
spread or room leaves no place for one more pod, every update waits for ever. The same holds for a
DaemonSet with «maxSurge» whose old and new pod cannot share a node.

Set «maxUnavailable» to 1, or use the strategy «Recreate». For anti-affinity and spread,
«matchLabelKeys: [pod-template-hash]» lets old and new pods share a node.`),
	example: example{
		files: scene(`
nodes: [{name: a}, {name: b}]
`, workload("Deployment", "web", `
replicas: 2`, `
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
containers: [{name: web, image: web}]
`)),
		before: "  replicas: 2\n",
		after:  "  replicas: 2\n  strategy: {rollingUpdate: {maxUnavailable: 1}}\n",
	},
	check: checkRollout,
}

func checkRollout(p *placement.Placement, _ *neighbours) []model.Finding {
	rollout, replicas := p.Template.Rollout, p.Template.Replicas
	switch {
	case rollout == nil || !runs(p):
		return nil
	case isDaemon(p):
		return checkSurge(p)
	case p.Bound == nil || scaled(rollout.MaxUnavailable, replicas, false) > 0 || scaled(rollout.MaxSurge, replicas, true) == 0:
		return nil
	}
	bound := p.UpdateBound()
	if bound == nil {
		return nil
	}
	d := about(p, p.Open())
	d.Headline = "can never finish a rolling update"
	d.At, d.Label = cmp.Or(rollout.At, p.Template.ReplicasAt), fmt.Sprintf("needs a place for pod %d", replicas+1)
	d.note("maxUnavailable is %s of %s, so a new pod must start before an old one stops", &rollout.MaxUnavailable, count(replicas, "replica"))
	d.noteBound(bound)
	d.Help = "set strategy.rollingUpdate.maxUnavailable: 1, or strategy.type: Recreate"
	return d.done()
}

// checkSurge finds the nodes on which a DaemonSet's new pod cannot start beside the old one.
func checkSurge(p *placement.Placement) []model.Finding {
	if scaled(p.Template.Rollout.MaxSurge, 1, true) == 0 {
		return nil
	}
	tight := p.Where(func(g placement.Group) bool {
		_, isTight := p.Tight(g)
		return isTight && g.RuledOutAt() == placement.None
	})
	if len(tight) == 0 {
		return nil
	}
	d := about(p, tight)
	d.Headline = "can never finish a rolling update"
	d.At, d.Label = p.Template.Rollout.At, "needs two pods on "+named(p.Cluster.Set(tight...))
	d.note("with maxSurge, the new pod must start on a node before the old one stops")
	limit, _ := p.Tight(tight[0])
	d.noteLimit(limit)
	d.Help = "set maxSurge: 0 and maxUnavailable: 1 under updateStrategy.rollingUpdate"
	return d.done()
}

// scaled resolves a number or percentage. One that does not parse counts as one pod, which raises nothing.
func scaled(amount intstr.IntOrString, replicas int, roundUp bool) int {
	pods, err := intstr.GetScaledValueFromIntOrPercent(&amount, replicas, roundUp)
	if err != nil {
		return 1
	}
	return pods
}
