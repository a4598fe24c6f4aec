package ignored

import (
	"reflect"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// showsInPods reports whether a setting's value is in as many pods as there are settings with that value.
// The chart then plainly reads it, and a clean run needs no trial.
func showsInPods(s setting, all []setting, templates []*model.Template) bool {
	value := s.value.Value()
	missing := 0
	for _, other := range all {
		if other.replacedBy == nil && reflect.DeepEqual(other.value.Value(), value) {
			missing++
		}
	}
	for _, template := range templates {
		if !contains(template.Tree().Get(s.key.Text), s.value) {
			continue
		}
		missing--
		if missing == 0 {
			return true
		}
	}
	return false
}

// contains reports whether everything in part is also in whole.
func contains(whole, part *yamldoc.Node) bool {
	for key, value := range part.Entries() {
		if !contains(whole.Get(key.Text), value) {
			return false
		}
	}
	for _, item := range part.Items() {
		if !slices.ContainsFunc(whole.Items(), func(other *yamldoc.Node) bool { return contains(other, item) }) {
			return false
		}
	}
	return whole.Str() == part.Str() && (whole != nil || part.IsEmpty())
}

// unread adds a marker to the strings of each suspect, and renders once. It returns the suspects whose
// marker is nowhere in the output.
func unread(runner *trial.Runner, chart *model.Chart, suspects []setting) []setting {
	if len(suspects) == 0 {
		return nil
	}
	var changes model.Trial
	for id, s := range suspects {
		change := model.ValueChange{Chart: chart, Path: s.path, Value: withMarker(s.value, id)}
		changes.Values = append(changes.Values, change)
	}
	rendered := runner.Render(changes)
	if rendered == nil {
		return nil
	}
	objects := slices.Clone(rendered.Objects)
	for _, upgraded := range rendered.Upgraded {
		objects = append(objects, upgraded.Object)
	}
	var found []setting
	for id, s := range suspects {
		// A value with no string in it takes no marker, so the trial says nothing about it.
		isMarked := !contains(changes.Values[id].Value, s.value)
		showsMarker := func(object *model.Object) bool { return strings.Contains(object.Document.Text, trial.Marker(id)) }
		if isMarked && !slices.ContainsFunc(objects, showsMarker) {
			found = append(found, s)
		}
	}
	return found
}

// withMarker copies a tree, and adds a marker to each string in it that is not a key.
func withMarker(node *yamldoc.Node, id int) *yamldoc.Node {
	marked := *node
	if node.Is(yamldoc.String) {
		marked.Text += trial.Marker(id)
	}
	marked.Content = slices.Clone(node.Content)
	for i, child := range node.Content {
		isKey := node.Is(yamldoc.Map) && i%2 == 0
		if !isKey {
			marked.Content[i] = withMarker(child, id)
		}
	}
	return &marked
}
