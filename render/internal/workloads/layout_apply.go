package workloads

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A reading is the work on one object.
type reading struct {
	table  *Table
	object *model.Object
	// entry is nil for an unknown kind.
	entry *entry
	root  place
	peers []*model.Object

	unchecked []model.Unchecked
	// reported holds the misplaced keys found so far, so that templates which share one tell it once.
	reported []yamldoc.Path
}

func (t *Table) newReading(o *model.Object, e *entry, peers []*model.Object) *reading {
	return &reading{table: t, object: o, entry: e, root: rootPlace(o.Root()), peers: peers}
}

// about starts a clause with the object's name.
func (r *reading) about(clause string) string {
	return fmt.Sprintf("%s %s/%s %s", r.object.Kind, r.object.Namespace, r.object.Name, clause)
}

// skip lists something about the object as unchecked.
func (r *reading) skip(at *yamldoc.Node, reason, cure string) {
	r.unchecked = append(r.unchecked, model.Unchecked{Code: model.Unsupported, Reason: r.about(reason), Help: cure, Pos: at.Position()})
}

// drafts follows the object's entry, or looks for pod templates by their shape if it has none.
func (r *reading) drafts() []*draft {
	if r.entry == nil {
		return r.byShape()
	}
	var drafts []*draft
	found := false
	for _, l := range r.entry.layouts {
		bases := l.bases(r.root)
		found = found || len(bases) > 0
		for _, base := range bases {
			if s := (scope{r.root, base}); l.when.all(s) && !l.unless.any(s) {
				drafts = append(drafts, r.follow(l, s)...)
			}
		}
	}
	if !found && len(r.entry.layouts) > 0 {
		r.skipMissing(r.root.key, r.entry.layouts[0].at.source.Text)
	}
	return drafts
}

// bases returns the place of each template that the layout finds in an object.
func (l *layout) bases(root place) []place {
	if l.at == nil {
		return []place{root}
	}
	return scope{root, root}.all(l.at)
}

func (r *reading) skipMissing(at *yamldoc.Node, path string) {
	cure := "add it, or exclude the file if it is only a patch"
	if r.entry.declared {
		cure = "correct the path under `kinds` in the configuration, or give the template an `at` if it is optional"
	}
	r.skip(at, "has no pod spec at "+path, cure)
}

// follow reads one template as its layout says. A merge may turn it into none or several.
func (r *reading) follow(l *layout, s scope) []*draft {
	d := r.newDraft(s)
	d.layout = l
	if !d.readWhole() {
		return nil
	}
	d.readFields()
	d.readContainers()
	d.readOverride()
	d.readName()
	d.readCount()
	d.readLabels()
	d.readClaims()
	d.readOperatorRules()
	d.readDoubts()
	if l.merge != nil {
		return l.merge.apply(d)
	}
	return []*draft{d}
}

// readWhole starts from the layout's whole pod spec, and reports false if that cannot be read.
func (d *draft) readWhole() bool {
	var template, spec place
	switch l := d.layout; {
	case l.podTemplate != nil:
		template = d.one(l.podTemplate)
		spec = template.child("spec")
		d.metadata = template.child("metadata")
	case l.podSpec != nil:
		spec = d.one(l.podSpec)
	default:
		return true
	}
	for _, at := range [...]place{template, spec} {
		if !at.value.IsEmpty() && !at.value.Is(yamldoc.Map) {
			d.skip(at.key, fmt.Sprintf("has %s at %s, where a map belongs", at.value.Kind, at.path), "write the pod's fields there as a map")
			return false
		}
	}
	if !spec.value.Is(yamldoc.Map) && !d.layout.partial {
		d.skipMissing(spec.key, spec.path.String())
		return false
	}
	d.startFrom(spec)
	return true
}

// readFields sets each field that the kind keeps outside a pod spec from the first place that has it.
func (d *draft) readFields() {
	l := d.layout
	if len(l.placement) == 0 && len(l.fields) == 0 {
		return
	}
	for _, field := range separateFields {
		var places []place
		for _, p := range l.fieldPaths(field) {
			places = append(places, d.one(p))
		}
		if l.blockHolds(field) {
			for _, p := range l.placement {
				places = append(places, d.one(p).child(field))
			}
		}
		d.takeFirst(field, places...)
	}
	if home := d.homes[tolerations]; !d.whole && home != nil {
		d.block = home[:len(home)-1]
		d.At = cmp.Or(d.scope.root.value.Nearest(d.block), d.At)
		if len(d.At.Content) > 0 {
			d.At = d.At.Content[0]
		}
	}
}

