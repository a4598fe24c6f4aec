package render

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/source"
)

// A trial builds again, over edited files, the units that an edit can change. The others keep their output.
type trial struct {
	renderer *renderer
	changes  model.Trial
	view     *files.FS
	// subject is the unit whose flags and values are changed, or nil.
	subject *unit
	outputs map[*unit]*source.Output
}

// retry makes a target as it would be after the changes.
func (r *renderer) retry(group []*unit, changes model.Trial) *model.Target {
	t := &trial{
		renderer: r, changes: changes, view: r.request.Files.Edited(changes.Texts), outputs: map[*unit]*source.Output{},
	}
	if len(changes.Flags)+len(changes.Values) > 0 {
		t.subject = group[0]
	}
	return r.assemble(group, t.outputOf)
}

func (t *trial) outputOf(u *unit) *source.Output {
	if out, done := t.outputs[u]; done {
		return out
	}
	out := u.output
	if u == t.subject {
		out = t.renderer.build(u, t.sourceOf(u), t.view, t.changes)
	} else if slices.ContainsFunc(u.allReads(), t.seesEdit) {
		out = t.renderer.build(u, t.sourceOf(u), t.view, model.Trial{})
	}
	t.outputs[u] = out
	return out
}

// seesEdit reports whether the record holds an edited file, or a place where an added file would show.
func (t *trial) seesEdit(reads *files.Reads) bool {
	original := t.renderer.request.Files
	for name := range t.changes.Texts {
		path := original.Abs(name)
		mayBeAdded := reads.HasProbed(path) || reads.HasListed(filepath.Dir(path))
		if reads.HasFile(path) || mayBeAdded && !original.Exists(path) {
			return true
		}
	}
	return false
}

// sourceOf gives a unit's source after the edits. A release is read again from its parent's new output.
func (t *trial) sourceOf(u *unit) source.Source {
	if u.origin == nil {
		return u.source
	}
	removed := source.Unchecked{
		Entry: model.Unchecked{Code: model.RenderFailure, Fatal: true, Reason: "the edit removes the release"},
	}
	e := u.origin.expansion
	declarations := t.outputOf(e.parent).Declarations
	if len(declarations) != len(e.parent.output.Declarations) {
		return removed
	}
	releases := t.renderer.releasesOf(e.parent, declarations[e.index], t.view, func(key source.ObjectKey) *model.Object {
		// A generated ConfigMap's name changes with its content, so a new key is sought in the parent.
		holder := cmp.Or(e.lookups[key], e.parent)
		return t.outputOf(holder).Find(key)
	})
	if len(releases) != len(e.releases) {
		return removed
	}
	return &releases[u.origin.index]
}
