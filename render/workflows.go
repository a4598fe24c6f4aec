package render

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/source"
	"github.com/schedlint/schedlint/render/internal/workloads"
)

// A workflowIndex holds the Argo workflows of all units. A workflow often runs a template that another target deploys.
type workflowIndex []unitWorkflows

type unitWorkflows struct {
	unit      *unit
	workflows []*model.Object
}

func newWorkflowIndex(units []*unit) workflowIndex {
	var index workflowIndex
	for _, u := range units {
		if workflows := workflowsAmong(u.output.Objects); len(workflows) > 0 {
			index = append(index, unitWorkflows{u, workflows})
		}
	}
	return index
}

func workflowsAmong(objects []*model.Object) []*model.Object {
	var workflows []*model.Object
	for _, object := range objects {
		if workloads.IsArgoWorkflow(object) {
			workflows = append(workflows, object)
		}
	}
	return workflows
}

// addTo returns the objects of a target, after the workflows of the other targets that go to its cluster. A target
// with one of the same workflows is an alternative to this one, as two overlays of a base are, and is passed over.
func (index workflowIndex) addTo(objects []*model.Object, group []*unit) []*model.Object {
	own := map[source.ObjectKey]bool{}
	for _, workflow := range workflowsAmong(objects) {
		own[source.KeyOf(workflow)] = true
	}
	if len(own) == 0 {
		return objects
	}
	isOwn := func(workflow *model.Object) bool { return own[source.KeyOf(workflow)] }
	var peers []*model.Object
	for _, other := range index {
		sameCluster := other.unit.destination() == group[0].destination()
		sameEnvironment := other.unit.environment() == group[0].environment()
		if sameCluster && sameEnvironment && !slices.ContainsFunc(other.workflows, isOwn) {
			peers = append(peers, other.workflows...)
		}
	}
	return append(peers, objects...)
}
