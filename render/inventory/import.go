package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
)

// Import writes the sources as one short inventory in schedlint's own format, which stays the same
// while nodes come and go. The notes say what was dropped, widened or assumed.
func Import(sources []*yamldoc.File) (text string, notes []string, err error) {
	l, err := load(sources)
	if err != nil {
		return "", nil, err
	}
	nodes := l.condense()
	var w writer
	w.line("version: " + formatVersion)
	shared := sharedLateLabels(nodes)
	w.settings(l.inventory, shared)
	w.entries("nodes", slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool { return node.Pool }), shared)
	w.entries("pools", slices.DeleteFunc(nodes, func(node *model.Node) bool { return !node.Pool }), shared)
	for _, object := range l.resources {
		w.WriteString("---\n" + yamledit.Block(stable(object)))
	}
	// A Node object is taken unchecked, and may hold what the format refuses.
	if _, err := Load([]*yamldoc.File{{Name: "the imported inventory", Text: w.String(), Rendered: true}}); err != nil {
		return "", nil, err
	}
	return w.String(), l.notes, nil
}

func sharedLateLabels(nodes []*model.Node) []string {
	return slices.DeleteFunc(slices.Clone(nodes[0].LateLabels), func(pattern string) bool {
		return slices.ContainsFunc(nodes, func(node *model.Node) bool { return !slices.Contains(node.LateLabels, pattern) })
	})
}

type writer struct{ strings.Builder }

func (w *writer) line(text string) { w.WriteString(text + "\n") }

func quoted(text string) string { return yamledit.Flow(textNode(text)) }

func textNode(text string) *yamldoc.Node { return yamldoc.FromValue(text, yamldoc.Pos{}) }

func quotedAll(texts []string) []string {
	var all []string
	for _, text := range texts {
		all = append(all, quoted(text))
	}
	return all
}

// list writes a key with a list in flow style, folded to the width of a screen, unless it is empty.
func (w *writer) list(indent, key string, items []string) {
	const width = 100
	if len(items) == 0 {
		return
	}
	line := indent + key + ": [" + quoted(items[0])
	for _, item := range quotedAll(items[1:]) {
		if len(line)+len(item)+len(", ]") > width {
			w.line(line + ",")
			line = indent + "  " + item
		} else {
			line += ", " + item
		}
	}
	w.line(line + "]")
}

func (w *writer) settings(inventory *model.Inventory, sharedLateLabels []string) {
	if inventory.KubernetesVersion != "" {
		w.line("kubernetesVersion: " + strconv.Quote(inventory.KubernetesVersion))
	}
	if inventory.Provider != "" {
		w.line("provider: " + string(inventory.Provider))
	}
	if inventory.StorageComplete {
		w.line("storageComplete: true")
	}
	w.list("", "apiVersions", inventory.APIVersions)
	w.list("", "lateLabels", distinct(slices.Concat(inventory.LateLabels, sharedLateLabels)))
	var plugins writer
	plugins.admission(inventory.Admission, inventory.Provider)
	if plugins.Len() > 0 {
		w.WriteString("admission:\n" + plugins.String())
	}
}

func (w *writer) admission(admission model.Admission, provider model.Provider) {
	if admission.ExtendedResourceToleration != (provider != "") {
		w.line("  extendedResourceToleration: " + strconv.FormatBool(admission.ExtendedResourceToleration))
	}
	if admission.PodNodeSelector {
		w.line("  podNodeSelector: true")
	}
	if admission.PodTolerationRestriction {
		w.line("  podTolerationRestriction: true")
	}
	if len(admission.Inject) > 0 {
		w.line("  inject:")
	}
	for _, injection := range admission.Inject {
		w.line("    - namespaces: [" + strings.Join(quotedAll(injection.Namespaces), ", ") + "]")
		if injection.Selector != nil {
			w.line("      selector: " + quoted(injection.Selector.String()))
		}
		if len(injection.NodeSelector) > 0 {
			w.line("      nodeSelector: " + flowMap(injection.NodeSelector, quoted))
		}
		if len(injection.Tolerations) > 0 {
			w.line("      tolerations:")
		}
		for _, toleration := range injection.Tolerations {
			w.line("        - " + tolerationText(toleration))
		}
	}
}

