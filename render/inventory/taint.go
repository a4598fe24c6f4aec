package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var taintKeys = []string{"key", "value", "effect", "timeAdded"}

// ParseTaint reads kubectl's syntax, KEY[=VALUE]:EFFECT. The effect may also be spelt as cloud consoles
// spell it, such as NO_SCHEDULE.
func ParseTaint(text string) (corev1.Taint, error) { return newReader().parseTaint(text) }

func (r *reader) parseTaint(text string) (corev1.Taint, error) {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	taint, err := r.newTaint(key, value, effect)
	if err != nil {
		return corev1.Taint{}, fmt.Errorf("invalid taint %q: %w; write KEY=VALUE:EFFECT or KEY:EFFECT", text, err)
	}
	return taint, nil
}

func (r *reader) newTaint(key, value, effect string) (corev1.Taint, error) {
	parsed, effectErr := parseEffect(effect)
	if err := cmp.Or(r.validateKey(key), r.validateValue(value), effectErr); err != nil {
		return corev1.Taint{}, err
	}
	return corev1.Taint{Key: key, Value: value, Effect: parsed}, nil
}

func parseEffect(text string) (corev1.TaintEffect, error) {
	switch text {
	case "NoSchedule", "NO_SCHEDULE":
		return corev1.TaintEffectNoSchedule, nil
	case "PreferNoSchedule", "PREFER_NO_SCHEDULE":
		return corev1.TaintEffectPreferNoSchedule, nil
	case "NoExecute", "NO_EXECUTE":
		return corev1.TaintEffectNoExecute, nil
	case "":
		return "", errors.New("it needs an effect: NoSchedule, PreferNoSchedule or NoExecute")
	}
	return "", fmt.Errorf("the effect must be NoSchedule, PreferNoSchedule or NoExecute, not %q", text)
}

// taints reads a list whose entries are in kubectl's syntax or are maps of key, value and effect.
func (r *reader) taints(parent *yamldoc.Node, key string) []model.Taint {
	var taints []model.Taint
	for _, item := range r.List(parent, key) {
		switch {
		case item.IsScalar():
			taints = append(taints, r.taintFromText(item.Text, item.Pos))
		case item.Is(yamldoc.Map):
			taints = append(taints, r.taintFromMap(item))
		default:
			r.Fail(item, "a taint must be KEY=VALUE:EFFECT or a map of key, value and effect, not %s", item.Kind)
		}
	}
	return taints
}

func (r *reader) taintFromText(text string, pos yamldoc.Pos) model.Taint {
	pair, effect, _ := strings.Cut(simplifyPlaceholders(text), ":")
	key, value, _ := strings.Cut(pair, "=")
	if taint, isOpen := r.openTaint(key, value, effect, pos); isOpen {
		return taint
	}
	taint, err := r.parseTaint(text)
	if err != nil {
		r.FailAt(pos, "%v", err)
	}
	return model.Taint{Taint: taint, Pos: pos}
}

func (r *reader) taintFromMap(n *yamldoc.Node) model.Taint {
	// YAML reads "key=value: NoSchedule" as a map with one entry, whose value is an effect.
	if len(n.Content) == 2 && n.Content[0].Text != "effect" {
		if _, err := parseEffect(n.Content[1].Text); err == nil {
			meant := n.Content[0].Text + ":" + n.Content[1].Text
			r.Fail(n, "a space after the colon makes this taint a map; write %q", meant)
		}
	}
	if taint, isOpen := r.openTaint(r.Text(n, "key"), r.Text(n, "value"), r.Text(n, "effect"), n.Pos); isOpen {
		return taint
	}
	taint, err := r.newTaint(r.Text(n, "key"), r.Text(n, "value"), r.Text(n, "effect"))
	if err != nil {
		// If a key is misspelt, that is the cause to report, so it is checked first.
		r.CheckKeys(n, "a taint", taintKeys)
		r.Fail(n, "invalid taint %q: %v", r.Text(n, "key"), err)
	}
	return model.Taint{Taint: taint, Pos: n.Pos}
}

// addTaints skips a taint whose key and effect the node already has, because a node can hold only one such taint.
func addTaints(node *model.Node, taints ...model.Taint) {
	for _, taint := range taints {
		if findTaint(node.Taints, taint.Taint) == nil {
			node.Taints = append(node.Taints, taint)
		}
	}
}

// findTaint returns the taint with the same key and effect as the wanted one, or nil.
func findTaint(taints []model.Taint, wanted corev1.Taint) *model.Taint {
	for i := range taints {
		if taints[i].MatchTaint(&wanted) {
			return &taints[i]
		}
	}
	return nil
}

// noSchedule makes a taint that a tool adds by itself. Its position is the line that causes the tool to add it.
func noSchedule(key, value string, cause yamldoc.Pos) model.Taint {
	return model.Taint{Taint: corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffectNoSchedule}, Pos: cause}
}
