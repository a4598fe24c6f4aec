package workloads

import (
	"reflect"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var (
	// strayFields are the names that mean nothing but scheduling, whatever kind they stand in.
	strayFields = slices.Concat(coreFields, affinityFields)
	// podFields are those that only a pod spec has, in a built-in kind.
	podFields = slices.Concat(strayFields, []string{nodeName, runtimeClassName, schedulerName})
	// guessedFields are the names that guess knows.
	guessedFields = []string{resources, "requests", "limits", "taints", "runtimeClass", "scheduler", "hostNetwork"}
)

// meant returns the name that a key is or was meant to be, or "". The first letter must agree, or
// podSelector would pass for nodeSelector.
func meant(key string, names []string) string {
	if slices.Contains(names, key) {
		return key
	}
	for _, name := range names {
		if key != "" && strings.EqualFold(key[:1], name[:1]) && spelling.Close(key, name) {
			return name
		}
	}
	return ""
}

func (d *draft) misplace(key *yamldoc.Node, path, want yamldoc.Path) {
	isPath := func(other yamldoc.Path) bool { return slices.Equal(other, path) }
	if path == nil || want == nil || isPath(want) || slices.ContainsFunc(d.reported, isPath) {
		return
	}
	d.reported = append(d.reported, path)
	d.Misplaced = append(d.Misplaced, model.Misplaced{Key: key, Path: path, Want: want})
}

// findStrays looks for scheduling fields on the way down to where they belong, and in the metadata.
func (d *draft) findStrays() {
	if d.layout == nil || d.block == nil {
		return
	}
	last := len(d.block)
	if d.whole {
		last-- // The decoder tells of the pod spec's own keys.
	}
	first := 0
	if d.entry.declared {
		first = last // Higher up, the kind may have fields that its entry does not mention.
	}
	for depth := first; depth <= last; depth++ {
		d.findStraysIn(d.block[:depth], d.scope.root.value.At(d.block[:depth]))
	}
	for _, p := range d.layout.placement {
		block := d.one(p)
		d.findStraysIn(block.path, block.value)
	}
	if wrapper := d.block.Key("spec"); !d.whole && !d.entry.declared {
		// People wrap the fields of a flat block as they would in a pod template.
		d.findStraysIn(wrapper, d.scope.root.value.At(wrapper))
	}
	if context := d.spec.Get("securityContext"); d.whole && context != nil {
		// It often ends a pod spec, so a field that is indented too far lands in it.
		d.findStraysIn(d.block.Key("securityContext"), context)
	}
	if d.metadata.path != nil {
		d.findStraysIn(d.metadata.path, d.metadata.value)
	}
}

func (d *draft) findStraysIn(path yamldoc.Path, n *yamldoc.Node) {
	names := strayFields
	if isBuiltIn(d.object) {
		names = podFields
	}
	for key, value := range n.Entries() {
		field := meant(key.Text, names)
		if want := d.guess(key.Text, value); field == "" && want != nil {
			d.misplace(key, path.Key(key.Text), d.block.Join(want))
		}
		if field == "" || value.IsEmpty() || d.entry.reads(path.Key(key.Text)) {
			continue
		}
		if field != affinity || d.home(affinity) != nil {
			d.misplace(key, path.Key(key.Text), d.homeNear(path, field))
			continue
		}
		// The kind keeps the members of affinity without their wrapper.
		for member := range value.Entries() {
			if field := meant(member.Text, affinityFields); field != "" {
				d.misplace(member, path.Key(key.Text, member.Text), d.homeNear(path, field))
			}
		}
	}
}

// guess returns the place in a pod spec for a key that only its value shows to be a scheduling field, or
// nil. A custom resource may have a field of its own by such a name.
func (d *draft) guess(key string, value *yamldoc.Node) yamldoc.Path {
	if !isBuiltIn(d.object) || value.IsEmpty() {
		return nil
	}
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return !value.Get(key).IsEmpty() })
	}
	switch name := meant(key, guessedFields); {
	case name == resources && has("requests", "limits"):
		return yamldoc.Keys(containers).Index(0).Key(resources)
	case (name == "requests" || name == "limits") && has("cpu", "memory"):
		return yamldoc.Keys(containers).Index(0).Key(resources, name)
	case name == "taints" && value.Is(yamldoc.List):
		return yamldoc.Keys(tolerations)
	// A CronJob's schedule is one letter from scheduler.
	case name == "runtimeClass" && value.Is(yamldoc.String), key == "scheduler" && value.Is(yamldoc.String):
		return yamldoc.Keys(name + "Name")
	case name == "hostNetwork" && value.IsTrue():
		return yamldoc.Keys(name)
	}
	return nil
}

// homeNear returns the field's place in the map at the path if the kind has it there, else its home.
func (d *draft) homeNear(path yamldoc.Path, field string) yamldoc.Path {
	if beside := path.Key(field); field != affinity && d.entry.reads(beside) {
		return beside
	}
	return d.home(field)
}

