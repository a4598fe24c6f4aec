package source

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
)

// isFinished recognises a pod in a live dump that has run, and will not be scheduled again.
func isFinished(object *model.Object) bool {
	phase := object.Root().Get("status", "phase").Str()
	return object.Is("", "Pod") && (phase == "Succeeded" || phase == "Failed")
}

// controllerOf names the object that made this one, or returns nil.
func controllerOf(object *model.Object) *ObjectKey {
	for _, owner := range object.Root().Get("metadata", "ownerReferences").Items() {
		if owner.Get("controller").IsTrue() {
			group := model.GroupOf(owner.Get("apiVersion").Str())
			return &ObjectKey{group, owner.Get("kind").Str(), object.Namespace, owner.Get("name").Str()}
		}
	}
	return nil
}

// dropControlled drops the templates in a live dump that a controller copied from a workload. A pod would
// compete with its own DaemonSet, and an old ReplicaSet holds a template that is no longer wanted.
func dropControlled(items []Item) {
	if !slices.ContainsFunc(items, func(item Item) bool { return item.controller != nil }) {
		return
	}
	hasTemplates := map[ObjectKey]bool{}
	for _, item := range items {
		hasTemplates[KeyOf(item.Object)] = len(item.Templates) > 0
	}
	for i, item := range items {
		if item.controller != nil && hasTemplates[*item.controller] {
			items[i].Templates = nil
		}
	}
}
