package inventory

import (
	"slices"
	"strconv"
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
		"version", "kubernetesVersion", "apiVersions", "lateLabels", "storageComplete", "provider", "admission", "nodes", "pools",
	}
	nodeKeys   = []string{"name", "labels", "taints", "capacity", "reserved", "lateLabels", "unschedulable", "ready"}
	poolKeys   = []string{"name", "labels", "taints", "capacity", "reserved", "lateLabels", "maxNodes"}
	choiceKeys = []string{"values", "except", "above", "below", "optional"}
	// basicResources are unbounded where a capacity leaves them out.
	basicResources = []string{"cpu", "memory", "pods", "ephemeral-storage"}
)

func (l *loader) readNative(root *yamldoc.Node) {
	// A newer format has keys that this one lacks, so its version is the thing to complain of.
	if version := l.text(root, "version"); version != "" && version != formatVersion {
		l.fail(root.Get("version"), "this schedlint reads version %s of the inventory format, not %q; "+
			"upgrade schedlint, or write kubernetesVersion if the cluster's version is meant", formatVersion, version)
	}
	l.only(root, "the inventory", inventoryKeys)
	l.readSettings(root)
	for key := range root.Entries() {
		if key.Text == "nodes" || key.Text == "pools" {
			for _, entry := range l.maps(root, key.Text) {
				l.add(withoutStartupTaints(l.nativeEntry(entry, key.Text == "pools")), nativeSource)
			}
		}
	}
}

func (l *loader) readSettings(root *yamldoc.Node) {
	inventory := l.inventory
	if l.states(root, "kubernetesVersion") {
		inventory.KubernetesVersion = l.text(root, "kubernetesVersion")
		if !versionPattern.MatchString(inventory.KubernetesVersion) {
			l.fail(root.Get("kubernetesVersion"), "kubernetesVersion must be like 1.34 or v1.34.3, not %q", inventory.KubernetesVersion)
		}
	}
	if l.states(root, "provider") {
		inventory.Provider = model.Provider(l.oneOf(root, "provider", string(model.EKS), string(model.GKE), string(model.AKS)))
	}
	if l.states(root, "storageComplete") {
		inventory.StorageComplete = l.flag(root, "storageComplete", false)
	}
	inventory.APIVersions = append(inventory.APIVersions, l.texts(root, "apiVersions")...)
	inventory.LateLabels = append(inventory.LateLabels, l.texts(root, "lateLabels")...)
	l.statedLateLabels = l.statedLateLabels || !root.Get("lateLabels").IsNull()
	l.readAdmission(root)
}

// states reports whether a document sets a single-valued key, and refuses one that contradicts another.
func (l *loader) states(root *yamldoc.Node, keys ...string) bool {
	value := root.Get(keys...)
	name := strings.Join(keys, ".")
	if value.IsNull() {
		return false
	}
	first := l.settings[name]
	switch {
	case first == nil:
		l.settings[name] = value
	case first.IsTrue() != value.IsTrue() || value.Kind != yamldoc.Bool && first.Text != value.Text:
		l.fail(value, "%s is %q here but %q at %s; the files of one inventory describe one cluster", name, value.Text, first.Text, first.Pos)
	}
	return true
}

// withoutStartupTaints rids a pool of the taints that an add-on lifts once a new node is ready.
func withoutStartupTaints(node *model.Node) *model.Node {
	if node.Pool {
		node.Taints = slices.DeleteFunc(node.Taints, func(taint model.Taint) bool {
			return taint.Transient() && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
		})
	}
	return node
}

func (r *reader) nativeEntry(entry *yamldoc.Node, isPool bool) *model.Node {
	var node *model.Node
	if isPool {
		r.only(entry, "a pool", poolKeys)
		node = newPool(r.required(entry, "name", "a pool"), entry.Pos, r.count(entry, model.Unbounded, "maxNodes"))
	} else {
		r.only(entry, "a node", nodeKeys)
		node = newNode(r.required(entry, "name", "a node"), entry.Pos)
	}
	for key, value := range r.section(entry, "labels").Entries() {
		r.nativeLabel(node, key, value)
	}
	addKubeletLabels(node)
	node.LateLabels = r.texts(entry, "lateLabels")
	node.Capacity = r.nativeResources(entry, "capacity")
	node.Reserved = r.nativeResources(entry, "reserved")
	r.nativeTaints(node, entry)
	return node
}

