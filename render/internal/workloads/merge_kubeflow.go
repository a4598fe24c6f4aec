package workloads

import "cmp"

// mergeTrainingRuntime gives a TrainJob the pods of its runtime, with its own resources on the trainer.
func mergeTrainingRuntime(b *templateBuilder) []*templateBuilder {
	const trainer = "node" // This is the name of both the trainer's job and its container.
	ref := b.scope.base
	kind := cmp.Or(ref.value.Get("kind").Str(), "ClusterTrainingRuntime")
	namespace := ""
	if kind == "TrainingRuntime" {
		namespace = b.reader.object.Namespace
	}
	runtime := b.reader.peer("trainer.kubeflow.org", kind, namespace, ref.value.Get("name").Str())
	builders := b.templatesFrom(runtime, kind, ref)
	perNode := b.scope.root.child("spec", "trainer", "resourcesPerNode")
	for _, job := range builders {
		if job.template.Name == trainer && !perNode.value.IsEmpty() {
			job.spec.setResources(trainer, perNode)
		}
	}
	return builders
}
