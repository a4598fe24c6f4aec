package rules

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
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

Room is what the DaemonSets, and the workloads that can run nowhere else, leave of the nodes. A pod of
higher priority may still take another's place.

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

func checkRollout(p *placement.Placement, all *neighbours) []model.Finding {
	if !runs(p) || spares(p) == 0 {
		return nil
	}
	if isDaemon(p) {
		return checkSurge(p, all)
	}
	bound := p.UpdateBound()
	c := all.crowding()[p]
	if bound == nil && (c == nil || !c.spare) {
		return nil
	}
	rollout := p.Template.Rollout
	replicas := p.Template.Replicas
	d := about(p, p.Open())
	d.Headline = "can never finish a rolling update"
	d.At = cmp.Or(rollout.At, p.Template.ReplicasAt)
	d.Label = fmt.Sprintf("needs a place for pod %d", replicas+1)
	d.note("maxUnavailable is %s of %s, so a new pod must start before an old one stops", &rollout.MaxUnavailable, spelling.Count(replicas, "replica"))
	if bound != nil {
		d.noteBound(bound)
	} else {
		d.Headline = crowdedUpdate
		d.noteCrowd(c, all)
	}
	d.Help = "set strategy.rollingUpdate.maxUnavailable: 1, or strategy.type: Recreate"
	return d.done()
}

const crowdedUpdate = "has no room for a rolling update beside the other workloads on its nodes"

// spares is 1 if an update must start a pod before it stops one, and otherwise 0.
func spares(p *placement.Placement) int64 {
	t := p.Template
	switch {
	case t.Rollout == nil || t.ReplicasUnfilled() || scaled(t.Rollout.MaxSurge, lastingPods(p), true) == 0:
		return 0
	case isDaemon(p) || scaled(t.Rollout.MaxUnavailable, t.Replicas, false) == 0:
		return 1
	}
	return 0
}

// checkSurge finds the nodes on which a DaemonSet's new pod cannot start beside the old one.
func checkSurge(p *placement.Placement, all *neighbours) []model.Finding {
	tight := p.Where(func(g placement.Group) bool {
		_, isTight := p.SecondPodLimit(g)
		return isTight && g.RuledOutAt() == placement.None
	})
	d := about(p, tight)
	nodes := p.Cluster.Set(tight...)
	d.note("with maxSurge, the new pod must start on a node before the old one stops")
	switch c := all.crowding()[p]; {
	case len(tight) > 0:
		limit, _ := p.SecondPodLimit(tight[0])
		d.Headline = "can never finish a rolling update"
		d.noteLimit(limit)
	case c != nil && c.spare:
		d.Headline = crowdedUpdate
		d.Nodes = c.nodes.Names()
		nodes = c.nodes
		d.noteCrowd(c, all)
	default:
		return nil
	}
	d.At = p.Template.Rollout.At
	d.Label = "needs two pods on " + named(nodes)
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
