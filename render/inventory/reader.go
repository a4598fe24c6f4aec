package inventory

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamlfield"
)

// A reader adds labels, taints and resources to the common kinds of YAML field.
type reader struct {
	yamlfield.Reader
	// validKeys and validValues remember what was found valid, because thousands of nodes share a few labels.
	validKeys, validValues map[string]bool
}

func newReader() *reader {
	return &reader{validKeys: map[string]bool{}, validValues: map[string]bool{}}
}

func (r *reader) validateKey(key string) error {
	if !r.validKeys[key] && len(validation.IsQualifiedName(key)) > 0 {
		return fmt.Errorf("%q is not a valid key (an optional DNS prefix and /, "+
			"then up to 63 letters, digits, '-', '_' or '.')", key)
	}
	r.validKeys[key] = true
	return nil
}

func (r *reader) validateValue(value string) error {
	if !r.validValues[value] && len(validation.IsValidLabelValue(value)) > 0 {
		return fmt.Errorf("%q is not a valid value (up to 63 letters, digits, '-', '_' or '.', "+
			"with a letter or digit at each end)", value)
	}
	r.validValues[value] = true
	return nil
}

func (r *reader) isInvalidValue(value string) bool { return r.validateValue(value) != nil }

// checkLabel refuses a label that no node can have. Such a label is always a typing mistake, such as {disk=ssd}.
func (r *reader) checkLabel(pos yamldoc.Pos, key string, values ...string) {
	if err := r.validateKey(key); err != nil {
		r.FailAt(pos, "invalid label: %v", err)
	}
	for _, value := range values {
		if err := r.validateValue(value); err != nil {
			r.FailAt(pos, "invalid label %s: %v", key, err)
		}
	}
}

// labelMap reads a map of labels, each with one value.
func (r *reader) labelMap(parent *yamldoc.Node, name string) map[string]string {
	labels := r.Map(parent, name)
	for key, value := range labels.Entries() {
		r.checkLabel(key.Pos, key.Text, r.Scalar(value, "the value of a label"))
	}
	return labels.StringMap()
}

// resourceList reads a map of quantities. It returns nil only if the section is absent.
func (r *reader) resourceList(parent *yamldoc.Node, section string) corev1.ResourceList {
	n := r.Map(parent, section)
	if n == nil {
		return nil
	}
	resources := make(corev1.ResourceList, len(n.Content)/2)
	for key, value := range n.Entries() {
		quantity, err := value.Quantity()
		switch {
		case err != nil:
			r.Fail(key, "%s.%s %v", section, key.Text, err)
		case quantity.Sign() < 0:
			r.Fail(key, "%s.%s must not be negative", section, key.Text)
		}
		resources[corev1.ResourceName(key.Text)] = quantity
	}
	return resources
}

func (r *reader) objectName(object *model.Object) string {
	if object.Name == "" {
		r.FailAt(object.Pos, "a %s needs a metadata.name", object.Kind)
	}
	return object.Name
}

// withPath returns the tree with a value under some map keys, or without that entry if the value is nil.
func withPath(tree, value *yamldoc.Node, keys ...string) *yamldoc.Node {
	if len(keys) == 0 {
		return value
	}
	key := yamldoc.FromValue(keys[0], cmp.Or(value, tree).Position())
	return tree.With(key, withPath(tree.Get(keys[0]), value, keys[1:]...))
}
