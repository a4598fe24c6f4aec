package inventory

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
)

// Import writes the sources as one short inventory in schedlint's own format. The text stays the same while
// nodes come and go. The notes say what was dropped, widened or assumed.
func (s *Sources) Import() (text string, notes []string, err error) {
	l, err := load(s)
	if err != nil {
		return "", nil, err
	}
	entries := condense(l.nodes.all, &l.notes)
	shared := sharedLateLabels(entries)
	var nodes, pools []*model.Node
	for _, entry := range entries {
		if entry.Pool {
			pools = append(pools, entry)
		} else {
			nodes = append(nodes, entry)
		}
	}
	var w writer
	w.line("version: " + formatVersion)
	w.settings(l.inventory(), shared)
	w.entries("nodes", nodes, shared)
	w.entries("pools", pools, shared)
	for _, object := range l.resourceObjects {
		w.WriteString("---\n" + yamledit.Block(withoutServerFields(object)))
	}
	// The labels of a Node object are not validated, so the text may hold something that the format refuses.
	written := &yamldoc.File{Name: "the imported inventory", Text: w.String(), Rendered: true}
	if _, err := Load([]*yamldoc.File{written}); err != nil {
		return "", nil, err
	}
	return written.Text, l.notes.all, nil
}

// sharedLateLabels returns the patterns that every node has. They are written once, for the whole inventory.
func sharedLateLabels(nodes []*model.Node) []string {
	shared := slices.Clone(nodes[0].LateLabels)
	for _, node := range nodes {
		isMissing := func(pattern string) bool { return !slices.Contains(node.LateLabels, pattern) }
		shared = slices.DeleteFunc(shared, isMissing)
	}
	return shared
}

// withoutServerFields returns an object without the fields that the API server maintains. A volume's phase and
// a StorageClass's creation time are kept, because they decide which volume or class a claim gets.
func withoutServerFields(object *model.Object) *yamldoc.Node {
	root := object.Root()
	result := withKey(nil, "apiVersion", textNode(object.APIVersion))
	result = withKey(result, "kind", textNode(object.Kind))
	result = withKey(result, "metadata", lastingMetadata(object))
	for key, value := range root.Entries() {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, key.Text) {
			result = result.With(key, value)
		}
	}
	if phase := root.Get("status", "phase"); phase != nil && object.Kind == "PersistentVolume" {
		result = withKey(result, "status", withKey(nil, "phase", phase))
	}
	return result
}

func lastingMetadata(object *model.Object) *yamldoc.Node {
	keptKeys := []string{"name", "namespace", "labels", "annotations"}
	if object.Kind == "StorageClass" {
		keptKeys = append(keptKeys, "creationTimestamp")
	}
	var metadata *yamldoc.Node
	for key, value := range object.Root().Get("metadata").Entries() {
		if key.Text == "annotations" {
			value = withKey(value, corev1.LastAppliedConfigAnnotation, nil)
		}
		if !value.IsEmpty() && slices.Contains(keptKeys, key.Text) {
			metadata = metadata.With(key, value)
		}
	}
	return metadata
}

func withKey(parent *yamldoc.Node, key string, value *yamldoc.Node) *yamldoc.Node {
	return parent.With(textNode(key), value)
}
