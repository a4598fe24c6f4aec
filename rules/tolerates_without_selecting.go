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
	Doc: markdown(`
A toleration allows a node and does not ask for it. A pod that tolerates a pool's taint and selects
nothing may just as well run on an untainted node. That is often meant, as with spot nodes, so the rule is
off by default. It leaves alone DaemonSets, and pods that prefer the pool.

Add a selector for the pool.`),
	example: example{
		files: nodesAndApp(webAndDB, podManifest(`
tolerations: [{key: dedicated, value: db, effect: NoSchedule}]
containers: [{name: app, image: app}]
`)),
		arguments: "--enable tolerates-without-selecting app.yaml",
		before:    "  containers: [{name: app, image: app}]\n",
		after:     "  containers: [{name: app, image: app}]\n  nodeSelector: {pool: db}\n",
	},
	run: runToleratesWithoutSelecting,
}

func runToleratesWithoutSelecting(pass *Pass) {
	p := pass.Placement
	if !p.Schedulable() || p.IsDaemonSet() {
		return
	}
	for i, t := range p.Template.Spec.Tolerations {
		taints := toleratedDedicatedTaints(p, t)
		if t.Key == "" || len(taints) == 0 {
			continue
		}
		pool := openGroupsWithTaint(p, taints[0])
		common := slices.DeleteFunc(p.Open(), hasDedicatedTaint)
		if len(common) == 0 || prefersAny(p, pool) {
			continue
		}
		finding := pass.newFinding()
		finding.setNodes(pool)
		finding.Headline = "tolerates " + taints[0].String() + " but may run elsewhere"
		finding.At = p.Locate(yamldoc.Keys("tolerations").Index(i).Key("key"))
		finding.Label = "allows " + finding.nameGroups(pool)
		finding.note("%s %s", nodesWithVerb(p.Cluster.Set(pool...), "has", "have"), finding.citeTaints(taints[:1]))
		finding.note("the pod can just as well run on %s", finding.nameGroups(common))
		finding.Help = "add a nodeSelector or node affinity for those nodes, or remove the toleration"
		pass.report(finding)
		return
	}
}

func hasDedicatedTaint(g placement.Group) bool {
	return slices.ContainsFunc(g.First().Taints, isDedicatedTaint)
}

func prefersAny(p *placement.Placement, groups []placement.Group) bool {
	for _, term := range p.Pod.PreferredTerms() {
		if shareGroup(p.Preferred(term.Preference), groups) {
			return true
		}
	}
	return false
}
