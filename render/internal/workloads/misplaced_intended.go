package workloads

import (
	"reflect"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// intendedPath returns where in a pod spec an unknown key would take effect, or nil if it is not a scheduling
// field. The given path leads to the struct that lacks the key.
func intendedPath(owner reflect.Type, path yamldoc.Path, key string, value *yamldoc.Node) yamldoc.Path {
	var want yamldoc.Path
	switch {
	case owner == containerType:
		if nearName(key, []string{resources}) != "" {
			want = path.Key(resources)
		} else if name := nearName(key, []string{"requests", "limits"}); name != "" {
			want = path.Key(resources, name)
		}
	case owner == resourcesType:
		want = intendedInResources(path, key)
	case owner == portType && isMisspeltHostPort(key):
		want = path.Key("hostPort")
	case len(path) > 0 && slices.Contains(coreFields, path[0].Key):
		want = intendedNearby(path, key, value)
	}
	if field := nearName(key, podOnlyNames); want == nil && field != "" {
		want = yamldoc.Keys(keysInSpec(field)...)
	}
	return want
}

// isMisspeltHostPort checks the ending too, because hostPath is close to hostPort but is another field.
func isMisspeltHostPort(key string) bool {
	return nearName(key, []string{"hostPort"}) != "" && strings.HasSuffix(strings.ToLower(key), "port")
}

func intendedInResources(path yamldoc.Path, key string) yamldoc.Path {
	name := nearName(key, []string{"requests", "limits", resources})
	switch {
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

// A specField is a path in a pod spec, with the Go type of the value there.
type specField struct {
	path yamldoc.Path
	typ  reflect.Type
}

// children returns the fields of a struct, or of the first item of a list of structs.
func (s specField) children() []specField {
	if s.typ.Kind() == reflect.Slice {
		s = specField{s.path.Index(0), s.typ.Elem()}
	}
	if s.typ.Kind() != reflect.Struct {
		return nil
	}
	var fields []specField
	for field := range s.typ.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Type.Kind() == reflect.Pointer {
			field.Type = field.Type.Elem()
		}
		fields = append(fields, specField{s.path.Key(name), field.Type})
	}
	return fields
}

// matchesKey reports whether the key could be meant as this field's name.
func (s specField) matchesKey(key string) bool {
	name := s.path[len(s.path)-1].Key
	// The two long names are mistyped in many ways, such as ...RequiredDuringExecution.
	lead, _, isLong := strings.Cut(name, "DuringScheduling")
	if isLong && strings.HasPrefix(strings.ToLower(key), lead) {
		return true
	}
	return nearName(key, []string{name}) != ""
}

// intendedNearby finds the field for an unknown key inside affinity, a toleration or a spread constraint. It looks
// beside the key first, then deeper, and last in the enclosing structs.
func intendedNearby(path yamldoc.Path, key string, value *yamldoc.Node) yamldoc.Path {
	chain := fieldsAlong(path)
	for level := chain[len(chain)-1].children(); len(level) > 0; {
		var deeper []specField
		for _, s := range level {
			isSibling := len(s.path) == len(path)+1
			// Node affinity and pod affinity have fields of the same name. Only one of each pair is a list.
			hasSameShape := (s.typ.Kind() == reflect.Slice) == value.Is(yamldoc.List)
			if s.matchesKey(key) && (isSibling || hasSameShape) {
				return s.path
			}
			deeper = append(deeper, s.children()...)
		}
		level = deeper
	}
	for _, outer := range slices.Backward(chain[1:]) {
		for _, s := range outer.children() {
			if s.matchesKey(key) {
				return s.path
			}
		}
	}
	return nil
}

// fieldsAlong returns the pod spec and each specField on a path that the decoder has followed.
func fieldsAlong(path yamldoc.Path) []specField {
	chain := []specField{{typ: podSpecType}}
	for depth, step := range path {
		last := chain[len(chain)-1]
		if step.IsIndex {
			chain[len(chain)-1] = specField{slices.Clone(path[:depth+1]), last.typ.Elem()}
			continue
		}
		for _, s := range last.children() {
			if s.path[depth].Key == step.Key {
				chain = append(chain, s)
			}
		}
	}
	return chain
}
