package pipeline

import (
	"context"
	"fmt"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/lint/internal/fix"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// adviseAll finds a fix, or else a values key, for the findings that tolerations would fix.
func (p *Project) adviseAll(ctx context.Context, targets []*tracedTarget, peers []fix.Peer, budget *trial.Budget) {
	if len(targets) == 0 {
		return
	}
	var requests []*fix.Request
	requestOf := map[*tracedFinding]*fix.Request{}
	for _, t := range targets {
		for _, f := range t.findings {
			f.advice.leftBecause = p.unfixedReasons[t.idOf(f)]
			// An edit that --fix has refused is not suggested either.
			if f.NeedsOnlyTolerations() && f.advice.leftBecause == "" {
				requestOf[f] = t.newRequest(f)
				requests = append(requests, requestOf[f])
			}
		}
	}
	c := targets[0].result.checker
	fix.New(c.files, c.edits, peers, budget).Each(ctx, requests)

	needsKey := func(_ *tracedTarget, f *tracedFinding) bool {
		request := requestOf[f]
		hasKey := request != nil && request.Fix != nil && request.Fix.Key != nil
		return f.NeedsOnlyTolerations() && !hasKey
	}
	findKeys(ctx, targets, budget, needsKey)
	for _, t := range targets {
		for _, f := range t.findings {
			if request := requestOf[f]; request != nil {
				f.advice.addFix(t.runner.Files, request)
			}
		}
	}
}

func (t *tracedTarget) newRequest(f *tracedFinding) *fix.Request {
	return &fix.Request{Finding: f.Finding, Runner: t.runner, Keys: t.keys}
}

func (a *advice) addFix(fs *files.FS, request *fix.Request) {
	found := request.Fix
	if found == nil {
		a.pastBudget = a.pastBudget || request.Obstacle.Kind == fix.PastBudget
		return
	}
	a.fix = describeFix(fs, found)
	a.pastBudget = false
	a.noKey = a.noKey && !found.InManifest
	a.key = nil
	if found.Key != nil {
		a.key = found.Key.Path
	}
}

// findKeys looks for the values key that reaches the pod of each finding that passes a test. It does so once for
// the findings of one cause.
func findKeys(ctx context.Context, targets []*tracedTarget, budget *trial.Budget, test findingTest) {
	firstOf := map[string]*tracedFinding{}
	repeats := map[*tracedFinding]*tracedFinding{}
	var runners []*trial.Runner
	jobs := map[*trial.Runner]func(){}
	for _, t := range targets {
		var own []*tracedFinding
		for _, f := range t.findings {
			if len(t.runner.Target.Charts) == 0 || !test(t, f) {
				continue
			}
			if cause := t.causeOf(f); firstOf[cause] == nil {
				firstOf[cause] = f
				own = append(own, f)
			} else {
				repeats[f] = firstOf[cause]
			}
		}
		if len(own) > 0 {
			runners = append(runners, t.runner)
			jobs[t.runner] = func() { t.findKeys(own) }
		}
	}
	budget.Share(runners, func(runner *trial.Runner) {
		if ctx.Err() == nil {
			jobs[runner]()
		}
	})
	for f, first := range repeats {
		f.advice.keyAdvice = first.advice.keyAdvice
	}
}

// causeOf is the same for findings about one pod of one chart, whose releases fail because of one line.
func (t *tracedTarget) causeOf(f *tracedFinding) string {
	target := t.runner.Target
	object := f.Template.Object
	if f.Source.Pos.Line == 0 || len(target.Charts) > 1 || target.OverlayDir != "" {
		return fmt.Sprint(t.idOf(f))
	}
	index := t.runner.Index(f.Template)
	return fmt.Sprintln(target.Charts[0].Path, len(target.Templates), index, object.Kind, object.Pos, f.Source.Pos)
}

func (t *tracedTarget) findKeys(findings []*tracedFinding) {
	for _, f := range findings {
		keys, complete := t.keys.Find(f.Template)
		file := f.Template.Object.Pos.File
		switch {
		case t.keys.PastBudget():
			f.advice.pastBudget = true
		case len(keys) > 0:
			f.advice.key = keys[0].Path
		default:
			f.advice.noKey = complete
			f.advice.inFetchedFile = file != nil && t.runner.Files.IsFetched(file.Name)
		}
	}
}
