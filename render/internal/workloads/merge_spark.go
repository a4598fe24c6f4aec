package workloads

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// mergeTrainingRuntime gives a TrainJob the pods of its runtime, with its own resources on the trainer.
func mergeTrainingRuntime(d *draft) []*draft {
	const trainer = "node" // The name of both the trainer's job and its container.
	ref := d.base
	kind := cmp.Or(ref.value.Get("kind").Str(), "ClusterTrainingRuntime")
	namespace := ""
	if kind == "TrainingRuntime" {
		namespace = d.object.Namespace
	}
	drafts := d.borrow(d.peer("trainer.kubeflow.org", kind, namespace, ref.value.Get("name").Str()), kind, ref)
	perNode := d.scope.root.child("spec", "trainer", "resourcesPerNode")
	for _, job := range drafts {
		if job.Name == trainer && !perNode.value.IsEmpty() {
			job.setResources(trainer, perNode)
		}
	}
	return drafts
}

// mergeWorkers counts the workers of a LeaderWorkerSet. The leader is one of them unless it has a
// template of its own.
func mergeWorkers(d *draft) []*draft {
	group := d.scope.root.value.Get("spec", "leaderWorkerTemplate")
	size, stated := count(group.Get("size"))
	if !stated {
		size = 1
	}
	if !group.Get("leaderTemplate").IsEmpty() {
		size = max(size-1, 0)
	}
	d.multiply(yamldoc.FromValue(size, cmp.Or(group.Get("size"), d.At).Pos))
	return []*draft{d}
}

// mergeSparkRole adds a driver's or executor's fields to those of its pod template, and turns Spark's
// own sizes into requests.
func mergeSparkRole(d *draft) []*draft {
	role := d.base
	template := role.child("template", "spec")
	if shared := template.child(tolerations); d.get(tolerations) != shared.value {
		d.join(tolerations, shared)
	}
	if key, own := d.spec.Entry(nodeSelector); key != nil && own != template.value.Get(nodeSelector) {
		d.set(nodeSelector, key, yamldoc.Merge(template.value.Get(nodeSelector), own))
	}
	for key, value := range role.value.Get("labels").StringMap() {
		d.label(key, value)
	}
	container := d.clearSparkContainer()
	if asked := sparkResources(role); asked != nil {
		d.setResources(container, place{key: role.key, value: asked})
	}
	return []*draft{d}
}

// clearSparkContainer drops the CPU and memory of the container that runs Spark, which Spark
// overwrites, and returns its name.
func (d *draft) clearSparkContainer() string {
	key, all := d.spec.Entry(containers)
	items := slices.Clone(all.Items())
	if len(items) == 0 {
		return ""
	}
	i := max(indexByName(items, "spark-kubernetes-"+d.Name), 0)
	for _, side := range []string{"requests", "limits"} {
		items[i] = without(without(items[i], resources, side, "cpu"), resources, side, "memory")
	}
	d.set(containers, key, list(all.Pos, items...))
	return items[i].Get("name").Str()
}

// sparkResources leaves out the default overhead, which varies, so the memory is a lower bound.
func sparkResources(role place) *yamldoc.Node {
	var asked *yamldoc.Node
	for _, cpu := range []place{role.child("cores"), role.child("coreRequest")} {
		if !cpu.value.IsEmpty() {
			asked = put(asked, cpu.key, cpu.value, "requests", "cpu")
		}
	}
	memory := role.child("memory")
	if heap := jvmBytes(memory.value.Str()); heap > 0 {
		total := resource.NewQuantity(heap+jvmBytes(role.value.Get("memoryOverhead").Str()), resource.BinarySI)
		asked = put(asked, memory.key, text(total.String(), memory.value.Pos), "requests", "memory")
	}
	if name, quantity := role.value.Get("gpu", "name"), role.value.Get("gpu", "quantity"); name.IsScalar() && quantity.IsScalar() {
		asked = put(asked, name, quantity, "limits", name.Text)
	}
	return asked
}

// jvmBytes reads a size such as 512m or 2g, in which m is a mebibyte and so is no unit. It is 0 for
// anything else.
func jvmBytes(size string) int64 {
	size = strings.ToLower(size)
	digits := strings.TrimRight(size, "bkmgtp")
	shift, known := map[string]int{"b": 0, "k": 10, "kb": 10, "": 20, "m": 20, "mb": 20, "g": 30, "gb": 30, "t": 40, "tb": 40, "p": 50, "pb": 50}[size[len(digits):]]
	n, err := strconv.ParseInt(digits, 10, 64)
	if !known || err != nil || n < 0 || n > math.MaxInt64>>(shift+1) {
		return 0
	}
	return n << shift
}
