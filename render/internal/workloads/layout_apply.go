package workloads

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// applyLayout reads one template as its layout says. The layout's merge may turn it into none or several.
func (r *objectReader) applyLayout(l *layout, s scope) []*templateBuilder {
	b := r.newBuilder(s)
	b.layout = l
	b.isDetached = l.decode != nil || len(r.entry.valuesKeys) > 0
	if !b.readPodSpec() {
		return nil
	}
	b.readFields()
	b.readLabelSelector()
	b.readResources()
	b.readContainers()
	b.readOverride()
	b.readName()
	b.readReplicas()
	b.readLabels()
	b.readClaims()
	b.readOperatorRules()
	b.readUncertainties()
	if l.merge != nil {
		return l.merge.apply(b)
	}
	return []*templateBuilder{b}
}

// readPodSpec starts from the layout's podTemplate or podSpec, if it has one. It reports false if that cannot be
// read.
func (b *templateBuilder) readPodSpec() bool {
	var template, spec place
	l := b.layout
	switch {
	case l.podTemplate != nil:
		template = b.scope.one(l.podTemplate)
		spec = template.child("spec")
		b.metadata = template.child("metadata")
	case l.podSpec != nil:
		spec = b.scope.one(l.podSpec)
	default:
		return true
	}
	for _, at := range [...]place{template, spec} {
		if !at.value.IsEmpty() && !at.value.Is(yamldoc.Map) {
			predicate := fmt.Sprintf("has %s at %s, where a map belongs", at.value.Kind, at.path)
			b.reader.reportUnchecked(at.key, predicate, "write the pod's fields there as a map")
			return false
		}
	}
	if !spec.value.Is(yamldoc.Map) && !b.layout.partial {
		b.reader.reportMissingSpec(spec.key, spec.path.String())
		return false
	}
	b.startFrom(spec)
	return true
}

// readFields sets the fields that the kind keeps outside a pod spec. For each, the first place that has it counts.
func (b *templateBuilder) readFields() {
	l := b.layout
	if len(l.placement) == 0 && len(l.fields) == 0 {
		return
	}
	for _, field := range separateFields {
		var places []place
		for _, p := range l.fields[field] {
			places = append(places, b.scope.one(p))
		}
		if l.blockHolds(field) {
			for _, p := range l.placement {
				places = append(places, b.scope.one(p).child(field))
			}
		}
		b.setFromFirst(field, places...)
	}
	// Without a pod spec, the map that holds the tolerations is the closest thing to one.
	if path := b.location.fields[tolerations]; !b.location.isPodSpec && len(path) > 0 {
		b.location.block = path[:len(path)-1]
		b.template.At = cmp.Or(b.root().Nearest(b.location.block), b.template.At)
		if len(b.template.At.Content) > 0 {
			// An item of a list has no key of its own, so its first key is used.
			b.template.At = b.template.At.Content[0]
		}
	}
}

// readResources gives each container its resources, from the first of its paths that is set.
func (b *templateBuilder) readResources() {
	for _, container := range b.layout.resources {
		for _, p := range container.paths {
			places := b.scope.nonEmpty(p)
			for _, at := range places {
				name := container.name
				if p.repeats() {
					// The path leads through a list of containers, each of which has its own name.
					name = cmp.Or(b.root().At(at.parentPath()).Get("name").Str(), at.path.String())
				}
				b.spec.setResources(name, at)
			}
			if len(places) > 0 {
				break
			}
		}
	}
}

func (b *templateBuilder) readContainers() {
	if patch := b.scope.one(b.layout.containers); !patch.value.IsEmpty() {
		b.spec.set(containers, patch.key, mergeByName(b.spec.get(containers), patch.value))
	}
}

// readOverride merges the layout's `override` over everything that was read before it.
func (b *templateBuilder) readOverride() {
	if b.layout.override == nil {
		return
	}
	template := b.scope.one(b.layout.override)
	patch := template.child("spec")
	b.spec.tree = mergeSpecs(b.spec.tree, patch.value)
	b.metadata = template.child("metadata")
	b.location.override = patch.path
	for _, field := range placementFields {
		if at := patch.child(field); b.location.pathOf(field) == nil || !at.value.IsEmpty() {
			b.location.setPath(field, at.path)
		}
	}
}

func (b *templateBuilder) readName() {
	l := b.layout
	base := b.scope.base
	name := b.scope.one(l.nameFrom).value.Str()
	switch {
	case l.at.repeats():
		key := base.path[len(base.path)-1].Key
		name = cmp.Or(name, base.value.Get("name").Str(), l.itemName, key, base.path.String())
		if l.name != "" {
			name += " " + l.name
		}
	case l.decode.repeats() && l.at == nil:
		// The template is named after the key that holds its text.
		name = strings.TrimSpace(cmp.Or(name, base.path[len(base.path)-1].Key, base.path.String()) + " " + l.name)
	case l.name == "" && l.declared && len(l.sources()) > 0:
		// A configuration need not name its templates, so their paths tell them apart.
		name = cmp.Or(name, b.scope.one(l.sources()[0]).path.String())
	default:
		name = cmp.Or(name, l.name)
	}
	b.template.Name = name
}

