package workloads

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// isMapOfValues reports whether a key of a pod spec holds a map in which a null differs from no entry.
func isMapOfValues(key string) bool {
	return key == nodeSelector || key == "requests" || key == "limits" || key == "matchLabels"
}

// findNulls decodes the pod spec a second time if it has nulls that only some tools drop.
func (b *templateBuilder) findNulls() {
	if !holdsNullValue(b.spec.tree) {
		return
	}
	var first yamldoc.Path
	tree := b.spec.tree
	b.spec.tree.Walk(func(path yamldoc.Path, _, value *yamldoc.Node) bool {
		last := len(path) - 1
		if last > 0 && value.IsNull() && isMapOfValues(path[last-1].Key) && isSchedulingValue(path) {
			tree = replaceAt(tree, path[:last], withoutNulls(tree.At(path[:last])))
			if first == nil {
				first = slices.Clone(path)
			}
		}
		return true
	})
	if first == nil {
		return
	}
	nulls := &model.Nulls{First: first}
	yamldoc.Decoder{Skip: isUnused}.Decode(tree, &nulls.SpecWithout)
	nulls.SpecWithout.Volumes = b.template.Spec.Volumes
	b.template.Nulls = nulls
}

// holdsNullValue is a quick test, which spares nearly all pods the walk with paths.
func holdsNullValue(n *yamldoc.Node) bool {
	for key, value := range n.Entries() {
		if isMapOfValues(key.Text) && withoutNulls(value) != value || holdsNullValue(value) {
			return true
		}
	}
	return slices.ContainsFunc(n.Items(), holdsNullValue)
}
