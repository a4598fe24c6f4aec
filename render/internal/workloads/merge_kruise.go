package workloads

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/model"
)

const kruiseGroup = "apps.kruise.io"

// mergeSubsets makes a template of each subset of a UnitedDeployment.
func mergeSubsets(b *templateBuilder) []*templateBuilder {
	var builders []*templateBuilder
	for _, subset := range b.scope.root.child("spec", "topology", "subsets").items() {
		part := b.clone()
		addSubset(part, subset, "nodeSelectorTerm")
		part.multiplyReplicas(subset.value.Get("replicas"))
		builders = append(builders, part)
	}
	if len(builders) == 0 {
		b.template.Name = ""
		return []*templateBuilder{b}
	}
	return builders
}

// mergeWorkloadSpread returns the templates of a WorkloadSpread's target, as one subset would change them.
func mergeWorkloadSpread(b *templateBuilder) []*templateBuilder {
	ref := b.scope.root.child("spec", "targetRef")
	builders := b.templatesFrom(b.reader.referencedPeer(ref.value), ref.value.Get("kind").Str(), ref)
	for _, part := range builders {
		addSubset(part, b.scope.base, "requiredNodeSelectorTerm")
	}
	return builders
}

func addSubset(b *templateBuilder, subset place, termKey string) {
	b.template.Name = subset.value.Get("name").Str()
	b.spec.requireTerm(subset.value.Get(termKey))
	shared := b.spec.get(tolerations)
	own := subset.child(tolerations)
	if !own.value.IsEmpty() {
		b.spec.set(tolerations, own.key, concatLists(own.value, shared))
	}
	b.location.setPath(tolerations, own.path)
	if !subset.value.Get("patch").IsEmpty() {
		b.addUncertainty("the subset's patch may change the pod")
	}
}

// NoteWorkloadSpreads adds an uncertainty to each template whose pods a WorkloadSpread among the objects changes.
// This is a separate step, because nothing in the workload itself refers to the WorkloadSpread.
func NoteWorkloadSpreads(templates []*model.Template, objects []*model.Object) {
	for _, o := range objects {
		if !o.Is(kruiseGroup, "WorkloadSpread") {
			continue
		}
		reader := &objectReader{object: o, peers: objects}
		target := reader.referencedPeer(o.Root().Get("spec", "targetRef"))
		for _, t := range templates {
			if t.Object == target {
				clause := fmt.Sprintf("WorkloadSpread %s adds node affinity and tolerations to its pods", o.Name)
				t.Uncertainties = append(t.Uncertainties, clause)
			}
		}
	}
}
