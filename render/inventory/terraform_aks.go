package inventory

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/terraform"
)

const (
	aksPoolLabel = "kubernetes.azure.com/agentpool"
	aksSpotLabel = "kubernetes.azure.com/scalesetpriority"
)

// An aksPool is a pool's own resource, or the default pool's block in the resource of its cluster.
type aksPool struct {
	*terraform.Value
	resource terraform.Resource
	mode     model.LabelChoice
}

func readTerraformAKS(l *loader, root *terraformRoot) {
	var regions []string
	var pools []aksPool
	for _, r := range root.resources {
		switch r.Type {
		case aksClusterType:
			l.implied.addVersion(r.Get("kubernetes_version").Text())
			regions = append(regions, strings.ToLower(strings.ReplaceAll(r.Get("location").Text(), " ", "")))
			pools = append(pools, aksPool{r.Block("default_node_pool"), r, oneOf("System")})
		case aksPoolType:
			pools = append(pools, aksPool{r.Value, r, choiceFrom(r.Get("mode"), "User")})
		}
	}
	var names []declaredName
	for _, p := range pools {
		names = append(names, nameOf(p.Value))
	}
	for _, p := range pools {
		readAKSPool(l, p, nameOf(p.Value).choice(names), oneOfOrAny(distinct(regions)...))
	}
	for _, cluster := range root.ofType(aksClusterType) {
		addAutoProvisionedAKSPools(l, cluster)
	}
}

func readAKSPool(l *loader, p aksPool, name, region model.LabelChoice) {
	l.implied.addProvider(model.AKS)
	pool := newTerraformPool(l, p.resource, nameOf(p.Value).short(), p.maxNodes())
	addTerraformLabels(l, pool, p.Get("node_labels"))
	addTaints(pool, terraformTaints(l, pool.Name, p.Get("node_taints"))...)
	setChoice(pool, aksPoolLabel, name)
	setDefault(pool, "agentpool", name)
	setChoice(pool, "kubernetes.azure.com/mode", oneOfOrAny(strings.ToLower(strings.Join(p.mode.Values, ""))))
	setDefault(pool, corev1.LabelInstanceTypeStable, choiceFrom(p.Get("vm_size")))
	setDefault(pool, corev1.LabelTopologyRegion, region)
	setDefault(pool, corev1.LabelTopologyZone, p.zones(region))
	allowWindows(pool, p.Get("os_type"))
	priority := p.Get("priority")
	labelIf(pool, aksSpotLabel, "spot", priority, priority.Text() == "Spot")
	if priority.Text() == "Spot" {
		addTaints(pool, noSchedule(aksSpotLabel, "spot", priority.Pos()))
	}
	if critical := p.Get("only_critical_addons_enabled"); critical.IsTrue() {
		addTaints(pool, noSchedule("CriticalAddonsOnly", "true", critical.Pos()))
	}
	addCloudLabels(pool, azureLabels)
	l.addDefinition(pool, terraformSource)
}

func (p aksPool) maxNodes() int {
	if mayBeTrue(p.Get("auto_scaling_enabled")) || mayBeTrue(p.Get("enable_auto_scaling")) {
		return countFrom(p.Get("max_count"))
	}
	return countFrom(p.Get("node_count"))
}

// zones turns Azure's zone numbers into labels such as eastus2-1. Without zones, the label is a fault domain.
func (p aksPool) zones(region model.LabelChoice) model.LabelChoice {
	zones := p.Get("zones")
	if len(zones.Items()) == 0 && zones.Exact() {
		zones = p.Get("availability_zones")
	}
	if len(region.Values) != 1 {
		return anyValue
	}
	var labels []string
	for _, number := range choiceFrom(zones).Values {
		labels = append(labels, region.Values[0]+"-"+number)
	}
	return oneOfOrAny(labels...)
}

// addAutoProvisionedAKSPools adds the NodePools that AKS makes by itself, except those that the input holds.
func addAutoProvisionedAKSPools(l *loader, cluster terraform.Resource) {
	profile := cluster.Block("node_provisioning_profile")
	if !choiceFrom(profile.Get("mode"), "Manual").Allows("Auto") {
		return
	}
	l.notes.addToReports("%s provisions nodes by itself, so its own NodePools belong in the inventory too",
		cluster.Address)
	if profile.Get("default_node_pools").Text() == "None" {
		return
	}
	pos := cmp.Or(profile.Pos(), cluster.Declared)
	for _, name := range []string{"default", "system-surge"} {
		if hasNodePool(l.input, name) {
			continue
		}
		pool := newPool(name, pos, model.Unbounded)
		if name == "system-surge" {
			addTaints(pool, noSchedule("CriticalAddonsOnly", "true", pos))
		}
		addKarpenterPool(l, pool, nodeClassRef{karpenterAzure, "AKSNodeClass", name})
	}
}
