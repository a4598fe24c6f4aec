package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// byShape finds the pod specs in an object of an unknown kind.
func (r *reading) byShape() []*draft {
	var drafts []*draft
	r.root.value.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
		if len(path) == 1 && (key.Text == "status" || key.Text == "metadata") {
			return false
		}
		if key == nil || !isPodSpec(path, value) {
			return true
		}
		drafts = append(drafts, r.shaped(place{slices.Clone(path), key, value}))
		return false
	})
	uses := map[string]int{}
	for _, d := range drafts {
		uses[d.Name]++
	}
	for _, d := range drafts {
		if uses[d.Name] > 1 {
			d.Name = d.block.String()
		}
	}
	return drafts
}

func (r *reading) shaped(spec place) *draft {
	d := r.newDraft(scope{r.root, spec})
	d.startFrom(spec)
	// How many pods the operator runs, and when, is unknown.
	d.Controller = model.Job
	template := spec.path
	if spec.key.Text == "spec" && len(template) > 1 {
		template = template[:len(template)-1]
		d.metadata.value = r.root.value.At(template).Get("metadata")
		d.Labels = d.metadata.value.Get("labels").StringMap()
	}
	if spec.key.Text != "spec" || len(spec.path) == 1 {
		d.dropOwnShapes()
	}
	d.Name = template.String()
	for depth, step := range template {
		if step.IsIndex {
			d.Name = cmp.Or(r.root.value.At(template[:depth+1]).Get("name").Str(), d.Name)
		}
	}
	d.addDoubt(fmt.Sprintf("the operator of %s (%s) is unknown and may add to the pod; declare the kind under `kinds` in the configuration",
		r.object.Kind, r.object.APIVersion))
	return d
}

// dropOwnShapes leaves out the fields that do not have the pod spec's type. Outside a pod template,
// a kind may give those names a shape of its own.
func (d *draft) dropOwnShapes() {
	for _, field := range coreFields {
		if !isStandard(field, d.get(field)) && !holdsPlaceholder(d.get(field)) {
			d.spec = without(d.spec, field)
		}
	}
}

// isPodSpec reports whether a value has the shape of a pod spec. A selector alone does not: many
// kinds choose nodes for something other than a pod.
func isPodSpec(path yamldoc.Path, n *yamldoc.Node) bool {
	if !n.Is(yamldoc.Map) {
		return false
	}
	isSpec := len(path) > 1 && path[len(path)-1].Key == "spec"
	if hasContainers(n) {
		return isSpec || hasPlacement(n) || hasOnlyPodFields(n)
	}
	// Operators often let a pod template leave the containers out.
	return isSpec && strings.HasSuffix(strings.ToLower(path[len(path)-2].Key), "podtemplate") && hasPlacement(n) && hasOnlyPodFields(n)
}

func hasContainers(n *yamldoc.Node) bool {
	return slices.ContainsFunc(n.Get(containers).Items(), func(container *yamldoc.Node) bool {
		return container.Get("name").IsScalar() || container.Get("image").IsScalar()
	})
}

func hasPlacement(n *yamldoc.Node) bool {
	return slices.ContainsFunc(coreFields, func(field string) bool { return !n.Get(field).IsEmpty() })
}

func hasOnlyPodFields(n *yamldoc.Node) bool {
	known := yamldoc.FieldNames(podSpecType)
	for key := range n.Entries() {
		if !slices.Contains(known, key.Text) {
			return false
		}
	}
	return true
}
