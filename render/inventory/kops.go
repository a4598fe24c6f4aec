package inventory

import (
	"cmp"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	kopsGroup      = "kops.k8s.io"
	kopsGroupLabel = "kops.k8s.io/instancegroup"
	kopsGPULabel   = "kops.k8s.io/gpu"
)

var (
	// The G4ad family, whose GPUs are AMD's, is left out.
	nvidiaInstanceType = regexp.MustCompile(`^(p\d|gr?[235-9]|g4dn)`)
	// kopsLabels depend on the cloud, on the version of kOps or on how a machine was bought.
	kopsLabels = []string{"kops.k8s.io/kops-controller-pki", "kubernetes.io/role", rolePrefix + "spot-worker"}
)

func (l *loader) readInstanceGroup(object *model.Object) {
	spec := l.section(object.Root(), "spec")
	clusterName := object.Root().Get("metadata", "labels", "kops.k8s.io/cluster").Str()
	cluster := l.find("Cluster", clusterName, func(group string) bool { return group == kopsGroup }).Get("spec")
	l.implyVersion(cluster.Get("kubernetesVersion").Str())
	pool := newPool(l.objectName(object), object.Pos, 2)
	kubelets := []*yamldoc.Node{spec.Get("kubelet"), cluster.Get("kubelet")}
	switch l.oneOf(spec, "role", "Node", "Master", "ControlPlane", "APIServer", "Bastion") {
	case "Bastion":
		return
	case "Master", "ControlPlane":
		pool.MaxNodes = 1
		kubelets = append(kubelets, cluster.Get("masterKubelet"), cluster.Get("controlPlaneKubelet"))
		labelControlPlane(pool)
		addTaints(pool, noSchedule(controlPlaneRole, "", spec.Get("role").Pos))
	case "APIServer":
		setLabel(pool, rolePrefix+"api-server", "")
	default:
		setLabel(pool, rolePrefix+"node", "")
	}
	pool.MaxNodes = l.count(spec, max(pool.MaxNodes, l.count(spec, 0, "minSize")), "maxSize")
	setLabel(pool, kopsGroupLabel, pool.Name)
	setChoice(pool, corev1.LabelTopologyZone, amongKnown(l.kopsZones(cluster, spec)...))
	l.kopsMachines(pool, cluster, spec)
	addTaints(pool, l.taints(spec, "taints")...)
	for _, kubelet := range slices.Backward(kubelets) {
		l.definedLabels(pool, kubelet, "nodeLabels")
		addTaints(pool, l.taints(kubelet, "taints")...)
	}
	l.definedLabels(pool, spec, "nodeLabels")
	addCloudLabels(pool, kopsLabels, awsLabels)
	l.define(pool, "kops")
}

// kopsZones gives "" for a subnet whose zone is not known.
func (r *reader) kopsZones(cluster, spec *yamldoc.Node) []string {
	if zones := r.texts(spec, "zones"); len(zones) > 0 {
		return zones
	}
	zoneOf := map[string]string{}
	for _, subnet := range cmp.Or(cluster.Get("subnets"), cluster.Get("networking", "subnets")).Items() {
		zoneOf[subnet.Get("name").Str()] = subnet.Get("zone").Str()
	}
	var zones []string
	for _, subnet := range r.texts(spec, "subnets") {
		zones = append(zones, zoneOf[subnet])
	}
	return zones
}

func (r *reader) kopsMachines(pool *model.Node, cluster, spec *yamldoc.Node) {
	policy := r.section(spec, "mixedInstancesPolicy")
	types := slices.Concat(commaSeparated(r.text(spec, "machineType")), r.texts(policy, "instances"))
	if r.text(spec, "manager") == "Karpenter" {
		pool.MaxNodes = model.Unbounded
		types = nil
		pool.LateLabels = append(pool.LateLabels, karpenterGroup+"/*", karpenterAWS+"/*")
	}
	if policy.Get("instanceRequirements") != nil {
		types = nil
	}
	setChoice(pool, corev1.LabelInstanceTypeStable, amongKnown(types...))
	enabled := cmp.Or(spec.Get("containerd", "nvidiaGPU", "enabled"), cluster.Get("containerd", "nvidiaGPU", "enabled"))
	withoutGPU := slices.DeleteFunc(slices.Clone(types), nvidiaInstanceType.MatchString)
	switch {
	case len(types) > 0 && len(withoutGPU) == len(types):
	case enabled.IsTrue() && len(types) > 0 && len(withoutGPU) == 0:
		setLabel(pool, kopsGPULabel, "1")
		addTaints(pool, noSchedule(gpuResource, "", enabled.Pos))
	case enabled.IsTrue() || cluster == nil:
		pool.LateLabels = append(pool.LateLabels, kopsGPULabel)
	}
}
