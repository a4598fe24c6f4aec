package inventory

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Describes reports whether the object declares nodes, so that its file can serve as an inventory.
func Describes(object *model.Object) bool { return readerOf(object) != nil }

// readerOf returns the function that reads the nodes an object declares, or nil.
func readerOf(object *model.Object) func(*loader, *model.Object) {
	if object.Is("", "Node") {
		return (*loader).readNode
	}
	return nil
}

func (l *loader) readDocument(d document) {
	root := d.root
	switch {
	case root.Kind != yamldoc.Map:
		l.fail(root, "an inventory must be a map with nodes or pools, not %s; for a cluster's own, use `kubectl get nodes -o yaml`", root.Kind)
	case root.Get("apiVersion") != nil && root.Get("kind") != nil:
		l.readObjects(d)
	default:
		l.readNative(root)
	}
}

func (l *loader) readObjects(d document) {
	incomplete := func(item *yamldoc.Node) bool {
		return !slices.ContainsFunc(d.objects, func(o *model.Object) bool { return o.Pos == item.Pos })
	}
	items, isList := d.root.Entry("items")
	switch {
	case items == nil && len(d.objects) == 0:
		l.fail(d.root, "an object needs an apiVersion and a kind")
	case items != nil && l.expect(isList, yamldoc.List, "items") && len(d.objects) < len(isList.Content):
		l.fail(isList.Content[max(0, slices.IndexFunc(isList.Content, incomplete))], "an item of a List needs an apiVersion and a kind")
	}
	for _, name := range []string{"nodes", "pools"} {
		if key, _ := d.root.Entry(name); key != nil && d.root.Get("kind").Str() != "Cluster" {
			l.fail(key, "%s stands in the same document as a %s; put a line of --- between them", name, d.root.Get("kind").Str())
		}
	}
	for _, object := range d.objects {
		l.readObject(object)
	}
}

func (l *loader) readObject(object *model.Object) {
	if read := readerOf(object); read != nil {
		read(l, object)
		return
	}
	switch kept, err := l.inventory.Resources.Add(object); {
	case err != nil && l.err == nil:
		l.err = err
	case kept:
		l.resources = append(l.resources, object)
	default:
		l.failAt(object.Pos, "%s (%s) has no place in an inventory, which takes nodes, their definitions, "+
			"RuntimeClass, Namespace, LimitRange, StorageClass and PersistentVolume", object.Kind, object.APIVersion)
	}
}
