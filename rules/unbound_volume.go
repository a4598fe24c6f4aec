package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var unboundVolume = Rule{
	Name:    "unbound-volume",
	Summary: "A claim of the pod can get no volume.",
	Default: model.Error,
	Doc: doc(`
A claim needs a StorageClass that makes volumes, or a PersistentVolume that suits its class, size,
access modes, volume mode and selector. A claim that names no class needs a default one. Each replica
of a StatefulSet needs a volume of its own, and no volume serves two claims.

How sure the finding is depends on what the inventory says of storage:

| The inventory | A claim that matches nothing |
|---|---|
| says «storageComplete: true» | an error |
| holds a StorageClass | a warning |
| holds none | no finding |

A claim that names a declared volume which does not suit it is always an error. A claim that is
declared nowhere is judged only by a volume whose «claimRef» names it.

Name a class that exists, mark one as the default, or declare the volume.`),
	example: example{
		files: scene(`
storageComplete: true
nodes: [{name: a}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: gp3}
provisioner: ebs.csi.aws.com
`, workload("StatefulSet", "db", `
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
	step:  placement.Claims,
	check: checkClaims,
}

func checkClaims(p *placement.Placement, _ *neighbours) []model.Finding {
	d := about(p, p.Reaching(placement.Claims))
	unbound := slices.DeleteFunc(slices.Clone(p.Bindings), func(n placement.ClaimBinding) bool { return n.Unbound == nil })
	for _, need := range unbound[:min(len(unbound), mostNotes)] {
		d.Help = cmp.Or(d.Help, d.noteUnbound(need))
	}
	d.At = claimNode(p, unbound[0])
	d.Label = "gets no volume"
	if first := unbound[0]; first.Path == nil && first.Claim.Value.Spec.StorageClassName != nil {
		d.At = claimTemplateField(p, first, "spec", "storageClassName")
	}
	if unbound[0].Unbound.Cause == placement.TooFewVolumes {
		d.Headline = verdict(len(p.Uncertainties) == 0, "can never run all its replicas", "may never run all its replicas")
	}
	return d.done()
}

// noteUnbound says why a claim gets no volume, and returns the help.
func (d *draft) noteUnbound(need placement.ClaimBinding) string {
	why := need.Unbound
	claim := "the claim " + need.Name
	if need.Path != nil {
		claim = d.relate(claim, need.Claim.Tree.Nearest(yamldoc.Keys("metadata", "name")).Position())
	}
	classes := "no class is declared"
	if len(why.Classes) > 0 {
		classes = "the cluster has " + few(why.Classes)
	}
	help := "declare a PersistentVolume that suits the claim, or use a class that makes volumes"
	switch why.Cause {
	case placement.UnknownClass:
		d.note("%s names the StorageClass %s, and %s", claim, why.Class, classes)
		help = "name a StorageClass that exists, or add this one to the inventory"
	case placement.NoDefaultClass:
		d.note("%s names no StorageClass and none is the default; %s", claim, classes)
		help = "set storageClassName, or annotate a class with storageclass.kubernetes.io/is-default-class"
	case placement.NoProvisioner:
		d.note("%s is of the class %q, which makes no volumes, and no PersistentVolume suits it", claim, why.Class)
	case placement.UnknownVolume:
		d.note("%s names the PersistentVolume %s, which is not declared", claim, need.Claim.Value.Spec.VolumeName)
	case placement.UnsuitableVolume:
		d.note("%s names a volume that does not suit it", claim)
		help = "make the claim and the volume agree"
	case placement.TooFewVolumes:
		d.note("%s needs %s, and can get only %s", claim, spelling.Count(d.p.Template.Replicas, "volume"), d.offers(need.Candidates))
		help = fmt.Sprintf("declare a PersistentVolume for each replica, or run at most %d", len(need.Candidates))
	case placement.ConflictingClaims:
		d.note("the claims %s need a volume each, and can get only %s", few(need.VolumeConflict.Claims), d.offers(need.Candidates))
		help = "declare a PersistentVolume for each claim"
	}
	for _, misfit := range why.Rejected[:min(len(why.Rejected), mostNames)] {
		d.note("%s %s", d.relate(misfit.String(), misfit.Pos), misfit.Problem)
	}
	return help
}
