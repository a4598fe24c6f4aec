package inventory

import (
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
func ParseTaint(text string) (corev1.Taint, error) { return new(reader).parseTaint(text) }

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
	parsed, err := parseEffect(effect)
	for _, fault := range []error{r.checkKey(key), r.checkValue(value), err} {
		if fault != nil {
			return corev1.Taint{}, fault
		}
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
	for _, item := range r.list(parent, key) {
		switch {
		case item.IsScalar():
			taints = append(taints, r.taintText(item.Text, item.Pos))
		case item.Is(yamldoc.Map):
			taints = append(taints, r.taintFields(item))
		default:
			r.fail(item, "a taint must be KEY=VALUE:EFFECT or a map of key, value and effect, not %s", item.Kind)
		}
	}
	return taints
}

func (r *reader) taintText(text string, pos yamldoc.Pos) model.Taint {
	taint, err := r.parseTaint(text)
	if err != nil {
		r.failAt(pos, "%v", err)
	}
	return model.Taint{Taint: taint, Pos: pos}
}

func (r *reader) taintFields(n *yamldoc.Node) model.Taint {
	if len(n.Content) == 2 && n.Content[0].Text != "effect" {
		if _, err := parseEffect(n.Content[1].Text); err == nil {
			r.fail(n, "a space after the colon makes this taint a map; write %q", n.Content[0].Text+":"+n.Content[1].Text)
		}
	}
	taint, err := r.newTaint(r.text(n, "key"), r.text(n, "value"), r.text(n, "effect"))
	if err != nil {
		// A misspelt key is the likelier cause.
		r.only(n, "a taint", taintKeys)
		r.fail(n, "invalid taint %q: %v", r.text(n, "key"), err)
	}
	return model.Taint{Taint: taint, Pos: n.Pos}
}

// addTaints keeps the first of the taints with one key and effect, since a node can hold only one.
func addTaints(node *model.Node, taints ...model.Taint) {
	for _, taint := range taints {
		if findTaint(node.Taints, taint.Taint) == nil {
			node.Taints = append(node.Taints, taint)
		}
	}
}

func findTaint(taints []model.Taint, like corev1.Taint) *model.Taint {
	for i := range taints {
		if taints[i].MatchTaint(&like) {
			return &taints[i]
		}
	}
	return nil
}

// noSchedule makes a taint that a tool adds by itself, placed at the line that causes it.
func noSchedule(key, value string, cause yamldoc.Pos) model.Taint {
	return model.Taint{Taint: corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffectNoSchedule}, Pos: cause}
}
