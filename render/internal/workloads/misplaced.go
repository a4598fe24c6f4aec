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
	// schedulingNames always mean scheduling, in whatever kind they appear.
	schedulingNames = slices.Concat(coreFields, affinityFields)
	// podOnlyNames are the names that a built-in kind has only in its pod spec.
	podOnlyNames = slices.Concat(schedulingNames, []string{nodeName, runtimeClassName, schedulerName})
	// ambiguousNames are scheduling fields only if their value has the right shape. See pathByValue.
	ambiguousNames = []string{resources, "requests", "limits", "taints", "runtimeClass", "scheduler", "hostNetwork"}
)

// nearName returns the name that a key is, or is a misspelling of, or "" if there is none. The first letter must
// agree, or podSelector would count as a misspelt nodeSelector.
func nearName(key string, names []string) string {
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

// A misplacedFinder finds the scheduling fields of one template that the API server would drop, because they
// are misspelt or stand at the wrong level.
type misplacedFinder struct {
	reader *objectReader
	// layout is nil if the template does not come from the table.
	layout   *layout
	scope    scope
	location *specLocation
	spec     *yamldoc.Node
	metadata place

	found []model.Misplaced
}

func (b *templateBuilder) newMisplacedFinder() *misplacedFinder {
	return &misplacedFinder{
		reader:   b.reader,
		layout:   b.layout,
		scope:    b.scope,
		location: &b.location,
		spec:     b.spec.tree,
		metadata: b.metadata,
	}
}

// report records that the key at one path belongs at another. Both paths start at the object's root.
func (f *misplacedFinder) report(key *yamldoc.Node, path, want yamldoc.Path) {
	if path == nil || want == nil || slices.Equal(path, want) {
		return
	}
	isSame := func(other yamldoc.Path) bool { return slices.Equal(other, path) }
	if !slices.ContainsFunc(f.reader.misplacedPaths, isSame) {
		f.reader.misplacedPaths = append(f.reader.misplacedPaths, path)
		f.found = append(f.found, model.Misplaced{Key: key, Path: path, Want: want})
	}
}

// searchOutsideSpec looks in the maps that the decoder does not see: those that enclose the pod spec, the
// placement maps, the security context and the pod's metadata.
func (f *misplacedFinder) searchOutsideSpec() {
	block := f.location.block
	if f.layout == nil || block == nil || f.layout.decode != nil || len(f.reader.entry.valuesKeys) > 0 {
		return
	}
	root := f.scope.root.value
	isPodSpec := f.location.isPodSpec
	declared := f.layout.declared || !f.reader.entry.knowsAllFields()
	last := len(block)
	if isPodSpec {
		last-- // The decoder reports the pod spec's own keys to checkUnknownField.
	}
	first := 0
	if declared {
		first = last // Higher up, the kind may have fields that its entry does not mention.
	}
	for depth := first; depth <= last; depth++ {
		f.searchMap(block[:depth], root.At(block[:depth]))
	}
	for _, p := range f.layout.placement {
		placement := f.scope.one(p)
		f.searchMap(placement.path, placement.value)
	}
	if !isPodSpec && !declared {
		// People put "spec:" around these fields, as they would in a pod template.
		wrapper := block.Key("spec")
		f.searchMap(wrapper, root.At(wrapper))
	}
	if context := f.spec.Get("securityContext"); isPodSpec && context != nil {
		// It often ends a pod spec, so a field that is indented too far lands in it.
		f.searchMap(block.Key("securityContext"), context)
	}
	if f.metadata.path != nil {
		f.searchMap(f.metadata.path, f.metadata.value)
	}
}

// searchMap reports the scheduling fields in one map that the kind does not have there.
func (f *misplacedFinder) searchMap(path yamldoc.Path, n *yamldoc.Node) {
	names := schedulingNames
	if isBuiltIn(f.reader.object) {
		names = podOnlyNames
	}
	for key, value := range n.Entries() {
		field := nearName(key.Text, names)
		switch {
		case field == "":
			if want := f.pathByValue(key.Text, value); want != nil {
				f.report(key, path.Key(key.Text), f.location.block.Join(want))
			}
		case value.IsEmpty() || f.reader.kindHasFieldAt(path.Key(key.Text)):
			// The key has no effect, or is where the kind expects it.
		case field == affinity && f.location.pathOf(affinity) == nil:
			// The kind has the members of affinity without "affinity:" around them.
			for member := range value.Entries() {
				if name := nearName(member.Text, affinityFields); name != "" {
					f.report(member, path.Key(key.Text, member.Text), f.nearestPathOf(name, path))
				}
			}
		default:
			f.report(key, path.Key(key.Text), f.nearestPathOf(field, path))
		}
	}
}

// pathByValue handles a key whose name alone does not prove that it is a scheduling field. If its value has the
// right shape too, it returns the key's path in a pod spec. It returns nil for a custom resource, which may have
// a field of its own by that name.
func (f *misplacedFinder) pathByValue(key string, value *yamldoc.Node) yamldoc.Path {
	if !isBuiltIn(f.reader.object) || value.IsEmpty() {
		return nil
	}
	hasAny := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return !value.Get(key).IsEmpty() })
	}
	name := nearName(key, ambiguousNames)
	switch {
	case name == resources && hasAny("requests", "limits"):
		return yamldoc.Keys(containers).Index(0).Key(resources)
	case (name == "requests" || name == "limits") && hasAny("cpu", "memory"):
		return yamldoc.Keys(containers).Index(0).Key(resources, name)
	case name == "taints" && value.Is(yamldoc.List):
		return yamldoc.Keys(tolerations)
	case name == "runtimeClass" && value.Is(yamldoc.String):
		return yamldoc.Keys(runtimeClassName)
	// This key must be spelt exactly, because a CronJob's schedule differs from it by one letter.
	case key == "scheduler" && value.Is(yamldoc.String):
		return yamldoc.Keys(schedulerName)
	case name == "hostNetwork" && value.IsTrue():
		return yamldoc.Keys(name)
	}
	return nil
}

// nearestPathOf returns where a field belongs. It prefers the given map, if the kind has the field there.
func (f *misplacedFinder) nearestPathOf(field string, inMap yamldoc.Path) yamldoc.Path {
	if path := inMap.Key(field); field != affinity && f.reader.entry.hasFieldAt(path) {
		return path
	}
	return f.location.pathOf(field)
}

// checkUnknownField is called by the decoder for each key in the pod spec that the API server would drop.
func (f *misplacedFinder) checkUnknownField(owner reflect.Type, path yamldoc.Path, key, value *yamldoc.Node) {
	want := intendedPath(owner, path, key.Text, value)
	if want == nil && (owner == podSpecType || owner == containerType) {
		want = f.pathByValue(key.Text, value)
	}
	if want == nil || value.IsEmpty() {
		return
	}
	root := f.scope.root.value
	inSpec := path.Key(key.Text)
	inObject := f.location.block.Join(inSpec)
	if !f.location.isPodSpec || root.At(inObject) != value {
		inObject = pathTo(root, key)
	}
	// If both paths in the pod spec start with the same steps, only the steps after those need to change in
	// the object. Below a field of the pod spec, the object has the same structure.
	common := commonSteps(path, want)
	kept := len(inObject) - (len(inSpec) - common)
	if common > 0 && kept >= 0 {
		f.report(key, inObject, inObject[:kept].Join(want[common:]))
	} else if fieldPath := f.location.pathOf(want[0].Key); fieldPath != nil {
		f.report(key, inObject, fieldPath.Join(want[1:]))
	}
}
