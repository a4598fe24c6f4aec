package helmfile

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A selector keeps the releases whose labels meet all of its requirements.
type selector []requirement

type requirement struct {
	key, value string
	negated    bool
}

// selectorsOf returns the selectors of a nested helmfile: those of its entry, or else its parent's.
func selectorsOf(entry *yamldoc.Node, parents []selector) ([]selector, error) {
	if entry.Get("selectors").IsNull() || entry.Get("selectorsInherited").IsTrue() {
		return parents, nil
	}
	var selectors []selector
	for _, written := range entry.Get("selectors").Items() {
		var parsed selector
		for text := range strings.SplitSeq(written.Text, ",") {
			key, value, found := strings.Cut(text, "=")
			if !found {
				return nil, written.Errorf("the selector %q must have the form key=value or key!=value", written.Text)
			}
			key, negated := strings.CutSuffix(key, "!")
			parsed = append(parsed, requirement{key, value, negated})
		}
		selectors = append(selectors, parsed)
	}
	return selectors, nil
}

// isSelected reports whether there are no selectors, or one of them matches.
func isSelected(selectors []selector, labels map[string]string) bool {
	fails := func(r requirement) bool { return (labels[r.key] == r.value) == r.negated }
	matches := func(s selector) bool { return !slices.ContainsFunc(s, fails) }
	return len(selectors) == 0 || slices.ContainsFunc(selectors, matches)
}
