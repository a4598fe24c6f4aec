package rules

import (
	"cmp"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

var invalidPodSpec = Rule{
	Name:    "invalid-pod-spec",
	Summary: "The API server or an admission plugin refuses a scheduling or resource field.",
	Default: model.Error,
	Doc: markdown(`
A refused template makes no pod, so nothing shows as Pending: the reason is in the output of the
deployment, or in an event of the controller. The rule covers values of the wrong type, such as an
unquoted «true», and the API server's checks of selectors, affinity, tolerations, spread, host ports
and resources. It also covers a LimitRange's bounds and defaults, a selector that conflicts with that of
a RuntimeClass or Namespace, and a Namespace's whitelist of tolerations. Beyond the pod's placement, it covers
update strategies, the entries of «resourceClaims», and a «priority» that differs from that of the pod's class.

The toleration operators «Gt» and «Lt» are accepted, although they need a feature gate.

Change the value as the finding says.`),
	example: example{
		files: nodesAndApp(`
nodes:
  - {name: spot-1, taints: [spot=true:NoSchedule]}
`, podManifest(`
tolerations: [{key: spot, value: true}]
containers: [{name: app, image: app}]
`)),
		before: "  tolerations: [{key: spot, value: true}]\n",
		after:  "  tolerations: [{key: spot, value: \"true\"}]\n",
	},
	step:    placement.Admission,
	explain: runInvalidPodSpec,
}

func runInvalidPodSpec(pass *Pass) {
	p := pass.Placement
	finding := pass.newFinding()
	refusals := p.Pod.Refusals
	finding.Headline = finding.byCertainty("is refused by the API server", "may be refused by the API server")
	finding.At = cmp.Or(refusals[0].At, p.Locate(refusals[0].Path))
	finding.Label = "refused"
	finding.Help = refusals[0].Help
	for _, refusal := range firstFew(refusals, maxNotes) {
		problem := refusal.Problem
		if refusal.Source != nil {
			problem = strings.Replace(problem, refusal.Source.String(), finding.citeSource(refusal.Source), 1)
		}
		finding.note("%s %s", cmp.Or(refusal.Path.String(), "the pod"), problem)
	}
	if more := len(refusals) - maxNotes; more > 0 {
		finding.note("and %s", spelling.Count(more, "further fault"))
	}
	pass.report(finding)
}
