package admission

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/model"
)

// A PossibleChange is a change that admission may or may not make. The pod is admitted as its template reads.
type PossibleChange struct {
	// Why is a clause that names what is unknown.
	Why         string
	Tolerations []corev1.Toleration
	// SelectorKeys are the entries of the node selector that may then differ.
	SelectorKeys []string
}

func (r *review) addChance(why string, tolerations []corev1.Toleration, selectorKeys ...string) {
	chance := PossibleChange{Why: why, SelectorKeys: selectorKeys}
	if r.template.Controller != model.DaemonSet {
		for _, t := range tolerations {
			widest, _ := widen(t)
			chance.Tolerations = append(chance.Tolerations, widest)
		}
	}
	r.pod.PossibleChanges = append(r.pod.PossibleChanges, chance)
}

// widen returns the most that a toleration can cover once it is filled in, and one of its placeholders.
func widen(t corev1.Toleration) (widest corev1.Toleration, placeholder string) {
	if model.Unfilled(string(t.Effect)) {
		placeholder = string(t.Effect)
		t.Effect = ""
	}
	for _, text := range [...]string{string(t.Operator), t.Value} {
		if model.Unfilled(text) {
			placeholder = text
			t.Operator = corev1.TolerationOpExists
			t.Value = ""
		}
	}
	if model.Unfilled(t.Key) {
		placeholder = t.Key
		t.Key = ""
	}
	return t, placeholder
}

func unfilled(field, text string) string {
	return fmt.Sprintf("%s holds %s, which is filled in later", field, text)
}

// decides ends a clause on something unknown with the source that hangs on it.
func decides(unknown string, source *Source) string {
	return fmt.Sprintf("%s, and that decides whether %s (%s) applies", unknown, source, source.Pos)
}

// unfilledSelector reads a selector that holds a placeholder, and so does not parse yet.
func unfilledSelector(text string) labels.Set {
	selector := labels.Set{}
	for entry := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(entry, "=")
		selector[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	return selector
}