// readReplicas reads what creates the pods, how many there are, and how they are updated.
func (b *templateBuilder) readReplicas() {
	l := b.layout
	b.template.Controller = l.controller
	if len(l.daemonSetWhen.when) > 0 && l.daemonSetWhen.holds(b.scope) {
		b.template.Controller = model.DaemonSet
	}
	if isBuiltIn(b.reader.object) {
		b.template.Rollout = rolloutOf(b.reader.object, b.root().Get("spec"))
		b.template.FirstOrdinal = firstOrdinal(b.root().Get("spec", "ordinals"))
		b.template.Strategy = strategyOf(b.reader.object, b.template.Controller)
		b.readSuspension()
	}
	if b.template.Controller == model.DaemonSet {
		return
	}
	for _, p := range l.replicas {
		if !b.multiplyReplicas(b.scope.one(p).value) {
			break
		}
	}
	if most, ok := podCount(b.scope.one(l.maxReplicas).value); ok {
		b.template.Replicas = min(b.template.Replicas, most)
	}
}

// readSuspension reads whether a Job or CronJob is suspended. Only the pods of a suspended Job can still be edited.
func (b *templateBuilder) readSuspension() {
	if b.template.Controller != model.Job {
		return
	}
	spec := b.root().Get("spec")
	job := spec
	if b.reader.object.Kind == "CronJob" {
		job = spec.Get("jobTemplate", "spec")
	}
	b.template.StartsSuspended = job.Get("suspend").IsTrue()
	b.template.Suspended = b.template.StartsSuspended || spec.Get("suspend").IsTrue()
}

// firstOrdinal returns -1 if the number is still a placeholder.
func firstOrdinal(ordinals *yamldoc.Node) int32 {
	if holdsPlaceholder(ordinals) {
		return -1
	}
	start, _ := podCount(ordinals.Get("start"))
	return int32(start) //nolint:gosec // podCount keeps it in range.
}

// podCount reads a number of pods. An invalid number counts as unstated, because reporting it is a job for schema
// validation.
func podCount(n *yamldoc.Node) (int, bool) {
	value, ok := n.Integer()
	if !ok || value < 0 || value > math.MaxInt32 {
		return 0, false
	}
	return int(value), true
}

func (b *templateBuilder) readLabels() {
	if b.layout.metadata != nil {
		b.metadata = b.scope.one(b.layout.metadata)
	}
	b.template.Labels = b.metadata.value.Get("labels").StringMap()
	for key, value := range b.operatorLabels() {
		b.setLabel(key, value)
	}
}

// operatorLabels returns the layout's labels, with $name and $template filled in.
func (b *templateBuilder) operatorLabels() map[string]string {
	if len(b.layout.labels) == 0 {
		return nil
	}
	labels := map[string]string{}
	names := strings.NewReplacer("$name", b.reader.object.Name, "$template", b.template.Name)
	for key, value := range b.layout.labels {
		labels[key] = names.Replace(value)
	}
	return labels
}

// readOperatorRules adds the hard constraints that the operator writes into the pod.
func (b *templateBuilder) readOperatorRules() {
	if rule := b.layout.onePerNode; rule != nil && rule.condition.holds(b.scope) {
		cause := cmp.Or(b.template.ReplicasAt, b.template.At)
		if when := rule.condition.when; len(when) > 0 {
			cause = b.scope.all(when[0].path)[0].value
		}
		b.requireAntiAffinity(b.scope.one(rule.topologyKey).value, cause.Pos, rule.condition.howToDisable())
	}
	if key := b.scope.one(b.layout.requiredLabel).value; !key.IsEmpty() {
		b.spec.requireLabel(key, nil)
	}
	if added := b.layout.addedTolerations; added != nil {
		// The table's own positions would mean nothing to the user.
		b.spec.join(tolerations, place{key: b.template.At, value: yamldoc.FromValue(added.Value(), b.template.At.Pos)})
	}
}

// readLabelSelector turns a label selector for nodes into a node selector and required node affinity.
func (b *templateBuilder) readLabelSelector() {
	selector := b.scope.one(b.layout.labelSelector)
	b.spec.inherit(nodeSelector, selector.child("matchLabels"))
	if expressions := selector.child("matchExpressions"); !expressions.value.IsEmpty() {
		b.spec.requireTerm(put(nil, expressions.key, expressions.value, "matchExpressions"))
	}
}

func (b *templateBuilder) readUncertainties() {
	b.addUncertainty(b.layout.uncertainty)
	for _, uncertainty := range b.layout.uncertainties {
		if len(b.scope.nonEmpty(uncertainty.path)) > 0 {
			b.addUncertainty(uncertainty.clause)
		}
	}
}