func (r *reader) nativeLabel(node *model.Node, key, value *yamldoc.Node) {
	if value.Kind < yamldoc.List && value.Text != "*" {
		r.checkLabel(key.Pos, key.Text, value.Str())
		node.Labels[key.Text] = value.Str()
		return
	}
	if !node.Pool {
		r.fail(key, "the label %s must have one value on a node; only a pool may list several or say \"*\"", key.Text)
	}
	choice := r.nativeChoice(key.Text, value)
	r.checkLabel(key.Pos, key.Text, slices.Concat(choice.Values, choice.Except)...)
	setChoice(node, key.Text, choice)
}

func (r *reader) nativeChoice(key string, n *yamldoc.Node) model.LabelChoice {
	choice := model.LabelChoice{}
	values := n
	if n.Is(yamldoc.Map) {
		r.only(n, "the label "+key, choiceKeys)
		choice = model.LabelChoice{
			Except: r.texts(n, "except"), Above: r.bound(n, "above"), Below: r.bound(n, "below"), Optional: r.flag(n, "optional", false),
		}
		values = n.Get("values")
		if r.expect(values, yamldoc.List, "values") && (choice.Except != nil || choice.Above != nil || choice.Below != nil) {
			r.fail(n, "the label %s may have values, or except, above and below, but not both", key)
		}
	}
	for _, item := range values.Items() {
		choice.Values = append(choice.Values, r.scalar(item, "the value of a label"))
	}
	switch {
	case !values.Is(yamldoc.List) || slices.Contains(choice.Values, "*"):
		choice.Any = true
		choice.Values = nil
	case len(choice.Values) == 0 && !choice.Optional:
		r.fail(n, "the label %s needs at least one value", key)
	}
	return choice
}

func (r *reader) bound(parent *yamldoc.Node, key string) *int64 {
	if parent.Get(key).IsNull() {
		return nil
	}
	number, err := strconv.ParseInt(r.text(parent, key), 10, 64)
	if err != nil {
		r.fail(parent.Get(key), "%s must be a whole number, not %q", key, parent.Get(key).Text)
	}
	return &number
}

func (r *reader) nativeTaints(node *model.Node, entry *yamldoc.Node) {
	for _, item := range entry.Get("taints").Items() {
		if len(item.Content) > 2 {
			r.only(item, "a taint", taintKeys)
		}
	}
	for _, taint := range r.taints(entry, "taints") {
		if first := findTaint(node.Taints, taint.Taint); first != nil && first.Value != taint.Value {
			r.failAt(taint.Pos, "a node cannot have both %s and %s: each key and effect has one value", first, taint)
		}
		addTaints(node, taint)
	}
	node.Unschedulable = r.flag(entry, "unschedulable", false)
	if node.Unschedulable {
		addTaints(node, noSchedule(corev1.TaintNodeUnschedulable, "", entry.Get("unschedulable").Pos))
	}
	if !r.flag(entry, "ready", true) {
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
			r.fail(key, "unknown resource %q in %s; the nearest valid key is %q (valid: %s, hugepages-SIZE, or DOMAIN/NAME such as nvidia.com/gpu)",
				key.Text, section, nearestResource(key.Text), strings.Join(basicResources, ", "))
		}
	}
	return r.resourceList(entry, section)
}

func nearestResource(name string) string {
	if strings.Contains(strings.ToLower(name), "gpu") {
		return "nvidia.com/gpu"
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
		strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) || strings.HasPrefix(name, corev1.ResourceAttachableVolumesPrefix)
}

// resourceList is nil only where the section is absent.
func (r *reader) resourceList(parent *yamldoc.Node, section string) corev1.ResourceList {
	n := r.section(parent, section)
	if n == nil {
		return nil
	}
	resources := make(corev1.ResourceList, len(n.Content)/2)
	for key, value := range n.Entries() {
		quantity, err := value.Quantity()
		switch {
		case err != nil:
			r.fail(key, "%s.%s %v", section, key.Text, err)
		case quantity.Sign() < 0:
			r.fail(key, "%s.%s must not be negative", section, key.Text)
		}
		resources[corev1.ResourceName(key.Text)] = quantity
	}
	return resources
}
