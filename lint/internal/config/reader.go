package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A reader takes typed values from a tree and keeps the first fault. In its methods, "what" names the
// value for the message. An absent or null value is never a fault.
type reader struct {
	dir string
	err error
}

func (r *reader) refuse(at *yamldoc.Node, format string, args ...any) {
	if r.err == nil {
		r.err = at.Errorf(format, args...)
	}
}

func (r *reader) expect(n *yamldoc.Node, what string, kind yamldoc.Kind) *yamldoc.Node {
	if !n.IsNull() && n.Kind != kind {
		r.refuse(n, "%s must be %s, not %s", what, kind, n.Kind)
	}
	return n
}

// fields checks that the value is a map with none but these keys.
func (r *reader) fields(n *yamldoc.Node, what string, keys []string) {
	for key := range r.expect(n, what, yamldoc.Map).Entries() {
		if !slices.Contains(keys, key.Text) {
			r.refuse(key, "unknown key %q in %s; did you mean %q? The keys are %s",
				key.Text, what, spelling.Nearest(key.Text, keys), strings.Join(keys, ", "))
		}
	}
}

func (r *reader) oneOf(n *yamldoc.Node, what string, choices []string) string {
	text := r.text(n, what)
	if !n.IsNull() && !slices.Contains(choices, text) {
		r.refuse(n, "unknown %s %q; did you mean %q?", what, text, spelling.Nearest(text, choices))
	}
	return text
}

// text returns a scalar as typed, so that a namespace called "no" or a severity of "off" stays a word.
func (r *reader) text(n *yamldoc.Node, what string) string {
	if !n.IsNull() && !n.IsScalar() {
		r.refuse(n, "%s must be a single value, not %s", what, n.Kind)
	}
	return n.Str()
}

// list returns a list's items. One scalar stands for a list of one.
func (r *reader) list(n *yamldoc.Node, what string) []*yamldoc.Node {
	if n.IsScalar() {
		return []*yamldoc.Node{n}
	}
	items := r.expect(n, what, yamldoc.List).Items()
	if i := slices.IndexFunc(items, (*yamldoc.Node).IsEmpty); i >= 0 {
		r.refuse(items[i], "%s has an empty entry", what)
	}
	return items
}

func (r *reader) each(n *yamldoc.Node, what string, read func(*yamldoc.Node, string) string) []string {
	var texts []string
	for _, item := range r.list(n, what) {
		texts = append(texts, read(item, "an entry of "+what))
	}
	return texts
}

func (r *reader) path(n *yamldoc.Node, what string) string {
	switch text := r.text(n, what); {
	case text == "":
		if !n.IsNull() {
			r.refuse(n, "%s is empty", what)
		}
		return ""
	case filepath.IsAbs(text):
		return filepath.Clean(text)
	default:
		return filepath.Join(r.dir, text)
	}
}

// pattern returns a doublestar pattern without the leading and trailing slashes that .gitignore teaches.
func (r *reader) pattern(n *yamldoc.Node, what string) string {
	text := r.text(n, what)
	switch {
	case text == "":
		return ""
	case strings.HasPrefix(text, "!"):
		r.refuse(n, "%s cannot be negated with \"!\": %q", what, text)
	case !doublestar.ValidatePattern(text):
		r.refuse(n, "%s is not a valid pattern: %q", what, text)
	}
	return path.Clean(strings.TrimLeft(text, "/"))
}
