package inventory

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
)

func readTerraformEKS(l *loader, resources []terraformResource) {
	for _, resource := range resources {
		switch resource.kind {
		case "aws_eks_node_group":
			l.implied.addProvider(model.EKS)
			eksNodeGroup(l, resource)
		case "aws_eks_cluster":
			l.implied.addProvider(model.EKS)
			l.implied.addVersion(resource.get("version").text())
			if compute := resource.block("compute_config"); compute.get("enabled").value.IsTrue() {
				addAutoModePools(l, compute.get("node_pools").value.Strings(), resource.pos)
			}
		case "aws_eks_fargate_profile":
			for _, selector := range resource.get("selector").items() {
				namespace := selector.get("namespace").text()
				addFargateSelector(l, namespace, selector.get("labels").visibleMap(), resource.pos)
			}
		case "aws_autoscaling_group":
			l.notes.addToReports(
				"%s is not read; if its machines join the cluster, declare them as a pool", resource.address,
			)
		}
	}
}

func eksNodeGroup(l *loader, group terraformResource) {
	name := group.get("node_group_name")
	types := group.get("instance_types")
	pool := terraformPool(l, group, name, group.get("labels"), group.block("scaling_config").get("max_size").count())
	terraformTaints(l, pool, group.get("taint"))
	if template := group.get("launch_template"); len(template.items()) > 0 || template.hidden() {
		setDefault(pool, corev1.LabelInstanceTypeStable, types.choice())
	} else {
		setDefault(pool, corev1.LabelInstanceTypeStable, types.choice("t3.medium"))
	}
	image := group.get("ami_type").text()
	if isWindowsImage(image) {
		labelWindows(pool)
	}
	if strings.Contains(image, "ARM_64") {
		setLabel(pool, corev1.LabelArchStable, "arm64")
	} else if strings.Contains(image, "x86_64") {
		setLabel(pool, corev1.LabelArchStable, "amd64")
	}
	labelManagedGroup(pool, name.choice(), group.get("capacity_type").choice("ON_DEMAND"))
	l.addDefinition(pool, terraformSource)
}
