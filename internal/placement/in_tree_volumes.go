package placement

import (
	"cmp"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// csiTopologyKeys returns the zone and region keys of the CSI driver that has taken over an in-tree volume. The zone
// is "" for any other volume.
func csiTopologyKeys(source *corev1.PersistentVolumeSource) (zone, region string) {
	switch {
	case source.AWSElasticBlockStore != nil:
		return "topology.ebs.csi.aws.com/zone", corev1.LabelTopologyRegion
	case source.GCEPersistentDisk != nil:
		return "topology.gke.io/zone", corev1.LabelTopologyRegion
	case source.Cinder != nil:
		return "topology.cinder.csi.openstack.org/zone", corev1.LabelTopologyRegion
	case source.VsphereVolume != nil:
		return "topology.csi.vmware.com/zone", "topology.csi.vmware.com/region"
	}
	return "", ""
}

// withMigratedTerms adds the terms that the scheduler makes of an in-tree volume's, on a node whose plugin is
// migrated to CSI. An inventory does not say which nodes those are, and seldom has the driver's own labels. So a
// node may match the written keys, the driver's keys or the stable ones.
func withMigratedTerms(source *corev1.PersistentVolumeSource,
	terms []corev1.NodeSelectorTerm) []corev1.NodeSelectorTerm {
	zone, region := csiTopologyKeys(source)
	if zone == "" {
		return terms
	}
	all := slices.Clone(terms)
	for _, term := range terms {
		migrated := withTopologyKeys(term, zone, region)
		stable := withTopologyKeys(term, corev1.LabelTopologyZone, corev1.LabelTopologyRegion)
		for _, other := range []corev1.NodeSelectorTerm{migrated, stable} {
			if !slices.ContainsFunc(all, func(known corev1.NodeSelectorTerm) bool { return reflect.DeepEqual(known, other) }) {
				all = append(all, other)
			}
		}
	}
	return all
}

func withTopologyKeys(term corev1.NodeSelectorTerm, zone, region string) corev1.NodeSelectorTerm {
	successors := map[string]string{
		corev1.LabelFailureDomainBetaZone: zone, corev1.LabelTopologyZone: zone,
		corev1.LabelFailureDomainBetaRegion: region, corev1.LabelTopologyRegion: region,
	}
	term.MatchExpressions = slices.Clone(term.MatchExpressions)
	for i, e := range term.MatchExpressions {
		term.MatchExpressions[i].Key = cmp.Or(successors[e.Key], e.Key)
	}
	return term
}
