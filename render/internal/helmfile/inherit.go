package helmfile

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// sharedFields are held by reference in helmfile. A release that overrides one therefore also changes the
// template that it came from, and with it the later releases of that template.
var sharedFields = []string{"installed", "installedTemplate", "conditionTemplate", "missingFileHandler"}

// An inheritance applies the `templates` of one state to its releases, which must be given in order.
type inheritance struct {
	templates *yamldoc.Node
	defaults  []*yamldoc.Node
}

// A mergedSpec is a release or a template with all that it inherits.
type mergedSpec struct {
	fields *yamldoc.Node
	// origins names the template from which each of the shared fields came.
	origins map[string]string
}

func newInheritance(state *yamldoc.Node) *inheritance {
	return &inheritance{templates: state.Get("templates"), defaults: oneOrMany(state.Get("defaultInherit"))}
}

// oneOrMany reads a list that may be written as its only item.
func oneOrMany(n *yamldoc.Node) []*yamldoc.Node {
	if n.IsEmpty() || n.Is(yamldoc.List) {
		return n.Items()
	}
	return []*yamldoc.Node{n}
}

// apply returns the fields of a release after inheritance.
func (h *inheritance) apply(release *yamldoc.Node) (*yamldoc.Node, error) {
	own := oneOrMany(release.Get("inherit"))
	var entries []*yamldoc.Node
	for _, name := range h.defaults {
		isOwn := func(entry *yamldoc.Node) bool { return entry.Get("template").Str() == name.Text }
		if !slices.ContainsFunc(own, isOwn) {
			entries = append(entries, yamldoc.FromValue(map[string]any{"template": name.Text}, name.Pos))
		}
	}
	merged, err := h.resolve(release, append(entries, own...), nil)
	return merged.fields, err
}

// resolve merges a spec over the templates that the entries name. The chain holds the templates that led to it.
func (h *inheritance) resolve(spec *yamldoc.Node, entries []*yamldoc.Node, chain []string) (mergedSpec, error) {
	merged := mergedSpec{origins: map[string]string{}}
	for _, entry := range entries {
		name := entry.Get("template").Str()
		template := h.templates.Get(name)
		longer := append(slices.Clip(chain), name)
		switch {
		case template == nil:
			return merged, entry.Errorf("there is no template named %q to inherit from", name)
		case slices.Contains(chain, name):
			return merged, entry.Errorf("templates inherit in a circle: %s", strings.Join(longer, ", "))
		}
		parent, err := h.resolve(template, oneOrMany(template.Get("inherit")), longer)
		if err != nil {
			return merged, err
		}
		for _, excepted := range entry.Get("except").Items() {
			parent.fields = parent.fields.With(excepted, nil)
		}
		h.merge(&merged, parent)
	}
	own := mergedSpec{fields: spec, origins: map[string]string{}}
	if len(chain) > 0 {
		for _, field := range sharedFields {
			own.origins[field] = chain[len(chain)-1]
		}
	}
	h.merge(&merged, own)
	return merged, nil
}

func (h *inheritance) merge(into *mergedSpec, over mergedSpec) {
	for key, value := range over.fields.Entries() {
		earlier := into.fields.Get(key.Text)
		switch {
		case value.IsEmpty():
			continue
		case earlier == nil:
			into.origins[key.Text] = over.origins[key.Text]
		case value.Is(yamldoc.Bool) && !value.IsTrue():
			continue // To helmfile's merge, false is an empty value.
		case value.Is(yamldoc.List):
			value = joinLists(earlier, value)
		case value.Is(yamldoc.Map):
			value = yamldoc.Merge(earlier, value)
		default:
			if name, template := h.templates.Entry(into.origins[key.Text]); name != nil {
				h.templates = h.templates.With(name, template.With(key, value))
			}
		}
		into.fields = into.fields.With(key, value)
	}
}
