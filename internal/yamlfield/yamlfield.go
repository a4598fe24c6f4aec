// Package yamlfield reads typed fields from YAML trees, with errors that say where the mistake is and what
// would be valid. The configuration, the inventory and the table of kinds are all read with it.
//
// Most methods take a map and one of its keys, and use the key in their messages. The others take a value
// and a phrase for it, such as "the value of a label". A field that is absent or null is never an error,
// except in Required and RefuseNulls.
package yamlfield

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Reader reads fields and remembers the first error. Reading goes on after an error, so a caller can read
// a whole document and check Err once. The zero Reader is ready to use.
type Reader struct {
	err error
}

// Err returns the first error, or nil. After an error, the values that were read must not be used.
func (r *Reader) Err() error { return r.err }

// FailWith records the error, unless there is an earlier one. It ignores nil.
func (r *Reader) FailWith(err error) {
	if r.err == nil {
		r.err = err
	}
}

// FailAt records an error at a position.
func (r *Reader) FailAt(pos yamldoc.Pos, format string, args ...any) {
	r.FailWith(pos.Errorf(format, args...))
}

// Fail records an error at a key or value.
func (r *Reader) Fail(at *yamldoc.Node, format string, args ...any) {
	r.FailAt(at.Position(), format, args...)
}

// Expect refuses a value of another kind. It reports whether the value is present and of the wanted kind.
func (r *Reader) Expect(value *yamldoc.Node, kind yamldoc.Kind, what string) bool {
	if !value.IsNull() && value.Kind != kind {
		r.Fail(value, "%s must be %s, not %s", what, kind, value.Kind)
	}
	return value.Is(kind)
}

// CheckKeys refuses a value that is not a map, or that has a key other than the valid ones.
func (r *Reader) CheckKeys(value *yamldoc.Node, what string, valid []string) {
	r.Expect(value, yamldoc.Map, what)
	for key := range value.Entries() {
		if !slices.Contains(valid, key.Text) {
			r.Fail(key, "unknown key %q in %s; did you mean %q? The keys are %s",
				key.Text, what, spelling.Nearest(key.Text, valid), strings.Join(valid, ", "))
			return
		}
	}
}

// RefuseNulls refuses a map in which a key is written with no value.
func (r *Reader) RefuseNulls(value *yamldoc.Node) {
	for key, field := range value.Entries() {
		if field.IsNull() {
			r.Fail(key, "%s has no value", key.Text)
		}
	}
}

// Scalar returns a single value exactly as it was typed, so that no, off and 1.10 stay what they are.
func (r *Reader) Scalar(value *yamldoc.Node, what string) string {
	if !value.IsNull() && !value.IsScalar() {
		r.Fail(value, "%s must be a single value, not %s", what, value.Kind)
	}
	return value.Str()
}

// KnownName returns a value that must be one of the known names, and suggests the nearest if it is not.
// For a list that is short enough to print, use OneOf.
func (r *Reader) KnownName(value *yamldoc.Node, what string, known []string) string {
	name := r.Scalar(value, what)
	if !value.IsNull() && !slices.Contains(known, name) {
		r.Fail(value, "unknown %s %q; did you mean %q?", what, name, spelling.Nearest(name, known))
	}
	return name
}

// Map follows the keys down from the parent and returns the map at their end, or nil.
func (r *Reader) Map(parent *yamldoc.Node, keys ...string) *yamldoc.Node {
	for _, key := range keys {
		parent = parent.Get(key)
		if !r.Expect(parent, yamldoc.Map, key) {
			return nil
		}
	}
	return parent
}

// List returns the items of a list.
func (r *Reader) List(parent *yamldoc.Node, key string) []*yamldoc.Node {
	value := parent.Get(key)
	r.Expect(value, yamldoc.List, key)
	return value.Items()
}

// Maps returns the items of a list of maps.
func (r *Reader) Maps(parent *yamldoc.Node, key string) []*yamldoc.Node {
	items := r.List(parent, key)
	for _, item := range items {
		if item.Kind != yamldoc.Map {
			r.Fail(item, "each entry of %s must be a map, not %s", key, item.Kind)
			return nil
		}
	}
	return items
}

// Text returns a single value exactly as it was typed, or "" if it is absent.
func (r *Reader) Text(parent *yamldoc.Node, key string) string { return r.Scalar(parent.Get(key), key) }

// Texts returns the items of a list of single values.
func (r *Reader) Texts(parent *yamldoc.Node, key string) []string {
	var texts []string
	for _, item := range r.List(parent, key) {
		if !item.IsScalar() {
			r.Fail(item, "each entry of %s must be a single value, not %s", key, item.Kind)
		}
		texts = append(texts, item.Str())
	}
	return texts
}

// Required returns a text that must be present and not empty. The owner is a phrase for the parent.
func (r *Reader) Required(parent *yamldoc.Node, key, owner string) string {
	text := r.Text(parent, key)
	if text == "" {
		r.Fail(parent, "%s needs the key %q", owner, key)
	}
	return text
}

// OneOf returns a text that must be one of the valid ones, or "" if it is absent or empty.
func (r *Reader) OneOf(parent *yamldoc.Node, key string, valid ...string) string {
	text := r.Text(parent, key)
	if text != "" && !slices.Contains(valid, text) {
		r.Fail(parent.Get(key), "%s must be one of %s, not %q", key, strings.Join(valid, ", "), text)
	}
	return text
}

// Bool returns a boolean, or the fallback if it is absent.
func (r *Reader) Bool(parent *yamldoc.Node, key string, fallback bool) bool {
	value := parent.Get(key)
	if value.IsNull() {
		return fallback
	}
	if value.Kind != yamldoc.Bool {
		r.Fail(value, "%s must be true or false, without quotes", key)
	}
	return value.IsTrue()
}

// Count returns a number of things, or the fallback if it is absent. The number may be in quotes.
func (r *Reader) Count(parent *yamldoc.Node, key string, fallback int) int {
	value := parent.Get(key)
	if value.IsNull() {
		return fallback
	}
	number, err := strconv.ParseInt(r.Scalar(value, key), 10, 32)
	if err != nil || number < 0 {
		r.Fail(value, "%s must be a whole number, 0 or more, not %q", key, value.Text)
		return 0
	}
	return int(number)
}

// Integer returns a whole number, or nil if it is absent. The number may be in quotes.
func (r *Reader) Integer(parent *yamldoc.Node, key string) *int64 {
	value := parent.Get(key)
	if value.IsNull() {
		return nil
	}
	number, err := strconv.ParseInt(r.Scalar(value, key), 10, 64)
	if err != nil {
		r.Fail(value, "%s must be a whole number, not %q", key, value.Text)
	}
	return &number
}

// OneOrMany returns the items of a list, or any other value as the only item. A null value has no items.
func OneOrMany(value *yamldoc.Node) []*yamldoc.Node {
	if value.IsNull() || value.Is(yamldoc.List) {
		return value.Items()
	}
	return []*yamldoc.Node{value}
}
