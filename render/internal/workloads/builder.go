package workloads

import (
	"cmp"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A templateBuilder puts one pod template together. Until build is called, the pod spec stays a YAML tree, so
// that fields can be inherited and merged and still keep their positions.
type templateBuilder struct {
	// template is the result. Its Spec is filled in last, by build.
	template *model.Template
	spec     specTree
	// metadata holds the pod's labels and annotations.
	metadata place
	location specLocation

	reader *objectReader
	// scope is where the paths of the layout start.
	scope scope
	// layout is nil for a template that was found by its shape or in a chart's values.
	layout *layout
	// isDetached says that the pod was read from a decoded string or from a chart's values, so that its paths
	// lead nowhere in the object itself.
	isDetached bool
}

func (r *objectReader) newBuilder(s scope) *templateBuilder {
	at := s.base.key
	if len(s.base.path) == 0 {
		at = s.base.child("spec").key
	}
	return &templateBuilder{template: &model.Template{Object: r.object, Replicas: 1, At: at}, reader: r, scope: s}
}

// clone returns a builder that can be changed without changing this one.
func (b *templateBuilder) clone() *templateBuilder {
	template := *b.template
	template.Labels = maps.Clone(template.Labels)
	template.Claims = slices.Clone(template.Claims)
	template.Uncertainties = slices.Clone(template.Uncertainties)
	template.Placeholders = slices.Clone(template.Placeholders)
	other := *b
	other.template = &template
	other.location.fields = maps.Clone(b.location.fields)
	return &other
}

// root returns the tree of the whole object.
func (b *templateBuilder) root() *yamldoc.Node { return b.scope.root.value }

// startFrom takes the place as the whole pod spec.
func (b *templateBuilder) startFrom(spec place) {
	b.location.block = spec.path
	b.location.isPodSpec = true
	b.template.At = spec.key
	if spec.value.Is(yamldoc.Map) {
		b.spec.tree = spec.value
	}
}

// copyPodOf takes over the pod of another object's template. None of its fields can be edited in this object.
func (b *templateBuilder) copyPodOf(other *templateBuilder) {
	b.spec = other.spec
	b.metadata = place{value: other.metadata.value}
	b.template.Labels = maps.Clone(other.template.Labels)
	b.location = specLocation{}
}

// setFromFirst sets a field from the first of the places that has it. The places run from the most specific to
// the least, so the very first is where a user should edit the field.
func (b *templateBuilder) setFromFirst(field string, places ...place) {
	if len(places) == 0 {
		return
	}
	// Operators skip an empty selector or list of tolerations, but take `affinity: {}` as it is written.
	emptyCounts := keysInSpec(field)[0] == affinity || field == spread
	i := slices.IndexFunc(places, func(at place) bool {
		if emptyCounts {
			return !at.value.IsNull()
		}
		return !at.value.IsEmpty()
	})
	if i < 0 && !b.spec.get(field).IsEmpty() {
		// The pod spec's own value stays in force, and is edited where it is.
		return
	}
	b.location.setPath(field, places[0].path)
	if i >= 0 && !places[i].value.IsEmpty() {
		b.spec.set(field, places[i].key, places[i].value)
	}
}

// multiplyReplicas multiplies the number of pods by a factor. It reports whether the factor is a valid number.
func (b *templateBuilder) multiplyReplicas(factor *yamldoc.Node) bool {
	n, ok := podCount(factor)
	if ok {
		b.template.Replicas = int(min(int64(b.template.Replicas)*int64(n), math.MaxInt32))
		b.template.ReplicasAt = cmp.Or(b.template.ReplicasAt, factor)
	} else if isPlaceholder(factor) {
		b.template.ReplicasAt = factor
	}
	return ok
}

func (b *templateBuilder) setLabel(key, value string) {
	if b.template.Labels == nil {
		b.template.Labels = map[string]string{}
	}
	b.template.Labels[key] = value
}

// addUncertainty records why the real pod may differ from this template. That turns errors into warnings.
func (b *templateBuilder) addUncertainty(clause string) {
	if clause != "" && !slices.Contains(b.template.Uncertainties, clause) {
		b.template.Uncertainties = append(b.template.Uncertainties, clause)
	}
}

// ownPodSelector returns a label selector that matches this template's pods by the labels that the operator gives
// them.
func (b *templateBuilder) ownPodSelector() map[string]any {
	labels := map[string]any{}
	for key, value := range b.operatorLabels() {
		labels[key] = value
	}
	return map[string]any{"matchLabels": labels}
}

// requireAntiAffinity keeps the template's pods apart, on different hosts unless a topology key is given. The
// cause is the setting that makes the operator do this, and undo tells the user how to switch it off.
func (b *templateBuilder) requireAntiAffinity(topologyKey *yamldoc.Node, cause yamldoc.Pos, undo string) {
	if topologyKey.IsEmpty() {
		topologyKey = text(corev1.LabelHostname, cause)
	}
	term := yamldoc.FromValue(map[string]any{"labelSelector": b.ownPodSelector()}, cause)
	term = put(term, topologyKey, topologyKey, "topologyKey")
	index := b.spec.addAntiAffinityTerm(term)
	b.template.Separation = &model.Separation{Term: index, Undo: undo}
}

// hasSamePlacement reports whether two builders took their scheduling fields from the very same places.
func (b *templateBuilder) hasSamePlacement(other *templateBuilder) bool {
	differs := func(field string) bool { return b.spec.get(field) != other.spec.get(field) }
	return !slices.ContainsFunc(coreFields, differs)
}
