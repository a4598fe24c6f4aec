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

// A draft is a template whose pod spec is still a tree, so that fields can be inherited and merged.
type draft struct {
	*model.Template
	*reading
	scope
	// layout is nil for a template that was found by its shape or in values.
	layout *layout

	spec     *yamldoc.Node
	metadata place
	// block is where the object keeps most of the fields, and whole says that this is a pod spec.
	block yamldoc.Path
	whole bool
	// homes says where to write each field that does not belong in a whole pod spec at block.
	homes map[string]yamldoc.Path
}

func (r *reading) newDraft(s scope) *draft {
	at := s.base.key
	if len(s.base.path) == 0 {
		at = s.base.child("spec").key
	}
	return &draft{Template: &model.Template{Object: r.object, Replicas: 1, At: at}, reading: r, scope: s}
}

// clone returns a draft that can be changed apart from this one.
func (d *draft) clone() *draft {
	other := *d
	template := *d.Template
	template.Labels = maps.Clone(d.Labels)
	template.Claims = slices.Clone(d.Claims)
	template.Uncertainties = slices.Clone(d.Uncertainties)
	template.Placeholders = slices.Clone(d.Placeholders)
	other.Template = &template
	other.homes = maps.Clone(d.homes)
	return &other
}

// startFrom takes the place as the whole pod spec.
func (d *draft) startFrom(spec place) {
	d.block = spec.path
	d.whole = true
	d.At = spec.key
	if spec.value.Is(yamldoc.Map) {
		d.spec = spec.value
	}
}

func (d *draft) get(field string) *yamldoc.Node { return d.spec.Get(inSpec(field)...) }

// set gives a field a value that was written under the key.
func (d *draft) set(field string, key, value *yamldoc.Node) {
	d.spec = put(d.spec, key, value, inSpec(field)...)
}

// home returns where in the object a field is written for this template, or nil if it cannot be.
func (d *draft) home(field string) yamldoc.Path {
	if home, ok := d.homes[field]; ok {
		return home
	}
	switch {
	case slices.Contains(affinityFields, field) && d.homes[affinity] != nil:
		return d.homes[affinity].Key(field)
	case d.whole:
		return d.block.Key(inSpec(field)...)
	}
	return nil
}

func (d *draft) setHome(field string, path yamldoc.Path) {
	if d.homes == nil {
		d.homes = map[string]yamldoc.Path{}
	}
	d.homes[field] = path
}

// takeFirst sets a field from the first place that has it. The first of all is its home.
func (d *draft) takeFirst(field string, places ...place) {
	// Operators pass over an empty selector or list of tolerations, but take `affinity: {}` as written.
	emptyCounts := inSpec(field)[0] == affinity || field == spread
	i := slices.IndexFunc(places, func(at place) bool { return !at.value.IsEmpty() || emptyCounts && !at.value.IsNull() })
	if len(places) == 0 || i < 0 && !d.get(field).IsEmpty() {
		return
	}
	d.setHome(field, places[0].path)
	if i >= 0 && !places[i].value.IsEmpty() {
		d.set(field, places[i].key, places[i].value)
	}
}

// adopt takes the pod of another object's template. Nothing of it can be written in this object.
func (d *draft) adopt(other *draft) {
	d.spec = other.spec
	d.metadata = place{value: other.metadata.value}
	d.Labels = maps.Clone(other.Labels)
	d.block = nil
	d.whole = false
	d.homes = nil
}

// inherit sets a field that is still empty.
func (d *draft) inherit(field string, from place) {
	if d.get(field).IsEmpty() && !from.value.IsEmpty() {
		d.set(field, from.key, from.value)
	}
}

// join adds items after those that a list field has, whose indexes so stay as the user wrote them.
func (d *draft) join(field string, from place) {
	if own := d.get(field); own.IsEmpty() {
		d.inherit(field, from)
	} else {
		d.set(field, d.spec.Nearest(yamldoc.Keys(inSpec(field)...)), joined(own, from.value))
	}
}

