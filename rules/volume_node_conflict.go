package rules

import (
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var volumeNodeConflict = Rule{
	Name:    "volume-node-conflict",
	Summary: "The pod's volumes cannot be used on any node that it selects.",
	Default: model.Error,
	Doc: markdown(`
A PersistentVolume's «nodeAffinity» and a StorageClass's «allowedTopologies» confine a pod as a selector
does. So do the zone and region labels of a volume that is bound before the pod is scheduled. The pod
needs one node that it selects and on which every one of its claims can have a volume of its own.

Select the nodes where the volume is, or use a class that makes volumes where the pod is to run.`),
	example: example{
		files: nodesAndApp(`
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
`, workloadManifest("StatefulSet", "db", `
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
	step:    placement.Volumes,
	explain: runVolumeNodeConflict,
}

func runVolumeNodeConflict(pass *Pass) {
	p := pass.Placement
	groups := p.RuledOutAt(placement.Volumes)
	finding := pass.newFinding()
	finding.setNodes(groups)
	finding.At = claimNode(p, p.Outcome(groups[0]).UnreachableClaims[0])
	finding.Label = "has no volume on the selected nodes"
	own, found := narrowestRequirement(p.Requirements())
	othersExist := placement.CountNodes(groups) < placement.CountNodes(p.Groups)
	if found && own.Path != nil && othersExist {
		finding.At = p.Locate(own.Path)
		finding.Label = selectionLabel(p, groups)
	}
	finding.noteUnreachableClaims(groups)
	finding.Help = "use a class or volume that the selected nodes can reach"
	elsewhere := p.Where(func(g placement.Group) bool { return !g.Fails(placement.Volumes) })
	if len(elsewhere) > 0 {
		finding.Help = "select " + finding.nameGroups(elsewhere) + ", where the volumes are, or " + finding.Help
	}
	pass.report(finding)
}
