package inventory

import (
	"cmp"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	clusterAPIGroup   = "cluster.x-k8s.io"
	maxSizeAnnotation = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"
	scaleFromZero     = "capacity.cluster-autoscaler.kubernetes.io/"
)

var (
	// propagatedLabel matches the keys that Cluster API copies from a machine to its node.
	propagatedLabel = regexp.MustCompile(`^(node-role\.kubernetes\.io|([^/]+\.)?(node-restriction\.kubernetes\.io|node\.cluster\.x-k8s\.io))/`)
	// unknownCloudLabels are for machines that may run in any cloud or in none.
	unknownCloudLabels = []string{
		corev1.LabelInstanceTypeStable, corev1.LabelTopologyRegion, corev1.LabelTopologyZone, "failure-domain.beta.kubernetes.io/*",
	}
)

// readMachines reads a MachineDeployment or MachinePool with its bootstrap configuration.
func (l *loader) readMachines(object *model.Object) {
	spec := l.section(object.Root(), "spec")
	annotations := l.section(object.Root(), "metadata", "annotations")
	template := l.section(spec, "template")
	pool := newPool(l.objectName(object), object.Pos, clusterAPICount(annotations.Get(maxSizeAnnotation), spec.Get("replicas")))
	ref := l.section(template, "spec", "bootstrap", "configRef")
	kind := l.text(ref, "kind")
	name := l.text(ref, "name")
	if bootstrap := l.find(kind, name, func(group string) bool { return group == "bootstrap."+clusterAPIGroup }); bootstrap != nil && strings.HasPrefix(kind, "Kubeadm") {
		l.nodeRegistration(pool, cmp.Or(bootstrap.Get("spec", "template", "spec"), bootstrap.Get("spec")).Get("joinConfiguration"))
	} else {
		l.caveat("%s: no kubeadm bootstrap configuration was given, so it may have any label, and taints may be missing", pool.Name)
		pool.LateLabels = append(pool.LateLabels, "*")
	}
	// These annotations only inform the autoscaler. They may widen what a node can take, never narrow it.
	promised := newPool(pool.Name, pool.Pos, 0)
	l.labelText(promised, annotations.Get(scaleFromZero+"labels"))
	for key, value := range promised.Labels {
		defaultChoice(pool, key, model.LabelChoice{Values: []string{value}, Optional: true})
	}
	if annotations.Get(scaleFromZero+"taints") != nil {
		l.caveat("%s: the annotation %staints puts no taint on a node, and is left out", pool.Name, scaleFromZero)
	}
	l.implyVersion(template.Get("spec", "version").Str())
	l.defineMachines(pool, template)
}

func (l *loader) readControlPlane(object *model.Object) {
	spec := l.section(object.Root(), "spec")
	pool := newPool(l.objectName(object), object.Pos, clusterAPICount(spec.Get("replicas")))
	kubeadm := l.section(spec, "kubeadmConfigSpec")
	// The first machine stays only until it is replaced, and all later ones join.
	if !l.nodeRegistration(pool, cmp.Or(kubeadm.Get("joinConfiguration"), kubeadm.Get("initConfiguration"))) {
		addTaints(pool, noSchedule(controlPlaneRole, "", object.Pos))
	}
	labelControlPlane(pool)
	l.implyVersion(l.text(spec, "version"))
	l.defineMachines(pool, l.section(spec, "machineTemplate"))
}

func (l *loader) defineMachines(pool *model.Node, template *yamldoc.Node) {
	for key, value := range l.section(template, "metadata", "labels").Entries() {
		if propagatedLabel.MatchString(key.Text) {
			l.definedLabel(pool, key.Pos, key.Text, value.Str())
		}
	}
	addTaints(pool, l.taints(l.section(template, "spec"), "taints")...)
	pool.LateLabels = append(pool.LateLabels, unknownCloudLabels...)
	l.define(pool, "cluster-api")
}

// clusterAPICount takes the first that is stated. One that is not a number is a template's variable.
func clusterAPICount(counts ...*yamldoc.Node) int {
	if n := cmp.Or(counts...); n != nil {
		return countOrUnbounded(n.Text)
	}
	return 1
}
