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

func (l *loader) readTerraformGKE(resources []terraformResource) {
	var pools []gkePool
	for _, resource := range resources {
		if resource.kind == "google_container_node_pool" {
			pools = append(pools, gkePool{resource.attribute, resource.get("name"), resource})
		}
	}
	for _, resource := range resources {
		if resource.kind == "google_container_cluster" {
			pools = append(pools, l.gkeCluster(resource, pools)...)
		}
	}
	hasPlainPool := slices.ContainsFunc(pools, func(p gkePool) bool { return !p.hasGPU() })
	for _, p := range pools {
		l.implyProvider(model.GKE)
		l.implyVersion(p.get("version").text())
		pool := l.terraformPool(p.resource, p.name, p.config().get("labels"), p.maxNodes())
		p.addLabels(pool)
		l.terraformTaints(pool, p.config().get("taint"))
		if effective := p.config().get("effective_taints"); effective.value.Is(yamldoc.List) {
			l.terraformTaints(pool, effective)
		} else if p.hasGPU() && hasPlainPool {
			// GKE spares the GPU pools of a cluster that has no other.
			addTaints(pool, noSchedule(gpuResource, "present", pool.Pos))
		}
		p.addTaints(pool)
		l.define(pool, terraformSource)
	}
}

// gkeCluster returns the cluster's own pools. Its state also lists those that are resources themselves.
func (l *loader) gkeCluster(cluster terraformResource, others []gkePool) []gkePool {
	l.implyProvider(model.GKE)
	l.implyVersion(cmp.Or(cluster.get("master_version").text(), cluster.get("min_master_version").text()))
	if cluster.get("enable_autopilot").value.IsTrue() {
		l.caveat("%s is an Autopilot cluster, which declares no nodes", cluster.address)
		return nil
	}
	if cluster.block("cluster_autoscaling").get("enabled").value.IsTrue() {
		l.caveat("%s provisions pools by itself, so the pool auto-provisioned may have any label", cluster.address)
		pool := newPool(unusedName("auto-provisioned", l.isTaken), cluster.pos, model.Unbounded)
		setChoice(pool, gkePoolLabel, model.LabelChoice{Any: true, Except: gkePoolNames(others)})
		addCloudLabels(pool, []string{"*"})
		l.define(pool, terraformSource)
	}
	var pools []gkePool
	for _, block := range cluster.get("node_pool").items() {
		pools = append(pools, gkePool{block, block.get("name"), cluster})
	}
	if len(pools) == 0 && !cluster.get("node_pool").value.Is(yamldoc.List) {
		pools = []gkePool{{cluster.attribute, attribute{value: yamldoc.FromValue(gkeDefaultPool, cluster.pos)}, cluster}}
	}
	return slices.DeleteFunc(pools, func(p gkePool) bool {
		return p.name.text() == gkeDefaultPool && cluster.get("remove_default_node_pool").value.IsTrue() ||
			slices.ContainsFunc(others, func(other gkePool) bool {
				return other.resource.kind != cluster.kind && other.name.text() == p.name.text()
			})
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

// maxNodes multiplies by the zones, for each of which GKE counts nodes.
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
	defaultChoice(pool, corev1.LabelInstanceTypeStable, machine)
	defaultChoice(pool, corev1.LabelTopologyZone, p.get("node_locations").choice())
	defaultChoice(pool, corev1.LabelTopologyRegion, amongKnown(googleZoneSuffix.ReplaceAllString(p.resource.get("location").text(), "")))
	family, _, _ := strings.Cut(strings.Join(machine.Values, ""), "-")
	if family != "" && family != "custom" {
		setLabel(pool, "cloud.google.com/machine-family", family)
	}
	if slices.Contains(googleArmFamilies, family) {
		setLabel(pool, corev1.LabelArchStable, "arm64")
	}
	if namesWindows(config.get("image_type").text()) {
		labelWindows(pool)
	}
	switch {
	case p.hasGPU():
		setChoice(pool, gkeAcceleratorLabel, config.block("guest_accelerator").get("type").choice())
	case family != "" && family[0] != 'a' && family[0] != 'g' && !config.get("guest_accelerator").hidden():
		// The A and G families come with GPUs unasked.
		defaultChoice(pool, gkeAcceleratorLabel, absent)
	}
	sandbox := config.block("sandbox_config")
	labelIf(pool, gkeSandboxLabel, "gvisor", sandbox, sandbox.value != nil)
	for _, kind := range []string{"spot", "preemptible"} {
		labelIf(pool, "cloud.google.com/gke-"+kind, "true", config.get(kind), config.get(kind).value.IsTrue())
	}
	addCloudLabels(pool, googleLabels)
}

// labelIf states a label as present or absent, unless what it depends on is hidden.
func labelIf(pool *model.Node, key, value string, cause attribute, present bool) {
	switch {
	case cause.hidden():
	case present:
		setLabel(pool, key, value)
	default:
		defaultChoice(pool, key, absent)
	}
}

// addTaints adds those that GKE puts on every pool of a kind.
func (p gkePool) addTaints(pool *model.Node) {
	if pool.Labels[corev1.LabelArchStable] == "arm64" && p.config().block("taint_config").get("architecture_taint_behavior").text() != "NONE" {
		addTaints(pool, noSchedule(corev1.LabelArchStable, "arm64", pool.Pos))
	}
	if pool.Labels[gkeSandboxLabel] == "gvisor" {
		addTaints(pool, noSchedule(gkeSandboxLabel, "gvisor", pool.Pos))
	}
	if pool.Labels[corev1.LabelOSStable] == "windows" {
		addTaints(pool, noSchedule("node.kubernetes.io/os", "windows", pool.Pos))
	}
}
