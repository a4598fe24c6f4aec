// Package trial renders a target again with changed input, in memory. Tracing, fixing and the search for
// ignored values use such trials, so none of them has to predict what Helm or Kustomize would do.
package trial

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
)

// A CheckFunc runs the rules on some templates of a target, or of a trial of it. It checks each template
// by itself, so the templates do not compete for nodes.
type CheckFunc func(target *model.Target, templates []*model.Template) []model.Finding

// Fails reports whether one of the templates gets an error.
func (check CheckFunc) Fails(target *model.Target, templates ...*model.Template) bool {
	return slices.ContainsFunc(check(target, templates), model.Finding.IsError)
}

// A Runner makes the trials of one target. It is not safe for concurrent use.
type Runner struct {
	// Files shows the files as the target was rendered from them.
	Files  *files.FS
	Target *model.Target
	Budget *Budget
	// Refusals counts the trials for which the budget was too small.
	Refusals int
	// Size returns the work of one trial.
	Size func() Work

	// edits are the files that --fix has changed in memory so far. Every trial includes them.
	edits   map[string]string
	indexes map[*model.Template]int
}

// NewRunner returns a runner for a target that was rendered with the edits, which map file names to texts.
func NewRunner(fs *files.FS, target *model.Target, edits map[string]string, budget *Budget) *Runner {
	indexes := map[*model.Template]int{}
	for i, template := range target.AllTemplates() {
		indexes[template] = i
	}
	r := &Runner{Files: fs.Edited(edits), Target: target, Budget: budget, edits: edits, indexes: indexes}
	r.Size = sync.OnceValue(func() Work { return WorkOf(r.Files, target) })
	return r
}

// Index returns a template's place in AllTemplates, or -1 if it has none. The template has the same index
// in the result of Render, even if the trial changes its name.
func (r *Runner) Index(template *model.Template) int {
	index, found := r.indexes[template]
	if !found {
		return -1
	}
	return index
}

// Render renders the target with the changes. It returns nil if the budget is spent, or as RenderWith does.
func (r *Runner) Render(changes model.Trial) *model.Target {
	if !r.canAfford() {
		return nil
	}
	if !r.Budget.unlimited {
		r.Budget.left -= r.Size()
	}
	texts := map[string]string{}
	maps.Copy(texts, r.edits)
	maps.Copy(texts, changes.Texts)
	changes.Texts = texts
	return RenderWith(r.Target, changes)
}

// canAfford reports whether the budget has enough for one trial, and counts a refusal if not.
func (r *Runner) canAfford() bool {
	if !r.Budget.unlimited && r.Size() > r.Budget.left {
		r.Refusals++
		return false
	}
	return true
}

// RenderWith renders a target with changes. It returns nil if they break the target, or add or remove a template.
func RenderWith(target *model.Target, changes model.Trial) *model.Target {
	rendered := target.RenderTrial(changes)
	if len(rendered.Unchecked) > len(target.Unchecked) {
		return nil
	}
	sameKind := func(a, b *model.Template) bool { return a.Object.Kind == b.Object.Kind }
	if !slices.EqualFunc(rendered.AllTemplates(), target.AllTemplates(), sameKind) {
		return nil
	}
	return rendered
}

// IsUsersFile reports whether a file is text that the user maintains. The files of a pulled chart, of a
// subchart and of an archive belong to someone else.
func (r *Runner) IsUsersFile(name string) bool {
	path := r.Files.Abs(name)
	isCopy := slices.ContainsFunc(r.Target.Editable.Copies, func(dir string) bool { return files.Within(dir, path) })
	if !IsTextFile(path) || isCopy || r.Files.IsFetched(path) {
		return false
	}
	for _, chart := range r.Target.Charts {
		if chart.Path == "" {
			continue
		}
		inPulledChart := !chart.Own && files.Within(chart.Path, path)
		inSubchart := files.Within(filepath.Join(chart.Path, "charts"), path)
		if inPulledChart || inSubchart {
			return false
		}
	}
	return true
}

var textExtensions = []string{".yaml", ".yml", ".json", ".tpl", ".gotmpl", ".env", ".properties", ".txt", ""}

// IsTextFile reports whether a path has the extension of a file in which a value may be written.
func IsTextFile(path string) bool {
	return slices.Contains(textExtensions, strings.ToLower(filepath.Ext(path)))
}
