package rules

import (
	"cmp"
	"fmt"

	"github.com/schedlint/schedlint/internal/capacity"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

var rolloutDeadlock = Rule{
	Name:    "rollout-deadlock",
	Summary: "The replicas fit, but the extra pod that a rolling update needs does not.",
	Default: model.Warning,
	Doc: markdown(`
A rolling update with no pod unavailable starts a new pod before it stops an old one. The default
«maxUnavailable» of 25% rounds down to none for up to three replicas. If anti-affinity, a host port,
spread or requests leave no place for one more pod, every update waits for ever. The same holds for a
DaemonSet with «maxSurge» whose old and new pod cannot share a node.

The extra pod must fit beside the DaemonSets and the workloads that can run nowhere else, unless it can
preempt them.

Set «maxUnavailable» to 1, or use the strategy «Recreate». For anti-affinity and spread,
«matchLabelKeys: [pod-template-hash]» lets old and new pods share a node.`),
	example: example{
		files: nodesAndApp(`
nodes: [{name: a}, {name: b}]
`, workloadManifest("Deployment", "web", `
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
	run: runRolloutDeadlock,
}

func runRolloutDeadlock(pass *Pass) {
	p := pass.Placement
	if !p.Schedulable() || !capacity.NeedsSurgePod(p) {
		return
	}
	if p.IsDaemonSet() {
		reportDaemonSetSurge(pass)
		return
	}
	bound := p.UpdateBound()
	shortage := pass.Workloads.shortages()[p]
	surgeIsShort := shortage != nil && shortage.DuringUpdate
	if bound == nil && !surgeIsShort {
		return
	}
	rollout := p.Template.Rollout
	replicas := p.Count.Min
	finding := pass.newFinding()
	finding.setNodes(p.Open())
	finding.Headline = "can never finish a rolling update"
	finding.At = cmp.Or(rollout.At, p.Count.At)
	finding.Label = fmt.Sprintf("needs a place for pod %d", replicas+1)
	finding.note("maxUnavailable is %s of %s, so a new pod must start before an old one stops",
		&rollout.MaxUnavailable, spelling.Count(replicas, "replica"))
	if bound != nil {
		finding.noteReplicaBound(bound)
	} else {
		finding.Headline = surgeShortageHeadline
		finding.noteShortage(shortage, pass.Workloads.daemonSets())
	}
	finding.Help = "set strategy.rollingUpdate.maxUnavailable: 1, or strategy.type: Recreate"
	pass.report(finding)
}

const surgeShortageHeadline = "cannot fit a rolling update beside the other workloads on its nodes"

// reportDaemonSetSurge reports the nodes on which a DaemonSet's new pod cannot start beside the old one.
func reportDaemonSetSurge(pass *Pass) {
	p := pass.Placement
	blocked := p.Where(func(g placement.Group) bool {
		_, limited := p.SecondPodLimit(g)
		return limited && g.RuledOutAt() == placement.None
	})
	finding := pass.newFinding()
	finding.setNodes(blocked)
	nodes := p.Cluster.Set(blocked...)
	finding.note("with maxSurge, the new pod must start on a node before the old one stops")
	shortage := pass.Workloads.shortages()[p]
	switch {
	case len(blocked) > 0:
		limit, _ := p.SecondPodLimit(blocked[0])
		finding.Headline = "can never finish a rolling update"
		finding.noteLimit(limit)
	case shortage != nil && shortage.DuringUpdate:
		finding.Headline = surgeShortageHeadline
		finding.Nodes = shortage.Nodes.Names()
		nodes = shortage.Nodes
		finding.noteShortage(shortage, pass.Workloads.daemonSets())
	default:
		return
	}
	finding.At = p.Template.Rollout.At
	finding.Label = "needs two pods on " + nameNodes(nodes)
	finding.Help = "set maxSurge: 0 and maxUnavailable: 1 under updateStrategy.rollingUpdate"
	pass.report(finding)
}
