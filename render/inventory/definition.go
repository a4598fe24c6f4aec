package inventory

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	rolePrefix       = "node-role.kubernetes.io/"
	controlPlaneRole = rolePrefix + "control-plane"
	gpuResource      = "nvidia.com/gpu"
)

// The keys that a cloud sets on its nodes and that no definition lists. A key among them that tells one
// pool from another is stated for each pool, if only as absent.
var (
	oldTopologyLabels = []string{"failure-domain.beta.kubernetes.io/*"}
	awsLabels         = []string{"k8s.io/cloud-provider-aws", "topology.k8s.aws/*", "vpc.amazonaws.com/*"}
	googleLabels      = []string{"cloud.google.com/*", "*.gke.io/*", "node.kubernetes.io/masq-agent-ds-ready"}
	azureLabels       = []string{
		"kubernetes.azure.com/*", "accelerator", "storageprofile", "storagetier", "kubernetes.io/role", rolePrefix + "agent",
	}
)

// define adds a node or pool that another tool will make.
func (l *loader) define(node *model.Node, source string) {
	// A node is rid of its start-up taints before it counts.
	node.Taints = slices.DeleteFunc(node.Taints, func(taint model.Taint) bool {
		if taint.Transient() {
			l.note("dropped the start-up taint %s", taint)
		}
		return taint.Transient()
	})
	if node.Pool {
		l.openPlaceholders(node)
	}
	addKubeletLabels(node)
	node.LateLabels = append(node.LateLabels, "beta.kubernetes.io/*")
	l.defined = append(l.defined, node)
	l.add(node, source)
}

// openPlaceholders lets a label be anything where its value is one that no node can have, such as the
// ${CLUSTER_NAME} of a file that is passed through envsubst.
func (l *loader) openPlaceholders(pool *model.Node) {
	invalid := func(value string) bool { return l.checkValue(value) != nil }
	for _, key := range labelKeys(pool) {
		choice, _ := choiceOf(pool, key)
		if slices.ContainsFunc(choice.Values, invalid) {
			l.note("%s: the value of the label %s is not known, so it may be anything", pool.Name, key)
			choice = model.LabelChoice{Any: true, Optional: choice.Optional}
		}
		choice.Except = slices.DeleteFunc(slices.Clone(choice.Except), invalid)
		setChoice(pool, key, choice)
	}
}

func labelKeys(node *model.Node) []string {
	return distinct(slices.AppendSeq(slices.Collect(maps.Keys(node.Labels)), maps.Keys(node.Choices)))
}

// addCloudLabels adds those that the machines of every cloud have, and the patterns of one cloud's own.
func addCloudLabels(pool *model.Node, own ...[]string) {
	for _, key := range []string{corev1.LabelInstanceTypeStable, corev1.LabelTopologyRegion, corev1.LabelTopologyZone} {
		defaultChoice(pool, key, anyValue)
	}
	pool.LateLabels = slices.Concat(pool.LateLabels, slices.Concat(own...), oldTopologyLabels)
}

// definedLabels sets the labels of a map in a definition.
func (r *reader) definedLabels(node *model.Node, parent *yamldoc.Node, name string) {
	for key, value := range r.section(parent, name).Entries() {
		r.definedLabel(node, key.Pos, key.Text, r.scalar(value, "the value of a label"))
	}
}

// definedLabel leaves the value of a pool's label to openPlaceholders.
func (r *reader) definedLabel(node *model.Node, pos yamldoc.Pos, key, value string) {
	r.checkLabel(pos, key)
	if !node.Pool {
		r.checkLabel(pos, key, value)
	}
	setLabel(node, key, value)
}

// labelText sets labels written as KEY=VALUE,KEY=VALUE.
func (r *reader) labelText(node *model.Node, n *yamldoc.Node) {
	for _, label := range commaSeparated(r.scalar(n, "a label")) {
		key, value, _ := strings.Cut(label, "=")
		r.definedLabel(node, n.Pos, key, value)
	}
}

// taintsText adds taints written as KEY=VALUE:EFFECT,KEY:EFFECT.
func (r *reader) taintsText(node *model.Node, n *yamldoc.Node) {
	for _, text := range commaSeparated(r.scalar(n, "a taint")) {
		addTaints(node, r.taintText(text, n.Pos))
	}
}

func commaSeparated(text string) []string {
	return strings.FieldsFunc(text, func(char rune) bool { return char == ',' || char == ' ' || char == '\n' })
}

// taintsOrMap adds a list of taints, or a map from each key to VALUE:EFFECT or to an effect alone.
func (r *reader) taintsOrMap(node *model.Node, parent *yamldoc.Node, name string) {
	if !parent.Get(name).Is(yamldoc.Map) {
		addTaints(node, r.taints(parent, name)...)
		return
	}
	for key, value := range parent.Get(name).Entries() {
		text := r.scalar(value, "the value and effect of a taint")
		if !strings.Contains(text, ":") {
			text = ":" + text
		}
		addTaints(node, r.taintText(key.Text+"="+text, key.Pos))
	}
}

// kubeletArgs reads the kubelet's flags, given as a map or as a list of names and values.
func (r *reader) kubeletArgs(node *model.Node, args *yamldoc.Node) {
	flag := func(name string, value *yamldoc.Node) {
		for _, n := range oneOrMany(value) {
			switch name {
			case "node-labels":
				r.labelText(node, n)
			case "register-with-taints":
				r.taintsText(node, n)
			}
		}
	}
	for name, value := range args.Entries() {
		flag(name.Text, value)
	}
	for _, arg := range args.Items() {
		flag(arg.Get("name").Str(), arg.Get("value"))
	}
}

func oneOrMany(n *yamldoc.Node) []*yamldoc.Node {
	if n.Is(yamldoc.List) || n.IsNull() {
		return n.Items()
	}
	return []*yamldoc.Node{n}
}

// nodeRegistration reads kubeadm's section of that name, and reports whether it states the taints, in
// which case a control plane does not get its usual one.
func (r *reader) nodeRegistration(node *model.Node, configuration *yamldoc.Node) (statesTaints bool) {
	registration := r.section(configuration, "nodeRegistration")
	r.kubeletArgs(node, registration.Get("kubeletExtraArgs"))
	addTaints(node, r.taints(registration, "taints")...)
	return !registration.Get("taints").IsNull()
}

func labelControlPlane(node *model.Node) {
	defaultChoice(node, controlPlaneRole, among(""))
	node.LateLabels = append(node.LateLabels, corev1.LabelNodeExcludeBalancers)
}

// imageTag returns the tag of a reference such as kindest/node:v1.34.0@sha256:0123.
func imageTag(image string) string {
	image, _, _ = strings.Cut(image, "@")
	return image[strings.LastIndexByte(image, ':')+1:]
}

// nameAfterFile names a pool whose source gives no name.
func (l *loader) nameAfterFile(file *yamldoc.File) string {
	base := path.Base(file.Name)
	return unusedName(cmp.Or(strings.TrimSuffix(base, path.Ext(base)), "nodes"), l.isTaken)
}

func (l *loader) isTaken(name string) bool { return l.names[name].node != nil }

func unusedName(wanted string, isTaken func(string) bool) string {
	name := wanted
	for i := 2; isTaken(name); i++ {
		name = wanted + "-" + strconv.Itoa(i)
	}
	return name
}
