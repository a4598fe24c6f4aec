package admission

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/model"
)

// A PossibleChange is a change that admission may make, depending on something unknown.
type PossibleChange struct {
	// Uncertainty is a clause that names what is unknown.
	Uncertainty string
	Tolerations []corev1.Toleration
	// SelectorKeys are the entries of the node selector that may then differ.
	SelectorKeys []string
}

func (r *review) addPossibleChange(why string, tolerations []corev1.Toleration, selectorKeys ...string) {
	change := PossibleChange{Uncertainty: why, SelectorKeys: selectorKeys}
	if !r.nodesArePicked {
		for _, t := range tolerations {
			widest, _ := widestToleration(t)
			change.Tolerations = append(change.Tolerations, widest)
		}
	}
	r.pod.PossibleChanges = append(r.pod.PossibleChanges, change)
}

// widestToleration returns the toleration that matches the most once its placeholders are filled in. It also
// returns one of the placeholders, or "" if there is none.
func widestToleration(t corev1.Toleration) (widest corev1.Toleration, placeholder string) {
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

func describePlaceholder(field, text string) string {
	return fmt.Sprintf("%s holds %s, which is filled in later", field, text)
}

// describeDependency extends a clause about something unknown with the source that depends on it.
func describeDependency(unknown string, source *Source) string {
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
