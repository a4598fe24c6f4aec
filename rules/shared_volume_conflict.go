package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/capacity"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var sharedVolumeConflict = Rule{
	Name:    "shared-volume-conflict",
	Summary: "Several pods need a claim that only one pod, or one node, can use.",
	Default: model.Error,
	Doc: markdown(`
| The claim | Who shares it | Finding |
|---|---|---|
| ReadWriteOncePod | Two replicas, or a DaemonSet on two nodes | an error |
| ReadWriteOncePod | Two workloads | a warning for each, since order decides which waits |
| ReadWriteOnce | Pods that must be on different nodes | a warning |
| ReadWriteOnce, with a driver that is known to attach to one node | Replicas that may get different nodes | a warning |

The scheduler ignores ReadWriteOnce. The second pod gets a node, and then stays in ContainerCreating with a
«Multi-Attach error». Volumes that are never attached, such as NFS and local ones, are not reported.

Waivers of «too-many-replicas» also apply to the error.

Give each pod a claim of its own, use a ReadWriteMany volume, or keep the pods on one node with pod affinity.`),
	example: example{
		files: nodesAndApp(`
nodes: [{name: a}, {name: b}]
`, `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOncePod]
  resources: {requests: {storage: 1Gi}}
---`+workloadManifest("StatefulSet", "web", `
replicas: 2`, `
volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
containers: [{name: web, image: web}]
`)),
		before: "  accessModes: [ReadWriteOncePod]\n",
		after:  "  accessModes: [ReadWriteMany]\n",
	},
	step:    placement.Replicas,
	explain: explainExclusiveClaim,
	run:     runSharedVolumeConflict,
}

// exclusiveClaimOf returns the ReadWriteOncePod claim that limits the replicas of a placement, if one does.
func exclusiveClaimOf(p *placement.Placement) (placement.ClaimBinding, bool) {
	for _, limit := range p.ReplicaBound.Limits {
		if limit.Kind == placement.ByExclusiveClaim {
			return p.Bindings[limit.Index], true
		}
	}
	return placement.ClaimBinding{}, false
}

func explainExclusiveClaim(pass *Pass) {
	p := pass.Placement
	binding, isExclusive := exclusiveClaimOf(p)
	if !isExclusive {
		return
	}
	finding := pass.newExclusiveFinding(binding)
	finding.FormerRule = tooManyReplicas.Name
	finding.TooFewPlaces = true
	never := finding.byCertainty("can never", "may never")
	finding.Headline = fmt.Sprintf("%s run more than 1 of its %d replicas", never, p.Count.Min)
	if p.Count.Unfilled() {
		finding.Headline = "has a place for only 1 replica"
	}
	finding.cite("the number of replicas", p.Count.At.Position())
	pass.report(finding)
}

func (pass *Pass) newExclusiveFinding(binding placement.ClaimBinding) *findingBuilder {
	finding := pass.newFinding()
	finding.setNodes(pass.Placement.Open())
	finding.At = pass.Placement.Locate(binding.Path)
	finding.Label = "serves one pod"
	finding.note("%s is ReadWriteOncePod, so one pod can use it at a time", finding.citeObject(binding.Claim.Object))
	finding.Help = "give each pod a claim of its own"
	return finding
}

func runSharedVolumeConflict(pass *Pass) {
	p := pass.Placement
	if !p.Schedulable() || p.Count.Min == 0 || p.HasOwner() {
		return
	}
	for _, binding := range p.SharedClaims() {
		users := pass.Workloads.byClaim()[claimRef(p, binding)]
		others := slices.DeleteFunc(slices.Clone(users), func(other *placement.Placement) bool {
			return !capacity.Coexist(p, other)
		})
		findConflict := diskConflict
		if binding.IsExclusive() {
			findConflict = exclusiveClaimConflict
		}
		if finding := findConflict(pass, binding, others); finding != nil {
			pass.report(finding)
			return
		}
	}
}

func exclusiveClaimConflict(pass *Pass, binding placement.ClaimBinding, others []*placement.Placement) *findingBuilder {
	p := pass.Placement
	finding := pass.newExclusiveFinding(binding)
	switch {
	case p.IsDaemonSet() && mayUseTwoNodes(p):
		finding.addUncertainties(p.MutationsOf(admission.Claims, admission.NodeSelector, admission.NodeAffinity)...)
		if p.CertainNodes().WithoutPools().Len() < 2 {
			finding.addUncertainties("the DaemonSet may have only one node")
		}
		finding.Headline = finding.byCertainty("can", "may") + " never run on more than 1 of its nodes"
		finding.TooFewPlaces = true
	case len(others) > 0:
		finding.addUncertainties(orderDecides)
		finding.Headline = "competes with another workload for the claim " + binding.Name
		finding.note("it is also used by %s", finding.citeWorkloads(capacity.Templates(others)))
	default:
		return nil
	}
	return finding
}

// diskConflict returns a finding if a ReadWriteOnce disk is needed on two nodes, and else nil.
func diskConflict(pass *Pass, binding placement.ClaimBinding, others []*placement.Placement) *findingBuilder {
	p := pass.Placement
	attachment := p.AttachmentOf(binding)
	if attachment == placement.ManyNodes {
		return nil
	}
	apart := slices.DeleteFunc(slices.Clone(others), func(other *placement.Placement) bool {
		return p.OpenNodes().Intersects(other.OpenNodes()) && !pass.Workloads.antiAffinities().KeepApart(p, other)
	})
	hasReplicas := p.Count.Min > 1 && p.Template.Controller != model.Job
	finding := pass.newFinding()
	switch {
	case p.IsDaemonSet() && mayUseTwoNodes(p), hasReplicas && p.OnePerNode():
		finding.note("its pods share the claim, and each needs a node of its own")
	case len(apart) > 0:
		finding.note("the claim is also used by %s, on another node", finding.citeWorkloads(capacity.Templates(apart)))
	case hasReplicas && attachment == placement.OneNode && mayUseTwoNodes(p):
		finding.note("its replicas share the claim, and nothing keeps them on one node")
	default:
		return nil
	}
	finding.addUncertainties("the volume's driver, and not the scheduler, refuses the second node")
	finding.setNodes(p.Open())
	finding.Headline = "needs one disk on several nodes"
	finding.At = p.Locate(binding.Path)
	finding.Label = "attaches to one node"
	finding.note("%s is ReadWriteOnce", finding.citeObject(binding.Claim.Object))
	finding.Help = "give each pod a claim of its own, use a ReadWriteMany volume, or keep the pods on one node"
	return finding
}

// mayUseTwoNodes reports whether nothing keeps all pods of a workload on one node.
func mayUseTwoNodes(p *placement.Placement) bool {
	staysBesideAPod := slices.ContainsFunc(p.Pod.AffinityTerms(), func(term corev1.PodAffinityTerm) bool {
		return term.TopologyKey == corev1.LabelHostname
	})
	return !staysBesideAPod && p.OpenNodes().CountDomains(corev1.LabelHostname) > 1
}
