package inventory

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// importers lists the tools whose files can serve as an inventory. To add one, write a file that declares an
// importer, and add it here. The first importer that recognises a document reads it.
var importers = []importer{
	nodeObjectImporter,
	karpenterImporter,
	eksctlImporter,
	kopsImporter,
	kindImporter,
	clusterAPIImporter,
	terraformImporter,
	computeClassImporter,
	talhelperImporter,
	talosImporter,
	k3sImporter,
	fargateImporter,
}

// An importer reads the nodes that one tool defines, and passes each to loader.addDefinition. It sets only the
// fields that it needs.
type importer struct {
	// kinds holds the tool's kinds of Kubernetes object that declare nodes.
	kinds objectReaders
	// allows reports whether an object that declares no node belongs to the tool, such as a node class. The
	// inventory accepts such an object instead of refusing it.
	allows func(*input, *model.Object) bool

	// recognises reports whether a document that is not a Kubernetes object belongs to the tool.
	recognises func(root *yamldoc.Node) bool
	// readDocument reads a document that was recognised.
	readDocument func(l *loader, root *yamldoc.Node)

	// finish runs once after all documents have been read, even if none belonged to the tool.
	finish func(*loader)
}

// objectReaders maps a kind of Kubernetes object to the function that reads it.
type objectReaders map[groupKind]func(*loader, *model.Object)

type groupKind struct{ group, kind string }

// Describes reports whether the object declares nodes, so that its file can serve as an inventory.
func Describes(object *model.Object) bool { return objectReader(object) != nil }

// objectReader returns the function that reads the nodes of an object, or nil if it declares none.
func objectReader(object *model.Object) func(*loader, *model.Object) {
	for _, importer := range importers {
		if read := importer.kinds[groupKind{object.Group(), object.Kind}]; read != nil {
			return read
		}
	}
	return nil
}

// documentReader returns the function that reads a document with no kind, or nil if no importer recognises it.
func documentReader(root *yamldoc.Node) func(*loader, *yamldoc.Node) {
	for _, importer := range importers {
		if importer.recognises != nil && importer.recognises(root) {
			return importer.readDocument
		}
	}
	return nil
}

func someImporterAllows(in *input, object *model.Object) bool {
	return slices.ContainsFunc(importers, func(i importer) bool { return i.allows != nil && i.allows(in, object) })
}
