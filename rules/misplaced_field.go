package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
)

var misplacedField = Rule{
	Name:    "misplaced-field",
	Summary: "A scheduling field is misspelt, or stands at a level where it is dropped.",
	Default: model.Warning,
	Doc: markdown(`
Helm and most controllers let the API server drop unknown fields without a word. Tolerations under a
container, a «nodeSelector» beside «replicas» and «toleration» for «tolerations» all look right and do
nothing. The template is checked without the field, as the cluster would see it.

Move or rename the field as the finding says.`),
	example: example{
		files: nodesAndApp(webAndDB, podManifest(`
nodeselector: {pool: web}
containers: [{name: app, image: app}]
`)),
		before: "  nodeselector: {pool: web}\n",
		after:  "  nodeSelector: {pool: web}\n",
	},
	run: runMisplacedField,
}

func runMisplacedField(pass *Pass) {
	p := pass.Placement
	for _, m := range p.Template.Misplaced {
		finding := pass.newFinding()
		finding.Headline = fmt.Sprintf("has a field %s that is dropped", m.Key.Text)
		finding.At = m.Key
		finding.Label = "has no effect here"
		finding.note("%s is not a field, so the pod does not get it", m.Path)
		finding.Help = "move it to " + m.Want.String()
		last := len(m.Want) - 1
		onlyMisspelt := last >= 0 && len(m.Path) == len(m.Want) && slices.Equal(m.Path[:last], m.Want[:last])
		if onlyMisspelt {
			finding.Help = "write " + m.Want[last].Key
		}
		pass.report(finding)
	}
}
