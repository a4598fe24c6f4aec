// Package diagnose leads from a finding to the line that the user wrote and to the edit that cures it.
// It never reasons about what Helm or Kustomize would do: it changes the input, renders again and looks.
package diagnose

import (
	"maps"
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
)

// A Judge returns the findings on some of a target's templates, each taken by itself.
type Judge func(target *model.Target, templates []*model.Template) []model.Finding

// A Doctor examines one target. It is not safe for concurrent use.
type Doctor struct {
	files  *files.FS
	target *model.Target
	judge  Judge
	// texts are the edits that the target already includes.
	texts map[string]string
	// ordinals number the templates. A trial's templates have the same numbers, whatever their names.
	ordinals map[*model.Template]int
	probes   map[*model.Chart]*probe
	// renders is how many more trials it may make.
	renders int
}

// New returns a doctor for a target that was rendered with the files in texts replaced.
func New(fs *files.FS, target *model.Target, texts map[string]string, judge Judge) *Doctor {
	d := &Doctor{
		files: fs.Edited(texts), target: target, judge: judge, texts: texts,
		ordinals: map[*model.Template]int{}, probes: map[*model.Chart]*probe{}, renders: renderBudget(target),
	}
	for i, template := range target.AllTemplates() {
		d.ordinals[template] = i
	}
	return d
}

// renderBudget gives a large target fewer trials. It counts objects, not time, so that a report does not
// depend on the machine. A trial of plain manifests parses only the edited file, and needs no bound.
func renderBudget(target *model.Target) int {
	const objects, least = 4000, 8
	if len(target.Charts) == 0 && target.OverlayDir == "" {
		return math.MaxInt
	}
	return max(least, objects/max(1, target.ObjectCount))
}

// retry renders the target with further changes. It returns nil if they break it or alter its shape, or
// if the budget is spent.
func (d *Doctor) retry(trial model.Trial) *model.Target {
	d.renders--
	if d.renders < 0 {
		return nil
	}
	texts := maps.Clone(d.texts)
	if texts == nil {
		texts = map[string]string{}
	}
	maps.Copy(texts, trial.Texts)
	trial.Texts = texts
	again := d.target.Retry(trial)
	sameKind := func(a, b *model.Template) bool { return a.Object.Kind == b.Object.Kind }
	if len(again.Unchecked) > len(d.target.Unchecked) || !slices.EqualFunc(again.AllTemplates(), d.target.AllTemplates(), sameKind) {
		return nil
	}
	return again
}

// bisect tries all the candidates in one render and, where try reports that some of them spoil it, each
// half in turn. It stops when the budget of renders is spent.
func bisect[T any](candidates []T, budget *int, try func([]T) (spoilt bool)) {
	if len(candidates) == 0 || *budget <= 0 {
		return
	}
	*budget--
	if half := len(candidates) / 2; try(candidates) && half > 0 {
		bisect(candidates[:half], budget, try)
		bisect(candidates[half:], budget, try)
	}
}
