package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var temporaryToleration = Rule{
	Name:    "temporary-toleration",
	Summary: "The pod's toleration of a permanent taint runs out on every node that it can use.",
	Default: model.Warning,
	Doc: markdown(`
«tolerationSeconds» says how long a pod may stay on a node with a NoExecute taint. It is meant for
transient taints, such as not ready. With a permanent taint the pod is placed, evicted when the time is up,
and placed again.

Remove «tolerationSeconds» from the toleration.`),
	example: example{
		files: nodesAndApp(`
nodes:
  - {name: db-1, taints: [dedicated=db:NoExecute]}
`, podManifest(`
tolerations:
  - {key: dedicated, value: db, effect: NoExecute, tolerationSeconds: 300}
containers: [{name: app, image: app}]
`)),
		before: "    - {key: dedicated, value: db, effect: NoExecute, tolerationSeconds: 300}\n",
		after:  "    - {key: dedicated, value: db, effect: NoExecute}\n",
	},
	run: runTemporaryToleration,
}

func runTemporaryToleration(pass *Pass) {
	p := pass.Placement
	own := p.Template.Spec.Tolerations
	hasTimeLimit := func(t corev1.Toleration) bool { return t.TolerationSeconds != nil }
	if !p.Schedulable() || !slices.ContainsFunc(own, hasTimeLimit) {
		return
	}
	open := p.Open()
	for _, g := range open {
		if index, _ := findExpiringToleration(own, g); index < 0 {
			return
		}
	}
	index, taint := findExpiringToleration(own, open[0])
	finding := pass.newFinding()
	finding.setNodes(open)
	seconds := int(max(0, *own[index].TolerationSeconds))
	finding.Headline = fmt.Sprintf("is evicted %s after it is placed", spelling.Count(seconds, "second"))
	finding.At = p.Locate(yamldoc.Keys("tolerations").Index(index).Key("tolerationSeconds"))
	finding.Label = "runs out"
	finding.note("%s %s, which is permanent", nodesWithVerb(p.Cluster.Set(openGroupsWithTaint(p, taint)...), "has",
		"have"), finding.citeTaints([]model.Taint{taint}))
	finding.Help = "remove tolerationSeconds"
	pass.report(finding)
}

// findExpiringToleration finds a permanent taint of the group whose toleration has a time limit, or returns -1.
// Eviction goes by the first toleration that matches.
func findExpiringToleration(tolerations []corev1.Toleration, g placement.Group) (int, model.Taint) {
	for _, taint := range g.First().Taints {
		if taint.Effect != corev1.TaintEffectNoExecute || taint.Transient() {
			continue
		}
		i := slices.IndexFunc(tolerations, func(t corev1.Toleration) bool {
			return placement.Tolerates(t, taint.Taint)
		})
		if i >= 0 && tolerations[i].TolerationSeconds != nil {
			return i, taint
		}
	}
	return -1, model.Taint{}
}
