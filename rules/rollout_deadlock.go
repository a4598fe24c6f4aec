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
preempt them. It must also fit in the namespace's quotas, and beside the workloads that hold its host port or that
its anti-affinity avoids.

A ReadWriteOnce disk stays attached to the old pod's node. If the new pod gets another node, it never starts. That is
reported only for drivers that are known to attach a volume to one node.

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
	if !p.Schedulable() || p.Template.Rollout == nil && p.Template.Controller != model.Deployment {
		return
	}
	switch excess := pass.Workloads.quotas.DuringUpdate(p); {
	case excess != nil:
		reportFullQuota(pass, excess)
	case !capacity.NeedsSurgePod(p):
	case p.IsDaemonSet():
		reportDaemonSetSurge(pass)
	default:
		reportSurge(pass)
	}
}

func reportFullQuota(pass *Pass, excess *capacity.Excess) {
	p := pass.Placement
	finding := pass.newFinding()
	finding.Headline = "cannot fit an update in a quota"
	finding.pointAtQuotaUse(excess)
	finding.Help = "raise the quota"
	if excess.PerPod > 0 {
		finding.At = cmp.Or(p.Template.Rollout.At, finding.At)
		finding.Label = "needs one more pod"
		finding.note("no pod may be unavailable, so a new pod must be made before an old one stops")
		finding.Help += ", or let one pod be unavailable during the update"
	} else {
		finding.note("each update makes a further ReplicaSet")
	}
	finding.noteExcess(excess)
	pass.report(finding)
}

// reportSurge reports the first thing that leaves a Deployment's extra pod no place.
func reportSurge(pass *Pass) {
	p := pass.Placement
	rollout := p.Template.Rollout
	replicas := p.Count.Min
	bound := p.UpdateBound()
	shortage := pass.Workloads.shortages()[p]
	overPorts, overDomains := surgeContentions(pass)
	disk, hasDisk := diskLeftBehind(p)
	surgeIsShort := shortage != nil && shortage.DuringUpdate
	if bound == nil && !surgeIsShort && overPorts == nil && overDomains == nil && !hasDisk {
		return
	}
	finding := pass.newFinding()
	finding.setNodes(p.Open())
	finding.Headline = surgeShortageHeadline
	finding.At = cmp.Or(rollout.At, p.Count.At)
	finding.Label = fmt.Sprintf("needs a place for pod %d", replicas+1)
	finding.note("maxUnavailable is %s of %s, so a new pod must start before an old one stops",
		&rollout.MaxUnavailable, spelling.Count(replicas, "replica"))
	finding.Help = "set strategy.rollingUpdate.maxUnavailable: 1, or strategy.type: Recreate"
	switch {
	case bound != nil:
		finding.Headline = "can never finish a rolling update"
		finding.noteReplicaBound(bound)
	case surgeIsShort:
		finding.noteShortage(shortage, pass.Workloads.daemonSets())
	case overPorts != nil:
		finding.noteHostPort(overPorts)
	case overDomains != nil:
		finding.noteAntiAffinity(overDomains)
	default:
		finding.Headline = "may never finish a rolling update"
		finding.At = cmp.Or(finding.At, p.Locate(disk.Path))
		finding.Label = "may start the new pod on another node"
		finding.note("the disk of %s attaches to one node, so a new pod on another node waits for it",
			finding.citeObject(disk.Claim.Object))
	}
	pass.report(finding)
}

func surgeContentions(pass *Pass) (overPorts, overDomains *capacity.Contention) {
	p := pass.Placement
	if len(p.Pod.HostPorts) > 0 {
		overPorts = pass.Workloads.overHostPorts().DuringUpdate[p]
	}
	return overPorts, pass.Workloads.overDomains().DuringUpdate[p]
}

// diskLeftBehind returns a ReadWriteOnce disk that stays with the old pod if the new one gets another node.
func diskLeftBehind(p *placement.Placement) (placement.ClaimBinding, bool) {
	for _, binding := range p.SharedClaims() {
		if p.AttachmentOf(binding) == placement.OneNode && mayUseTwoNodes(p) {
			return binding, true
		}
	}
	return placement.ClaimBinding{}, false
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
