package rules

import (
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var untoleratedTaint = Rule{
	Name:    "untolerated-taint",
	Summary: "Every node that the pod can use has a taint that it does not tolerate.",
	Default: model.Error,
	Doc: markdown(`
A pod needs one selected node on which it tolerates every NoSchedule and NoExecute taint. A NoSchedule
taint leaves running pods alone, so a workload can run for days after its node is tainted and then stay
Pending at its next restart.

Selectors, volumes and devices all narrow down the nodes first. Tolerations that admission adds count,
except for a DaemonSet, whose controller picks nodes before that. A pod with «nodeName» is stopped only
by NoExecute. Transient taints, such as a cordon, are reported by nodes-unavailable.

If the pod belongs on those nodes, add the toleration that the finding gives; «--fix» does so where the
pod's own selector asks for them. Otherwise change the selector.`),
	example: example{
		files: nodesAndApp(webAndDB, podManifest(`
nodeSelector: {pool: db}
containers: [{name: app, image: app}]
`)),
		before: "  nodeSelector: {pool: db}\n",
		after: "  nodeSelector: {pool: db}\n" +
			"  tolerations: [{key: dedicated, operator: Equal, value: db, effect: NoSchedule}]\n",
	},
	step:    placement.Taints,
	explain: runUntoleratedTaint,
}

func runUntoleratedTaint(pass *Pass) {
	p := pass.Placement
	groups := p.RuledOutAt(placement.Taints)
	finding := pass.newFinding()
	finding.setNodes(groups)
	finding.pointAtSelection(groups)
	finding.noteTaints(groups)

	target := easiestToTolerate(p, groups)
	outcome := p.Outcome(target)
	finding.suggestTolerations(outcome.Untolerated)
	finding.noteLateTolerations(outcome.Untolerated)
	if p.SkipsScheduler() {
		finding.Headline = finding.byCertainty("is evicted as soon as it is bound",
			"may be evicted as soon as it is bound")
	}
	if target.FailsOnly(placement.Taints) {
		finding.Tolerations.Sufficient = true
		finding.Tolerations.Chosen = asksForGroup(p, target)
		pass.report(finding)
		return
	}
	for _, step := range placement.NodeSteps {
		if step > placement.Taints && target.Fails(step) {
			finding.note("a toleration alone is not enough: %s", describeLaterStep(p.Cluster.Set(target), step))
		}
	}
	pass.report(finding)
}

func describeLaterStep(set placement.NodeSet, step placement.Step) string {
	switch step {
	case placement.Availability:
		return nodesWithVerb(set, "is", "are") + " unavailable too"
	case placement.Topology:
		return nodesWithVerb(set, "lacks", "lack") + " a topology key too"
	default:
		return nodesWithVerb(set, "is", "are") + " too small as well"
	}
}
