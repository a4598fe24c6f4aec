package rules

import (
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var untoleratedTaint = Rule{
	Name:    "untolerated-taint",
	Summary: "Every node that the pod can use has a taint that it does not tolerate.",
	Default: model.Error,
	Doc: doc(`
A pod needs one selected node on which it tolerates every NoSchedule and NoExecute taint. A NoSchedule
taint leaves running pods alone, so a workload can run for days after its node is tainted and then stay
Pending at its next restart.

Selectors, volumes and devices all narrow down the nodes first. Tolerations that admission adds count,
except for a DaemonSet, whose controller picks nodes before that. A pod with «nodeName» is stopped only
by NoExecute. Taints that come and go, such as a cordon, are reported by nodes-unavailable.

If the pod belongs on those nodes, add the toleration that the finding gives; «--fix» does so where the
pod's own selector asks for them. Otherwise change the selector.`),
	example: example{
		files: scene(webAndDB, pod(`
nodeSelector: {pool: db}
containers: [{name: app, image: app}]
`)),
		before: "  nodeSelector: {pool: db}\n",
		after:  "  nodeSelector: {pool: db}\n  tolerations: [{key: dedicated, operator: Equal, value: db, effect: NoSchedule}]\n",
	},
	step:  placement.Taints,
	check: checkTaints,
}

func checkTaints(p *placement.Placement, _ *neighbours) []model.Finding {
	groups := ruledOutAt(p, placement.Taints)
	d := about(p, groups)
	d.pointAtConfinement(groups)
	d.noteTaints(groups)

	target := cheapest(p, groups)
	outcome := p.Outcome(target)
	cure, nearMisses := cureFor(p, outcome.Untolerated)
	d.Notes = append(d.Notes, nearMisses...)
	d.noteLateTolerations(outcome.Untolerated)
	if p.SkipsScheduler() {
		d.Headline = verdict(len(p.Uncertainties) == 0, "is evicted as soon as it is bound", "may be evicted as soon as it is bound")
	}
	d.Tolerations = cure
	if target.FailsOnly(placement.Taints) {
		cure.Sufficient = true
		cure.Chosen = chooses(p, target)
		return d.done()
	}
	for _, step := range placement.NodeSteps {
		if step > placement.Taints && target.Fails(step) {
			d.note("a toleration alone is not enough: %s", laterObstacle(p.Cluster.Set(target), step))
		}
	}
	return d.done()
}

func laterObstacle(set placement.NodeSet, step placement.Step) string {
	switch step {
	case placement.Availability:
		return subject(set, "is", "are") + " unavailable too"
	case placement.Topology:
		return subject(set, "lacks", "lack") + " a topology key too"
	default:
		return subject(set, "is", "are") + " too small as well"
	}
}

// noteLateTolerations explains why a toleration from admission does not help a DaemonSet.
func (d *draft) noteLateTolerations(taints []model.Taint) {
	for _, added := range d.p.Pod.Additions {
		for _, taint := range taints {
			if added.Toleration != nil && placement.Tolerates(*added.Toleration, taint.Taint) {
				d.note("the toleration from %s comes too late: the DaemonSet controller picks nodes before admission", d.source(added.Source))
			}
		}
	}
}
