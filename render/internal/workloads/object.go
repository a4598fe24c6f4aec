package workloads

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An objectReader finds the pod templates of one object, and records what it could not read.
type objectReader struct {
	table  *Table
	object *model.Object
	// entry is nil for a kind that the table does not know.
	entry *entry
	root  place
	// peers are the objects of the same target.
	peers []*model.Object

	unchecked []model.Unchecked
	// misplacedPaths holds the misplaced keys found so far. A key that several templates share is reported once.
	misplacedPaths []yamldoc.Path
	// readPaths holds the paths of the scheduling fields that some layout reads, or would read if its part of
	// the object were switched on.
	readPaths []yamldoc.Path
	// decoded holds the documents of each string that was parsed.
	decoded map[decodedText][]*yamldoc.Node
}

func (t *Table) newObjectReader(o *model.Object, e *entry, peers []*model.Object) *objectReader {
	return &objectReader{table: t, object: o, entry: e, root: rootPlace(o.Root()), peers: peers}
}

// builders returns a builder for each pod template that the object's entry describes. If the kind has no entry,
// it looks for pod specs by their shape.
func (r *objectReader) builders() []*templateBuilder {
	if r.entry == nil {
		return r.findByShape()
	}
	builders, found := r.applyEntry(r.root)
	if !found && !r.entry.mayHaveNoPod() {
		r.reportMissingSpec(r.root.key, r.entry.layouts[0].at.source.Text)
	}
	if r.entry.shapeNames {
		return r.takeNamesFromShapes(builders)
	}
	if r.entry.mayHaveNoPod() {
		makeNamesUnique(builders, nil)
	}
	return builders
}

// applyEntry applies each layout of the entry to a tree. It reports whether any layout's `at` led somewhere.
func (r *objectReader) applyEntry(root place) (builders []*templateBuilder, found bool) {
	for _, l := range r.entry.layouts {
		for _, s := range r.scopes(l, root) {
			found = true
			r.noteReadFields(l, s)
			if l.condition.holds(s) {
				builders = append(builders, r.applyLayout(l, s)...)
			}
		}
	}
	return builders, found
}

// scopes returns a scope for each template that a layout may find in a tree.
func (r *objectReader) scopes(l *layout, root place) []scope {
	if l.decode != nil {
		return r.decodedScopes(l, root)
	}
	var scopes []scope
	for _, base := range l.bases(root) {
		scopes = append(scopes, scope{root, base})
	}
	return scopes
}

// sentence puts the object's kind and name before a predicate such as "has no pod spec".
func (r *objectReader) sentence(predicate string) string {
	return fmt.Sprintf("%s %s/%s %s", r.object.Kind, r.object.Namespace, r.object.Name, predicate)
}

// reportUnchecked lists a part of the object as unchecked.
func (r *objectReader) reportUnchecked(at *yamldoc.Node, predicate, help string) {
	r.unchecked = append(r.unchecked, model.Unchecked{
		Code: model.Unsupported, Reason: r.sentence(predicate), Help: help, Pos: at.Position(),
	})
}

func (r *objectReader) reportMissingSpec(at *yamldoc.Node, path string) {
	help := "add it, or exclude the file if it is only a patch"
	if r.entry.declared {
		help = "correct the path under `kinds` in the configuration, or give the template an `at` if it is optional"
	}
	r.reportUnchecked(at, "has no pod spec at "+path, help)
}

// reportMissingReference lists the object as unchecked, once for each missing object that it refers to.
func (r *objectReader) reportMissingReference(kind string, ref place) {
	predicate := fmt.Sprintf("takes its pods from %s %s, which is not among the same manifests or holds no pod spec",
		kind, ref.value.Get("name").Str())
	isSame := func(u model.Unchecked) bool { return u.Reason == r.sentence(predicate) }
	if !slices.ContainsFunc(r.unchecked, isSame) {
		r.reportUnchecked(ref.key, predicate, "lint the two objects as one target")
	}
}

// peer finds another object of the target, or returns nil. The namespace is "" for a kind that has none.
func (r *objectReader) peer(group, kind, namespace, name string) *model.Object {
	for _, o := range slices.Backward(r.peers) {
		inNamespace := namespace == "" || o.Namespace == namespace
		if o != r.object && o.Name == name && o.Is(group, kind) && inNamespace {
			return o
		}
	}
	return nil
}

// referencedPeer finds the object in the same namespace that a map of apiVersion, kind and name refers to.
func (r *objectReader) referencedPeer(ref *yamldoc.Node) *model.Object {
	group := model.GroupOf(ref.Get("apiVersion").Str())
	return r.peer(group, ref.Get("kind").Str(), r.object.Namespace, ref.Get("name").Str())
}
