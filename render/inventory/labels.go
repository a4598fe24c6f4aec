package inventory

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// addOnLabels are the keys that the usual add-ons set once a node runs, which no definition of it lists.
var addOnLabels = []string{
	"*feature.node.kubernetes.io/*", "nvidia.com/*", "amd.com/*", "beta.amd.com/*", "gpu.intel.com/*",
	"kubevirt.io/*", "*.kubevirt.io/*", "topology.*csi*/*",
}

var (
	anyValue = model.LabelChoice{Any: true}
	// absent keeps a key that is known to be missing from counting as a late label.
	absent = model.LabelChoice{Optional: true}
)

func (r *reader) checkKey(key string) error {
	if !check(&r.validKeys, key, validation.IsQualifiedName) {
		return fmt.Errorf("%q is not a valid key (an optional DNS prefix and /, then up to 63 letters, digits, '-', '_' or '.')", key)
	}
	return nil
}

func (r *reader) checkValue(value string) error {
	if !check(&r.validValues, value, validation.IsValidLabelValue) {
		return fmt.Errorf("%q is not a valid value (up to 63 letters, digits, '-', '_' or '.', with a letter or digit at each end)", value)
	}
	return nil
}

func check(valid *map[string]bool, text string, faults func(string) []string) bool {
	if *valid == nil {
		*valid = map[string]bool{}
	}
	if !(*valid)[text] {
		(*valid)[text] = len(faults(text)) == 0
	}
	return (*valid)[text]
}

// checkLabel refuses a label that no node can have, which is always a slip such as {disk=ssd}.
func (r *reader) checkLabel(pos yamldoc.Pos, key string, values ...string) {
	if err := r.checkKey(key); err != nil {
		r.failAt(pos, "invalid label: %v", err)
	}
	for _, value := range values {
		if err := r.checkValue(value); err != nil {
			r.failAt(pos, "invalid label %s: %v", key, err)
		}
	}
}

// labelMap reads a map of labels, each with one value.
func (r *reader) labelMap(parent *yamldoc.Node, name string) map[string]string {
	labels := r.section(parent, name)
	for key, value := range labels.Entries() {
		r.checkLabel(key.Pos, key.Text, r.scalar(value, "the value of a label"))
	}
	return labels.StringMap()
}

func newNode(name string, pos yamldoc.Pos) *model.Node {
	return &model.Node{Name: name, Pos: pos, MaxNodes: 1, Labels: map[string]string{}, Choices: map[string]model.LabelChoice{}}
}

func newPool(name string, pos yamldoc.Pos, maxNodes int) *model.Node {
	pool := newNode(name, pos)
	pool.Pool = true
	pool.MaxNodes = maxNodes
	return pool
}

func setLabel(node *model.Node, key, value string) {
	delete(node.Choices, key)
	node.Labels[key] = value
}

func setLabels(node *model.Node, labels map[string]string) {
	for key, value := range labels {
		setLabel(node, key, value)
	}
}

// setChoice stores a choice of one as a plain label.
func setChoice(node *model.Node, key string, choice model.LabelChoice) {
	choice.Values = distinct(choice.Values)
	choice.Except = distinct(choice.Except)
	if !choice.Any && !choice.Optional && len(choice.Values) == 1 {
		setLabel(node, key, choice.Values[0])
		return
	}
	delete(node.Labels, key)
	node.Choices[key] = choice
}

// defaultChoice sets a label that the node does not state.
func defaultChoice(node *model.Node, key string, choice model.LabelChoice) {
	if _, stated := choiceOf(node, key); !stated {
		setChoice(node, key, choice)
	}
}

// choiceOf returns what the node states of a label, whether that is one value or many.
func choiceOf(node *model.Node, key string) (model.LabelChoice, bool) {
	if value, ok := node.Labels[key]; ok {
		return among(value), true
	}
	choice, ok := node.Choices[key]
	return choice, ok
}

func among(values ...string) model.LabelChoice { return model.LabelChoice{Values: values} }

// amongKnown is any value where a source leaves the values out.
func amongKnown(values ...string) model.LabelChoice {
	if len(values) == 0 || slices.Contains(values, "") {
		return anyValue
	}
	return among(values...)
}

func distinct(values []string) []string {
	if len(values) < 2 {
		return values
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// addKubeletLabels adds those that every kubelet sets.
func addKubeletLabels(node *model.Node) {
	if node.Pool {
		defaultChoice(node, corev1.LabelHostname, anyValue)
	} else {
		defaultChoice(node, corev1.LabelHostname, among(node.Name))
	}
	defaultChoice(node, corev1.LabelOSStable, among("linux"))
	defaultChoice(node, corev1.LabelArchStable, anyValue)
}
