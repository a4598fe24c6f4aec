package inventory

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	gkePoolLabel        = "cloud.google.com/gke-nodepool"
	gkeAcceleratorLabel = "cloud.google.com/gke-accelerator"
	gkeSandboxLabel     = "sandbox.gke.io/runtime"
	gkeDefaultPool      = "default-pool"
)

var (
	googleArmFamilies = []string{"t2a", "c4a", "n4a", "a4x"}
	googleZoneSuffix  = regexp.MustCompile(`-[a-z]$`)
)

// A gkePool is a pool's own resource, or its block in the resource of its cluster.
type gkePool struct {
	attribute
	name     attribute
	resource terraformResource
}

func (p gkePool) config() attribute { return p.block("node_config") }

func (p gkePool) hasGPU() bool { return len(p.config().get("guest_accelerator").items()) > 0 }

func readTerraformGKE(l *loader, resources []terraformResource) {
	var pools []gkePool
	for _, resource := range resources {
		if resource.kind == "google_container_node_pool" {
			pools = append(pools, gkePool{resource.attribute, resource.get("name"), resource})
		}
	}
	for _, resource := range resources {
		if resource.kind == "google_container_cluster" {
			pools = append(pools, gkeCluster(l, resource, pools)...)
		}
	}
	hasPoolWithoutGPU := slices.ContainsFunc(pools, func(p gkePool) bool { return !p.hasGPU() })
	for _, p := range pools {
		l.implied.addProvider(model.GKE)
		l.implied.addVersion(p.get("version").text())
		pool := terraformPool(l, p.resource, p.name, p.config().get("labels"), p.maxNodes())
		p.addLabels(pool)
		terraformTaints(l, pool, p.config().get("taint"))
		if effective := p.config().get("effective_taints"); effective.value.Is(yamldoc.List) {
			terraformTaints(l, pool, effective)
		} else if p.hasGPU() && hasPoolWithoutGPU {
			// GKE taints a GPU pool only if the cluster also has a pool without GPUs.
			addTaints(pool, noSchedule(gpuResource, "present", pool.Pos))
		}
		p.addTaints(pool)
		l.addDefinition(pool, terraformSource)
	}
}

// gkeCluster returns the pools that are declared inside a cluster's resource. A cluster's state also lists the
// pools that have resources of their own, and those are left out.
func gkeCluster(l *loader, cluster terraformResource, others []gkePool) []gkePool {
	l.implied.addProvider(model.GKE)
	l.implied.addVersion(cmp.Or(cluster.get("master_version").text(), cluster.get("min_master_version").text()))
	if cluster.get("enable_autopilot").value.IsTrue() {
		l.notes.addToReports("%s is an Autopilot cluster, which declares no nodes", cluster.address)
		return nil
	}
	if cluster.block("cluster_autoscaling").get("enabled").value.IsTrue() {
		l.notes.addToReports(
			"%s provisions pools by itself, so the pool auto-provisioned may have any label", cluster.address,
		)
		pool := newPool(unusedName("auto-provisioned", l.nodes.hasName), cluster.pos, model.Unbounded)
		setChoice(pool, gkePoolLabel, model.LabelChoice{Any: true, Except: gkePoolNames(others)})
		addCloudLabels(pool, []string{"*"})
		l.addDefinition(pool, terraformSource)
	}
	var pools []gkePool
	for _, block := range cluster.get("node_pool").items() {
		pools = append(pools, gkePool{block, block.get("name"), cluster})
	}
	if len(pools) == 0 && !cluster.get("node_pool").value.Is(yamldoc.List) {
		pools = []gkePool{
			{cluster.attribute, attribute{value: yamldoc.FromValue(gkeDefaultPool, cluster.pos)}, cluster},
		}
	}
	return slices.DeleteFunc(pools, func(p gkePool) bool {
		isRemoved := p.name.text() == gkeDefaultPool && cluster.get("remove_default_node_pool").value.IsTrue()
		hasOwnResource := slices.ContainsFunc(others, func(other gkePool) bool {
			return other.resource.kind != cluster.kind && other.name.text() == p.name.text()
		})
		return isRemoved || hasOwnResource
	})
}

