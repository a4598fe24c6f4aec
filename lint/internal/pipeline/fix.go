package pipeline

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/diagnose"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/waiver"
)

// A Change is a file's text before and after the fixes.
type Change struct{ File, Old, New string }

// Fix works out the edits that cure the findings, and reports what would be left. It writes nothing.
func (p *Project) Fix(ctx context.Context, results []*Result) ([]Change, report.Report, error) {
	waivers, err := p.waivers()
	if err != nil {
		return nil, report.Report{}, err
	}
	texts := map[string]string{}
	before := countFixable(results)
	// One edit may cure several findings, so each round starts from what the last has left.
	for rounds := before; rounds > 0 && ctx.Err() == nil; rounds-- {
		edited := p.fixRound(ctx, results, texts, waivers)
		if len(edited) == 0 {
			break
		}
		maps.Copy(texts, edited)
		for _, c := range p.Clusters {
			for i, t := range c.Targets {
				if p.readsAny(t, edited) {
					c.Targets[i] = t.Retry(model.Trial{Texts: texts})
					c.Targets[i].Unchanged = t.Unchanged
				}
			}
		}
		results = p.check(ctx, texts)
	}
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		old, err := p.Files.Text(name)
		if err != nil {
			return nil, report.Report{}, err
		}
		changes = append(changes, Change{File: name, Old: old.Text, New: texts[name]})
	}
	rest, err := p.report(ctx, results, texts)
	rest.Summary.Fixed = before - countFixable(results)
	return changes, rest, err
}

func countFixable(results []*Result) int {
	count := 0
	for _, j := range results {
		for _, f := range j.Findings {
			if diagnose.Fixable(f) {
				count++
			}
		}
	}
	return count
}

// fixRound makes the edits that do not bear on each other: for each target whose files are still as
// they were judged, all its fixes to plain manifests or else one fix.
func (p *Project) fixRound(ctx context.Context, results []*Result, texts map[string]string, waivers *waiver.Set) map[string]string {
	edited := map[string]string{}
	for _, e := range p.examine(ctx, results, texts) {
		e.waive(waivers)
		if p.readsAny(e.target, edited) {
			continue
		}
		for _, fix := range e.doctor.Next(e.cases, p.harmless(results, e.target, texts)) {
			file, err := p.Files.Edited(texts).Edited(edited).Text(fix.File)
			if err != nil {
				continue
			}
			if text, err := fix.Apply(file.Text); err == nil {
				edited[fix.File] = text
			}
		}
	}
	return edited
}

func (p *Project) readsAny(t *model.Target, texts map[string]string) bool {
	for name := range texts {
		if _, found := slices.BinarySearch(t.Inputs(), p.Files.Abs(name)); found {
			return true
		}
	}
	return false
}

// harmless lets an edit through if no other target breaks, and none that is sound gets new tolerations
// for the fault of this one.
func (p *Project) harmless(results []*Result, own *model.Target, texts map[string]string) diagnose.Harmless {
	return func(file, text string, atHome bool) bool {
		edit := map[string]string{file: text}
		trial := model.Trial{Texts: map[string]string{}}
		maps.Copy(trial.Texts, texts)
		maps.Copy(trial.Texts, edit)
		for _, j := range results {
			for _, other := range j.Cluster.Targets {
				if other == own || len(other.Templates) == 0 || !p.readsAny(other, edit) {
					continue
				}
				// A folder that several releases build is their shared base.
				isBase := own.OverlayDir != "" && other.OverlayDir == own.OverlayDir && files.Within(own.OverlayDir, p.Files.Abs(file))
				if isBase && !slices.ContainsFunc(p.judgeAlone(j)(other, other.Templates), diagnose.Fixable) || p.harms(j, other, other.Retry(trial), atHome) {
					return false
				}
			}
		}
		return true
	}
}

func (p *Project) harms(j *Result, before, after *model.Target, atHome bool) bool {
	if len(after.Templates) != len(before.Templates) || len(after.Unchecked) > len(before.Unchecked) {
		return true
	}
	fails := func(target *model.Target, t *model.Template) bool {
		return slices.ContainsFunc(p.judgeAlone(j)(target, []*model.Template{t}), func(f model.Finding) bool { return f.Severity == model.Error })
	}
	for i, old := range before.Templates {
		changed := !reflect.DeepEqual(old.Spec, after.Templates[i].Spec)
		if changed && !fails(before, old) && (!atHome || fails(after, after.Templates[i])) {
			return true
		}
	}
	return false
}
