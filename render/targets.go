package render

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/source"
	"github.com/schedlint/schedlint/render/internal/workloads"
)

// targets turns built units into targets.
func (r *renderer) targets(units []*unit) []*model.Target {
	var targets []*model.Target
	groups := groupUnits(r.request.Files, units)
	changed := parallel.Map(groups, func(group []*unit) []string { return changedInputs(r.request.Changes, group) })
	for i, group := range groups {
		target := r.assemble(group, func(u *unit) *source.Output { return u.output })
		target.ChangedInputs = changed[i]
		isEmpty := target.ObjectCount+len(target.Unchecked) == 0
		isGroup := group[0].origin != nil && group[0].origin.release().IsGroup
		mayBeOmitted := isGroup || group[0].isRoot(discover.Manifest)
		if !isEmpty || !mayBeOmitted {
			targets = append(targets, target)
		}
	}
	return targets
}

// groupUnits gives the units of each target. The manifest files of a folder are one target, and a release
// that repeats another is none.
func groupUnits(view *files.FS, units []*unit) [][]*unit {
	var groups [][]*unit
	groupOfFolder := map[string]int{}
	firstWith := map[[sha256.Size]byte]*unit{}
	for _, u := range units {
		if u.isRoot(discover.Manifest) {
			if i, known := groupOfFolder[u.name]; known {
				groups[i] = append(groups[i], u)
				continue
			}
			groupOfFolder[u.name] = len(groups)
		}
		if u.origin != nil {
			digest := digestOf(view, u)
			if first := firstWith[digest]; first != nil {
				first.repeats = append(first.repeats, u)
				continue
			}
			firstWith[digest] = u
		}
		groups = append(groups, []*unit{u})
	}
	return groups
}

// digestOf is the same for a release that two clusters of one repository deploy alike.
func digestOf(view *files.FS, u *unit) [sha256.Size]byte {
	text := fmt.Appendln(nil, u.name, identityOf(view, u.origin.release()), u.destination(), u.output.Uncertainties)
	for _, object := range u.output.Objects {
		text = fmt.Appendln(text, object.Namespace, object.Document.Text)
	}
	for _, template := range u.output.Templates {
		text = fmt.Appendln(text, template.String(), template.Spec.String())
	}
	for _, entry := range u.output.Unchecked {
		text = fmt.Appendln(text, entry.Reason)
	}
	return sha256.Sum256(text)
}

// assemble makes the target of a group, from the real outputs or from those of a trial.
func (r *renderer) assemble(group []*unit, outputOf func(*unit) *source.Output) *model.Target {
	first := group[0]
	view := r.request.Files
	out := r.joinOutputs(group, outputOf)
	t := &model.Target{
		Name: first.name, Objects: out.Objects, ObjectCount: out.ObjectCount,
		Templates: out.Templates, Upgraded: out.Upgraded, Resources: out.Resources, Unchecked: out.Unchecked,
		Charts: out.Charts, OverlayDir: out.OverlayDir, Overlay: out.Overlay,
		Editable:    model.Editable{ValuesPaths: valuesPaths},
		Inputs:      sync.OnceValue(func() []string { return inputsOf(view, group, (*unit).allRecords) }),
		OwnInputs:   sync.OnceValue(func() []string { return inputsOf(view, group, (*unit).ownRecords) }),
		RenderTrial: func(changes model.Trial) *model.Target { return r.renderTrial(group, changes) },
	}
	if first.root.Kind == discover.ValuesFile {
		t.UndeployedValues = first.root.Path
	}
	for _, standIn := range r.request.Remotes.StandIns {
		if !files.Within(standIn.Dir, first.root.Path) {
			t.Editable.Copies = append(t.Editable.Copies, standIn.Dir)
		}
	}
	// The target is a better place to look than a file in the cache.
	for i, entry := range t.Unchecked {
		if entry.Pos.File != nil && view.IsFetched(entry.Pos.File.Name) {
			t.Unchecked[i].Pos = yamldoc.Pos{}
		}
	}
	if out.Overlay != "" && !view.IsFetched(out.Overlay) {
		file := &yamldoc.File{Name: view.Name(out.Overlay)}
		t.Editable.Kustomizations = []model.Kustomization{{Pos: yamldoc.Pos{File: file}}}
	}
	if first.origin == nil {
		t.Flags = first.root.Input.Flags
		offerInlineValues(t, view, first.root.Input.InlineValues)
	} else {
		describeRelease(t, first)
	}
	return t
}

// joinOutputs joins the outputs of a group, and finishes the templates that depend on the whole of it.
func (r *renderer) joinOutputs(group []*unit, outputOf func(*unit) *source.Output) *source.Output {
	all := &source.Output{}
	for _, u := range group {
		out := *outputOf(u)
		if u.origin == nil {
			addUncertainties(&out, u.root.Uncertainties)
		}
		all.Append(&out)
		all.List(r.usage.stillUnread(u, &out)...)
	}
	peers := r.workflows.addTo(all.Objects, group)
	for _, object := range all.NeedPeers {
		templates, unchecked := r.parser.Kinds.Templates(object, peers)
		all.Templates = append(all.Templates, templates...)
		all.List(unchecked...)
	}
	workloads.NoteWorkloadSpreads(all.Templates, all.Objects)
	// An uncertainty about a declaration applies to all that it deploys.
	for _, ancestor := range group[0].lineage()[1:] {
		all.Uncertainties = append(all.Uncertainties, ancestor.output.Uncertainties...)
	}
	if first := group[0]; first.origin != nil && first.root.Kind == discover.ValuesFile {
		all.Uncertainties = append(all.Uncertainties, first.root.Uncertainties...)
	}
	addUncertainties(all, all.Uncertainties)
	addObjectUncertainties(all)
	return all
}

// offerInlineValues lets a fix write to the values that the configuration holds, and nowhere else in that file.
func offerInlineValues(t *model.Target, view *files.FS, inline []model.InlineValues) {
	if len(inline) == 0 {
		return
	}
	t.Editable.ValuesPaths = func(document *yamldoc.Node) []yamldoc.Path {
		if file := document.Position().File; file == nil || view.Abs(file.Name) != inline[0].File {
			return valuesPaths(document)
		}
		var paths []yamldoc.Path
		for _, values := range slices.Backward(inline) {
			paths = append(paths, values.Path)
		}
		return paths
	}
}

// describeRelease says in a target what declares it, and points its unchecked entries at the declaration
// where they have no better place.
func describeRelease(t *model.Target, u *unit) {
	release := u.origin.release()
	written := u.origin.written()
	t.Release = &model.Release{
		Declaration: release.Declaration, Name: release.Name, Pos: written, Cluster: u.destination(),
		Destination: release.Destination,
	}
	t.Environment = u.environment()
	if release.ValuesPaths != nil {
		t.Editable.ValuesPaths = func(document *yamldoc.Node) []yamldoc.Path {
			if paths, ok := release.ValuesPaths(document); ok {
				return paths
			}
			return valuesPaths(document)
		}
	}
	for i, entry := range t.Unchecked {
		file := entry.Pos.File
		if file == nil || file.Rendered && file == release.Declaration.Pos.File {
			t.Unchecked[i].Pos = written
		}
	}
	if path := u.origin.expansion.declaration().KustomizationPath; path != nil && !written.File.Rendered {
		t.Editable.Kustomizations = append(t.Editable.Kustomizations, model.Kustomization{Pos: written, Path: path})
	}
}
