package workloads

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// mergeSparkRole adds a driver's or executor's fields to those of its pod template, and turns Spark's
// own sizes into requests.
func mergeSparkRole(b *templateBuilder) []*templateBuilder {
	role := b.scope.base
	template := role.child("template", "spec")
	if shared := template.child(tolerations); b.spec.get(tolerations) != shared.value {
		b.spec.join(tolerations, shared)
	}
	if key, own := b.spec.tree.Entry(nodeSelector); key != nil && own != template.value.Get(nodeSelector) {
		b.spec.set(nodeSelector, key, yamldoc.Merge(template.value.Get(nodeSelector), own))
	}
	for key, value := range role.value.Get("labels").StringMap() {
		b.setLabel(key, value)
	}
	container := clearSparkContainer(b)
	if amounts := sparkResources(role); amounts != nil {
		b.spec.setResources(container, place{key: role.key, value: amounts})
	}
	return []*templateBuilder{b}
}

// clearSparkContainer drops the CPU and memory of the container that runs Spark, which Spark
// overwrites, and returns its name.
func clearSparkContainer(b *templateBuilder) string {
	key, all := b.spec.tree.Entry(containers)
	items := slices.Clone(all.Items())
	if len(items) == 0 {
		return ""
	}
	i := max(indexByName(items, "spark-kubernetes-"+b.template.Name), 0)
	for _, side := range []string{"requests", "limits"} {
		items[i] = without(items[i], resources, side, "cpu")
		items[i] = without(items[i], resources, side, "memory")
	}
	b.spec.set(containers, key, list(all.Pos, items...))
	return items[i].Get("name").Str()
}

// sparkResources turns Spark's sizes into resources. It leaves out the default memory overhead, which varies, so
// the memory is a lower bound.
func sparkResources(role place) *yamldoc.Node {
	var amounts *yamldoc.Node
	for _, cpu := range []place{role.child("cores"), role.child("coreRequest")} {
		if !cpu.value.IsEmpty() {
			amounts = put(amounts, cpu.key, cpu.value, "requests", "cpu")
		}
	}
	memory := role.child("memory")
	if heap := jvmBytes(memory.value.Str()); heap > 0 {
		total := resource.NewQuantity(heap+jvmBytes(role.value.Get("memoryOverhead").Str()), resource.BinarySI)
		amounts = put(amounts, memory.key, text(total.String(), memory.value.Pos), "requests", "memory")
	}
	name := role.value.Get("gpu", "name")
	quantity := role.value.Get("gpu", "quantity")
	if name.IsScalar() && quantity.IsScalar() {
		amounts = put(amounts, name, quantity, "limits", name.Text)
	}
	return amounts
}

// jvmUnits maps each unit of a JVM size to its power of two. A number with no unit is in mebibytes.
var jvmUnits = map[string]int{
	"b": 0, "k": 10, "kb": 10, "": 20, "m": 20, "mb": 20, "g": 30, "gb": 30, "t": 40, "tb": 40, "p": 50, "pb": 50,
}

// jvmBytes reads a size such as 512m or 2g. It returns 0 for anything else.
func jvmBytes(size string) int64 {
	size = strings.ToLower(size)
	digits := strings.TrimRight(size, "bkmgtp")
	shift, known := jvmUnits[size[len(digits):]]
	n, err := strconv.ParseInt(digits, 10, 64)
	if !known || err != nil || n < 0 || n > math.MaxInt64>>(shift+1) {
		return 0
	}
	return n << shift
}
