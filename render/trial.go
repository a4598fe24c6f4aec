package render

import (
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/part"
	"github.com/schedlint/schedlint/render/internal/source"
)

// A trial builds again, over edited files, the units that an edit can change. The others keep their output.
type trial struct {
	renderer *renderer
	changes  model.Trial
	view     *files.FS
	// edited are the absolute paths of the edited files, and added those among them that did not exist.
	edited, added []string
	// subject is the unit whose flags and values are changed, or nil.
	subject *unit
	outputs map[*unit]*source.Output
}

// renderTrial makes a target as it would be after the changes.
func (r *renderer) renderTrial(group []*unit, changes model.Trial) *model.Target {
	original := r.request.Files
	t := &trial{renderer: r, changes: changes, view: original.Edited(changes.Texts), outputs: map[*unit]*source.Output{}}
	for name := range changes.Texts {
		path := original.Abs(name)
		t.edited = append(t.edited, path)
		if !original.Exists(path) {
			t.added = append(t.added, path)
		}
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
		out = t.renderer.build(u, t.sourceOf(u, nil), t.view, buildOptions{changes: t.changes})
	} else if t.isReadIn(record{reads: u.reads}) || t.reachesSettings(u, nil) {
		out = t.renderer.build(u, t.sourceOf(u, nil), t.view, buildOptions{})
	}
	t.outputs[u] = out
	return out
}

// isReadIn reports whether the record holds an edited file, or a place where an added file would show.
func (t *trial) isReadIn(r record) bool {
	wasRead := func(path string) bool { return r.reads.HasFile(path) && !r.only.Omits(path) }
	wouldShow := func(path string) bool { return r.reads.HasProbed(path) || r.reads.HasListed(filepath.Dir(path)) }
	return slices.ContainsFunc(t.edited, wasRead) || slices.ContainsFunc(t.added, wouldShow)
}

// reachesSettings reports whether an edit can change the settings of a unit, or of a part of it.
func (t *trial) reachesSettings(u *unit, only *part.Part) bool {
	// The plain records are asked first, because the exact ones may take a build.
	mayReach := slices.ContainsFunc(u.allRecords(), func(r record) bool { return r.reads != u.reads && t.isReadIn(r) })
	return mayReach && slices.ContainsFunc(u.settingsRecords(only), t.isReadIn)
}

// sourceOf gives the source of a unit, or of a part of it, after the edits. A release is read again from its
// parent's new output.
func (t *trial) sourceOf(u *unit, only *part.Part) source.Source {
	if !t.reachesSettings(u, only) {
		return u.source
	}
	if release := t.releaseOf(u.origin); release != nil {
		return release
	}
	return source.Unchecked{
		Entry: model.Unchecked{Code: model.RenderFailure, Fatal: true, Reason: "the edit removes the release"},
	}
}

// releaseOf returns nil if the edits add or remove a declaration beside the release's, or a release beside it.
func (t *trial) releaseOf(from *origin) *source.Release {
	e := from.expansion
	output, declaration := t.declarationOf(e)
	if declaration == nil {
		return nil
	}
	env := source.DeclarationEnv{Files: t.view, Lookup: func(key source.ObjectKey) *model.Object {
		if holder := e.lookups[key]; holder != nil && holder != e.parent {
			return t.outputOf(holder).Find(key)
		}
		// A generated ConfigMap's name changes with its content, so a new key is sought in the parent too.
		return output.Find(key)
	}}
	expand := func() *source.Release {
		releases := t.renderer.releasesOf(e.parent, declaration, env)
		if len(releases) != len(e.releases) {
			return nil
		}
		return &releases[from.index]
	}
	// A release is read without the others of its declaration if its name then shows that it is the right one.
	if name := from.release().Name; len(e.releases) > 1 && name != "" && !t.renderer.request.NoShortcuts {
		env.Skips = func(index int) bool { return index != from.index }
		if release := expand(); release != nil && release.Name == name {
			return release
		}
		env.Skips = nil
	}
	return expand()
}

// declarationOf gives a declaration after the edits, or nil, and the output of its parent that holds it.
func (t *trial) declarationOf(e *expansion) (*source.Output, *source.Declaration) {
	if x := e.partialBuild(); x != nil {
		out := x.output
		if t.isReadIn(record{reads: x.reads}) || t.reachesSettings(e.parent, x.part) {
			out = t.renderer.build(e.parent, t.sourceOf(e.parent, x.part), t.view, buildOptions{only: x.part})
		}
		if len(out.Declarations) == len(x.output.Declarations) && len(out.Unchecked) == len(x.output.Unchecked) {
			return out, out.Declarations[x.index]
		}
	}
	out := t.outputOf(e.parent)
	if len(out.Declarations) != len(e.parent.output.Declarations) {
		return out, nil
	}
	return out, out.Declarations[e.index]
}
