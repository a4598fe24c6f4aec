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
	clusterAPIGroup     = "cluster.x-k8s.io"
	maxSizeAnnotation   = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"
	scaleFromZeroPrefix = "capacity.cluster-autoscaler.kubernetes.io/"
)

var (
	// propagatedLabel matches the keys that Cluster API copies from a machine to its node.
	propagatedLabel = regexp.MustCompile(`^(node-role\.kubernetes\.io|` +
		`([^/]+\.)?(node-restriction\.kubernetes\.io|node\.cluster\.x-k8s\.io))/`)
	// unknownCloudLabels are the late labels of a machine that may run in any cloud, or in none.
	unknownCloudLabels = []string{
		corev1.LabelInstanceTypeStable, corev1.LabelTopologyRegion, corev1.LabelTopologyZone,
		"failure-domain.beta.kubernetes.io/*",
	}
)

var clusterAPIImporter = importer{
	kinds: objectReaders{
		{clusterAPIGroup, "MachineDeployment"}:                     readMachineGroup,
		{clusterAPIGroup, "MachinePool"}:                           readMachineGroup,
		{"controlplane." + clusterAPIGroup, "KubeadmControlPlane"}: readControlPlane,
	},
	allows: belongsToClusterAPI,
}

func belongsToClusterAPI(in *input, object *model.Object) bool {
	if object.Is("", "Secret") || object.Is("", "ConfigMap") {
		// Cluster API's templates include credentials and add-ons in these kinds.
		return slices.ContainsFunc(in.objects, func(o *model.Object) bool { return o.Group() == clusterAPIGroup })
	}
	return strings.HasSuffix(object.Group(), clusterAPIGroup)
}

// readMachineGroup reads a MachineDeployment or MachinePool with its bootstrap configuration.
func readMachineGroup(l *loader, object *model.Object) {
	spec := l.Map(object.Root(), "spec")
	annotations := l.Map(object.Root(), "metadata", "annotations")
	template := l.Map(spec, "template")
	maxNodes := clusterAPICount(annotations.Get(maxSizeAnnotation), spec.Get("replicas"))
	pool := newPool(l.objectName(object), object.Pos, maxNodes)
	ref := l.Map(template, "spec", "bootstrap", "configRef")
	kind := l.Text(ref, "kind")
	name := l.Text(ref, "name")
	bootstrap := l.input.find("bootstrap."+clusterAPIGroup, kind, name)
	if bootstrap != nil && strings.HasPrefix(kind, "Kubeadm") {
		kubeadm := cmp.Or(bootstrap.Get("spec", "template", "spec"), bootstrap.Get("spec"))
		l.readNodeRegistration(pool, kubeadm.Get("joinConfiguration"))
	} else {
		l.notes.addToReports(
			"%s: no kubeadm bootstrap configuration was given, so it may have any label, and taints may be missing",
			pool.Name,
		)
		pool.LateLabels = append(pool.LateLabels, "*")
	}
	// The scale-from-zero annotations only inform the autoscaler, and a real node may not match them. So their
	// labels are optional and their taints are left out.
	announced := newPool(pool.Name, pool.Pos, 0)
	l.readLabelText(announced, annotations.Get(scaleFromZeroPrefix+"labels"))
	for key, value := range announced.Labels {
		setDefault(pool, key, model.LabelChoice{Values: []string{value}, Optional: true})
	}
	if annotations.Get(scaleFromZeroPrefix+"taints") != nil {
		l.notes.addToReports(
			"%s: the annotation %staints puts no taint on a node, and is left out", pool.Name, scaleFromZeroPrefix,
		)
	}
	l.implied.addVersion(template.Get("spec", "version").Str())
	addMachinePool(l, pool, template)
}

func readControlPlane(l *loader, object *model.Object) {
	spec := l.Map(object.Root(), "spec")
	pool := newPool(l.objectName(object), object.Pos, clusterAPICount(spec.Get("replicas")))
	kubeadm := l.Map(spec, "kubeadmConfigSpec")
	// Only the very first machine uses initConfiguration. All that follow or replace it use joinConfiguration.
	configuration := cmp.Or(kubeadm.Get("joinConfiguration"), kubeadm.Get("initConfiguration"))
	statesTaints := l.readNodeRegistration(pool, configuration)
	if !statesTaints {
		addTaints(pool, noSchedule(controlPlaneRole, "", object.Pos))
	}
	labelControlPlane(pool)
	l.implied.addVersion(l.Text(spec, "version"))
	addMachinePool(l, pool, l.Map(spec, "machineTemplate"))
}

func addMachinePool(l *loader, pool *model.Node, template *yamldoc.Node) {
	for key, value := range l.Map(template, "metadata", "labels").Entries() {
		if propagatedLabel.MatchString(key.Text) {
			l.readLabel(pool, key.Pos, key.Text, value.Str())
		}
	}
	addTaints(pool, l.taints(l.Map(template, "spec"), "taints")...)
	readInfrastructure(l, pool, cmp.Or(template.Get("spec", "infrastructureRef"), template.Get("infrastructureRef")))
	pool.LateLabels = append(pool.LateLabels, unknownCloudLabels...)
	l.addDefinition(pool, "cluster-api")
}

// readInfrastructure takes the operating system and the instance type from a provider's template for machines.
func readInfrastructure(l *loader, pool *model.Node, ref *yamldoc.Node) {
	spec := l.input.find("infrastructure."+clusterAPIGroup, ref.Get("kind").Str(), ref.Get("name").Str()).Get("spec")
	machine := cmp.Or(spec.Get("template", "spec"), spec.Get("template"), spec)
	for _, system := range []*yamldoc.Node{machine.Get("osDisk", "osType"), machine.Get("osType"), machine.Get("os")} {
		if isWindowsImage(system.Str()) {
			labelWindows(pool)
		}
	}
	if instanceType := cmp.Or(machine.Get("instanceType"), machine.Get("vmSize")).Str(); instanceType != "" {
		setDefault(pool, corev1.LabelInstanceTypeStable, oneOf(instanceType))
	}
}

// clusterAPICount returns the first count that is stated, or 1. A count that is not a number is a template's
// variable, and gives no bound.
func clusterAPICount(counts ...*yamldoc.Node) int {
	if n := cmp.Or(counts...); n != nil {
		return countOrUnbounded(n.Text)
	}
	return 1
}
