package pipeline

import (
	"context"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/lint/internal/fix"
	"github.com/schedlint/schedlint/lint/internal/trial"
	"github.com/schedlint/schedlint/lint/internal/waiver"
)

// A Change is a file's text before and after the fixes.
type Change struct{ File, Old, New string }

// A fixRun applies fixes in memory, round by round.
type fixRun struct {
	checker checker
	waivers *waiver.Set
	// old, if set, keeps the fixes to the findings that are new or worse.
	old *oldSide
	// results are for the files with the edits so far, and original for the files on disk. Both hold the run's own
	// clusters first, and then those of the rest of the repository.
	results, original []*Result
	ownCount          int
	// unfixedReasons says why the last round did not fix each finding that tolerations would help.
	unfixedReasons map[findingID]string
}

// A findingID identifies a finding before and after the fixes of other findings.
type findingID struct {
	cluster          string
	target, template int
	rule             string
}

func (t *tracedTarget) idOf(f *tracedFinding) findingID {
	return findingID{t.result.Cluster.Name, t.index, t.runner.Index(f.Template), f.Rule}
}

// fixAll applies fixes until none is left. The results that it is given stay as they are.
func (p *Project) fixAll(ctx context.Context, results []*Result, waivers *waiver.Set) (*fixRun, error) {
	run := &fixRun{checker: p.checker, waivers: waivers, old: p.old, original: results, ownCount: len(results)}
	if countFixable(results) > 0 {
		rest, err := p.checkRest(ctx, results)
		if err != nil {
			return nil, err
		}
		run.original = slices.Concat(results, rest)
	}
	run.results = run.original
	// A round fixes at least one finding. It leaves those whose edits need the same place as another's.
	for range countFixable(results) + 1 {
		edited := run.round(ctx)
		if len(edited) == 0 {
			break
		}
		run.apply(edited)
	}
	return run, ctx.Err()
}

func (r *fixRun) own() []*Result { return r.results[:r.ownCount] }

// round returns the new text of each file that it has edited. The user has asked for fixes, so no budget applies.
func (r *fixRun) round(ctx context.Context) map[string]string {
	targets := targetsWithFindings(r.own())
	waiveAll(ctx, targets, r.waivers)
	if r.old != nil {
		dropExisting(targets, r.old.compareWith(r.own()))
	}
	isFixable := func(_ *tracedTarget, f *tracedFinding) bool { return fix.Fixable(f.Finding.Finding) }
	traceWhere(ctx, targets, trial.Unlimited(), isFixable)
	var requests []*fix.Request
	var ids []findingID
	for _, t := range targets {
		for _, f := range t.findings {
			if f.Tolerations != nil {
				requests = append(requests, t.newRequest(f))
				ids = append(ids, t.idOf(f))
			}
		}
	}
	fixer := fix.New(r.checker.files, r.checker.edits, peersOf(r.results, r.original), trial.Unlimited())
	edited := fixer.Together(ctx, requests)
	r.unfixedReasons = map[findingID]string{}
	for i, request := range requests {
		r.unfixedReasons[ids[i]] = describeObstacle(request.Obstacle)
	}
	return edited
}

// apply renders and checks again with further edits.
func (r *fixRun) apply(edited map[string]string) {
	edits := map[string]string{}
	maps.Copy(edits, r.checker.edits)
	maps.Copy(edits, edited)
	r.checker.edits = edits
	var results []*Result
	for _, result := range r.results {
		cluster := renderEdited(r.checker.files, result.Cluster, edits, edited)
		results = append(results, r.checker.checkCluster(cluster, cluster.Inventory))
	}
	r.results = results
}

// remaining returns the run's own results after the fixes, with the rule that the rounds left out.
func (r *fixRun) remaining(ctx context.Context) []*Result {
	if len(r.checker.edits) == 0 {
		return r.own()
	}
	var clusters []*Cluster
	for _, result := range r.own() {
		clusters = append(clusters, result.Cluster)
	}
	return r.checker.checkAll(ctx, clusters)
}

// renderEdited copies a cluster. The targets that read one of the latest edits are rendered again with all edits.
func renderEdited(fs *files.FS, cluster *Cluster, all, latest map[string]string) *Cluster {
	copied := *cluster
	var paths []string
	for name := range latest {
		paths = append(paths, fs.Abs(name))
	}
	copied.Targets = parallel.Map(cluster.Targets, func(target *model.Target) *model.Target {
		if !slices.ContainsFunc(paths, func(path string) bool { return fix.Reads(target, path) }) {
			return target
		}
		rendered := target.RenderTrial(model.Trial{Texts: all})
		rendered.Unchanged = target.Unchanged
		return rendered
	})
	return &copied
}

func countFixable(results []*Result) int {
	count := 0
	for _, result := range results {
		for _, f := range result.Findings {
			if fix.Fixable(f) {
				count++
			}
		}
	}
	return count
}

// changesOf pairs each edited file with its text on disk, sorted by name. It leaves out the links to them.
func changesOf(fs *files.FS, edits map[string]string) ([]Change, error) {
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		if resolved, _ := fs.Resolve(name); resolved != fs.Abs(name) {
			continue
		}
		old, err := fs.Text(name)
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{File: name, Old: old.Text, New: edits[name]})
	}
	return changes, nil
}
