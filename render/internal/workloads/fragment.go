package workloads

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// IsFragment reports whether the object is a built-in workload that the API server would not accept on its own.
// In a tree of files, such an object is a patch. A missing selector counts only if amongPatches is set, which
// says that something nearby applies patches.
func IsFragment(o *model.Object, amongPatches bool) bool {
	if !isBuiltIn(o) {
		return false
	}
	e := new(Table).lookUp(o)
	if e == nil || len(e.layouts) == 0 {
		return false
	}
	root := o.Root()
	needsSelector := o.APIVersion == "apps/v1" || o.APIVersion == "apps/v1beta2"
	if amongPatches && needsSelector && root.Get("spec", "selector").IsNull() {
		return true
	}
	pod := root.Get(e.layouts[0].podTemplate.steps...).Get("spec")
	return pod.Get(containers).IsEmpty() ||
		slices.ContainsFunc(pod.Get(containers).Items(), lacksImage) ||
		slices.ContainsFunc(pod.Get(initContainers).Items(), lacksImage) ||
		holdsDirective(root)
}

func lacksImage(container *yamldoc.Node) bool { return container.Get("image").IsEmpty() }

// holdsDirective reports whether a tree has a key that only a strategic merge patch has.
func holdsDirective(n *yamldoc.Node) bool {
	for key := range n.Entries() {
		directive, _, _ := strings.Cut(key.Text, "/")
		switch directive {
		case "$patch", "$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList":
			return true
		}
	}
	return slices.ContainsFunc(n.Content, holdsDirective)
}
