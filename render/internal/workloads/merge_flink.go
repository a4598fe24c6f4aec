package workloads

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

const flinkContainer = "flink-main-container"

// mergeFlinkRole finishes a pod of a FlinkDeployment. A role's pod template is merged over the common one, with
// lists merged item by item. Flink then sets the size of its own container.
func mergeFlinkRole(b *templateBuilder) []*templateBuilder {
	spec := b.scope.root.child("spec")
	role := b.scope.base
	if b.layout.override == nil {
		// This is the common template, which stands for the roles that have none. Task managers are the larger.
		role = spec.child("taskManager")
		if !role.child("podTemplate").value.IsEmpty() {
			role = spec.child("jobManager")
		}
	}
	if b.layout.override == nil && !role.child("podTemplate").value.IsEmpty() {
		return nil
	}
	common := spec.value.Get("podTemplate", "spec")
	own := role.child("podTemplate", "spec")
	for _, field := range coreFields {
		if at := own.child(field); !at.value.IsNull() {
			b.spec.set(field, at.key, mergeByIndex(common.Get(field), at.value))
		}
	}
	if amounts := flinkResources(role.child("resource")); amounts != nil {
		b.spec.setResources(flinkContainer, place{key: role.key, value: amounts})
	}
	return []*templateBuilder{b}
}

// mergeByIndex merges maps by key, and lists by the position of their items.
func mergeByIndex(base, over *yamldoc.Node) *yamldoc.Node {
	switch {
	case base.Is(yamldoc.Map) && over.Is(yamldoc.Map):
		for key, value := range over.Entries() {
			base = base.With(key, mergeByIndex(base.Get(key.Text), value))
		}
		return base
	case base.Is(yamldoc.List) && over.Is(yamldoc.List):
		items := make([]*yamldoc.Node, max(len(base.Content), len(over.Content)))
		copy(items, base.Content)
		for i, item := range over.Content {
			items[i] = mergeByIndex(items[i], item)
		}
		return list(over.Pos, items...)
	}
	return cmp.Or(over, base)
}

// flinkResources turns a role's sizes into requests and limits. Flink overwrites both.
func flinkResources(sizes place) *yamldoc.Node {
	var amounts *yamldoc.Node
	cpu := sizes.child("cpu")
	memory := sizes.child("memory")
	// A size such as 2048m is in the JVM's units. One with no unit is in bytes, as in Kubernetes.
	if _, isNumber := memory.value.Integer(); !isNumber && jvmBytes(memory.value.Str()) > 0 {
		bytes := resource.NewQuantity(jvmBytes(memory.value.Str()), resource.BinarySI)
		memory.value = text(bytes.String(), memory.value.Pos)
	}
	for _, at := range [...]place{cpu, memory} {
		if _, err := at.value.Quantity(); at.value.IsScalar() && err == nil {
			amounts = put(amounts, at.key, at.value, "requests", at.key.Text)
			amounts = put(amounts, at.key, at.value, "limits", at.key.Text)
		}
	}
	return amounts
}