func gkePoolNames(pools []gkePool) []string {
	var names []string
	for _, p := range pools {
		if name := p.name.text(); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// maxNodes returns the most nodes of the pool. GKE's counts are for each zone, except total_max_node_count.
func (p gkePool) maxNodes() int {
	autoscaling := p.block("autoscaling")
	if total := autoscaling.get("total_max_node_count"); total.count() > 0 || total.hidden() {
		return total.count()
	}
	perZone := autoscaling.get("max_node_count").count()
	if autoscaling.value == nil && !p.get("autoscaling").hidden() {
		perZone = max(p.get("node_count").count(), p.get("initial_node_count").count())
	}
	zones := len(p.get("node_locations").items())
	if perZone == model.Unbounded || zones == 0 {
		return model.Unbounded
	}
	return perZone * zones
}

func (p gkePool) addLabels(pool *model.Node) {
	config := p.config()
	machine := config.get("machine_type").choice("e2-medium")
	setChoice(pool, gkePoolLabel, p.name.choice())
	setDefault(pool, corev1.LabelInstanceTypeStable, machine)
	setDefault(pool, corev1.LabelTopologyZone, p.get("node_locations").choice())
	region := googleZoneSuffix.ReplaceAllString(p.resource.get("location").text(), "")
	setDefault(pool, corev1.LabelTopologyRegion, oneOfOrAny(region))
	family, _, _ := strings.Cut(strings.Join(machine.Values, ""), "-")
	if family != "" && family != "custom" {
		setLabel(pool, "cloud.google.com/machine-family", family)
	}
	if slices.Contains(googleArmFamilies, family) {
		setLabel(pool, corev1.LabelArchStable, "arm64")
	}
	if isWindowsImage(config.get("image_type").text()) {
		labelWindows(pool)
	}
	// Machines of the A and G families have GPUs even if the pool asks for none.
	mayIncludeGPU := family == "" || family[0] == 'a' || family[0] == 'g'
	switch {
	case p.hasGPU():
		setChoice(pool, gkeAcceleratorLabel, config.block("guest_accelerator").get("type").choice())
	case !mayIncludeGPU && !config.get("guest_accelerator").hidden():
		setDefault(pool, gkeAcceleratorLabel, absent)
	}
	sandbox := config.block("sandbox_config")
	labelIf(pool, gkeSandboxLabel, "gvisor", sandbox, sandbox.value != nil)
	for _, kind := range []string{"spot", "preemptible"} {
		labelIf(pool, "cloud.google.com/gke-"+kind, "true", config.get(kind), config.get(kind).value.IsTrue())
	}
	addCloudLabels(pool, googleLabels)
}

// labelIf states a label as present or absent. It states nothing if the attribute that decides this is hidden.
func labelIf(pool *model.Node, key, value string, cause attribute, present bool) {
	switch {
	case cause.hidden():
	case present:
		setLabel(pool, key, value)
	default:
		setDefault(pool, key, absent)
	}
}

// addTaints adds the taints that GKE puts on every Arm, gVisor and Windows pool.
func (p gkePool) addTaints(pool *model.Node) {
	armTaintIsOff := p.config().block("taint_config").get("architecture_taint_behavior").text() == "NONE"
	if pool.Labels[corev1.LabelArchStable] == "arm64" && !armTaintIsOff {
		addTaints(pool, noSchedule(corev1.LabelArchStable, "arm64", pool.Pos))
	}
	if pool.Labels[gkeSandboxLabel] == "gvisor" {
		addTaints(pool, noSchedule(gkeSandboxLabel, "gvisor", pool.Pos))
	}
	if pool.Labels[corev1.LabelOSStable] == "windows" {
		addTaints(pool, noSchedule("node.kubernetes.io/os", "windows", pool.Pos))
	}
}
