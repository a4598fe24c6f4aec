// Package model holds what rendering hands to the rules, and what the rules hand to the reports.
package model

import (
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An Object is one Kubernetes object. Its tree can be dropped and is then parsed again on demand, so
// that a clean run does not hold every tree at once.
type Object struct {
	APIVersion, Kind, Name string
	// Namespace is the object's own, else the one that its target is deployed to.
	Namespace string
	Pos       yamldoc.Pos
	// Document is the text that holds the object, and Within the way to it there if it is in a List.
	Document yamldoc.Document
	Within   yamldoc.Path
	// Order says when the object is made, among the others of its target.
	Order Order
	// Uncertainties holds a clause for each reason why this object, unlike others of its target, may really differ.
	Uncertainties []string

	mu   sync.Mutex
	root *yamldoc.Node
}

// Objects returns the object that a parsed document is, the items of a List, or nothing for other YAML.
func Objects(document yamldoc.Document, root *yamldoc.Node, namespace string) []*Object {
	return collect(document, root, nil, &Object{Namespace: namespace})
}

func collect(document yamldoc.Document, root *yamldoc.Node, within yamldoc.Path, defaults *Object) []*Object {
	orDefault := func(n *yamldoc.Node, fallback string) string {
		if n.Str() == "" {
			return fallback
		}
		return n.Text
	}
	metadata := root.Get("metadata")
	object := &Object{
		APIVersion: orDefault(root.Get("apiVersion"), defaults.APIVersion),
		Kind:       orDefault(root.Get("kind"), defaults.Kind),
		Name:       orDefault(metadata.Get("name"), metadata.Get("generateName").Str()),
		Namespace:  orDefault(metadata.Get("namespace"), defaults.Namespace),
		Pos:        root.Position(), Document: document, Within: within, root: root,
	}
	if object.APIVersion == "" || object.Kind == "" || !root.Is(yamldoc.Map) {
		return nil
	}
	itemKind, isList := strings.CutSuffix(object.Kind, "List")
	if key, _ := root.Entry("items"); !isList || key == nil {
		return []*Object{object}
	}
	// The API server leaves the kind off the items of a typed list such as NodeList.
	itemDefaults := &Object{APIVersion: object.APIVersion, Kind: itemKind, Namespace: defaults.Namespace}
	var objects []*Object
	for i, item := range root.Get("items").Items() {
		objects = append(objects, collect(document, item, within.Key("items").Index(i), itemDefaults)...)
	}
	return objects
}

// Group is the object's API group, "" for the core group.
func (o *Object) Group() string { return GroupOf(o.APIVersion) }

// GroupOf returns the group of an apiVersion.
func GroupOf(apiVersion string) string {
	group, _, found := strings.Cut(apiVersion, "/")
	if !found {
		return ""
	}
	return group
}

// Is reports whether the object is of the group and kind.
func (o *Object) Is(group, kind string) bool { return o.Kind == kind && o.Group() == group }

// Root returns the object's tree.
func (o *Object) Root() *yamldoc.Node {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.root == nil {
		root, _ := o.Document.Parse() // The same text parsed before.
		o.root = root.At(o.Within)
	}
	return o.root
}

// DropTree frees the tree until Root is next called. An item of a List keeps its tree, since the
// whole List would be parsed again for each.
func (o *Object) DropTree() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.Within) == 0 {
		o.root = nil
	}
}
