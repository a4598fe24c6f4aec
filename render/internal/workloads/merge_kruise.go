package workloads

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/model"
)

const kruiseGroup = "apps.kruise.io"

// mergeSubsets makes a template of each subset of a UnitedDeployment.
func mergeSubsets(d *draft) []*draft {
	var drafts []*draft
	for _, subset := range d.scope.root.child("spec", "topology", "subsets").items() {
		part := d.clone()
		part.addSubset(subset, "nodeSelectorTerm")
		part.multiply(subset.value.Get("replicas"))
		drafts = append(drafts, part)
	}
	if len(drafts) == 0 {
		d.Name = ""
		return []*draft{d}
	}
	return drafts
}

// mergeWorkloadSpread judges the target of a WorkloadSpread as one subset would change it.
func mergeWorkloadSpread(d *draft) []*draft {
	ref := d.scope.root.child("spec", "targetRef")
	drafts := d.borrow(d.referent(ref.value), ref.value.Get("kind").Str(), ref)
	for _, part := range drafts {
		part.addSubset(d.base, "requiredNodeSelectorTerm")
	}
	return drafts
}

func (d *draft) addSubset(subset place, termKey string) {
	d.Name = subset.value.Get("name").Str()
	d.narrow(subset.value.Get(termKey))
	shared := d.get(tolerations)
	own := subset.child(tolerations)
	if !own.value.IsEmpty() {
		d.set(tolerations, own.key, joined(own.value, shared))
	}
	d.setHome(tolerations, own.path)
	if !subset.value.Get("patch").IsEmpty() {
		d.addDoubt("the subset's patch may change the pod")
	}
}

// NoteWorkloadSpreads adds a doubt to each template whose pods a WorkloadSpread among the objects changes.
// Such a workload cannot know of it, so its own reading cannot.
func NoteWorkloadSpreads(templates []*model.Template, objects []*model.Object) {
	for _, o := range objects {
		if !o.Is(kruiseGroup, "WorkloadSpread") {
			continue
		}
		target := (&reading{object: o, peers: objects}).referent(o.Root().Get("spec", "targetRef"))
		for _, t := range templates {
			if t.Object == target {
				t.Uncertainties = append(t.Uncertainties, fmt.Sprintf("WorkloadSpread %s adds node affinity and tolerations to its pods", o.Name))
			}
		}
	}
}
