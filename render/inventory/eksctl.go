package inventory

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const eksctlGroupLabel = "alpha.eksctl.io/nodegroup-name"

var eksctlImporter = importer{
	kinds: objectReaders{{"eksctl.io", "ClusterConfig"}: readEksctl},
}

func readEksctl(l *loader, object *model.Object) {
	root := object.Root()
	l.implied.addProvider(model.EKS)
	l.implied.addVersion(l.Text(l.Map(root, "metadata"), "version"))
	for _, group := range l.Maps(root, "managedNodeGroups") {
		pool := eksctlGroup(l.reader, root, group)
		if pool.MaxNodes == 0 && group.Get("maxSize").IsNull() {
			pool.MaxNodes = 1 // EKS refuses a maximum of zero, so eksctl raises it.
		}
		labelManagedGroup(pool, oneOf(pool.Name), eksctlCapacityType(l.reader, group))
		l.addDefinition(pool, "eksctl")
	}
	for _, group := range l.Maps(root, "nodeGroups") {
		pool := eksctlGroup(l.reader, root, group)
		addCloudLabels(pool, []string{"alpha.eksctl.io/instance-id", "node-lifecycle"}, awsLabels)
		l.addDefinition(pool, "eksctl")
	}
	if autoMode := l.Map(root, "autoModeConfig"); l.Bool(autoMode, "enabled", false) {
		names := autoModePools
		if !autoMode.Get("nodePools").IsNull() {
			names = l.Texts(autoMode, "nodePools")
		}
		addAutoModePools(l, names, autoMode.Pos)
	}
	for _, profile := range l.Maps(root, "fargateProfiles") {
		for _, selector := range l.Maps(profile, "selectors") {
			addFargateSelector(l, l.Text(selector, "namespace"), l.Map(selector, "labels").StringMap(), selector.Pos)
		}
	}
	if root.Get("karpenter") != nil {
		l.notes.add("%s installs Karpenter, whose NodePools belong in the inventory too", object.Pos)
	}
}

func eksctlGroup(r *reader, cluster, group *yamldoc.Node) *model.Node {
	name := r.Required(group, "name", "a node group")
	pool := newPool(name, group.Pos, eksctlMaxNodes(r, group))
	metadata := r.Map(cluster, "metadata")
	setLabel(pool, eksctlGroupLabel, pool.Name)
	setChoice(pool, "alpha.eksctl.io/cluster-name", oneOfOrAny(r.Text(metadata, "name")))
	setChoice(pool, corev1.LabelTopologyRegion, oneOfOrAny(r.Text(metadata, "region")))
	setChoice(pool, corev1.LabelTopologyZone, oneOfOrAny(eksctlZones(r, cluster, group)...))
	setChoice(pool, corev1.LabelInstanceTypeStable, oneOfOrAny(eksctlInstanceTypes(r, group)...))
	if isWindowsImage(r.Text(group, "amiFamily")) {
		labelWindows(pool)
	}
	r.readLabels(pool, group, "labels")
	r.readTaintListOrMap(pool, group, "taints")
	return pool
}

func eksctlZones(r *reader, cluster, group *yamldoc.Node) []string {
	zones := slices.Concat(r.Texts(group, "availabilityZones"), r.Texts(group, "localZones"))
	if len(zones) > 0 || group.Get("subnets") != nil {
		return zones
	}
	return r.Texts(cluster, "availabilityZones")
}

func eksctlInstanceTypes(r *reader, group *yamldoc.Node) []string {
	distribution := r.Map(group, "instancesDistribution")
	types := slices.Concat(r.Texts(group, "instanceTypes"), r.Texts(distribution, "instanceTypes"))
	if single := r.Text(group, "instanceType"); single != "" && single != "mixed" {
		types = append(types, single)
	}
	if len(types) == 0 && group.Get("instanceSelector") == nil && group.Get("launchTemplate") == nil {
		return []string{"m5.large"} // This is eksctl's default.
	}
	return types
}

func eksctlCapacityType(r *reader, group *yamldoc.Node) model.LabelChoice {
	switch {
	case r.Bool(group, "spot", false):
		return oneOf("SPOT")
	case group.Get("instanceMarketOptions") != nil:
		return anyValue
	}
	return oneOf("ON_DEMAND")
}

// eksctlMaxNodes takes the first size that the group states, as eksctl does.
func eksctlMaxNodes(r *reader, group *yamldoc.Node) int {
	const defaultSize = 2
	for _, key := range []string{"maxSize", "desiredCapacity", "minSize"} {
		if !group.Get(key).IsNull() {
			return r.nodeCount(group, key, defaultSize)
		}
	}
	return defaultSize
}
