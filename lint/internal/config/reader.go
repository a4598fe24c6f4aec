package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamlfield"
)

// A reader reads the fields of one configuration file. It adds paths and patterns to the common kinds of field.
type reader struct {
	yamlfield.Reader
	// file is the absolute path of the file, and dir its folder, to which its paths are relative.
	file, dir string
}

// entries returns the items of a list, none of which may be empty. A single value counts as a list of one.
func (r *reader) entries(parent *yamldoc.Node, key string) []*yamldoc.Node {
	if value := parent.Get(key); value.IsScalar() {
		return []*yamldoc.Node{value}
	}
	items := r.List(parent, key)
	if i := slices.IndexFunc(items, (*yamldoc.Node).IsEmpty); i >= 0 {
		r.Fail(items[i], "%s has an empty entry", key)
	}
	return items
}

// each reads every entry of a list with the given function.
func (r *reader) each(parent *yamldoc.Node, key string, read func(value *yamldoc.Node, what string) string) []string {
	var texts []string
	for _, item := range r.entries(parent, key) {
		texts = append(texts, read(item, "an entry of "+key))
	}
	return texts
}

// path returns an absolute path, or "" if the value is absent.
func (r *reader) path(value *yamldoc.Node, what string) string {
	text := r.Scalar(value, what)
	switch {
	case value.IsNull():
		return ""
	case text == "":
		r.Fail(value, "%s is empty", what)
		return ""
	}
	return absolute(r.dir, text)
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// pattern returns a doublestar pattern. It drops the leading and trailing slashes that people know from .gitignore.
func (r *reader) pattern(value *yamldoc.Node, what string) string {
	text := r.Scalar(value, what)
	switch {
	case text == "":
		return ""
	case strings.HasPrefix(text, "!"):
		r.Fail(value, "%s cannot be negated with \"!\": %q", what, text)
	case !doublestar.ValidatePattern(text):
		r.Fail(value, "%s is not a valid pattern: %q", what, text)
	}
	return path.Clean(strings.TrimLeft(text, "/"))
}
