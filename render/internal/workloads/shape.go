package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// findByShape finds the pod specs in an object of an unknown kind.
func (r *objectReader) findByShape() []*templateBuilder {
	var builders []*templateBuilder
	r.root.value.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
		if len(path) == 1 && (key.Text == "status" || key.Text == "metadata") {
			return false
		}
		if key == nil || !isPodSpec(path, value) {
			return true
		}
		builders = append(builders, r.fromShape(place{slices.Clone(path), key, value}))
		return false
	})
	// Templates that would have the same name are named by their paths.
	uses := map[string]int{}
	for _, b := range builders {
		uses[b.template.Name]++
	}
	for _, b := range builders {
		if uses[b.template.Name] > 1 {
			b.template.Name = b.location.block.String()
		}
		for _, field := range coreFields {
			if b.spec.get(field) != nil {
				r.readPaths = append(r.readPaths, b.location.block.Key(field))
			}
		}
	}
	return builders
}

// fromShape makes a template from a pod spec. A nested "spec" is taken to be part of a pod template.
func (r *objectReader) fromShape(spec place) *templateBuilder {
	b := r.newBuilder(scope{r.root, spec})
	b.startFrom(spec)
	// It is unknown how many pods the operator runs at once. As a Job, they are not required to fit together.
	b.template.Controller = model.Job
	template := spec.path
	if spec.key.Text == "spec" && len(template) > 1 {
		template = template[:len(template)-1]
		b.metadata.value = r.root.value.At(template).Get("metadata")
		b.template.Labels = b.metadata.value.Get("labels").StringMap()
	} else {
		b.dropNonStandardFields()
	}
	b.template.Name = template.String()
	// The name of the innermost list item that has one is better than a path.
	for depth, step := range template {
		if step.IsIndex {
			b.template.Name = cmp.Or(r.root.value.At(template[:depth+1]).Get("name").Str(), b.template.Name)
		}
	}
	b.addUncertainty(fmt.Sprintf("the operator of %s (%s) is unknown and may add to the pod; "+
		"declare the kind under `kinds` in the configuration", r.object.Kind, r.object.APIVersion))
	return b
}

// dropNonStandardFields removes the scheduling fields whose values would not fit a pod spec. Outside a pod
// template, a kind may use those names for something of its own.
func (b *templateBuilder) dropNonStandardFields() {
	for _, field := range coreFields {
		if !fitsPodSpec(field, b.spec.get(field)) && !holdsPlaceholder(b.spec.get(field)) {
			b.spec.remove(field)
		}
	}
}

// isPodSpec reports whether a value has the shape of a pod spec. A node selector alone is not enough, because many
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
	inPodTemplate := isSpec && strings.HasSuffix(strings.ToLower(path[len(path)-2].Key), "podtemplate")
	return inPodTemplate && hasPlacement(n) && hasOnlyPodFields(n)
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
