package impact

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/inventory"
)

// An Edit is what kubectl taint, label and drain would do to a node. Its zero value changes nothing.
type Edit struct {
	addTaints []corev1.Taint
	// A taint to remove that has no effect stands for every effect of its key.
	removeTaints []corev1.Taint
	setLabels    map[string]string
	removeLabels []string
	drain        bool
}

// ParseEdit reads taints and labels in kubectl's syntax, where a trailing "-" removes.
func ParseEdit(taints, labels []string, drain bool) (Edit, error) {
	e := Edit{setLabels: map[string]string{}, drain: drain}
	for _, text := range taints {
		if err := e.parseTaint(text); err != nil {
			return Edit{}, err
		}
	}
	for _, text := range labels {
		if err := e.parseLabel(text); err != nil {
			return Edit{}, err
		}
	}
	return e, nil
}

func (e *Edit) parseTaint(text string) error {
	text, remove := strings.CutSuffix(text, "-")
	if remove && len(validation.IsQualifiedName(text)) == 0 {
		e.removeTaints = append(e.removeTaints, corev1.Taint{Key: text})
		return nil
	}
	taint, err := inventory.ParseTaint(text)
	switch {
	case err != nil:
		return err
	case remove:
		e.removeTaints = append(e.removeTaints, taint)
	case slices.ContainsFunc(e.addTaints, func(other corev1.Taint) bool { return other.MatchTaint(&taint) }):
		return fmt.Errorf("the taint %s:%s is given twice, and a node can hold only one", taint.Key, taint.Effect)
	default:
		e.addTaints = append(e.addTaints, taint)
	}
	return nil
}

func (e *Edit) parseLabel(text string) error {
	key, value, set := strings.Cut(text, "=")
	remove := false
	if !set {
		key, remove = strings.CutSuffix(text, "-")
	}
	_, isSet := e.setLabels[key]
	switch faults := slices.Concat(validation.IsQualifiedName(key), validation.IsValidLabelValue(value)); {
	case !set && !remove:
		return fmt.Errorf("invalid label %q: write KEY=VALUE, or KEY- to remove it", text)
	case len(faults) > 0:
		fault, _, _ := strings.Cut(faults[0], " (")
		return fmt.Errorf("invalid label %q: %s", text, fault)
	case isSet || slices.Contains(e.removeLabels, key):
		return fmt.Errorf("the label %s is changed twice", key)
	case remove:
		e.removeLabels = append(e.removeLabels, key)
	default:
		e.setLabels[key] = value
	}
	return nil
}

// checkRemovals refuses the removal of what none of the nodes has. It is a slip, and would pass.
func (e Edit) checkRemovals(nodes []chosen) error {
	for _, gone := range e.removeTaints {
		if !slices.ContainsFunc(nodes, func(c chosen) bool { return slices.ContainsFunc(c.node.Taints, removes(gone)) }) {
			return fmt.Errorf("none of the chosen nodes has the taint %s to remove", gone.ToString())
		}
	}
	for _, key := range e.removeLabels {
		if !slices.ContainsFunc(nodes, func(c chosen) bool { return mayHaveLabel(c.inventory, c.node, key) }) {
			return fmt.Errorf("none of the chosen nodes has the label %s to remove", key)
		}
	}
	return nil
}

func removes(gone corev1.Taint) func(model.Taint) bool {
	return func(t model.Taint) bool { return t.Key == gone.Key && (gone.Effect == "" || t.Effect == gone.Effect) }
}

func mayHaveLabel(inv *model.Inventory, node *model.Node, key string) bool {
	_, fixed := node.Labels[key]
	_, open := node.Choices[key]
	return fixed || open || isLate(inv, node, key)
}

func isLate(inv *model.Inventory, node *model.Node, key string) bool {
	return slices.ContainsFunc(slices.Concat(inv.LateLabels, node.LateLabels),
		func(pattern string) bool { return model.MatchPattern(pattern, key) })
}

// apply returns a changed copy of a node. What is there is replaced, as with kubectl's --overwrite.
func (e Edit) apply(inv *model.Inventory, original *model.Node) *model.Node {
	node := clone(original)
	for _, gone := range e.removeTaints {
		node.Taints = slices.DeleteFunc(node.Taints, removes(gone))
		if gone.Key == corev1.TaintNodeUnschedulable {
			node.Unschedulable = false
		}
	}
	added := e.addTaints
	if e.drain {
		node.Unschedulable = true
		added = append(slices.Clip(added), corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	}
	for _, taint := range added {
		node.Taints = append(slices.DeleteFunc(node.Taints, removes(taint)), model.Taint{Taint: taint})
	}
	for key, value := range e.setLabels {
		node.Labels[key] = value
		delete(node.Choices, key)
	}
	for _, key := range e.removeLabels {
		delete(node.Labels, key)
		delete(node.Choices, key)
		if isLate(inv, node, key) {
			node.Choices[key] = model.LabelChoice{Optional: true} // With no value to choose, it is absent.
		}
	}
	return node
}

func clone(original *model.Node) *model.Node {
	node := *original
	node.Labels = map[string]string{}
	node.Choices = map[string]model.LabelChoice{}
	maps.Copy(node.Labels, original.Labels)
	maps.Copy(node.Choices, original.Choices)
	node.Taints = slices.Clone(original.Taints)
	return &node
}
