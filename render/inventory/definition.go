package inventory

import (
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

// These are patterns of the keys that a cloud sets on its nodes and that no definition lists. They become late
// labels, which match any selector. So if such a key tells pools apart, an importer must state it for every
// pool, either with its value or as absent.
var (
	oldTopologyLabels = []string{"failure-domain.beta.kubernetes.io/*"}
	awsLabels         = []string{"k8s.io/cloud-provider-aws", "topology.k8s.aws/*", "vpc.amazonaws.com/*"}
	googleLabels      = []string{"cloud.google.com/*", "*.gke.io/*", "node.kubernetes.io/masq-agent-ds-ready"}
	azureLabels       = []string{
		"kubernetes.azure.com/*", "accelerator", "storageprofile", "storagetier", "kubernetes.io/role",
		rolePrefix + "agent",
	}
)

// addDefinition adds a node or pool that another tool will create, with the labels that its kubelet will set. The
// source names the tool.
func (l *loader) addDefinition(node *model.Node, source string) {
	// Start-up taints are gone by the time that a node takes pods.
	node.Taints = slices.DeleteFunc(node.Taints, func(taint model.Taint) bool {
		if taint.Transient() {
			l.notes.add("dropped the start-up taint %s", taint)
		}
		return taint.Transient()
	})
	if node.Pool {
		l.widenPlaceholders(node)
	}
	addKubeletLabels(node)
	node.LateLabels = append(node.LateLabels, "beta.kubernetes.io/*")
	l.nodes.defined = append(l.nodes.defined, node)
	l.addNode(node, source)
}

// widenPlaceholders lets a label have any value if its stated value is one that no node can have. An example is
// ${CLUSTER_NAME} in a file that is passed through envsubst.
func (l *loader) widenPlaceholders(pool *model.Node) {
	for _, key := range labelKeys(pool) {
		choice, _ := pool.Label(key)
		if slices.ContainsFunc(choice.Values, l.isInvalidValue) {
			l.notes.add("%s: the value of the label %s is not known, so it may be anything", pool.Name, key)
			choice = model.LabelChoice{Any: true, Optional: choice.Optional}
		}
		choice.Except = slices.DeleteFunc(slices.Clone(choice.Except), l.isInvalidValue)
		setChoice(pool, key, choice)
	}
}

// addCloudLabels adds the labels that machines have in every cloud. The given patterns become late labels.
func addCloudLabels(pool *model.Node, patterns ...[]string) {
	for _, key := range []string{corev1.LabelInstanceTypeStable, corev1.LabelTopologyRegion, corev1.LabelTopologyZone} {
		setDefault(pool, key, anyValue)
	}
	pool.LateLabels = slices.Concat(pool.LateLabels, slices.Concat(patterns...), oldTopologyLabels)
}

// readLabels sets the labels of a map in a definition.
func (r *reader) readLabels(node *model.Node, parent *yamldoc.Node, name string) {
	for key, value := range r.Map(parent, name).Entries() {
		r.readLabel(node, key.Pos, key.Text, r.Scalar(value, "the value of a label"))
	}
}

// readLabel sets one label. It does not check the value for a pool, where widenPlaceholders deals with invalid
// values.
func (r *reader) readLabel(node *model.Node, pos yamldoc.Pos, key, value string) {
	if r.readOpenLabel(node, pos, key, value) {
		return
	}
	r.checkLabel(pos, key)
	if !node.Pool {
		r.checkLabel(pos, key, value)
	}
	setLabel(node, key, value)
}

// readLabelText sets labels written as KEY=VALUE,KEY=VALUE.
func (r *reader) readLabelText(node *model.Node, n *yamldoc.Node) {
	for _, label := range commaSeparated(r.Scalar(n, "a label")) {
		key, value, _ := strings.Cut(label, "=")
		r.readLabel(node, n.Pos, key, value)
	}
}

// readTaintText adds taints written as KEY=VALUE:EFFECT,KEY:EFFECT.
func (r *reader) readTaintText(node *model.Node, n *yamldoc.Node) {
	for _, text := range commaSeparated(r.Scalar(n, "a taint")) {
		addTaints(node, r.taintFromText(text, n.Pos))
	}
}

func commaSeparated(text string) []string {
	isSeparator := func(char rune) bool { return char == ',' || char == ' ' || char == '\n' }
	return strings.FieldsFunc(simplifyPlaceholders(text), isSeparator)
}

// readTaintListOrMap adds a list of taints, or a map from each key to VALUE:EFFECT or to an effect alone.
func (r *reader) readTaintListOrMap(node *model.Node, parent *yamldoc.Node, name string) {
	if !parent.Get(name).Is(yamldoc.Map) {
		addTaints(node, r.taints(parent, name)...)
		return
	}
	for key, value := range parent.Get(name).Entries() {
		text := r.Scalar(value, "the value and effect of a taint")
		if !strings.Contains(simplifyPlaceholders(text), ":") {
			text = ":" + text
		}
		addTaints(node, r.taintFromText(key.Text+"="+text, key.Pos))
	}
}

// countOrUnbounded reads a number of nodes. Any other text, such as a placeholder, gives no bound.
func countOrUnbounded(text string) int {
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil || number < 0 {
		return model.Unbounded
	}
	return int(number)
}
