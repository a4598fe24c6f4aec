package workloads

import (
	"maps"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A reader takes one value of the table's form, or says what is wrong with it.
type reader func(*yamldoc.Node) error

// A form lists the keys that a map may have.
type form map[string]reader

func (f form) read(n *yamldoc.Node) error {
	if !n.Is(yamldoc.Map) {
		return n.Errorf("a map is expected here, not %s", n.Kind)
	}
	for key, value := range n.Entries() {
		read, known := f[key.Text]
		if !known {
			return key.Errorf("unknown key %q; the nearest valid key is %q", key.Text, spelling.Nearest(key.Text, slices.Sorted(maps.Keys(f))))
		}
		if value.IsNull() {
			return key.Errorf("%s has no value", key.Text)
		}
		if err := read(value); err != nil {
			return err
		}
	}
	return nil
}

// each reads the items of a list.
func each(read reader) reader {
	return func(n *yamldoc.Node) error {
		if !n.Is(yamldoc.List) {
			return n.Errorf("a list is expected here, not %s", n.Kind)
		}
		for _, item := range n.Content {
			if err := read(item); err != nil {
				return err
			}
		}
		return nil
	}
}

// oneOrEach reads a value, or each of a list of them.
func oneOrEach(read reader) reader {
	return func(n *yamldoc.Node) error {
		if n.Is(yamldoc.List) {
			return each(read)(n)
		}
		return read(n)
	}
}

// eachEntryOf reads a map whose keys the user chooses.
func eachEntryOf(read func(key, value *yamldoc.Node) error) reader {
	return func(n *yamldoc.Node) error {
		if !n.Is(yamldoc.Map) {
			return n.Errorf("a map is expected here, not %s", n.Kind)
		}
		for key, value := range n.Entries() {
			if err := read(key, value); err != nil {
				return err
			}
		}
		return nil
	}
}

func decodeInto[T any](into *T) reader {
	return func(n *yamldoc.Node) error { return n.Decode(into) }
}

// wordInto reads a word of a fixed set, or any word if the set is nil.
func wordInto(into *[]string, valid []string) reader {
	return oneOrEach(func(n *yamldoc.Node) error {
		if !n.Is(yamldoc.String) || n.Text == "" {
			return n.Errorf("a name is expected here, not %s", n.Kind)
		}
		if valid != nil && !slices.Contains(valid, n.Text) {
			return n.Errorf("%q is not one of %s", n.Text, strings.Join(valid, ", "))
		}
		*into = append(*into, n.Text)
		return nil
	})
}

// choiceInto reads the name of one of the choices.
func choiceInto[T any](into *T, choices map[string]T) reader {
	return func(n *yamldoc.Node) error {
		choice, ok := choices[n.Str()]
		if !ok {
			return n.Errorf("%q is not one of %s", n.Str(), strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
		}
		*into = choice
		return nil
	}
}

var controllers = map[string]model.Controller{
	"Replicated": model.Replicated, "Deployment": model.Deployment, "StatefulSet": model.StatefulSet,
	"DaemonSet": model.DaemonSet, "Job": model.Job,
}

// A pathReader reads the paths of one template, and remembers them so that they can be tied to the
// list that the template repeats over.
type pathReader struct {
	all []*pattern
	// single are those that must lead to one place.
	single []*pattern
}

func (r *pathReader) parse(n *yamldoc.Node, mayRepeat bool) (*pattern, error) {
	p, err := parsePattern(n)
	if err != nil {
		return nil, err
	}
	r.all = append(r.all, p)
	if !mayRepeat {
		r.single = append(r.single, p)
	}
	return p, nil
}

func (r *pathReader) path(into **pattern) reader {
	return func(n *yamldoc.Node) (err error) {
		*into, err = r.parse(n, false)
		return err
	}
}

func (r *pathReader) repeatingPath(into **pattern) reader {
	return func(n *yamldoc.Node) (err error) {
		*into, err = r.parse(n, true)
		return err
	}
}

func (r *pathReader) paths(into *[]*pattern, mayRepeat bool) reader {
	return oneOrEach(func(n *yamldoc.Node) error {
		p, err := r.parse(n, mayRepeat)
		*into = append(*into, p)
		return err
	})
}

// conditions reads a map from paths to a value or a list of values.
func (r *pathReader) conditions(into *conditions) reader {
	return eachEntryOf(func(key, value *yamldoc.Node) error {
		path, err := r.parse(key, true)
		if err != nil {
			return err
		}
		*into = append(*into, condition{path: path})
		return oneOrEach(func(n *yamldoc.Node) error {
			if !n.IsScalar() {
				return key.Errorf("%s needs a value to compare with, or %q for any", key.Text, anyValue)
			}
			last := &(*into)[len(*into)-1]
			last.values = append(last.values, n)
			return nil
		})(value)
	})
}

// anchor ties the paths to the template's entry, and refuses one that would still be ambiguous.
func (r *pathReader) anchor(at *pattern) error {
	if at != nil {
		for _, p := range r.all {
			p.anchor(at)
		}
	}
	for _, p := range r.single {
		if p.repeats() {
			return p.source.Errorf("%q leads to several values, where one is needed; a template repeats only over the list or map that its `at` or its first path names", p.source.Text)
		}
	}
	return nil
}
