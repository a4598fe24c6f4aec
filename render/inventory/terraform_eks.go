package inventory

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/instancetype"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/terraform"
)

func readTerraformEKS(l *loader, root *terraformRoot) {
	var names []declaredName
	for _, group := range root.ofType(eksGroupType) {
		names = append(names, nameOf(group.Value))
	}
	for _, r := range root.resources {
		switch r.Type {
		case eksGroupType:
			readEKSGroup(l, r, root.userDataOf(r), names)
		case eksClusterType:
			readEKSCluster(l, r)
		case fargateProfileType:
			readFargateProfile(l, r)
		case autoscalingType:
			readAutoscalingGroup(l, r)
		}
	}
}

func readEKSCluster(l *loader, cluster terraform.Resource) {
	l.implied.addProvider(model.EKS)
	l.implied.addVersion(cluster.Get("version").Text())
	if cluster.Block("remote_network_config").IsMap() {
		l.notes.addToReports("%s takes hybrid nodes, which belong in the inventory too", cluster.Address)
	}
	compute := cluster.Block("compute_config")
	if !mayBeTrue(compute.Get("enabled")) {
		return
	}
	listed := choiceFrom(compute.Get("node_pools"), "none")
	if listed.Any || compute.Get("enabled").Unknown() {
		l.notes.addToReports("%s: EKS Auto Mode's built-in pools are taken to be on%s", cluster.Address, becauseOf(compute))
	}
	if !slices.ContainsFunc(autoModePools, listed.Allows) && !slices.ContainsFunc(l.input.objects, isNodePool) {
		l.notes.addToReports("%s uses EKS Auto Mode with no built-in pool, so its NodePools belong in the inventory too",
			cluster.Address)
	}
	isOff := func(name string) bool { return !listed.Allows(name) }
	addAutoModePools(l, slices.DeleteFunc(slices.Clone(autoModePools), isOff), cluster.Declared)
}

func readEKSGroup(l *loader, group terraform.Resource, userData []*terraform.Value, allNames []declaredName) {
	l.implied.addProvider(model.EKS)
	name := nameOf(group.Value)
	pool := newTerraformPool(l, group, name.short(), countFrom(group.Block("scaling_config").Get("max_size")))
	addTerraformLabels(l, pool, group.Get("labels"))
	addTaints(pool, terraformTaints(l, pool.Name, group.Blocks("taint"))...)
	types := group.Get("instance_types")
	if group.Block("launch_template") != nil {
		setDefault(pool, corev1.LabelInstanceTypeStable, choiceFrom(types))
	} else {
		setDefault(pool, corev1.LabelInstanceTypeStable, choiceFrom(types, "t3.medium"))
	}
	allowWindows(pool, group.Get("ami_type"))
	allowWindows(pool, group.Get("platform"))
	labelImageArchitecture(pool, group.Get("ami_type").Text())
	allowUserDataLabels(l, pool, userData)
	labelManagedGroup(pool, name.choice(allNames), choiceFrom(group.Get("capacity_type"), "ON_DEMAND"))
	l.addDefinition(pool, terraformSource)
}

// labelImageArchitecture gives way to the instance types, since the EKS module ignores ami_type beside an ami_id.
func labelImageArchitecture(pool *model.Node, image string) {
	machine, _ := instancetype.Match(pool.Label)
	switch {
	case machine.Arch != "":
	case strings.Contains(image, "ARM_64"):
		setLabel(pool, corev1.LabelArchStable, "arm64")
	case strings.Contains(image, "x86_64"):
		setLabel(pool, corev1.LabelArchStable, "amd64")
	}
}

func readFargateProfile(l *loader, profile terraform.Resource) {
	selectors := profile.Blocks("selector")
	uncertain := profile.Uncertainty.Cause != "" || !selectors.Exact()
	for _, selector := range selectors.Items() {
		labels := selector.Get("labels")
		if profile.Uncertainty.Cause != "" || selector.Get("namespace").Unknown() || !labels.Complete() {
			uncertain = true
			continue
		}
		addFargateSelector(l, selector.Get("namespace").Text(), labels.Node().StringMap(), profile.Declared)
	}
	if uncertain {
		l.notes.addToReports("%s: the pods that this Fargate profile selects are not known, so any pod may run there%s",
			profile.Address, becauseOf(selectors))
		pool := newPool(unusedName(profile.Address, l.nodes.hasName), profile.Declared, model.Unbounded)
		// As a choice, the label keeps this pool apart from the one that known selectors lead to.
		setChoice(pool, eksComputeType, model.LabelChoice{Values: []string{"fargate"}, Optional: true})
		addCloudLabels(pool)
		l.addDefinition(pool, terraformSource)
	}
}

const clusterTagPrefix = "kubernetes.io/cluster/"

// readAutoscalingGroup reads a self-managed group. Its labels and taints are in its user data, of which only
// the flags that the EKS module is given can be read.
func readAutoscalingGroup(l *loader, group terraform.Resource) {
	flags := group.Get("kubelet_flags")
	hasClusterTag := slices.ContainsFunc(group.Blocks("tag").Items(), func(tag *terraform.Value) bool {
		return strings.HasPrefix(tag.Get("key").PartialText(), clusterTagPrefix)
	})
	if flags == nil && !hasClusterTag && !strings.Contains(group.Source, clusterTagPrefix) {
		l.notes.addToReports("%s is not read; if its machines join the cluster, declare them as a pool", group.Address)
		return
	}
	l.implied.addProvider(model.EKS)
	pool := newTerraformPool(l, group, nameOf(group.Value).short(), countFrom(group.Get("max_size")))
	l.notes.addToReports("%s: the pool %s is self-managed, so it may have any label, and taints that are not seen",
		group.Address, pool.Name)
	for _, text := range leavesOf(flags) {
		addTaintFlags(l, pool, text)
	}
	setDefault(pool, eksGroupLabel, absent)
	setDefault(pool, corev1.LabelOSStable, anyValue)
	addCloudLabels(pool, []string{"*"})
	l.addDefinition(pool, terraformSource)
}
