package inventory

import (
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// placeholderPattern matches what envsubst, Flux or cloud-init fills in later.
var placeholderPattern = regexp.MustCompile(`\$\{[^}]*\}|\{\{.*?\}\}`)

// simplifyPlaceholders gives each placeholder one spelling, which holds no comma, colon or space to split at.
func simplifyPlaceholders(text string) string {
	return placeholderPattern.ReplaceAllLiteralString(text, "${}")
}

// nodeCount reads a number of nodes. A placeholder gives no bound.
func (r *reader) nodeCount(parent *yamldoc.Node, key string, fallback int) int {
	if model.Unfilled(parent.Get(key).Str()) {
		return model.Unbounded
	}
	return r.Count(parent, key, fallback)
}

// readOpenLabel sets a label whose key or value holds a placeholder, and reports whether it does.
func (r *reader) readOpenLabel(node *model.Node, pos yamldoc.Pos, key, value string) bool {
	switch {
	case model.Unfilled(key):
		known, _, _ := strings.Cut(simplifyPlaceholders(key), "$")
		node.LateLabels = append(node.LateLabels, known+"*")
	case model.Unfilled(value) && !node.Pool:
		r.checkLabel(pos, key)
		delete(node.Labels, key)
		node.LateLabels = append(node.LateLabels, key)
	default:
		return false
	}
	return true
}

// openTaint reads a taint that holds a placeholder, and reports whether it does. With an unknown value, any
// toleration of its key may match. With an unknown key or effect, it has no key, and dropUnknownTaints
// leaves it out.
func (r *reader) openTaint(key, value, effect string, pos yamldoc.Pos) (model.Taint, bool) {
	if !model.Unfilled(key + value + effect) {
		return model.Taint{}, false
	}
	if model.Unfilled(key + effect) {
		return model.Taint{Pos: pos}, true
	}
	taint, err := r.newTaint(key, "", effect)
	if err != nil {
		r.FailAt(pos, "invalid taint %q: %v", key, err)
	}
	taint.Value = simplifyPlaceholders(value)
	return model.Taint{Taint: taint, Pos: pos}, true
}

// dropUnknownTaints leaves out the taints whose key or effect is a placeholder, since that causes no false error.
func (l *loader) dropUnknownTaints(node *model.Node) {
	node.Taints = slices.DeleteFunc(node.Taints, func(taint model.Taint) bool {
		if taint.Key == "" {
			l.notes.addToReports("%s: the taint's key or effect is filled in later, so it is left out", taint.Pos)
		}
		return taint.Key == ""
	})
}
