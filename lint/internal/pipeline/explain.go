package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/lint/internal/fix"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/trace"
	"github.com/schedlint/schedlint/lint/internal/trial"
	"github.com/schedlint/schedlint/lint/internal/waiver"
)

// A tracedTarget holds the findings of one target while they are traced, waived and given advice.
type tracedTarget struct {
	result   *Result
	runner   *trial.Runner
	findings []*tracedFinding
}

// A tracedFinding is a finding with its source, and with what trials have shown about fixing it.
type tracedFinding struct {
	trace.Finding
	advice advice
}

// describe puts one of the target's findings into words.
func (t *tracedTarget) describe(f *tracedFinding) report.Finding {
	described := describe(f.Finding, f.advice, t.runner.Target)
	described.Cluster = t.result.Cluster.Name
	described.Fingerprint = waiver.Fingerprint(t.runner.Files, described)
	return described
}

// traceAll finds the source of every finding. Each target's findings are then sorted by file and line.
func traceAll(ctx context.Context, results []*Result) []*tracedTarget {
	type job struct {
		result   *Result
		target   *model.Target
		findings []model.Finding
	}
	var jobs []job
	for _, result := range results {
		byTarget := result.findingsByTarget()
		for _, target := range result.Cluster.Targets {
			if len(byTarget[target]) > 0 && !target.Unchanged {
				jobs = append(jobs, job{result, target, byTarget[target]})
			}
		}
	}
	return parallel.Map(jobs, func(j job) *tracedTarget {
		t := &tracedTarget{result: j.result, runner: j.result.newRunner(j.target, trial.BudgetFor(j.target))}
		if ctx.Err() != nil {
			return t
		}
		for _, f := range trace.Findings(t.runner, j.findings) {
			t.findings = append(t.findings, &tracedFinding{Finding: f})
		}
		slices.SortStableFunc(t.findings, compareSources)
		return t
	})
}

func compareSources(a, b *tracedFinding) int {
	return cmp.Or(
		cmp.Compare(a.Source.Pos.File.Name, b.Source.Pos.File.Name),
		cmp.Compare(a.Source.Pos.Line, b.Source.Pos.Line),
	)
}

// waiveAll drops the findings that an annotation, an ignore entry or the baseline waives, and counts them.
func waiveAll(targets []*tracedTarget, waivers *waiver.Set) (waived int) {
	for _, t := range targets {
		before := len(t.findings)
		t.findings = slices.DeleteFunc(t.findings, func(f *tracedFinding) bool {
			// The set is asked first, so that it counts an entry as used even if an annotation applies too.
			return waivers.Waives(t.describe(f)) || slices.Contains(f.Template.Waived, f.Rule)
		})
		waived += before - len(t.findings)
	}
	return waived
}

// maxAdvised is the number of findings in one report for which values keys and fixes are tried.
const maxAdvised = 200

// adviseAll gives advice to the first findings that tolerations would fix.
func adviseAll(ctx context.Context, targets []*tracedTarget, peers []fix.Peer) {
	chosen := map[*tracedTarget][]*tracedFinding{}
	count := 0
	for _, t := range targets {
		for _, f := range t.findings {
			if f.NeedsOnlyTolerations() && count < maxAdvised {
				chosen[t] = append(chosen[t], f)
				count++
			}
		}
	}
	parallel.Map(targets, func(t *tracedTarget) struct{} {
		if ctx.Err() == nil {
			t.advise(chosen[t], peers)
		}
		return struct{}{}
	})
}

// advise finds a fix for each finding, and the values key that reaches its pod.
func (t *tracedTarget) advise(findings []*tracedFinding, peers []fix.Peer) {
	finder := trial.NewKeyFinder(t.runner)
	fixes := fix.New(t.runner, finder, t.result.CheckAlone, peers).Each(withoutAdvice(findings))
	for i, f := range findings {
		keys, complete := finder.Find(f.Template)
		switch found := fixes[i]; {
		case found != nil && found.Key != nil:
			f.advice = advice{fix: describeFix(t.runner.Files, found), key: found.Key.Path}
		case found != nil:
			f.advice = advice{fix: describeFix(t.runner.Files, found), noKey: complete && !found.InManifest}
		case len(keys) > 0:
			f.advice = advice{key: keys[0].Path}
		default:
			file := f.Template.Object.Pos.File
			isFetched := file != nil && t.runner.Files.IsFetched(file.Name)
			f.advice = advice{noKey: complete, inFetchedFile: isFetched}
		}
	}
}

func withoutAdvice(findings []*tracedFinding) []trace.Finding {
	var plain []trace.Finding
	for _, f := range findings {
		plain = append(plain, f.Finding)
	}
	return plain
}

// peersOf lists every target of the run, each with the check for its cluster.
func peersOf(results []*Result) []fix.Peer {
	var peers []fix.Peer
	for _, result := range results {
		for _, target := range result.Cluster.Targets {
			peers = append(peers, fix.Peer{Target: target, Check: result.CheckAlone})
		}
	}
	return peers
}
