package rules

import (
	"strings"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/catalog"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var missingPriorityClass = Rule{
	Name:    "missing-priority-class",
	Summary: "The pod names a PriorityClass that does not exist.",
	Default: model.Error,
	Doc: markdown(`
The API server accepts the controller and refuses each of its pods, so nothing shows as Pending.

Every cluster has «system-cluster-critical» and «system-node-critical». No other class can start with «system-»,
so such a name is always an error. Any other absent class is an error only if the run
[sees the whole cluster](../inventory.md#a-complete-inventory). Otherwise it is a warning if other classes are
declared. A «pre-install» hook cannot use a class of its own chart, since Helm makes that class later.

Declare the class among the manifests or in the inventory, or name one that exists.`),
	example: example{
		files: nodesAndApp(`
complete: true
nodes: [{name: a}]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
`, podManifest(`
priorityClassName: hihg
containers: [{name: app, image: app}]
`)),
		arguments: ".",
		before:    "  priorityClassName: hihg\n",
		after:     "  priorityClassName: high\n",
	},
	run: runMissingPriorityClass,
}

func runMissingPriorityClass(pass *Pass) {
	p := pass.Placement
	absent := priorityClassAbsence(p, pass.Declared)
	if absent == nil {
		return
	}
	finding := pass.newFinding()
	finding.At = p.Locate(yamldoc.Keys("priorityClassName"))
	finding.noteAbsence(absent, admission.PriorityClassName)
	if isReservedClassName(absent.ref.Name) {
		finding.note("only Kubernetes' own two classes can start with system-")
		finding.Help = "write system-cluster-critical or system-node-critical, or use a class of your own"
	}
	finding.Headline = finding.byCertainty("is refused by the API server", "may be refused by the API server")
	pass.report(finding)
}

func isReservedClassName(name string) bool {
	return strings.HasPrefix(name, "system-") && !model.Unfilled(name)
}

func priorityClassAbsence(p *placement.Placement, declared catalog.View) *absence {
	ref := catalog.Ref{Kind: "PriorityClass", Name: p.Template.Spec.PriorityClassName}
	switch {
	case admission.IsSystemClass(ref.Name), p.HasOwner():
		return nil
	case isReservedClassName(ref.Name):
		return &absence{ref: ref}
	}
	return findAbsence(ref, p.Template.Object, declared)
}
