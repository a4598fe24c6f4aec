package workloads

import "github.com/schedlint/schedlint/internal/yamldoc"

// mergeGPUOperator stands in for the DaemonSets of NVIDIA's operator. They select labels that the operator itself
// puts on the nodes with a GPU, which an inventory need not list. So the pod asks for a GPU instead.
func mergeGPUOperator(b *templateBuilder) []*templateBuilder {
	const gpu = "nvidia.com/gpu"
	at := b.template.At
	b.spec.setAmounts("driver", []amount{{"limits", gpu, place{key: at, value: text("1", at.Pos)}}})
	byDefault := []any{map[string]any{"key": gpu, "operator": "Exists", "effect": "NoSchedule"}}
	b.spec.inherit(tolerations, place{key: at, value: yamldoc.FromValue(byDefault, at.Pos)})
	return []*templateBuilder{b}
}