// setResources lays resources over those of the named container, or of the first if the name is "".
func (d *draft) setResources(name string, from place) {
	existing := d.get(containers)
	if name == "" && len(existing.Items()) > 0 {
		name = existing.Content[0].Get("name").Str()
	} else if name == "" {
		name = "main"
	}
	container := put(yamldoc.FromValue(map[string]any{"name": name}, from.key.Pos), from.key, from.value, resources)
	key, _ := d.spec.Entry(containers)
	d.set(containers, cmp.Or(key, from.key), mergeByName(existing, list(from.key.Pos, container)))
}

// multiply applies a factor to the replicas, and reports whether one is stated.
func (d *draft) multiply(factor *yamldoc.Node) bool {
	n, ok := count(factor)
	if ok {
		d.Replicas = int(min(int64(d.Replicas)*int64(n), math.MaxInt32))
		d.ReplicasAt = cmp.Or(d.ReplicasAt, factor)
	} else if isPlaceholder(factor) {
		d.ReplicasAt = factor
	}
	return ok
}

func (d *draft) label(key, value string) {
	if d.Labels == nil {
		d.Labels = map[string]string{}
	}
	d.Labels[key] = value
}

func (d *draft) addDoubt(clause string) {
	if clause != "" && !slices.Contains(d.Uncertainties, clause) {
		d.Uncertainties = append(d.Uncertainties, clause)
	}
}

// ownPods is a label selector for the pods of this template, by the labels that the operator gives.
func (d *draft) ownPods() map[string]any {
	labels := map[string]any{}
	for key, value := range d.operatorLabels() {
		labels[key] = value
	}
	return map[string]any{"matchLabels": labels}
}

// keepApart adds required anti-affinity to the template's own pods, by host unless a key is given.
func (d *draft) keepApart(topologyKey *yamldoc.Node, cause yamldoc.Pos, undo string) {
	if topologyKey.IsEmpty() {
		topologyKey = text(corev1.LabelHostname, cause)
	}
	term := put(yamldoc.FromValue(map[string]any{"labelSelector": d.ownPods()}, cause), topologyKey, topologyKey, "topologyKey")
	terms := joined(d.spec.Get(affinity, podAntiAffinity, required), list(cause, term))
	d.Separation = &model.Separation{Term: len(terms.Items()) - 1, Undo: undo}
	d.spec = put(d.spec, text(required, terms.Pos), terms, affinity, podAntiAffinity, required)
}

// requireLabel confines the pod to nodes with the label, and with one of the values if there are any.
func (d *draft) requireLabel(key, values *yamldoc.Node) {
	expression := put(yamldoc.FromValue(map[string]any{"operator": "Exists"}, key.Pos), key, key, "key")
	if !values.IsEmpty() {
		expression = put(put(expression, key, text("In", key.Pos), "operator"), key, values, "values")
	}
	d.narrow(put(nil, key, list(key.Pos, expression), "matchExpressions"))
}

// selectLabel adds a label to the node selector, in place of any other value for it.
func (d *draft) selectLabel(label string, value *yamldoc.Node) {
	d.spec = put(d.spec, value, value, nodeSelector, label)
}

// narrow adds the requirements of a node selector term to each of the pod's required terms.
func (d *draft) narrow(term *yamldoc.Node) {
	if term.IsEmpty() {
		return
	}
	terms := slices.Clone(d.nodeTerms())
	if len(terms) == 0 {
		terms = append(terms, nil)
	}
	for i := range terms {
		terms[i] = bothTerms(terms[i], term)
	}
	d.setNodeTerms(terms)
}

func (d *draft) nodeTerms() []*yamldoc.Node {
	return d.get(nodeAffinity).Get(required, "nodeSelectorTerms").Items()
}

func (d *draft) setNodeTerms(terms []*yamldoc.Node) {
	path := []string{affinity, nodeAffinity, required, "nodeSelectorTerms"}
	key, _ := d.spec.Get(path[:3]...).Entry(path[3])
	d.spec = put(d.spec, cmp.Or(key, terms[0]), list(terms[0].Pos, terms...), path...)
}

// bothTerms returns a node selector term that asks for all that two ask for.
func bothTerms(first, second *yamldoc.Node) *yamldoc.Node {
	if first == nil {
		return second
	}
	for key, requirements := range second.Entries() {
		own, existing := first.Entry(key.Text)
		first = first.With(cmp.Or(own, key), joined(existing, requirements))
	}
	return first
}
