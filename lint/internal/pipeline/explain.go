package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/trace"
	"github.com/schedlint/schedlint/lint/internal/trial"
	"github.com/schedlint/schedlint/lint/internal/waiver"
)

// A tracedTarget holds the findings of one target while they are waived, traced and given advice.
type tracedTarget struct {
	result *Result
	// index is the target's place among those of its cluster.
	index    int
	runner   *trial.Runner
	keys     *trial.KeyFinder
	findings []*tracedFinding
}

// A tracedFinding is a finding with its source, and with what trials have shown about fixing it.
type tracedFinding struct {
	trace.Finding
	isTraced bool
	advice   advice
	// change and changedBy are set if the run is compared with a git revision.
	change    model.Change
	changedBy model.ChangedBy
}

// describe puts one of the target's findings into words.
func (t *tracedTarget) describe(f *tracedFinding) report.Finding {
	described := describe(f.Finding, f.advice, t.runner.Target)
	described.Cluster = t.result.Cluster.Name
	described.Change = f.change
	described.ChangedBy = f.changedBy
	described.Fingerprint = waiver.Fingerprint(t.runner.Files, described)
	return described
}

// targetsWithFindings sorts the findings by target. It makes no trial.
func targetsWithFindings(results []*Result) []*tracedTarget {
	var targets []*tracedTarget
	for _, result := range results {
		byTarget := result.findingsByTarget()
		for i, target := range result.Cluster.Targets {
			if len(byTarget[target]) == 0 || target.Unchanged {
				continue
			}
			runner := result.newRunner(target)
			t := &tracedTarget{result: result, index: i, runner: runner, keys: trial.NewKeyFinder(runner)}
			for _, f := range byTarget[target] {
				t.findings = append(t.findings, &tracedFinding{Finding: trace.Untraced(runner, f)})
			}
			targets = append(targets, t)
		}
	}
	return targets
}

// A findingTest picks some findings.
type findingTest func(*tracedTarget, *tracedFinding) bool

func anyFinding(*tracedTarget, *tracedFinding) bool { return true }

// traceWhere finds the sources of the findings that pass a test, as far as the budget goes.
func traceWhere(ctx context.Context, targets []*tracedTarget, budget *trial.Budget, test findingTest) {
	var requests []trace.Request
	for _, t := range targets {
		request := trace.Request{Runner: t.runner}
		for _, f := range t.findings {
			if (!f.isTraced || f.PastBudget) && test(t, f) {
				f.isTraced = true
				request.Findings = append(request.Findings, &f.Finding)
			}
		}
		if len(request.Findings) > 0 {
			requests = append(requests, request)
		}
	}
	trace.All(ctx, requests, budget)
}

// waiveAll drops the findings that an annotation, an ignore entry or the baseline waives, and counts them.
// The trials that decide a waiver lie outside the budget.
func waiveAll(ctx context.Context, targets []*tracedTarget, waivers *waiver.Set) (waived int) {
	traceWhere(ctx, targets, trial.Unlimited(), func(t *tracedTarget, f *tracedFinding) bool {
		return waivers.HasPaths() && waivers.DependsOnFile(t.describe(f), t.possibleSources)
	})
	for _, t := range targets {
		before := len(t.findings)
		randomNames := trial.NewRandomNames(t.runner)
		t.findings = slices.DeleteFunc(t.findings, func(f *tracedFinding) bool {
			couldBeNamed := func(name string) bool { return randomNames.CouldBe(f.Template, name) }
			isWaivedAs := func(rule string) bool {
				described := t.describe(f)
				described.Rule = rule
				// The set is asked first, so that it counts an entry as used even if an annotation applies too.
				return waivers.Waives(described) || waivers.WaivesRenamed(described, couldBeNamed) ||
					slices.Contains(f.Template.Waived, rule)
			}
			return isWaivedAs(f.Rule) || f.FormerRule != "" && isWaivedAs(f.FormerRule)
		})
		waived += before - len(t.findings)
	}
	return waived
}

// possibleSources lists the files to which a finding of the target can be traced.
func (t *tracedTarget) possibleSources() []string {
	names := slices.Clone(t.runner.Target.Inputs())
	for _, flag := range t.runner.Target.Flags {
		if flag.Pos.File != nil {
			names = append(names, flag.Pos.File.Name)
		}
	}
	return names
}

// explainAll traces the findings and gives them advice, within one budget. Each target's findings are then
// sorted by file and line.
func (p *Project) explainAll(ctx context.Context, targets []*tracedTarget, results []*Result) {
	ordered := inOrderOfNeed(targets)
	budget := trial.Unlimited()
	if !p.explainsInFull {
		budget = trial.BudgetFor(runnersOf(ordered))
	}
	// If the lines took the whole budget, not even the first finding would have its fix. So they get half,
	// and later whatever the fixes leave.
	release := budget.Reserve()
	traceWhere(ctx, ordered, budget, anyFinding)
	release()
	p.adviseAll(ctx, ordered, peersOf(results, results), budget)
	traceWhere(ctx, ordered, budget, anyFinding)
	for _, t := range targets {
		slices.SortStableFunc(t.findings, compareSources)
	}
}

// inOrderOfNeed returns the targets that have findings in the order in which the budget serves them: those with an
// error first, and then the small ones, which explains the most findings.
func inOrderOfNeed(targets []*tracedTarget) []*tracedTarget {
	ordered := slices.DeleteFunc(slices.Clone(targets), func(t *tracedTarget) bool { return len(t.findings) == 0 })
	parallel.Map(ordered, func(t *tracedTarget) trial.Work { return t.runner.Size() })
	slices.SortStableFunc(ordered, func(a, b *tracedTarget) int {
		return cmp.Or(cmp.Compare(a.worstSeverity(), b.worstSeverity()), cmp.Compare(a.runner.Size(), b.runner.Size()))
	})
	return ordered
}

// worstSeverity returns a name that sorts errors before warnings.
func (t *tracedTarget) worstSeverity() model.Severity {
	if slices.ContainsFunc(t.findings, (*tracedFinding).IsError) {
		return model.Error
	}
	return model.Warning
}

func runnersOf(targets []*tracedTarget) []*trial.Runner {
	var runners []*trial.Runner
	for _, t := range targets {
		runners = append(runners, t.runner)
	}
	return runners
}

func compareSources(a, b *tracedFinding) int {
	return cmp.Or(
		cmp.Compare(a.Source.Pos.File.Name, b.Source.Pos.File.Name),
		cmp.Compare(a.Source.Pos.Line, b.Source.Pos.Line),
	)
}
