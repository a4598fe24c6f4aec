package inventory

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// computeClassImporter reads the ComputeClasses for which GKE makes pools by itself.
var computeClassImporter = importer{
	kinds: objectReaders{{"cloud.google.com", "ComputeClass"}: readComputeClass},
}

func readComputeClass(l *loader, object *model.Object) {
	l.implied.addProvider(model.GKE)
	spec := l.Map(object.Root(), "spec")
	pool := newPool(l.objectName(object), object.Pos, model.Unbounded)
	if !spec.Get("nodePoolAutoCreation", "enabled").IsTrue() && !spec.Get("autopilot", "enabled").IsTrue() {
		l.notes.add("the ComputeClass %s makes no pool; the pools that carry its label belong in the inventory", pool.Name)
		return
	}
	setLabel(pool, model.ComputeClassLabel, pool.Name)
	// The class named default takes the pods that select no class, so it has no taint.
	if pool.Name != "default" && !model.Unfilled(pool.Name) {
		addTaints(pool, noSchedule(model.ComputeClassLabel, pool.Name, object.Pos))
	}
	config := l.Map(spec, "nodePoolConfig")
	l.readLabels(pool, config, "nodeLabels")
	addTaints(pool, l.taints(config, "taints")...)
	// Only some of its nodes have the labels of one priority. The same goes for its taints, which are left out.
	priorities := l.Maps(spec, "priorities")
	for _, priority := range priorities {
		for key := range l.Map(priority, "nodeLabels").Entries() {
			pool.LateLabels = append(pool.LateLabels, key.Text)
		}
	}
	if l.Text(spec, "whenUnsatisfiable") == "DoNotScaleUp" {
		setChoice(pool, corev1.LabelInstanceTypeStable, oneOfOrAny(machineTypesOf(priorities)...))
	}
	addCloudLabels(pool, googleLabels)
	l.addDefinition(pool, "compute-class")
}

// machineTypesOf gives "" for a priority that names no machine type.
func machineTypesOf(priorities []*yamldoc.Node) []string {
	var types []string
	for _, priority := range priorities {
		types = append(types, priority.Get("machineType").Str())
	}
	return types
}
