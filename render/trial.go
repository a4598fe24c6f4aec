package render

import (
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/gitops"
)

// A trial renders again, from the edited files down, what an edit bears on.
type trial struct {
	*run
	changes model.Trial
	files   *files.FS
	// subject is the job whose flags and values are changed.
	subject *job
	outputs map[*job]*output
}

func (r *run) retry(group []*job, changes model.Trial) *model.Target {
	t := &trial{run: r, changes: changes, files: r.Files.Edited(changes.Texts), outputs: map[*job]*output{}}
	if len(changes.Flags)+len(changes.Values) > 0 {
		t.subject = group[0]
	}
	return r.assemble(group, t.output)
}

func (j *job) allReads() []*files.Reads {
	if j.origin == nil {
		return []*files.Reads{j.out.reads}
	}
	return []*files.Reads{j.out.reads, j.origin.reads}
}

func (t *trial) edits(j *job) bool {
	for name := range t.changes.Texts {
		if slices.ContainsFunc(j.allReads(), func(reads *files.Reads) bool { return reads.HasFile(t.files.Abs(name)) }) {
			return true
		}
	}
	return false
}

func (t *trial) output(j *job) *output {
	if out, done := t.outputs[j]; done {
		return out
	}
	out := j.out
	if j.kind != obstacleJob && (j == t.subject || slices.ContainsFunc(j.sources(), t.edits)) {
		changes := &model.Trial{}
		if j == t.subject {
			changes = &t.changes
		}
		out = t.build(j, t.files, t.release(j), changes)
	}
	t.outputs[j] = out
	return out
}

// release translates a job's declaration again, as its parent now renders it.
func (t *trial) release(j *job) gitops.Release {
	if j.origin == nil {
		return gitops.Release{}
	}
	lost := gitops.Release{Unchecked: []model.Unchecked{{Code: model.RenderFailure, Fatal: true, Reason: "the edit removes the release"}}}
	declarations := t.output(j.origin.parent).declarations
	if len(declarations) != len(j.origin.parent.out.declarations) {
		return lost
	}
	releases := t.releasesOf(declarations[j.origin.index], j.root, t.files, func(key objectKey) *model.Object {
		if found, ok := j.origin.lookups[key]; ok {
			return t.output(found.job).find(key)
		}
		// A generated ConfigMap's name changes with its content.
		return t.output(j.origin.parent).find(key)
	})
	if len(releases) != len(j.origin.releases) {
		return lost
	}
	return releases[j.origin.ordinal]
}

func (o *output) find(key objectKey) *model.Object {
	if i := slices.IndexFunc(o.objects, func(object *model.Object) bool { return keyOf(object) == key }); i >= 0 {
		return o.objects[i]
	}
	return nil
}
