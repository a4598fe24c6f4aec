package rules

import (
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var unreachablePreference = Rule{
	Name:    "unreachable-preference",
	Summary: "The pod prefers only nodes whose taints it does not tolerate.",
	Default: model.Warning,
	Doc: markdown(`
Preferred node affinity ranks the nodes that the pod may use, and opens no others. If every node that it
points at has an untolerated taint, the pod runs, but never where it was meant to.

Add the toleration, or remove the preference.`),
	example: example{
		files: nodesAndApp(webAndDB, podManifest(`
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 100, preference: {matchExpressions: [{key: pool, operator: In, values: [db]}]}}
containers: [{name: app, image: app}]
`)),
		before: "  containers: [{name: app, image: app}]\n",
		after:  "  containers: [{name: app, image: app}]\n  tolerations: [{key: dedicated, value: db, effect: NoSchedule}]\n",
	},
	run: runUnreachablePreference,
}

func runUnreachablePreference(pass *Pass) {
	p := pass.Placement
	tainted := func(g placement.Group) bool { return g.Fails(placement.Taints) }
	// Preferences matter only where the scheduler chooses among nodes.
	schedulerChooses := p.Schedulable() && p.Pod.NodeName == "" && !p.IsDaemonSet()
	if len(p.Pod.PreferredTerms()) == 0 || !schedulerChooses || !slices.ContainsFunc(p.Groups, tainted) {
		return
	}
	preferred := map[placement.Group]bool{}
	first := -1
	for i, term := range p.Pod.PreferredTerms() {
		for _, g := range p.Preferred(term.Preference) {
			if !tainted(g) {
				return
			}
			preferred[g] = true
			if first < 0 {
				first = i
			}
		}
	}
	if first < 0 {
		return
	}
	groups := p.Where(func(g placement.Group) bool { return preferred[g] })
	finding := pass.newFinding()
	finding.setNodes(groups)
	finding.Headline = "can never run where it prefers"
	term := admission.PreferredTermsPath.Index(first).Key("preference")
	finding.At = p.Locate(term.Key("matchExpressions").Index(0).Key("values").Index(0))
	finding.Label = "prefers " + finding.nameGroups(groups)
	finding.noteTaints(groups)
	finding.suggestTolerations(p.Outcome(easiestToTolerate(p, groups)).Untolerated)
	pass.report(finding)
}
