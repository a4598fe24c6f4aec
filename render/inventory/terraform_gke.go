package inventory

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/instancetype"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/terraform"
)

const (
	gkePoolLabel        = "cloud.google.com/gke-nodepool"
	gkeAcceleratorLabel = "cloud.google.com/gke-accelerator"
	gkeSandboxLabel     = "sandbox.gke.io/runtime"
	gkeDefaultPool      = "default-pool"
)

var googleZoneSuffix = regexp.MustCompile(`-[a-z]$`)

// A gkePool is a pool's own resource, or its block in the resource of its cluster.
type gkePool struct {
	*terraform.Value
	name     declaredName
	resource terraform.Resource
	// before is the pool as it is ahead of a plan. cluster is its cluster, if the root module has just one.
	before, cluster *terraform.Value
}

func newGKEPool(values, before *terraform.Value, r terraform.Resource) gkePool {
	return gkePool{Value: values, name: nameOf(values), resource: r, before: before}
}

func (p gkePool) config() *terraform.Value { return p.Block("node_config") }

// accelerator is nil for a pool without GPUs, and may be unknown.
func (p gkePool) accelerator() *terraform.Value {
	if block := p.config().Block("guest_accelerator"); block.Get("count").Text() != "0" {
		return block
	}
	return nil
}

func (p gkePool) hasGPU() bool {
	return p.accelerator().IsMap() && !p.accelerator().Get("count").Unknown()
}

func readTerraformGKE(l *loader, root *terraformRoot) {
	var pools []gkePool
	for _, r := range root.ofType(gkePoolType) {
		pools = append(pools, newGKEPool(r.Value, r.Before, r))
	}
	clusters := root.ofType(gkeClusterType)
	for _, cluster := range clusters {
		l.implied.addProvider(model.GKE)
		l.implied.addVersion(cmp.Or(cluster.Get("master_version").Text(), cluster.Get("min_master_version").Text()))
		if cluster.Get("enable_autopilot").IsTrue() {
			l.notes.addToReports("%s is an Autopilot cluster, which declares no nodes", cluster.Address)
			continue
		}
		addAutoProvisionedGKEPool(l, cluster, pools)
		pools = append(pools, poolsInCluster(root, cluster)...)
	}
	var names []declaredName
	for _, p := range pools {
		names = append(names, p.name)
	}
	hasPoolWithoutGPU := slices.ContainsFunc(pools, func(p gkePool) bool {
		return p.accelerator() == nil && p.resource.Uncertainty.Cause == ""
	})
	for _, p := range pools {
		if len(clusters) == 1 {
			p.cluster = clusters[0].Value
		}
		readGKEPool(l, p, p.name.choice(names), hasPoolWithoutGPU)
	}
}

func addAutoProvisionedGKEPool(l *loader, cluster terraform.Resource, others []gkePool) {
	autoscaling := cluster.Block("cluster_autoscaling")
	switches := []*terraform.Value{
		autoscaling.Get("enabled"), autoscaling.Get("default_compute_class_enabled"), cluster.Get("enable_autopilot"),
	}
	if !slices.ContainsFunc(switches, mayBeTrue) {
		return
	}
	pool := newOpenPool(l, "auto-provisioned", cluster.Declared)
	verb := "may provision"
	if slices.ContainsFunc(switches, (*terraform.Value).IsTrue) {
		verb = "provisions"
	}
	l.notes.addToReports("%s %s pools by itself, so the pool %s may have any label", cluster.Address, verb, pool.Name)
	name := anyValue
	for _, other := range others {
		if exact := other.name.exact.Text(); exact != "" {
			name.Except = append(name.Except, exact)
		}
	}
	setChoice(pool, gkePoolLabel, name)
	setLabel(pool, corev1.LabelOSStable, "linux")
	l.addDefinition(pool, terraformSource)
}

// poolsInCluster returns the pools that are declared inside a cluster's resource. In a state or a plan, that list
// also has the pools that are resources of their own now, even those that the plan deletes. They are left out.
func poolsInCluster(root *terraformRoot, cluster terraform.Resource) []gkePool {
	var pools []gkePool
	for _, block := range cluster.PossibleBlocks("node_pool") {
		r := cluster
		r.Uncertainty = cmp.Or(r.Uncertainty, block.Uncertainty)
		if root.isSource {
			r.Declared = block.Pos()
		}
		before := blockNamed(cluster.Before.Get("node_pool"), block.Get("name").Text())
		pools = append(pools, newGKEPool(block.Value, before, r))
	}
	listed := cluster.Blocks("node_pool")
	if len(listed.Items()) == 0 && (root.isSource || !listed.IsList()) {
		pool := newGKEPool(cluster.Value, cluster.Before, cluster)
		pool.name = declaredName{exact: terraform.String(gkeDefaultPool)}
		pools = append(pools, pool)
	}
	var leftOut []string
	if cluster.Get("remove_default_node_pool").IsTrue() {
		leftOut = append(leftOut, gkeDefaultPool)
	}
	for _, r := range slices.Concat(root.resources, root.deleted) {
		if r.Type == gkePoolType && !root.isSource {
			leftOut = append(leftOut, r.Get("name").Text(), r.Before.Get("name").Text())
		}
	}
	return slices.DeleteFunc(pools, func(p gkePool) bool {
		if p.Unknown() {
			// A plan does not know the list of a cluster that it creates, unless it has blocks.
			return !root.isSource
		}
		return p.name.short() != "" && slices.Contains(leftOut, p.name.short())
	})
}

