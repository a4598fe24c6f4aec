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

// A writer writes schedlint's own format in a compact layout that is meant to be committed and reviewed.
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

// list writes a key with a list in flow style, wrapped to the width of a screen. It writes nothing for an empty
// list.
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
	if inventory.Complete {
		w.line("complete: true")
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
	onByDefault := provider != ""
	if admission.ExtendedResourceToleration != onByDefault {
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
		if injection.ChangesWorkload {
			w.line("      changes: workload")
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
		isShared := func(pattern string) bool { return slices.Contains(sharedLateLabels, pattern) }
		own := slices.DeleteFunc(slices.Clone(node.LateLabels), isShared)
		w.list("    ", "lateLabels", distinct(own))
		w.list("    ", "daemonSetLabels", distinct(node.DaemonSetLabels))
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

// labels writes a node's labels, except those that the format gives it by default.
func (w *writer) labels(node *model.Node) {
	defaults := newNode(node.Name, node.Pos)
	defaults.Pool = node.Pool
	addKubeletLabels(defaults)
	heading := "    labels:\n"
	for _, key := range labelKeys(node) {
		choice, _ := node.Label(key)
		if usual, ok := defaults.Label(key); !ok || choiceText(usual) != choiceText(choice) {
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
	case allowsAnyValue(choice) && !choice.Optional:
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
