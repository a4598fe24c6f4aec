package rules

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var broadToleration = Rule{
	Name:    "broad-toleration",
	Summary: "A toleration with Exists opens nodes that are dedicated to different things.",
	Default: model.Off,
	Doc: markdown(`
«operator: Exists» tolerates every value of a key, and with no key every taint. Where «dedicated=db» and
«dedicated=gpu» keep two pools apart, such a pod may land in either. The rule fires only if the pod can
really use both, and leaves DaemonSets alone.

Name the value that is meant.`),
	example: example{
		files: nodesAndApp(webAndDB+"  - {name: gpu-1, labels: {pool: gpu}, taints: [dedicated=gpu:NoSchedule]}\n",
			podManifest(`
tolerations: [{key: dedicated, operator: Exists}]
containers: [{name: app, image: app}]
`)),
		arguments: "--enable broad-toleration app.yaml",
		before:    "  tolerations: [{key: dedicated, operator: Exists}]\n",
		after:     "  tolerations: [{key: dedicated, value: db}]\n",
	},
	run: runBroadToleration,
}

func runBroadToleration(pass *Pass) {
	p := pass.Placement
	if !p.Schedulable() || p.IsDaemonSet() {
		return
	}
	for i, t := range p.Template.Spec.Tolerations {
		if t.Operator != corev1.TolerationOpExists {
			continue
		}
		taints := toleratedDedicatedTaints(p, t)
		if len(taints) < 2 || markSameNodes(p, taints) {
			continue
		}
		var groups []placement.Group
		finding := pass.newFinding()
		for n, taint := range taints {
			tainted := openGroupsWithTaint(p, taint)
			groups = append(groups, tainted...)
			if n < maxNotes {
				finding.note("%s %s", nodesWithVerb(p.Cluster.Set(tainted...), "has", "have"),
					finding.citeTaints([]model.Taint{taint}))
			}
		}
		finding.Headline = "may land on nodes that are dedicated to others"
		finding.setNodes(groups)
		finding.At = p.Locate(yamldoc.Keys("tolerations").Index(i).Key("operator"))
		finding.Label = "tolerates " + joinFew(stringsOf(taints))
		finding.Help = "tolerate only the taint that is meant, such as"
		finding.HelpYAML = "tolerations:\n  - " + admission.FormatToleration(exactToleration(taints[0].Taint))
		pass.report(finding)
		return
	}
}

// markSameNodes reports whether the taints are all on the same nodes, so that they mark one pool and not
// several.
func markSameNodes(p *placement.Placement, taints []model.Taint) bool {
	first := openGroupsWithTaint(p, taints[0])
	return !slices.ContainsFunc(taints[1:], func(t model.Taint) bool {
		return !slices.Equal(openGroupsWithTaint(p, t), first)
	})
}
