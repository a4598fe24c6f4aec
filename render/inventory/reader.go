package inventory

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A reader takes values of the expected shape from trees. It keeps the first fault and returns zero
// values for what does not fit, so that its callers need check only once. Null counts as absent.
type reader struct {
	err error
	// The label keys and values found valid so far. Thousands of nodes share a few dozen.
	validKeys, validValues map[string]bool
}

func (r *reader) failWith(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) failAt(pos yamldoc.Pos, format string, args ...any) {
	r.failWith(pos.Errorf(format, args...))
}

func (r *reader) fail(at *yamldoc.Node, format string, args ...any) {
	r.failAt(at.Position(), format, args...)
}

// expect reports whether the value is present and of the kind.
func (r *reader) expect(n *yamldoc.Node, kind yamldoc.Kind, what string) bool {
	if !n.IsNull() && n.Kind != kind {
		r.fail(n, "%s must be %s, not %s", what, kind, n.Kind)
	}
	return n.Is(kind)
}

// section returns the map under a key, or nil.
func (r *reader) section(parent *yamldoc.Node, keys ...string) *yamldoc.Node {
	for _, key := range keys {
		parent = parent.Get(key)
		if !r.expect(parent, yamldoc.Map, key) {
			return nil
		}
	}
	return parent
}

func (r *reader) list(parent *yamldoc.Node, key string) []*yamldoc.Node {
	n := parent.Get(key)
	r.expect(n, yamldoc.List, key)
	return n.Items()
}

// maps returns the items of a list of maps.
func (r *reader) maps(parent *yamldoc.Node, key string) []*yamldoc.Node {
	items := r.list(parent, key)
	for _, item := range items {
		if item.Kind != yamldoc.Map {
			r.fail(item, "each entry of %s must be a map, not %s", key, item.Kind)
			return nil
		}
	}
	return items
}

// scalar returns a value as typed.
func (r *reader) scalar(n *yamldoc.Node, what string) string {
	if !n.IsNull() && !n.IsScalar() {
		r.fail(n, "%s must be a single value, not %s", what, n.Kind)
	}
	return n.Str()
}

func (r *reader) text(parent *yamldoc.Node, key string) string { return r.scalar(parent.Get(key), key) }

func (r *reader) texts(parent *yamldoc.Node, key string) []string {
	var texts []string
	for _, item := range r.list(parent, key) {
		if !item.IsScalar() {
			r.fail(item, "each entry of %s must be a single value, not %s", key, item.Kind)
		}
		texts = append(texts, item.Str())
	}
	return texts
}

func (r *reader) required(parent *yamldoc.Node, key, owner string) string {
	text := r.text(parent, key)
	if text == "" {
		r.fail(parent, "%s needs the key %q", owner, key)
	}
	return text
}

func (r *reader) flag(parent *yamldoc.Node, key string, fallback bool) bool {
	n := parent.Get(key)
	if n.IsNull() {
		return fallback
	}
	if n.Kind != yamldoc.Bool {
		r.fail(n, "%s must be true or false, without quotes", key)
	}
	return n.IsTrue()
}

// count returns the first of the keys that is stated, as a number of things.
func (r *reader) count(parent *yamldoc.Node, fallback int, keys ...string) int {
	for _, key := range keys {
		if n := parent.Get(key); !n.IsNull() {
			number, err := strconv.ParseInt(r.scalar(n, key), 10, 32)
			if err != nil || number < 0 {
				r.fail(n, "%s must be a whole number, 0 or more, not %q", key, n.Text)
				return 0
			}
			return int(number)
		}
	}
	return fallback
}

// only refuses a key that is not among the valid ones.
func (r *reader) only(n *yamldoc.Node, owner string, valid []string) {
	for key := range n.Entries() {
		if !slices.Contains(valid, key.Text) {
			r.fail(key, "unknown key %q in %s; the nearest valid key is %q (valid: %s)",
				key.Text, owner, spelling.Nearest(key.Text, valid), strings.Join(valid, ", "))
			return
		}
	}
}

// oneOf returns the value of a key that has a fixed set of them, or "" if it is absent.
func (r *reader) oneOf(parent *yamldoc.Node, key string, valid ...string) string {
	text := r.text(parent, key)
	if text != "" && !slices.Contains(valid, text) {
		r.fail(parent.Get(key), "%s must be one of %s, not %q", key, strings.Join(valid, ", "), text)
	}
	return text
}
