package pipeline

import (
	"context"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/fix"
	"github.com/schedlint/schedlint/lint/internal/trial"
	"github.com/schedlint/schedlint/lint/internal/waiver"
)

// A Change is a file's text before and after the fixes.
type Change struct{ File, Old, New string }

// fixAll applies fixes in memory until none is left. It returns the new text of each edited file, and the
// results for the edited targets. The results that it is given stay as they are.
func fixAll(ctx context.Context, c checker, results []*Result, waivers *waiver.Set) (map[string]string, []*Result) {
	// One edit may fix several findings, so each round starts from what the last one left.
	for range countFixable(results) {
		if ctx.Err() != nil {
			break
		}
		edited := fixRound(ctx, results, waivers)
		if len(edited) == 0 {
			break
		}
		edits := map[string]string{}
		maps.Copy(edits, c.edits)
		maps.Copy(edits, edited)
		c.edits = edits
		var clusters []*Cluster
		for _, result := range results {
			clusters = append(clusters, renderEdited(c.files, result.Cluster, edits, edited))
		}
		results = c.checkAll(ctx, clusters)
	}
	return c.edits, results
}

// fixRound makes edits that cannot affect each other, and returns the new text of each edited file. A target
// waits for the next round if an earlier edit of this round has changed one of its files.
func fixRound(ctx context.Context, results []*Result, waivers *waiver.Set) map[string]string {
	targets := traceAll(ctx, results)
	waiveAll(targets, waivers)
	peers := peersOf(results)
	edited := map[string]string{}
	for _, t := range targets {
		if readsAny(t.runner.Files, t.runner.Target, edited) {
			continue
		}
		// The user has asked for fixes, so the budget for explanations does not apply.
		runner := t.result.newRunner(t.runner.Target, trial.Unlimited())
		fixer := fix.New(runner, trial.NewKeyFinder(runner), t.result.CheckAlone, peers)
		for _, found := range fixer.Compatible(withoutAdvice(t.findings)) {
			file, err := runner.Files.Edited(edited).Text(found.File)
			if err != nil {
				continue
			}
			if text, err := found.Apply(file.Text); err == nil {
				edited[found.File] = text
			}
		}
	}
	return edited
}

// renderEdited copies a cluster. The targets that read one of the latest edits are rendered again with all edits.
func renderEdited(fs *files.FS, cluster *Cluster, all, latest map[string]string) *Cluster {
	copied := *cluster
	copied.Targets = slices.Clone(cluster.Targets)
	for i, target := range cluster.Targets {
		if readsAny(fs, target, latest) {
			copied.Targets[i] = target.Retry(model.Trial{Texts: all})
			copied.Targets[i].Unchanged = target.Unchanged
		}
	}
	return &copied
}

func readsAny(fs *files.FS, target *model.Target, edits map[string]string) bool {
	for name := range edits {
		if fix.Reads(target, fs.Abs(name)) {
			return true
		}
	}
	return false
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

// changesOf pairs each edited file with its text on disk, sorted by name.
func changesOf(fs *files.FS, edits map[string]string) ([]Change, error) {
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		old, err := fs.Text(name)
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{File: name, Old: old.Text, New: edits[name]})
	}
	return changes, nil
}
