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
	Doc: doc(`
«tolerationSeconds» says how long a pod may stay on a node with a NoExecute taint. It is meant for taints
that pass, such as not ready. With a permanent taint the pod is placed, evicted when the time is up,
and placed again.

Remove «tolerationSeconds» from the toleration.`),
	example: example{
		files: scene(`
nodes:
  - {name: db-1, taints: [dedicated=db:NoExecute]}
`, pod(`
tolerations:
  - {key: dedicated, value: db, effect: NoExecute, tolerationSeconds: 300}
containers: [{name: app, image: app}]
`)),
		before: "    - {key: dedicated, value: db, effect: NoExecute, tolerationSeconds: 300}\n",
		after:  "    - {key: dedicated, value: db, effect: NoExecute}\n",
	},
	check: checkTolerationSeconds,
}

func checkTolerationSeconds(p *placement.Placement, _ *neighbours) []model.Finding {
	own := p.Template.Spec.Tolerations
	if !runs(p) || !slices.ContainsFunc(own, func(t corev1.Toleration) bool { return t.TolerationSeconds != nil }) {
		return nil
	}
	open := p.Open()
	if slices.ContainsFunc(open, func(g placement.Group) bool { index, _ := expiring(own, g); return index < 0 }) {
		return nil
	}
	index, taint := expiring(own, open[0])
	d := about(p, open)
	d.Headline = fmt.Sprintf("is evicted %s after it is placed", spelling.Count(int(max(0, *own[index].TolerationSeconds)), "second"))
	d.At = locate(p, yamldoc.Keys("tolerations").Index(index).Key("tolerationSeconds"))
	d.Label = "runs out"
	d.note("%s %s, which does not pass", subject(p.Cluster.Set(withTaint(p, taint)...), "has", "have"), d.taints([]model.Taint{taint}))
	d.Help = "remove tolerationSeconds"
	return d.done()
}

// expiring finds a permanent taint of the group whose toleration has a time limit, or returns -1.
// Eviction goes by the first toleration that matches.
func expiring(tolerations []corev1.Toleration, g placement.Group) (int, model.Taint) {
	for _, taint := range g.First().Taints {
		if taint.Effect != corev1.TaintEffectNoExecute || taint.Transient() {
			continue
		}
		i := slices.IndexFunc(tolerations, func(t corev1.Toleration) bool { return placement.Tolerates(t, taint.Taint) })
		if i >= 0 && tolerations[i].TolerationSeconds != nil {
			return i, taint
		}
	}
	return -1, model.Taint{}
}

// withTaint returns the open groups that have a taint.
func withTaint(p *placement.Placement, taint model.Taint) []placement.Group {
	return p.Where(func(g placement.Group) bool {
		return g.RuledOutAt() == placement.None && slices.ContainsFunc(g.First().Taints, func(t model.Taint) bool { return t.MatchTaint(&taint.Taint) && t.Value == taint.Value })
	})
}
