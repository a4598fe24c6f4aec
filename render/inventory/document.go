package inventory

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const incompleteObject = "a Kubernetes object needs both an apiVersion and a kind"

// readDocument hands a document to the code that understands it. A document that is neither a Kubernetes object
// nor known to an importer is read as schedlint's own format.
func (l *loader) readDocument(d document) {
	if d.isRendered {
		l.readDefinitions(d.objects)
		return
	}
	if d.terraform != nil {
		readTerraform(l, d.terraform)
		return
	}
	root := d.root
	hasAPIVersion := root.Get("apiVersion") != nil
	hasKind := root.Get("kind") != nil
	read := documentReader(root)
	switch {
	case root.Kind != yamldoc.Map:
		l.Fail(root, "an inventory must be a map with nodes or pools, not %s; "+
			"for a cluster's own nodes, use `kubectl get nodes -o yaml`", root.Kind)
	case hasAPIVersion && hasKind:
		l.checkObjects(d)
		for _, object := range d.objects {
			l.readObject(object)
		}
	case read != nil:
		read(l, root)
	case hasKind, hasAPIVersion && root.Get("metadata") != nil:
		l.Fail(root, incompleteObject)
	default:
		readNative(l, root)
	}
}

// checkObjects refuses a document of Kubernetes objects if a part of it would be lost in silence.
func (r *reader) checkObjects(d document) {
	kind := d.root.Get("kind").Str()
	isList := strings.HasSuffix(kind, "List") && d.root.Get("items") != nil
	if isList {
		r.checkListItems(d)
	} else if len(d.objects) == 0 {
		r.Fail(d.root, incompleteObject)
	}
	if strings.HasPrefix(d.root.Get("apiVersion").Str(), kindGroup+"/") {
		// The configuration of a kind cluster has a "nodes" key of its own.
		return
	}
	for _, name := range []string{"nodes", "pools"} {
		if key, _ := d.root.Entry(name); key != nil {
			r.Fail(key, "%s stands in the same document as a %s; put a line of --- between them", name, kind)
		}
	}
}

func (r *reader) checkListItems(list document) {
	items := r.List(list.root, "items")
	if len(list.objects) >= len(items) {
		return
	}
	for _, item := range items {
		if !slices.ContainsFunc(list.objects, func(o *model.Object) bool { return o.Pos == item.Pos }) {
			r.Fail(item, "an item of a List needs both an apiVersion and a kind")
			return
		}
	}
}

func (l *loader) readObject(object *model.Object) {
	if read := objectReader(object); read != nil {
		read(l, object)
		return
	}
	kept, err := l.resources.Add(object)
	switch {
	case err != nil:
		l.FailWith(err)
	case kept:
		l.resourceObjects = append(l.resourceObjects, object)
	case !someImporterAllows(l.input, object):
		l.FailAt(object.Pos, "%s (%s) has no place in an inventory, which takes nodes, their definitions, "+
			"and these kinds: %s", object.Kind, object.APIVersion, strings.Join(model.ResourceKinds(), ", "))
	}
}
