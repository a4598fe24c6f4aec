package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var misplacedField = Rule{
	Name:    "misplaced-field",
	Summary: "A scheduling field is misspelt, or stands at a level where it is dropped.",
	Default: model.Warning,
	Doc: doc(`
Helm and most controllers let the API server drop unknown fields without a word. Tolerations under a
container, a «nodeSelector» beside «replicas» and «toleration» for «tolerations» all look right and do
nothing. The template is judged without the field, as the cluster would see it.

Move or rename the field as the finding says.`),
	example: example{
		files: scene(webAndDB, pod(`
nodeselector: {pool: web}
containers: [{name: app, image: app}]
`)),
		before: "  nodeselector: {pool: web}\n",
		after:  "  nodeSelector: {pool: web}\n",
	},
	check: checkMisplaced,
}

func checkMisplaced(p *placement.Placement, _ *neighbours) []model.Finding {
	var findings []model.Finding
	for _, m := range p.Template.Misplaced {
		d := about(p, nil)
		d.Headline = fmt.Sprintf("has a field %s that is dropped", m.Key.Text)
		d.At = m.Key
		d.Label = "has no effect here"
		d.note("%s is not a field, so the pod does not get it", m.Path)
		d.Help = "move it to " + m.Want.String()
		if last := len(m.Want) - 1; last >= 0 && len(m.Path) == len(m.Want) && slices.Equal(m.Path[:last], m.Want[:last]) {
			d.Help = "write " + m.Want[last].Key
		}
		findings = append(findings, d.Finding)
	}
	return findings
}
