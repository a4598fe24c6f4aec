package inventory

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	formatVersion = "1"
	nativeSource  = "inventory"
)

var (
	inventoryKeys = []string{
		"version", "kubernetesVersion", "apiVersions", "lateLabels", "complete", "storageComplete", "provider",
		"admission", "nodes", "pools",
	}
	nodeKeys = []string{"name", "labels", "taints", "capacity", "reserved", "lateLabels", "unschedulable", "ready"}
	poolKeys = []string{
		"name", "labels", "taints", "capacity", "reserved", "lateLabels", "daemonSetLabels", "maxNodes",
	}
	choiceKeys = []string{"values", "except", "above", "below", "optional"}
	// basicResources count as unbounded if a capacity leaves them out.
	basicResources = []string{"cpu", "memory", "pods", "ephemeral-storage"}
)

// readNative reads a document in schedlint's own format.
func readNative(l *loader, root *yamldoc.Node) {
	// The version is checked first, because a newer format may have keys that this release does not know.
	if version := l.Text(root, "version"); version != "" && version != formatVersion {
		l.Fail(root.Get("version"), "this schedlint reads version %s of the inventory format, not %q; "+
			"upgrade schedlint, or write kubernetesVersion if the cluster's version is meant", formatVersion, version)
	}
	l.CheckKeys(root, "the inventory", inventoryKeys)
	l.stated.read(l.reader, root)
	for _, entry := range l.Maps(root.Get("admission"), "inject") {
		l.injections = append(l.injections, l.injection(entry))
	}
	// Nodes and pools keep the order in which they are written.
	for key := range root.Entries() {
		switch key.Text {
		case "nodes":
			for _, entry := range l.Maps(root, "nodes") {
				l.addNode(l.nativeNode(entry), nativeSource)
			}
		case "pools":
			for _, entry := range l.Maps(root, "pools") {
				l.addNode(l.nativePool(entry), nativeSource)
			}
		}
	}
}

func (r *reader) nativeNode(entry *yamldoc.Node) *model.Node {
	r.CheckKeys(entry, "a node", nodeKeys)
	node := newNode(r.Required(entry, "name", "a node"), entry.Pos)
	r.readNativeFields(node, entry)
	return node
}

func (r *reader) nativePool(entry *yamldoc.Node) *model.Node {
	r.CheckKeys(entry, "a pool", poolKeys)
	name := r.Required(entry, "name", "a pool")
	pool := newPool(name, entry.Pos, r.nodeCount(entry, "maxNodes", model.Unbounded))
	r.readNativeFields(pool, entry)
	pool.DaemonSetLabels = r.Texts(entry, "daemonSetLabels")
	pool.Taints = slices.DeleteFunc(pool.Taints, isAddOnStartupTaint)
	return pool
}

// isAddOnStartupTaint reports whether an add-on removes the taint once a new node is ready.
func isAddOnStartupTaint(taint model.Taint) bool {
	return taint.Transient() && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
}

// readNativeFields reads the fields that nodes and pools have in common.
func (r *reader) readNativeFields(node *model.Node, entry *yamldoc.Node) {
	for key, value := range r.Map(entry, "labels").Entries() {
		r.readNativeLabel(node, key, value)
	}
	addKubeletLabels(node)
	node.LateLabels = r.Texts(entry, "lateLabels")
	node.Capacity = r.nativeResources(entry, "capacity")
	node.Reserved = r.nativeResources(entry, "reserved")
	r.readNativeTaints(node, entry)
}

func (r *reader) readNativeLabel(node *model.Node, key, value *yamldoc.Node) {
	isSingle := value.IsNull() || value.IsScalar()
	if isSingle && value.Text != "*" {
		r.checkLabel(key.Pos, key.Text, value.Str())
		node.Labels[key.Text] = value.Str()
		return
	}
	if !node.Pool {
		r.Fail(key, "the label %s must have one value on a node; only a pool may list several or say \"*\"", key.Text)
	}
	choice := r.nativeChoice(key.Text, value)
	r.checkLabel(key.Pos, key.Text, slices.Concat(choice.Values, choice.Except)...)
	setChoice(node, key.Text, choice)
}

func (r *reader) nativeChoice(key string, n *yamldoc.Node) model.LabelChoice {
	choice := model.LabelChoice{}
	values := n
	if n.Is(yamldoc.Map) {
		r.CheckKeys(n, "the label "+key, choiceKeys)
		choice = model.LabelChoice{
			Except:   r.Texts(n, "except"),
			Above:    r.Integer(n, "above"),
			Below:    r.Integer(n, "below"),
			Optional: r.Bool(n, "optional", false),
		}
		values = n.Get("values")
		hasValues := r.Expect(values, yamldoc.List, "values")
		hasLimits := choice.Except != nil || choice.Above != nil || choice.Below != nil
		if hasValues && hasLimits {
			r.Fail(n, "the label %s may have values, or except, above and below, but not both", key)
		}
	}
	for _, item := range values.Items() {
		choice.Values = append(choice.Values, r.Scalar(item, "the value of a label"))
	}
	switch {
	case !values.Is(yamldoc.List) || slices.Contains(choice.Values, "*"):
		choice.Any = true
		choice.Values = nil
	case len(choice.Values) == 0 && !choice.Optional:
		r.Fail(n, "the label %s needs at least one value", key)
	}
	return choice
}

func (r *reader) readNativeTaints(node *model.Node, entry *yamldoc.Node) {
	for _, item := range entry.Get("taints").Items() {
		// A map with one entry may be a taint with a space after its colon, which has a better message.
		if item.Is(yamldoc.Map) && len(item.Content) > 2 {
			r.CheckKeys(item, "a taint", taintKeys)
		}
	}
	for _, taint := range r.taints(entry, "taints") {
		if first := findTaint(node.Taints, taint.Taint); first != nil && first.Value != taint.Value {
			r.FailAt(taint.Pos, "a node cannot have both %s and %s: each key and effect has one value", first, taint)
		}
		addTaints(node, taint)
	}
	node.Unschedulable = r.Bool(entry, "unschedulable", false)
	if node.Unschedulable {
		addTaints(node, noSchedule(corev1.TaintNodeUnschedulable, "", entry.Get("unschedulable").Pos))
	}
	if !r.Bool(entry, "ready", true) {
		taint := noSchedule(corev1.TaintNodeNotReady, "", entry.Get("ready").Pos)
		addTaints(node, taint)
		taint.Effect = corev1.TaintEffectNoExecute
		addTaints(node, taint)
	}
}

// nativeResources refuses a name such as "mem" or "gpu", which no pod can ask for.
func (r *reader) nativeResources(entry *yamldoc.Node, section string) corev1.ResourceList {
	for key := range entry.Get(section).Entries() {
		if !isResourceName(key.Text) {
			r.Fail(key, "unknown resource %q in %s; did you mean %q? "+
				"The resources are %s, hugepages-SIZE, and DOMAIN/NAME such as nvidia.com/gpu",
				key.Text, section, nearestResource(key.Text), strings.Join(basicResources, ", "))
		}
	}
	return r.resourceList(entry, section)
}

func nearestResource(name string) string {
	if strings.Contains(strings.ToLower(name), "gpu") {
		return gpuResource
	}
	for _, basic := range basicResources {
		if name != "" && strings.Contains(basic, strings.ToLower(name)) {
			return basic
		}
	}
	return spelling.Nearest(name, basicResources)
}

func isResourceName(name string) bool {
	return slices.Contains(basicResources, name) || strings.Contains(name, "/") ||
		strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) ||
		strings.HasPrefix(name, corev1.ResourceAttachableVolumesPrefix)
}
