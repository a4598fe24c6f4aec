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
	// nvidiaInstanceType matches the EC2 families with NVIDIA GPUs. G4ad is left out, because its GPUs are AMD's.
	nvidiaInstanceType = regexp.MustCompile(`^(p\d|gr?[235-9]|g4dn)`)
	// kopsLabels depend on the cloud, on the version of kOps or on how a machine was bought.
	kopsLabels = []string{"kops.k8s.io/kops-controller-pki", "kubernetes.io/role", rolePrefix + "spot-worker"}
)

var kopsImporter = importer{
	kinds:  objectReaders{{kopsGroup, "InstanceGroup"}: readInstanceGroup},
	allows: func(_ *input, object *model.Object) bool { return object.Group() == kopsGroup },
}

func readInstanceGroup(l *loader, object *model.Object) {
	spec := l.Map(object.Root(), "spec")
	clusterName := object.Root().Get("metadata", "labels", "kops.k8s.io/cluster").Str()
	cluster := l.input.find(kopsGroup, "Cluster", clusterName).Get("spec")
	l.implied.addVersion(cluster.Get("kubernetesVersion").Str())
	const defaultSize = 2
	pool := newPool(l.objectName(object), object.Pos, defaultSize)
	// The kubelet's settings come from several places. This list is applied from its end to its start.
	kubelets := []*yamldoc.Node{spec.Get("kubelet"), cluster.Get("kubelet")}
	switch l.OneOf(spec, "role", "Node", "Master", "ControlPlane", "APIServer", "Bastion") {
	case "Bastion":
		return
	case "Master", "ControlPlane":
		pool.MaxNodes = 1
		kubelets = append(kubelets, cluster.Get("masterKubelet"), cluster.Get("controlPlaneKubelet"))
		labelControlPlane(pool)
		addTaints(pool, noSchedule(controlPlaneRole, "", spec.Get("role").Pos))
	case "APIServer":
		setLabel(pool, rolePrefix+"api-server", "")
		addTaints(pool, noSchedule(rolePrefix+"api-server", "", spec.Get("role").Pos))
	default:
		setLabel(pool, rolePrefix+"node", "")
		if spec.Get("containerd", "gvisor", "enabled").IsTrue() {
			setLabel(pool, kopsGroup+"/gvisor", "1")
		}
	}
	if minSize := l.nodeCount(spec, "minSize", 0); minSize == model.Unbounded || minSize > pool.MaxNodes {
		pool.MaxNodes = minSize
	}
	pool.MaxNodes = l.nodeCount(spec, "maxSize", pool.MaxNodes)
	setLabel(pool, kopsGroupLabel, pool.Name)
	setChoice(pool, corev1.LabelTopologyZone, oneOfOrAny(kopsZones(l.reader, cluster, spec)...))
	readKopsMachines(l.reader, pool, cluster, spec)
	addTaints(pool, l.taints(spec, "taints")...)
	for _, kubelet := range slices.Backward(kubelets) {
		l.readLabels(pool, kubelet, "nodeLabels")
		addTaints(pool, l.taints(kubelet, "taints")...)
	}
	l.readLabels(pool, spec, "nodeLabels")
	addCloudLabels(pool, kopsLabels, awsLabels)
	l.addDefinition(pool, "kops")
}

// kopsZones returns the zones of an instance group. It gives "" for a subnet whose zone is not known.
func kopsZones(r *reader, cluster, spec *yamldoc.Node) []string {
	if zones := r.Texts(spec, "zones"); len(zones) > 0 {
		return zones
	}
	zoneOf := map[string]string{}
	for _, subnet := range cmp.Or(cluster.Get("subnets"), cluster.Get("networking", "subnets")).Items() {
		zoneOf[subnet.Get("name").Str()] = subnet.Get("zone").Str()
	}
	var zones []string
	for _, subnet := range r.Texts(spec, "subnets") {
		zones = append(zones, zoneOf[subnet])
	}
	return zones
}

func readKopsMachines(r *reader, pool *model.Node, cluster, spec *yamldoc.Node) {
	policy := r.Map(spec, "mixedInstancesPolicy")
	types := slices.Concat(commaSeparated(r.Text(spec, "machineType")), r.Texts(policy, "instances"))
	if r.Text(spec, "manager") == "Karpenter" {
		pool.MaxNodes = model.Unbounded
		types = nil
		pool.LateLabels = append(pool.LateLabels, karpenterGroup+"/*", karpenterAWS+"/*")
	}
	if policy.Get("instanceRequirements") != nil {
		types = nil
	}
	setChoice(pool, corev1.LabelInstanceTypeStable, oneOfOrAny(types...))
	enabled := cmp.Or(spec.Get("containerd", "nvidiaGPU", "enabled"), cluster.Get("containerd", "nvidiaGPU", "enabled"))
	withoutGPU := slices.DeleteFunc(slices.Clone(types), nvidiaInstanceType.MatchString)
	noneHasGPU := len(types) > 0 && len(withoutGPU) == len(types)
	allHaveGPU := len(types) > 0 && len(withoutGPU) == 0
	switch {
	case noneHasGPU:
	case enabled.IsTrue() && allHaveGPU:
		setLabel(pool, kopsGPULabel, "1")
		addTaints(pool, noSchedule(gpuResource, "", enabled.Pos))
	case enabled.IsTrue() || cluster == nil:
		pool.LateLabels = append(pool.LateLabels, kopsGPULabel)
	}
}
