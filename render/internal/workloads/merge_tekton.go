package workloads

import "github.com/schedlint/schedlint/internal/model"

// mergeTriggeredRun reads a run in a TriggerTemplate as it would be read on its own.
func mergeTriggeredRun(b *templateBuilder) []*templateBuilder {
	run := b.scope.base
	if len(run.path) == 0 {
		return nil // An object cannot hold itself.
	}
	var builders []*templateBuilder
	for _, object := range model.Objects(b.reader.object.Document, run.value, b.reader.object.Namespace) {
		b.reader.noteRead(run)
		builders = append(builders, b.templatesFrom(object, object.Kind, run)...)
	}
	return builders
}
