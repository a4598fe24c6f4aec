package inventory

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const eksctlGroupLabel = "alpha.eksctl.io/nodegroup-name"

func (l *loader) readEksctl(object *model.Object) {
	root := object.Root()
	l.implyProvider(model.EKS)
	l.implyVersion(l.text(l.section(root, "metadata"), "version"))
	for _, group := range l.maps(root, "managedNodeGroups") {
		pool := l.eksctlGroup(root, group)
		labelManagedGroup(pool, among(pool.Name), l.eksctlCapacityType(group))
		l.define(pool, "eksctl")
	}
	for _, group := range l.maps(root, "nodeGroups") {
		pool := l.eksctlGroup(root, group)
		addCloudLabels(pool, []string{"alpha.eksctl.io/instance-id", "node-lifecycle"}, awsLabels)
		l.define(pool, "eksctl")
	}
	if autoMode := l.section(root, "autoModeConfig"); l.flag(autoMode, "enabled", false) {
		names := builtInPools
		if !autoMode.Get("nodePools").IsNull() {
			names = l.texts(autoMode, "nodePools")
		}
		l.addBuiltInPools(names, autoMode.Pos)
	}
	for _, profile := range l.maps(root, "fargateProfiles") {
		for _, selector := range l.maps(profile, "selectors") {
			l.addFargateSelector(l.text(selector, "namespace"), l.section(selector, "labels").StringMap(), selector.Pos)
		}
	}
	if root.Get("karpenter") != nil {
		l.note("%s installs Karpenter, whose NodePools belong in the inventory too", object.Pos)
	}
}

func (r *reader) eksctlGroup(cluster, group *yamldoc.Node) *model.Node {
	const defaultSize = 2
	pool := newPool(r.required(group, "name", "a node group"), group.Pos, r.count(group, defaultSize, "maxSize", "desiredCapacity", "minSize"))
	metadata := r.section(cluster, "metadata")
	setLabel(pool, eksctlGroupLabel, pool.Name)
	setChoice(pool, "alpha.eksctl.io/cluster-name", amongKnown(r.text(metadata, "name")))
	setChoice(pool, corev1.LabelTopologyRegion, amongKnown(r.text(metadata, "region")))
	setChoice(pool, corev1.LabelTopologyZone, amongKnown(r.eksctlZones(cluster, group)...))
	setChoice(pool, corev1.LabelInstanceTypeStable, amongKnown(r.eksctlInstanceTypes(group)...))
	if namesWindows(r.text(group, "amiFamily")) {
		labelWindows(pool)
	}
	r.definedLabels(pool, group, "labels")
	r.taintsOrMap(pool, group, "taints")
	return pool
}

func (r *reader) eksctlZones(cluster, group *yamldoc.Node) []string {
	if zones := slices.Concat(r.texts(group, "availabilityZones"), r.texts(group, "localZones")); len(zones) > 0 || group.Get("subnets") != nil {
		return zones
	}
	return r.texts(cluster, "availabilityZones")
}

func (r *reader) eksctlInstanceTypes(group *yamldoc.Node) []string {
	types := slices.Concat(r.texts(group, "instanceTypes"), r.texts(r.section(group, "instancesDistribution"), "instanceTypes"))
	if single := r.text(group, "instanceType"); single != "" && single != "mixed" {
		types = append(types, single)
	}
	if len(types) == 0 && group.Get("instanceSelector") == nil && group.Get("launchTemplate") == nil {
		return []string{"m5.large"}
	}
	return types
}

func (r *reader) eksctlCapacityType(group *yamldoc.Node) model.LabelChoice {
	switch {
	case r.flag(group, "spot", false):
		return among("SPOT")
	case group.Get("instanceMarketOptions") != nil:
		return anyValue
	}
	return among("ON_DEMAND")
}
