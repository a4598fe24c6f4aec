package rules

import (
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var volumeNodeConflict = Rule{
	Name:    "volume-node-conflict",
	Summary: "The pod's volumes cannot be used on any node that it selects.",
	Default: model.Error,
	Doc: doc(`
A PersistentVolume's «nodeAffinity» and a StorageClass's «allowedTopologies» confine a pod as a selector
does. So do the zone and region labels of a volume that is bound before the pod is scheduled. The pod
needs one node that it selects and on which every one of its claims can have a volume of its own.

Select the nodes where the volume is, or use a class that makes volumes where the pod is to run.`),
	example: example{
		files: scene(`
nodes:
  - {name: a-1, labels: {topology.kubernetes.io/zone: a}}
  - {name: b-1, labels: {topology.kubernetes.io/zone: b}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: zonal}
provisioner: ebs.csi.aws.com
volumeBindingMode: WaitForFirstConsumer
allowedTopologies:
  - matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [a]}]
`, workload("StatefulSet", "db", `
volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      storageClassName: zonal
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Gi}}`, `
nodeSelector: {topology.kubernetes.io/zone: b}
containers: [{name: db, image: db}]
`)),
		before: "      nodeSelector: {topology.kubernetes.io/zone: b}\n",
		after:  "      nodeSelector: {topology.kubernetes.io/zone: a}\n",
	},
	step:  placement.Volumes,
	check: checkVolumes,
}

func checkVolumes(p *placement.Placement, _ *neighbours) []model.Finding {
	groups := ruledOutAt(p, placement.Volumes)
	d := about(p, groups)
	d.At = claimNode(p, p.Outcome(groups[0]).UnreachableClaims[0])
	d.Label = "has no volume on the selected nodes"
	if own, found := narrowest(p.Requirements()); found && own.Path != nil && size(groups) < size(p.Groups) {
		d.At = locate(p, own.Path)
		d.Label = selects(p, groups)
	}
	d.noteOutOfReach(groups)
	d.Help = "use a class or volume that the selected nodes can reach"
	if elsewhere := p.Where(func(g placement.Group) bool { return !g.Fails(placement.Volumes) }); len(elsewhere) > 0 {
		d.Help = "select " + named(p.Cluster.Set(elsewhere...)) + ", where the volumes are, or " + d.Help
	}
	return d.done()
}

// noteOutOfReach says which claims can have no volume on the groups.
func (d *draft) noteOutOfReach(groups []placement.Group) {
	d.noteAlike(groups, func(o placement.Outcome) string { return o.UnreachableClaims[0].Name }, func(set placement.NodeSet, o placement.Outcome) {
		need := o.UnreachableClaims[0]
		if need.VolumeConflict != nil {
			d.note("the claims %s each need one of %s, and %s too few of them", few(need.VolumeConflict.Claims), d.offers(need.Candidates), subject(set, "can use", "can each use"))
			return
		}
		d.note("the claim %s needs %s, which %s cannot use", need.Name, d.offers(need.Candidates), named(set))
	})
}
