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
	Doc: doc(`
«operator: Exists» tolerates every value of a key, and with no key every taint. Where «dedicated=db» and
«dedicated=gpu» keep two pools apart, such a pod may land in either. The rule fires only if the pod can
really use both, and leaves DaemonSets alone.

Name the value that is meant.`),
	example: example{
		files: scene(webAndDB+"  - {name: gpu-1, labels: {pool: gpu}, taints: [dedicated=gpu:NoSchedule]}\n", pod(`
tolerations: [{key: dedicated, operator: Exists}]
containers: [{name: app, image: app}]
`)),
		arguments: "--enable broad-toleration app.yaml",
		before:    "  tolerations: [{key: dedicated, operator: Exists}]\n",
		after:     "  tolerations: [{key: dedicated, value: db}]\n",
	},
	check: checkBreadth,
}

func checkBreadth(p *placement.Placement, _ *neighbours) []model.Finding {
	if !runs(p) || isDaemon(p) {
		return nil
	}
	for i, t := range p.Template.Spec.Tolerations {
		if t.Operator != corev1.TolerationOpExists {
			continue
		}
		taints := dedications(p, t)
		if len(taints) < 2 || alwaysTogether(p, taints) {
			continue
		}
		var groups []placement.Group
		d := about(p, nil)
		for n, taint := range taints {
			groups = append(groups, withTaint(p, taint)...)
			if n < mostNotes {
				d.note("%s %s", subject(p.Cluster.Set(withTaint(p, taint)...), "has", "have"), d.taints([]model.Taint{taint}))
			}
		}
		d.Headline = "may land on nodes that are dedicated to others"
		d.Nodes = p.Cluster.Set(groups...).Names()
		d.At = locate(p, yamldoc.Keys("tolerations").Index(i).Key("operator"))
		d.Label = "tolerates " + few(texts(taints))
		d.Help = "tolerate only the taint that is meant, such as\ntolerations:\n  - " + admission.FormatToleration(exactToleration(taints[0].Taint))
		return d.done()
	}
	return nil
}

// alwaysTogether reports whether the taints always come together, so that they mark one pool and not several.
func alwaysTogether(p *placement.Placement, taints []model.Taint) bool {
	first := withTaint(p, taints[0])
	return !slices.ContainsFunc(taints[1:], func(t model.Taint) bool { return !slices.Equal(withTaint(p, t), first) })
}

// dedications returns the permanent taints of the open nodes that a toleration covers, one for each
// key and value.
func dedications(p *placement.Placement, t corev1.Toleration) []model.Taint {
	var taints []model.Taint
	for _, g := range p.Open() {
		for _, taint := range g.First().Taints {
			known := slices.ContainsFunc(taints, func(other model.Taint) bool { return other.Key == taint.Key && other.Value == taint.Value })
			if !known && placement.Tolerates(t, taint.Taint) && dedicates(taint) {
				taints = append(taints, taint)
			}
		}
	}
	return taints
}

// dedicates reports whether a taint keeps other pods off a node for good.
func dedicates(taint model.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule && !taint.Transient()
}