func tolerationText(t corev1.Toleration) string {
	var fields []string
	for i, value := range []string{t.Key, string(t.Operator), t.Value, string(t.Effect)} {
		if value != "" {
			fields = append(fields, tolerationKeys[i]+": "+quoted(value))
		}
	}
	if t.TolerationSeconds != nil {
		fields = append(fields, fmt.Sprintf("tolerationSeconds: %d", *t.TolerationSeconds))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func flowMap[K ~string, V any](entries map[K]V, write func(V) string) string {
	var fields []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		fields = append(fields, quoted(string(key))+": "+write(entries[key]))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func (w *writer) entries(section string, nodes []*model.Node, sharedLateLabels []string) {
	if len(nodes) > 0 {
		w.line(section + ":")
	}
	for _, node := range nodes {
		w.line("  - name: " + quoted(node.Name))
		if node.Pool && node.MaxNodes != model.Unbounded {
			w.line("    maxNodes: " + strconv.Itoa(node.MaxNodes))
		}
		w.labels(node)
		own := slices.DeleteFunc(slices.Clone(node.LateLabels), func(pattern string) bool { return slices.Contains(sharedLateLabels, pattern) })
		w.list("    ", "lateLabels", distinct(own))
		var taints []string
		for _, taint := range node.Taints {
			taints = append(taints, taint.String())
		}
		w.list("    ", "taints", taints)
		if node.Unschedulable {
			w.line("    unschedulable: true")
		}
		if node.Capacity != nil {
			w.line("    capacity: " + flowMap(node.Capacity, quantityText))
		}
		if len(node.Reserved) > 0 {
			w.line("    reserved: " + flowMap(node.Reserved, quantityText))
		}
	}
}

// labels leaves out those that the format gives by default.
func (w *writer) labels(node *model.Node) {
	defaults := newNode(node.Name, node.Pos)
	defaults.Pool = node.Pool
	addKubeletLabels(defaults)
	heading := "    labels:\n"
	for _, key := range labelKeys(node) {
		choice, _ := choiceOf(node, key)
		if usual, ok := choiceOf(defaults, key); !ok || choiceText(usual) != choiceText(choice) {
			w.line(heading + "      " + quoted(key) + ": " + choiceText(choice))
			heading = ""
		}
	}
}

func choiceText(choice model.LabelChoice) string {
	values := "[" + strings.Join(quotedAll(choice.Values), ", ") + "]"
	var fields []string
	switch {
	case choice.Optional && !choice.Any:
		fields = append(fields, "values: "+values)
	case len(choice.Values) == 1:
		return quoted(choice.Values[0])
	case !choice.Any:
		return values
	case isOpen(choice) && !choice.Optional:
		return `"*"`
	}
	if len(choice.Except) > 0 {
		fields = append(fields, "except: ["+strings.Join(quotedAll(choice.Except), ", ")+"]")
	}
	if choice.Above != nil {
		fields = append(fields, fmt.Sprintf("above: %d", *choice.Above))
	}
	if choice.Below != nil {
		fields = append(fields, fmt.Sprintf("below: %d", *choice.Below))
	}
	if choice.Optional {
		fields = append(fields, "optional: true")
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func quantityText(quantity resource.Quantity) string { return quantity.String() }

// stable returns an object without the API server's bookkeeping. A volume's phase and a class's age
// stay, since they decide which one a claim gets.
func stable(object *model.Object) *yamldoc.Node {
	root := object.Root()
	with := func(n *yamldoc.Node, key string, value *yamldoc.Node) *yamldoc.Node {
		return n.With(textNode(key), value)
	}
	var metadata *yamldoc.Node
	for key, value := range root.Get("metadata").Entries() {
		if key.Text == "annotations" {
			value = with(value, corev1.LastAppliedConfigAnnotation, nil)
		}
		kept := slices.Contains([]string{"name", "namespace", "labels", "annotations"}, key.Text)
		if !value.IsEmpty() && (kept || key.Text == "creationTimestamp" && object.Kind == "StorageClass") {
			metadata = metadata.With(key, value)
		}
	}
	result := with(with(with(nil, "apiVersion", textNode(object.APIVersion)), "kind", textNode(object.Kind)), "metadata", metadata)
	for key, value := range root.Entries() {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, key.Text) {
			result = result.With(key, value)
		}
	}
	if phase := root.Get("status", "phase"); phase != nil && object.Kind == "PersistentVolume" {
		result = with(result, "status", with(nil, "phase", phase))
	}
	return result
}
