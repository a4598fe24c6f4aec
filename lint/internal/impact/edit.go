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
	// If a taint in removeTaints has an empty effect, every taint with its key is removed.
	removeTaints []corev1.Taint
	setLabels    map[string]string
	removeLabels []string
	drain        bool
}

// ParseEdit reads taints and labels in kubectl's syntax, where a trailing "-" removes the taint or label.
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
	isBareKey := len(validation.IsQualifiedName(text)) == 0
	if remove && isBareKey {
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
	_, alreadySet := e.setLabels[key]
	problems := slices.Concat(validation.IsQualifiedName(key), validation.IsValidLabelValue(value))
	switch {
	case !set && !remove:
		return fmt.Errorf("invalid label %q: write KEY=VALUE, or KEY- to remove it", text)
	case len(problems) > 0:
		problem, _, _ := strings.Cut(problems[0], " (") // Kubernetes adds examples and a regular expression.
		return fmt.Errorf("invalid label %q: %s", text, problem)
	case alreadySet || slices.Contains(e.removeLabels, key):
		return fmt.Errorf("the label %s is changed twice", key)
	case remove:
		e.removeLabels = append(e.removeLabels, key)
	default:
		e.setLabels[key] = value
	}
	return nil
}

// checkRemovals refuses to remove a taint or label that none of the chosen nodes has. That is a typing mistake,
// and the run would pass without having tried anything.
func (e Edit) checkRemovals(selections []selection) error {
	for _, taint := range e.removeTaints {
		if !slices.ContainsFunc(selections, func(s selection) bool { return s.hasTaint(taint) }) {
			return fmt.Errorf("none of the chosen nodes has the taint %s to remove", taint.ToString())
		}
	}
	for _, key := range e.removeLabels {
		if !slices.ContainsFunc(selections, func(s selection) bool { return s.mayHaveLabel(key) }) {
			return fmt.Errorf("none of the chosen nodes has the label %s to remove", key)
		}
	}
	return nil
}

func (s selection) hasTaint(taint corev1.Taint) bool {
	return slices.ContainsFunc(s.nodes, func(node *model.Node) bool {
		return slices.ContainsFunc(node.Taints, matchesTaint(taint))
	})
}

// matchesTaint returns a test for the taints that have the pattern's key and, if it has one, its effect.
func matchesTaint(pattern corev1.Taint) func(model.Taint) bool {
	return func(t model.Taint) bool {
		effectMatches := pattern.Effect == "" || t.Effect == pattern.Effect
		return t.Key == pattern.Key && effectMatches
	}
}

func (s selection) mayHaveLabel(key string) bool {
	return slices.ContainsFunc(s.nodes, func(node *model.Node) bool {
		_, isFixed := node.Labels[key]
		_, isOpen := node.Choices[key]
		return isFixed || isOpen || isLateLabel(s.inventory, node, key)
	})
}

// isLateLabel reports whether the inventory says that the node may get this label after it has joined.
func isLateLabel(inv *model.Inventory, node *model.Node, key string) bool {
	return slices.ContainsFunc(slices.Concat(inv.LateLabels, node.LateLabels),
		func(pattern string) bool { return model.MatchPattern(pattern, key) })
}

// apply returns a changed copy of a node. An existing taint or label is replaced, as with kubectl's --overwrite.
func (e Edit) apply(inv *model.Inventory, original *model.Node) *model.Node {
	node := clone(original)
	for _, removed := range e.removeTaints {
		node.Taints = slices.DeleteFunc(node.Taints, matchesTaint(removed))
		if removed.Key == corev1.TaintNodeUnschedulable {
			node.Unschedulable = false
		}
	}
	added := e.addTaints
	if e.drain {
		node.Unschedulable = true
		cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
		added = append(slices.Clip(added), cordon)
	}
	for _, taint := range added {
		node.Taints = slices.DeleteFunc(node.Taints, matchesTaint(taint))
		node.Taints = append(node.Taints, model.Taint{Taint: taint})
	}
	for key, value := range e.setLabels {
		node.Labels[key] = value
		delete(node.Choices, key)
	}
	for _, key := range e.removeLabels {
		delete(node.Labels, key)
		delete(node.Choices, key)
		if isLateLabel(inv, node, key) {
			// An optional label with no values is always absent. This overrides the late label.
			node.Choices[key] = model.LabelChoice{Optional: true}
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