func (d *draft) readContainers() {
	for _, container := range d.layout.resources {
		for _, p := range container.paths {
			places := slices.DeleteFunc(d.all(p), func(at place) bool { return at.value.IsEmpty() })
			for _, at := range places {
				name := container.name
				if owner := at.path[:max(len(at.path)-1, 0)]; p.repeats() {
					name = cmp.Or(d.scope.root.value.At(owner).Get("name").Str(), at.path.String())
				}
				d.setResources(name, at)
			}
			if len(places) > 0 {
				break
			}
		}
	}
	if patch := d.one(d.layout.containers); !patch.value.IsEmpty() {
		d.set(containers, patch.key, mergeByName(d.get(containers), patch.value))
	}
}

func (d *draft) readOverride() {
	if d.layout.override == nil {
		return
	}
	template := d.one(d.layout.override)
	patch := template.child("spec")
	d.spec = mergeSpecs(d.spec, patch.value)
	d.metadata = template.child("metadata")
	for _, field := range placementFields {
		if at := patch.child(field); d.home(field) == nil || !at.value.IsEmpty() {
			d.setHome(field, at.path)
		}
	}
}

func (d *draft) readName() {
	l := d.layout
	switch {
	case l.at.repeats():
		last := d.base.path[len(d.base.path)-1]
		d.Name = cmp.Or(d.one(l.nameFrom).value.Str(), d.base.value.Get("name").Str(), last.Key, d.base.path.String())
		if l.name != "" {
			d.Name += " " + l.name
		}
	case l.name == "" && d.entry.declared && len(l.sources()) > 0:
		d.Name = cmp.Or(d.one(l.nameFrom).value.Str(), d.one(l.sources()[0]).path.String())
	default:
		d.Name = cmp.Or(d.one(l.nameFrom).value.Str(), l.name)
	}
}

func (d *draft) readCount() {
	l := d.layout
	d.Controller = l.controller
	if len(l.daemonSetWhen) > 0 && l.daemonSetWhen.all(d.scope) {
		d.Controller = model.DaemonSet
	}
	if isBuiltIn(d.object) {
		d.Rollout = rolloutOf(d.object, d.scope.root.value.Get("spec"))
		d.FirstOrdinal = firstOrdinal(d.scope.root.value.Get("spec", "ordinals"))
	}
	if d.Controller == model.DaemonSet {
		return
	}
	for _, p := range l.replicas {
		if !d.multiply(d.one(p).value) {
			break
		}
	}
	if most, ok := count(d.one(l.maxReplicas).value); ok {
		d.Replicas = min(d.Replicas, most)
	}
}

func firstOrdinal(ordinals *yamldoc.Node) int32 {
	if holdsPlaceholder(ordinals) {
		return -1
	}
	start, _ := count(ordinals.Get("start"))
	return int32(start) //nolint:gosec // count keeps it in range.
}

// count reads a number of pods. A bad one is not this tool's finding, and counts as unstated.
func count(n *yamldoc.Node) (int, bool) {
	value, ok := n.Integer()
	if !ok || value < 0 || value > math.MaxInt32 {
		return 0, false
	}
	return int(value), true
}

func (d *draft) readLabels() {
	if d.layout.metadata != nil {
		d.metadata = d.one(d.layout.metadata)
	}
	d.Labels = d.metadata.value.Get("labels").StringMap()
	for key, value := range d.operatorLabels() {
		d.label(key, value)
	}
}

func (d *draft) operatorLabels() map[string]string {
	if len(d.layout.labels) == 0 {
		return nil
	}
	labels := map[string]string{}
	names := strings.NewReplacer("$name", d.object.Name, "$template", d.Name)
	for key, value := range d.layout.labels {
		labels[key] = names.Replace(value)
	}
	return labels
}

// readOperatorRules adds the hard constraints that the operator writes into the pod.
func (d *draft) readOperatorRules() {
	if rule := d.layout.onePerNode; rule != nil && rule.when.all(d.scope) && !rule.unless.any(d.scope) {
		cause := cmp.Or(d.ReplicasAt, d.At)
		if len(rule.when) > 0 {
			cause = d.all(rule.when[0].path)[0].value
		}
		d.keepApart(d.one(rule.topologyKey).value, cause.Pos, undo(rule.when, rule.unless))
	}
	if key := d.one(d.layout.requiredLabel).value; !key.IsEmpty() {
		d.requireLabel(key, nil)
	}
}

func (d *draft) readDoubts() {
	d.addDoubt(d.layout.doubt)
	for _, doubt := range d.layout.doubts {
		if slices.ContainsFunc(d.all(doubt.path), func(at place) bool { return !at.value.IsEmpty() }) {
			d.addDoubt(doubt.clause)
		}
	}
}
