// Package trace finds the line on which the user wrote a rendered value. It marks every place where the
// value may have been written, renders again, and reads which mark came through. That works in the same
// way for values files, templates, patches and substitutions.
package trace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// A Source is where the user wrote a value.
type Source struct {
	// Pos always has a file. It has no line if the value could not be traced.
	Pos yamldoc.Pos
	// Text is the value as it is written there.
	Text string
	// Flag names the command-line flag that gave the value, if one did.
	Flag string
}

// A Finding is a finding with the source of the value that it points at.
type Finding struct {
	model.Finding
	Source Source
	// PastBudget says that the source has no line because the budget was spent.
	PastBudget bool
}

// A Request asks for the sources of some findings of one target. They share trials.
type Request struct {
	Runner   *trial.Runner
	Findings []*Finding
}

// Untraced returns a finding with the source that is known without a trial.
func Untraced(runner *trial.Runner, f model.Finding) Finding {
	return Finding{Finding: f, Source: sourceWithoutTrial(runner, f)}
}

// All sets the source of each finding, as far as the budget goes. The earlier requests are served first.
// Values that have one cause are traced once.
func All(ctx context.Context, requests []Request, budget *trial.Budget) {
	tracers := parallel.Map(requests, newTracer)
	firstOf := map[cause]*renderedValue{}
	traceWhere(ctx, tracers, budget, func(v *renderedValue) bool {
		firstOf[v.cause] = cmp.Or(firstOf[v.cause], v)
		return firstOf[v.cause] == v
	})
	traceWhere(ctx, tracers, budget, func(v *renderedValue) bool { return !v.adopt(firstOf[v.cause]) })
	for _, t := range tracers {
		for _, v := range t.values {
			v.finding.PastBudget = v.pastBudget
			if v.source != nil {
				v.finding.Source = sourceOfMark(t.runner.Target, *v.source)
			}
		}
	}
}

// traceWhere traces the values that pass a test. It puts the test to each value once, in order.
func traceWhere(ctx context.Context, tracers []*tracer, budget *trial.Budget, test func(*renderedValue) bool) {
	var runners []*trial.Runner
	jobs := map[*trial.Runner]func(){}
	for _, t := range tracers {
		values := slices.DeleteFunc(slices.Clone(t.values), func(v *renderedValue) bool { return !test(v) })
		if len(values) > 0 {
			runners = append(runners, t.runner)
			jobs[t.runner] = func() { t.trace(values) }
		}
	}
	budget.Share(runners, func(runner *trial.Runner) {
		if ctx.Err() == nil {
			jobs[runner]()
		}
	})
}

// Findings traces findings of the runner's target on the runner's budget, and returns them in the same order.
func Findings(runner *trial.Runner, findings []model.Finding) []Finding {
	traced := make([]Finding, len(findings))
	request := Request{Runner: runner}
	for i, f := range findings {
		traced[i] = Untraced(runner, f)
		request.Findings = append(request.Findings, &traced[i])
	}
	All(context.Background(), []Request{request}, runner.Budget)
	return traced
}

// sourceWithoutTrial is exact for a plain manifest. For a rendered value it gives only a file.
func sourceWithoutTrial(runner *trial.Runner, f model.Finding) Source {
	target := runner.Target
	at := f.At.Position()
	if at.File == nil {
		at = f.Template.Object.Pos
	}
	switch {
	case at.File == nil:
		return Source{Pos: wholeTarget(target)}
	case !at.File.Rendered:
		return Source{Pos: at, Text: f.At.Str()}
	case slices.ContainsFunc(target.Flags, func(flag model.Flag) bool { return flag.Name == at.File.Name }):
		return Source{Pos: wholeTarget(target), Flag: at.File.Name}
	case target.Release == nil:
	case f.Template.Object == target.Release.Declaration, !runner.IsUsersFile(at.File.Name):
		// The release is a better place to look than the kustomization that built it or someone else's chart.
		at = target.Release.Pos
	}
	return Source{Pos: yamldoc.Pos{File: at.File}}
}

func wholeTarget(target *model.Target) yamldoc.Pos {
	return yamldoc.Pos{File: &yamldoc.File{Name: target.Name}}
}

func sourceOfMark(target *model.Target, m mark) Source {
	if !m.isFlag() {
		return sourceAt(m.file, m.start, m.end)
	}
	flag := target.Flags[m.flag]
	configuration := flag.Pos.File
	if configuration == nil {
		return Source{Pos: wholeTarget(target), Flag: flag.Name}
	}
	if strings.Count(configuration.Text, flag.Text) != 1 {
		return Source{Pos: yamldoc.Pos{File: configuration}}
	}
	offset := strings.Index(configuration.Text, flag.Text)
	return sourceAt(configuration, offset+m.start, offset+m.end)
}

func sourceAt(file *yamldoc.File, start, end int) Source {
	return Source{Pos: file.PosAt(start), Text: file.Text[start:end]}
}