func blockNamed(blocks *terraform.Value, name string) *terraform.Value {
	for _, block := range blocks.Items() {
		if block.Get("name").Text() == name {
			return block
		}
	}
	return nil
}

func readGKEPool(l *loader, p gkePool, name model.LabelChoice, hasPoolWithoutGPU bool) {
	l.implied.addProvider(model.GKE)
	l.implied.addVersion(p.Get("version").Text())
	pool := newTerraformPool(l, p.resource, p.name.short(), p.maxNodes())
	addTerraformLabels(l, pool, p.config().Get("labels"))
	setChoice(pool, gkePoolLabel, name)
	p.addLabels(pool)
	addTaints(pool, terraformTaints(l, pool.Name, p.config().Blocks("taint"))...)
	if effective := p.config().Get("effective_taints"); effective.IsList() {
		// A plan does not compute this list again. What the taint blocks had before is gone unless they keep it.
		managed := terraformTaints(l, pool.Name, p.before.Block("node_config").Get("taint"))
		for _, taint := range terraformTaints(l, pool.Name, effective) {
			if findTaint(managed, taint.Taint) == nil {
				addTaints(pool, taint)
			}
		}
	} else if p.hasGPU() && hasPoolWithoutGPU {
		// GKE taints a GPU pool only if the cluster also has a pool without GPUs.
		addTaints(pool, noSchedule(gpuResource, "present", pool.Pos))
	}
	p.addTaints(pool)
	l.addDefinition(pool, terraformSource)
}

// zones are the pool's own, or else its cluster's. A zonal cluster does not list its own zone.
func (p gkePool) zones() model.LabelChoice {
	if own := p.Get("node_locations"); p.Value != p.cluster && (len(own.Items()) > 0 || !own.Exact()) {
		return choiceFrom(own)
	}
	location := p.cluster.Get("location").Text()
	others := p.cluster.Get("node_locations")
	switch {
	case location == "" || !others.Exact():
		return anyValue
	case googleZoneSuffix.MatchString(location):
		return oneOfOrAny(distinct(append(textsOf(others), location))...)
	}
	return choiceFrom(others)
}

// maxNodes returns the most nodes of the pool. GKE's counts are for each zone, except total_max_node_count.
func (p gkePool) maxNodes() int {
	autoscaling := p.Block("autoscaling")
	if total := autoscaling.Get("total_max_node_count"); countFrom(total) > 0 || total.Unknown() {
		return countFrom(total)
	}
	perZone := countFrom(autoscaling.Get("max_node_count"))
	if autoscaling == nil && !p.Get("node_count").Unknown() && !p.Get("initial_node_count").Unknown() {
		perZone = max(countFrom(p.Get("node_count")), countFrom(p.Get("initial_node_count")))
	}
	zones := p.zones()
	switch {
	case perZone == 0:
		return 0
	case perZone == model.Unbounded || zones.Any:
		return model.Unbounded
	}
	return perZone * len(zones.Values)
}

func (p gkePool) addLabels(pool *model.Node) {
	config := p.config()
	machine := choiceFrom(config.Get("machine_type"), "e2-medium")
	setDefault(pool, corev1.LabelInstanceTypeStable, machine)
	setDefault(pool, corev1.LabelTopologyZone, p.zones())
	location := cmp.Or(p.resource.Get("location").Text(), p.cluster.Get("location").Text())
	setDefault(pool, corev1.LabelTopologyRegion, oneOfOrAny(googleZoneSuffix.ReplaceAllString(location, "")))
	family, _, _ := strings.Cut(strings.Join(machine.Values, ""), "-")
	if family != "" && family != "custom" {
		setLabel(pool, "cloud.google.com/machine-family", family)
	}
	if limits, _ := instancetype.Match(pool.Label); limits.Arch == "arm64" {
		setLabel(pool, corev1.LabelArchStable, "arm64")
	}
	allowWindows(pool, config.Get("image_type"))
	// Machines of the A and G families have GPUs even if the pool asks for none.
	mayIncludeGPU := family == "" || family[0] == 'a' || family[0] == 'g'
	switch {
	case p.accelerator().IsMap():
		setChoice(pool, gkeAcceleratorLabel, choiceFrom(p.accelerator().Get("type")))
	case !mayIncludeGPU && p.accelerator() == nil:
		setDefault(pool, gkeAcceleratorLabel, absent)
	}
	sandbox := config.Block("sandbox_config")
	labelIf(pool, gkeSandboxLabel, "gvisor", sandbox, sandbox != nil)
	for _, kind := range []string{"spot", "preemptible"} {
		labelIf(pool, "cloud.google.com/gke-"+kind, "true", config.Get(kind), config.Get(kind).IsTrue())
	}
	addCloudLabels(pool, googleLabels)
}

// addTaints adds the taints that GKE puts on every Arm, gVisor and Windows pool.
func (p gkePool) addTaints(pool *model.Node) {
	armBehavior := p.config().Block("taint_config").Get("architecture_taint_behavior")
	if pool.Labels[corev1.LabelArchStable] == "arm64" && !choiceFrom(armBehavior, "ARM").Allows("NONE") {
		addTaints(pool, noSchedule(corev1.LabelArchStable, "arm64", pool.Pos))
	}
	if pool.Labels[gkeSandboxLabel] == "gvisor" {
		addTaints(pool, noSchedule(gkeSandboxLabel, "gvisor", pool.Pos))
	}
	if pool.Labels[corev1.LabelOSStable] == "windows" {
		addTaints(pool, noSchedule("node.kubernetes.io/os", "windows", pool.Pos))
	}
}
