package rules

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/catalog"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var unmetResourceClaim = Rule{
	Name:    "unmet-resource-claim",
	Summary: "A ResourceClaim of the pod, its template or its DeviceClass does not exist.",
	Default: model.Error,
	Doc: markdown(`
A pod that asks for devices through «resourceClaims» stays Pending until its claim or template exists in its
namespace, often with no message from the scheduler. Each DeviceClass that the claim names must exist too, even a
later choice under «firstAvailable».

The absence is an error only if the run [sees the whole cluster](../inventory.md#a-complete-inventory). Otherwise
it is a warning if other objects of that kind are declared. The devices themselves are not counted.

Declare the missing object, or name one that exists.`),
	example: example{
		files: nodesAndApp(`
complete: true
nodes: [{name: a}]
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
`, `
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: one-gpu}
spec:
  spec:
    devices:
      requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]
---`+podManifest(`
resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
containers: [{name: app, image: app}]
`)),
		arguments: ".",
		before:    "  resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]\n",
		after:     "  resourceClaims: [{name: gpu, resourceClaimTemplateName: one-gpu}]\n",
	},
	run: runUnmetResourceClaim,
}

func runUnmetResourceClaim(pass *Pass) {
	p := pass.Placement
	if p.FailsAt == placement.Admission || p.SkipsScheduler() || p.HasOwner() {
		return
	}
	for i, claim := range p.Pod.Spec.ResourceClaims {
		ref, field := sourceOfClaim(claim, p.Template.Object.Namespace)
		absent := pass.absenceOf(ref)
		source, absentClass := absentDeviceClass(pass, ref)
		if absent == nil && absentClass == nil {
			continue
		}
		finding := pass.newFinding()
		finding.At = p.Locate(yamldoc.Keys("resourceClaims").Index(i).Key(field))
		if absent == nil {
			finding.note("%s asks for a device of the class %s", finding.citeObject(source), absentClass.ref.Name)
		}
		finding.noteAbsence(cmp.Or(absent, absentClass), admission.ResourceClaims)
		if absent == nil {
			finding.Label = "needs a DeviceClass that " + finding.Label
		}
		finding.Headline = finding.neverScheduled()
		pass.report(finding)
		return
	}
}

// sourceOfClaim returns the object that an entry of resourceClaims names, and the field that names it.
func sourceOfClaim(claim corev1.PodResourceClaim, namespace string) (ref catalog.Ref, field string) {
	if name := claim.ResourceClaimName; name != nil {
		return catalog.Ref{Kind: "ResourceClaim", Namespace: namespace, Name: *name}, "resourceClaimName"
	}
	if name := claim.ResourceClaimTemplateName; name != nil {
		return catalog.Ref{Kind: "ResourceClaimTemplate", Namespace: namespace, Name: *name}, "resourceClaimTemplateName"
	}
	return catalog.Ref{}, ""
}

// absentDeviceClass returns a declaration of a claim or template with a class that it lacks. It returns nothing if
// any declaration has all its classes.
func absentDeviceClass(pass *Pass, ref catalog.Ref) (source *model.Object, absent *absence) {
	for object := range pass.Declared.Find(ref) {
		source = object
		absent = nil
		for _, class := range model.DeviceClassesOf(object) {
			absent = cmp.Or(absent, pass.absenceOf(catalog.Ref{Kind: "DeviceClass", Name: class}))
		}
		if absent == nil {
			return nil, nil
		}
	}
	return source, absent
}