// unknownField is told of each key in the pod spec that the API server would drop.
func (d *draft) unknownField(owner reflect.Type, path yamldoc.Path, key, value *yamldoc.Node) {
	want := intended(owner, path, key.Text, value)
	if want == nil && (owner == podSpecType || owner == containerType) {
		want = d.guess(key.Text, value)
	}
	if want == nil || value.IsEmpty() {
		return
	}
	inSpec := path.Key(key.Text)
	inObject := d.block.Join(inSpec)
	if !d.whole || d.scope.root.value.At(inObject) != value {
		inObject = pathTo(d.scope.root.value, key)
	}
	shared := 0
	for shared < min(len(path), len(want)) && path[shared] == want[shared] {
		shared++
	}
	// Below the field that holds both, the object is laid out as a pod spec is.
	if keep := len(inObject) - (len(inSpec) - shared); shared > 0 && keep >= 0 {
		d.misplace(key, inObject, inObject[:keep].Join(want[shared:]))
	} else if home := d.home(want[0].Key); home != nil {
		d.misplace(key, inObject, home.Join(want[1:]))
	}
}

// intended returns where in a pod spec an unknown key would take effect, or nil if it is no
// scheduling field. The path leads to the struct that lacks the key.
func intended(owner reflect.Type, path yamldoc.Path, key string, value *yamldoc.Node) yamldoc.Path {
	var want yamldoc.Path
	switch {
	case owner == containerType:
		if meant(key, []string{resources}) != "" {
			want = path.Key(resources)
		} else if name := meant(key, []string{"requests", "limits"}); name != "" {
			want = path.Key(resources, name)
		}
	case owner == resourcesType:
		want = intendedInResources(path, key)
	case owner == portType && meant(key, []string{"hostPort"}) != "" && strings.HasSuffix(strings.ToLower(key), "port"):
		want = path.Key("hostPort")
	case len(path) > 0 && slices.Contains(coreFields, path[0].Key):
		want = intendedNearby(path, key, value)
	}
	if field := meant(key, podFields); want == nil && field != "" {
		want = yamldoc.Keys(inSpec(field)...)
	}
	return want
}

func intendedInResources(path yamldoc.Path, key string) yamldoc.Path {
	switch name := meant(key, []string{"requests", "limits", resources}); {
	case name == resources:
		return slices.Clone(path)
	case name != "":
		return path.Key(name)
	case key == "cpu" || key == "memory" || key == "ephemeral-storage":
		return path.Key("requests", key)
	case strings.Contains(key, "/"):
		return path.Key("limits", key)
	}
	return nil
}

// A slot is a place in a pod spec, with its type.
type slot struct {
	path yamldoc.Path
	typ  reflect.Type
}

// fields returns the slots directly in a struct, or in the first item of a list of structs.
func (s slot) fields() []slot {
	if s.typ.Kind() == reflect.Slice {
		s = slot{s.path.Index(0), s.typ.Elem()}
	}
	if s.typ.Kind() != reflect.Struct {
		return nil
	}
	var slots []slot
	for field := range s.typ.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Type.Kind() == reflect.Pointer {
			field.Type = field.Type.Elem()
		}
		slots = append(slots, slot{s.path.Key(name), field.Type})
	}
	return slots
}

// takes reports whether the key could be meant for the slot.
func (s slot) takes(key string) bool {
	name := s.path[len(s.path)-1].Key
	// The two long names are mistyped in many ways, such as ...RequiredDuringExecution.
	if lead, _, isLong := strings.Cut(name, "DuringScheduling"); isLong && strings.HasPrefix(strings.ToLower(key), lead) {
		return true
	}
	return meant(key, []string{name}) != ""
}

// intendedNearby finds the field for a key inside affinity, a toleration or a spread constraint: one
// beside it, else one further in, else one further out.
func intendedNearby(path yamldoc.Path, key string, value *yamldoc.Node) yamldoc.Path {
	chain := slotsAlong(path)
	for level := chain[len(chain)-1].fields(); len(level) > 0; {
		var deeper []slot
		for _, s := range level {
			// Node affinity and pod affinity share names, but not whether they hold a list.
			if s.takes(key) && (len(s.path) == len(path)+1 || (s.typ.Kind() == reflect.Slice) == value.Is(yamldoc.List)) {
				return s.path
			}
			deeper = append(deeper, s.fields()...)
		}
		level = deeper
	}
	for _, outer := range slices.Backward(chain[1:]) {
		for _, s := range outer.fields() {
			if s.takes(key) {
				return s.path
			}
		}
	}
	return nil
}

// slotsAlong returns the pod spec and each slot on a path that the decoder has followed.
func slotsAlong(path yamldoc.Path) []slot {
	chain := []slot{{typ: podSpecType}}
	for depth, step := range path {
		last := chain[len(chain)-1]
		if step.IsIndex {
			chain[len(chain)-1] = slot{slices.Clone(path[:depth+1]), last.typ.Elem()}
			continue
		}
		for _, s := range last.fields() {
			if s.path[depth].Key == step.Key {
				chain = append(chain, s)
			}
		}
	}
	return chain
}
