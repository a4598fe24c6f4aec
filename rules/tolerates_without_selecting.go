package rules

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var toleratesWithoutSelecting = Rule{
	Name:    "tolerates-without-selecting",
	Summary: "The pod tolerates a dedicated pool, but nothing sends it there.",
	Default: model.Off,
	Doc: doc(`
A toleration allows a node and does not ask for it. A pod that tolerates a pool's taint and selects
nothing may just as well run on an untainted node. That is often meant, as with spot nodes, so the rule is
off by default. It leaves alone DaemonSets, and pods that prefer the pool.

Add a selector for the pool.`),
	example: example{
		files: scene(webAndDB, pod(`
tolerations: [{key: dedicated, value: db, effect: NoSchedule}]
containers: [{name: app, image: app}]
`)),
		arguments: "--enable tolerates-without-selecting app.yaml",
		before:    "  containers: [{name: app, image: app}]\n",
		after:     "  containers: [{name: app, image: app}]\n  nodeSelector: {pool: db}\n",
	},
	check: checkDrift,
}

func checkDrift(p *placement.Placement, _ *neighbours) []model.Finding {
	if !runs(p) || isDaemon(p) {
		return nil
	}
	for i, t := range p.Template.Spec.Tolerations {
		taints := dedications(p, t)
		if t.Key == "" || len(taints) == 0 {
			continue
		}
		pool := withTaint(p, taints[0])
		common := slices.DeleteFunc(p.Open(), dedicated)
		if len(common) == 0 || prefers(p, pool) {
			continue
		}
		d := about(p, pool)
		d.Headline = "tolerates " + taints[0].String() + " but may run elsewhere"
		d.At = locate(p, yamldoc.Keys("tolerations").Index(i).Key("key"))
		d.Label = "allows " + named(p.Cluster.Set(pool...))
		d.note("%s %s", subject(p.Cluster.Set(pool...), "has", "have"), d.taints(taints[:1]))
		d.note("the pod can just as well run on %s", named(p.Cluster.Set(common...)))
		d.Help = "add a nodeSelector or node affinity for those nodes, or remove the toleration"
		return d.done()
	}
	return nil
}

func dedicated(g placement.Group) bool { return slices.ContainsFunc(g.First().Taints, dedicates) }

func prefers(p *placement.Placement, groups []placement.Group) bool {
	for _, term := range p.Pod.PreferredTerms() {
		if overlap(p.Preferred(term.Preference), groups) {
			return true
		}
	}
	return false
}
