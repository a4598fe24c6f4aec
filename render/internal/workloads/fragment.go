package workloads

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// IsFragment reports whether the object is a built-in workload that the API server could not take
// alone, which in a tree of files means that it is a patch. Where nothing applies patches, the lack of a
// selector alone does not make one.
func IsFragment(o *model.Object, amongPatches bool) bool {
	if !isBuiltIn(o) {
		return false
	}
	e := new(Table).lookUp(o)
	if e == nil || len(e.layouts) == 0 {
		return false
	}
	root := o.Root()
	pod := root.Get(e.layouts[0].podTemplate.steps...).Get("spec")
	needsSelector := o.APIVersion == "apps/v1" || o.APIVersion == "apps/v1beta2"
	return amongPatches && needsSelector && root.Get("spec", "selector").IsNull() ||
		pod.Get(containers).IsEmpty() ||
		slices.ContainsFunc(pod.Get(containers).Items(), lacksImage) ||
		slices.ContainsFunc(pod.Get(initContainers).Items(), lacksImage) ||
		holdsDirective(root)
}

func lacksImage(container *yamldoc.Node) bool { return container.Get("image").IsEmpty() }

// holdsDirective reports whether a tree has a key that only a strategic merge patch has.
func holdsDirective(n *yamldoc.Node) bool {
	for key := range n.Entries() {
		switch directive, _, _ := strings.Cut(key.Text, "/"); directive {
		case "$patch", "$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList":
			return true
		}
	}
	return slices.ContainsFunc(n.Content, func(child *yamldoc.Node) bool { return len(child.Content) > 0 && holdsDirective(child) })
}
