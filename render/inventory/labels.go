package inventory

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/instancetype"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// addOnLabels are the keys that common add-ons set once a node is running. No definition of a node lists them.
var addOnLabels = []string{
	"*feature.node.kubernetes.io/*", "nvidia.com/*", "amd.com/*", "beta.amd.com/*", "gpu.intel.com/*",
	"kubevirt.io/*", "*.kubevirt.io/*",
}

// csiTopologyLabels are set late too, by storage drivers. Karpenter knows them, unlike those of other add-ons.
const csiTopologyLabels = "topology.*csi*/*"

// allowAddOnLabels lets a node that another tool defines get the labels of common add-ons.
func allowAddOnLabels(node *model.Node) {
	node.LateLabels = append(node.LateLabels, csiTopologyLabels)
	if _, byKarpenter := node.Label(karpenterPoolLabel); byKarpenter {
		node.DaemonSetLabels = addOnLabels
	} else {
		node.LateLabels = append(node.LateLabels, addOnLabels...)
	}
}

var (
	anyValue = model.LabelChoice{Any: true}
	// absent marks a label as certainly missing, even if its key matches a pattern of late labels.
	absent = model.LabelChoice{Optional: true}
)

func newNode(name string, pos yamldoc.Pos) *model.Node {
	return &model.Node{
		Name: name, Pos: pos, MaxNodes: 1, Labels: map[string]string{}, Choices: map[string]model.LabelChoice{},
	}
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

// setChoice sets a label to a choice of values. If the choice leaves only one value, it is stored as a plain
// label.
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

// setDefault sets a label only if the node does not have it yet.
func setDefault(node *model.Node, key string, choice model.LabelChoice) {
	if _, stated := node.Label(key); !stated {
		setChoice(node, key, choice)
	}
}

func oneOf(values ...string) model.LabelChoice { return model.LabelChoice{Values: values} }

// oneOfOrAny allows the given values. If there are none, or one is "" because it is unknown, it allows any value.
func oneOfOrAny(values ...string) model.LabelChoice {
	if len(values) == 0 || slices.Contains(values, "") {
		return anyValue
	}
	return oneOf(values...)
}

// distinct returns the values sorted and without repeats.
func distinct(values []string) []string {
	if len(values) < 2 {
		return values
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// addKubeletLabels adds the labels that every kubelet sets.
func addKubeletLabels(node *model.Node) {
	if node.Pool {
		setDefault(node, corev1.LabelHostname, anyValue)
	} else {
		setDefault(node, corev1.LabelHostname, oneOf(node.Name))
	}
	for _, stable := range []string{corev1.LabelOSStable, corev1.LabelArchStable} {
		if beta, stated := node.Label("beta." + stable); stated {
			setDefault(node, stable, beta)
		}
	}
	setDefault(node, corev1.LabelOSStable, oneOf("linux"))
	if machine, _ := instancetype.Match(node.Label); machine.Arch != "" {
		setDefault(node, corev1.LabelArchStable, oneOf(machine.Arch))
	}
	setDefault(node, corev1.LabelArchStable, anyValue)
}

// labelKeys returns the sorted keys of all the labels that the node states.
func labelKeys(node *model.Node) []string {
	return distinct(slices.AppendSeq(slices.Collect(maps.Keys(node.Labels)), maps.Keys(node.Choices)))
}

// intersect returns the choice that allows only what both choices allow.
func intersect(a, b model.LabelChoice) model.LabelChoice {
	both := model.LabelChoice{Optional: a.Optional && b.Optional}
	if !a.Any || !b.Any {
		refused := func(value string) bool { return !a.Allows(value) || !b.Allows(value) }
		both.Values = slices.DeleteFunc(slices.Concat(a.Values, b.Values), refused)
		return both
	}
	both.Any = true
	both.Except = slices.Concat(a.Except, b.Except)
	both.Above = a.Above
	both.Below = a.Below
	if b.Above != nil && (a.Above == nil || *b.Above > *a.Above) {
		both.Above = b.Above
	}
	if b.Below != nil && (a.Below == nil || *b.Below < *a.Below) {
		both.Below = b.Below
	}
	return both
}

// allowsAnyValue reports whether the label may have any value at all.
func allowsAnyValue(choice model.LabelChoice) bool {
	return choice.Any && len(choice.Except) == 0 && choice.Above == nil && choice.Below == nil
}
