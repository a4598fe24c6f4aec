package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/catalog"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var unboundVolume = Rule{
	Name:    "unbound-volume",
	Summary: "A claim of the pod can get no volume.",
	Default: model.Error,
	Doc: markdown(`
A claim needs a StorageClass that makes volumes, or a PersistentVolume that suits its class, size,
access modes, volume mode and selector. A claim that names no class needs a default one. Each replica
of a StatefulSet needs a volume of its own, and no volume serves two claims.

How sure the finding is depends on what the inventory says of storage:

| The inventory | A claim that matches nothing |
|---|---|
| says «storageComplete: true» | an error |
| holds a StorageClass | a warning |
| holds none | no finding |

A claim that names a declared volume which does not suit it is always an error.

A claim that is declared nowhere may be made by hand. It gives a warning only if an unused claim has nearly
its name, and an error if the inventory says «complete: true» and no operator in its namespace could make it.

Name a class that exists, mark one as the default, or declare the volume.`),
	example: example{
		files: nodesAndApp(`
storageComplete: true
nodes: [{name: a}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: gp3}
provisioner: ebs.csi.aws.com
`, workloadManifest("StatefulSet", "db", `
volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      storageClassName: standard
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Gi}}`, `
containers: [{name: db, image: db}]
`)),
		before: "        storageClassName: standard\n",
		after:  "        storageClassName: gp3\n",
	},
	step:    placement.Claims,
	explain: runUnboundVolume,
	run:     runUndeclaredClaim,
}

func runUndeclaredClaim(pass *Pass) {
	p := pass.Placement
	t := p.Template
	// An operator makes claims of its own.
	if !admission.IsWholePod(t) || p.FailsAt == placement.Claims || p.HasOwner() {
		return
	}
	for i, volume := range t.Spec.Volumes {
		source := volume.PersistentVolumeClaim
		isReplaced := slices.ContainsFunc(t.Claims, func(c model.Claim) bool { return c.Value.Name == volume.Name })
		if source == nil || isReplaced || pass.Declared.MakesClaim(t.Object.Namespace, source.ClaimName) {
			continue
		}
		absent := pass.absenceOf(catalog.Ref{Kind: claimKind, Namespace: t.Object.Namespace, Name: source.ClaimName})
		if absent == nil {
			continue
		}
		finding := pass.newFinding()
		finding.At = p.Locate(yamldoc.Keys("volumes").Index(i).Key("persistentVolumeClaim", "claimName"))
		finding.noteAbsence(absent, admission.Claims)
		finding.Headline = finding.neverScheduled()
		pass.report(finding)
		return
	}
}

func runUnboundVolume(pass *Pass) {
	p := pass.Placement
	finding := pass.newFinding()
	finding.setNodes(p.Reaching(placement.Claims))
	unbound := slices.DeleteFunc(slices.Clone(p.Bindings), func(b placement.ClaimBinding) bool {
		return b.Unbound == nil
	})
	for _, binding := range firstFew(unbound, maxNotes) {
		finding.Help = cmp.Or(finding.Help, finding.noteUnbound(binding))
	}
	finding.addUncertainties(policiesThatMay(p, "give the claim another class", "storageClassName")...)
	finding.At = claimNode(p, unbound[0])
	finding.Label = "gets no volume"
	if first := unbound[0]; first.Path == nil && first.Claim.Value.Spec.StorageClassName != nil {
		finding.At = claimTemplateField(p, first, "spec", "storageClassName")
	}
	if unbound[0].Unbound.Cause == placement.TooFewVolumes {
		finding.Headline = finding.byCertainty("can never run all its replicas", "may never run all its replicas")
	}
	pass.report(finding)
}

// noteUnbound says why a claim gets no volume, and returns the help.
func (finding *findingBuilder) noteUnbound(binding placement.ClaimBinding) string {
	unbound := binding.Unbound
	claim := "the claim " + binding.Name
	if binding.Path != nil {
		claim = finding.cite(claim, binding.Claim.Tree.Nearest(yamldoc.Keys("metadata", "name")).Position())
	}
	classes := "no class is declared"
	if len(unbound.Classes) > 0 {
		classes = "the cluster has " + joinFew(unbound.Classes)
	}
	help := "declare a PersistentVolume that suits the claim, or use a class that makes volumes"
	switch unbound.Cause {
	case placement.UnknownClass:
		finding.note("%s names the StorageClass %s, and %s", claim, unbound.Class, classes)
		help = "name a StorageClass that exists, or add this one to the inventory"
	case placement.NoDefaultClass:
		finding.note("%s names no StorageClass and none is the default; %s", claim, classes)
		help = "set storageClassName, or annotate a class with storageclass.kubernetes.io/is-default-class"
	case placement.NoProvisioner:
		finding.note("%s is of the class %q, which makes no volumes, and no PersistentVolume suits it", claim,
			unbound.Class)
	case placement.UnknownVolume:
		finding.note("%s names the PersistentVolume %s, which is not declared", claim,
			binding.Claim.Value.Spec.VolumeName)
	case placement.UnsuitableVolume:
		finding.note("%s names a volume that does not suit it", claim)
		help = "make the claim and the volume agree"
	case placement.TooFewVolumes:
		finding.note("%s needs %s, and can get only %s", claim,
			spelling.Count(finding.placement.Count.Min, "volume"), finding.citeVolumes(binding.Candidates))
		help = fmt.Sprintf("declare a PersistentVolume for each replica, or run at most %d", len(binding.Candidates))
	case placement.ConflictingClaims:
		finding.note("the claims %s need a volume each, and can get only %s", joinFew(binding.Conflict.Claims),
			finding.citeVolumes(binding.Candidates))
		help = "declare a PersistentVolume for each claim"
	}
	for _, rejected := range firstFew(unbound.Rejected, maxNames) {
		finding.note("%s %s", finding.cite(rejected.String(), rejected.Pos), rejected.Problem)
	}
	return help
}
