package model

import "slices"

// ScopeOf reports whether an object is of a kind that Resources holds, and names the namespace whose pods it bears
// on. That is "" if it may bear on all pods.
func ScopeOf(object *Object) (namespace string, isResource bool) {
	i := slices.IndexFunc(allResourceKinds, func(kind resourceKind) bool { return object.Is(kind.group, kind.name) })
	switch {
	case i < 0:
		return "", false
	case allResourceKinds[i].isNamespaced:
		return object.Namespace, true
	case object.Is("", "Namespace"):
		return object.Name, true
	}
	return "", true
}
