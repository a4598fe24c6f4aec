package inventory

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
)

const (
	aksPoolLabel = "kubernetes.azure.com/agentpool"
	aksSpotLabel = "kubernetes.azure.com/scalesetpriority"
)

func readTerraformAKS(l *loader, resources []terraformResource) {
	var regions []string
	for _, cluster := range resources {
		if cluster.kind == "azurerm_kubernetes_cluster" {
			l.implied.addVersion(cluster.get("kubernetes_version").text())
			regions = append(regions, strings.ToLower(strings.ReplaceAll(cluster.get("location").text(), " ", "")))
		}
	}
	region := oneOfOrAny(distinct(regions)...)
	for _, resource := range resources {
		switch resource.kind {
		case "azurerm_kubernetes_cluster":
			aksPool(l, resource, resource.block("default_node_pool"), oneOf("System"), region)
		case "azurerm_kubernetes_cluster_node_pool":
			aksPool(l, resource, resource.attribute, resource.get("mode").choice("User"), region)
		}
	}
}

func aksPool(l *loader, resource terraformResource, values attribute, mode, region model.LabelChoice) {
	l.implied.addProvider(model.AKS)
	name := values.get("name")
	priority := values.get("priority")
	pool := terraformPool(l, resource, name, values.get("node_labels"), aksMaxNodes(values))
	terraformTaints(l, pool, values.get("node_taints"))
	setChoice(pool, aksPoolLabel, name.choice())
	setDefault(pool, "agentpool", name.choice())
	setChoice(pool, "kubernetes.azure.com/mode", oneOfOrAny(strings.ToLower(strings.Join(mode.Values, ""))))
	setDefault(pool, corev1.LabelInstanceTypeStable, values.get("vm_size").choice())
	setDefault(pool, corev1.LabelTopologyRegion, region)
	setDefault(pool, corev1.LabelTopologyZone, aksZones(values, region))
	if isWindowsImage(values.get("os_type").text()) {
		labelWindows(pool)
	}
	labelIf(pool, aksSpotLabel, "spot", priority, priority.text() == "Spot")
	if priority.text() == "Spot" {
		addTaints(pool, noSchedule(aksSpotLabel, "spot", priority.value.Pos))
	}
	if critical := values.get("only_critical_addons_enabled").value; critical.IsTrue() {
		addTaints(pool, noSchedule("CriticalAddonsOnly", "true", critical.Pos))
	}
	addCloudLabels(pool, azureLabels)
	l.addDefinition(pool, terraformSource)
}

func aksMaxNodes(values attribute) int {
	for _, name := range []string{"auto_scaling_enabled", "enable_auto_scaling"} {
		if scales := values.get(name); scales.value.IsTrue() || scales.hidden() {
			return values.get("max_count").count()
		}
	}
	return values.get("node_count").count()
}

// aksZones turns Azure's zone numbers into labels such as eastus2-1. Without zones, the label is a fault domain.
func aksZones(values attribute, region model.LabelChoice) model.LabelChoice {
	zones := values.get("zones")
	if zones.value.IsEmpty() && !zones.hidden() {
		zones = values.get("availability_zones")
	}
	if len(region.Values) != 1 {
		return anyValue
	}
	var labels []string
	for _, number := range zones.choice().Values {
		labels = append(labels, region.Values[0]+"-"+number)
	}
	return oneOfOrAny(labels...)
}
