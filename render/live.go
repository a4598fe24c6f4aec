package render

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
func controllerOf(object *model.Object) *objectKey {
	for _, owner := range object.Root().Get("metadata", "ownerReferences").Items() {
		if owner.Get("controller").IsTrue() {
			group := model.GroupOf(owner.Get("apiVersion").Str())
			return &objectKey{group, owner.Get("kind").Str(), object.Namespace, owner.Get("name").Str()}
		}
	}
	return nil
}

// dropControlled leaves each template of a live dump to the workload that it was copied from. A pod would
// compete with its own DaemonSet, and an old ReplicaSet holds a template that is no longer wanted.
func dropControlled(items []item) {
	if !slices.ContainsFunc(items, func(it item) bool { return it.controller != nil }) {
		return
	}
	workloads := map[objectKey]bool{}
	for _, it := range items {
		workloads[keyOf(it.object)] = len(it.templates) > 0
	}
	for i, it := range items {
		if it.controller != nil && workloads[*it.controller] {
			items[i].templates = nil
		}
	}
}
