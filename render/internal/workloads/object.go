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
	var builders []*templateBuilder
	found := false
	for _, l := range r.entry.layouts {
		for _, base := range l.bases(r.root) {
			found = true
			if s := (scope{r.root, base}); l.condition.holds(s) {
				builders = append(builders, r.applyLayout(l, s)...)
			}
		}
	}
	if !found && len(r.entry.layouts) > 0 {
		r.reportMissingSpec(r.root.key, r.entry.layouts[0].at.source.Text)
	}
	return builders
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
