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
	Doc: doc(`
Preferred node affinity ranks the nodes that the pod may use, and opens no others. If every node that it
points at has an untolerated taint, the pod runs, but never where it was meant to.

Add the toleration, or remove the preference.`),
	example: example{
		files: scene(webAndDB, pod(`
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 100, preference: {matchExpressions: [{key: pool, operator: In, values: [db]}]}}
containers: [{name: app, image: app}]
`)),
		before: "  containers: [{name: app, image: app}]\n",
		after:  "  containers: [{name: app, image: app}]\n  tolerations: [{key: dedicated, value: db, effect: NoSchedule}]\n",
	},
	check: checkPreferences,
}

func checkPreferences(p *placement.Placement, _ *neighbours) []model.Finding {
	tainted := func(g placement.Group) bool { return g.Fails(placement.Taints) }
	if len(p.Pod.PreferredTerms()) == 0 || !runs(p) || p.Pod.NodeName != "" || isDaemon(p) || !slices.ContainsFunc(p.Groups, tainted) {
		return nil
	}
	preferred := map[placement.Group]bool{}
	first := -1
	for i, term := range p.Pod.PreferredTerms() {
		for _, g := range p.Preferred(term.Preference) {
			if !tainted(g) {
				return nil
			}
			preferred[g] = true
			if first < 0 {
				first = i
			}
		}
	}
	if first < 0 {
		return nil
	}
	groups := p.Where(func(g placement.Group) bool { return preferred[g] })
	d := about(p, groups)
	d.Headline = "can never run where it prefers"
	d.At = locate(p, admission.PreferredTermsPath.Index(first).Key("preference", "matchExpressions").Index(0).Key("values").Index(0))
	d.Label = "prefers " + named(p.Cluster.Set(groups...))
	d.noteTaints(groups)
	cure, nearMisses := cureFor(p, p.Outcome(cheapest(p, groups)).Untolerated)
	d.Notes = append(d.Notes, nearMisses...)
	d.Tolerations = cure
	return d.done()
}
