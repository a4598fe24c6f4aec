package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/git"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/compare"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/waiver"
	"github.com/schedlint/schedlint/render"
)

// An oldSide is what was checked and found at the revision that Options.Since names.
type oldSide struct {
	base git.Base
	// name is what the report's sentences call the revision.
	name string
	// clusters lack the findings that the old configuration and annotations waive.
	clusters []compare.Cluster
	notes    []string
}

// renderBothSides renders the working tree, and then renders and checks the old side. It makes no trial to explain
// a finding of the old side.
func (p *Project) renderBothSides(ctx context.Context) error {
	revision, err := p.plan.OpenRevision()
	if err != nil {
		return err
	}
	defer revision.Close()
	if err := p.plan.Render(ctx, p.settings); err != nil {
		return err
	}
	p.old = &oldSide{base: revision.Base, name: p.plan.Options.Since}
	if p.old.name == revision.Commit.String() {
		p.old.name = git.Short(revision.Commit)
	}
	if revision.Commit.IsZero() {
		return nil // Nothing has been committed yet, so every finding is new.
	}
	planned := p.plan.At(revision)
	planned.RenderOld(ctx, p.settings)
	old := checker{files: planned.Files, severities: planned.Severities, noShortcuts: p.checker.noShortcuts}
	results := old.checkAll(ctx, planned.Clusters)
	// A baseline only records what was there, so dropping it makes nothing new.
	waivers, err := waiver.New(planned.Files, planned.Config, nil)
	if err != nil {
		return err
	}
	dropWaived(ctx, results, waivers)
	p.old.clusters = comparedClusters(results)
	p.old.notes = slices.Concat(planned.Notes, p.notesOnRevision(revision))
	if err := ctx.Err(); err != nil {
		return err
	}
	return p.plan.RevisionError(revision.Err())
}

func dropWaived(ctx context.Context, results []*Result, waivers *waiver.Set) {
	targets := targetsWithFindings(results)
	waiveAll(ctx, targets, waivers)
	for _, result := range results {
		result.Findings = nil
	}
	for _, t := range targets {
		for _, f := range t.findings {
			t.result.Findings = append(t.result.Findings, f.Finding.Finding)
		}
	}
}

// notesOnRevision says where the comparison is not the one that the user would expect.
func (p *Project) notesOnRevision(revision *files.Revision) []string {
	var notes []string
	if revision.LacksHistory {
		notes = append(notes, fmt.Sprintf("this shallow clone holds no merge base with %[1]s, so it is compared with "+
			"%[1]s itself; `git fetch --unshallow` brings the history", p.old.name))
	}
	const unseen = ", so a change to it is not seen; check it without --since"
	for _, path := range revision.ChangedSubmodules() {
		notes = append(notes, "the submodule "+p.Files.Name(path)+" has changed, but is read from disk on both sides"+unseen)
	}
	for _, path := range p.plan.Options.Paths {
		if path != render.Stdin && revision.IsFromDisk(p.Files.Abs(path)) {
			notes = append(notes, p.Files.Name(path)+" is not kept in this git repository"+unseen)
		}
	}
	return notes
}

func comparedClusters(results []*Result) []compare.Cluster {
	clusters := make([]compare.Cluster, len(results))
	for i, result := range results {
		clusters[i] = result.compared()
	}
	return clusters
}

func (r *Result) compared() compare.Cluster {
	return compare.Cluster{
		Name: r.Cluster.Name, Inventory: r.Inventory, Targets: r.Cluster.Targets,
		Placements: r.Placements, Findings: r.Findings,
		CheckOn: func(inventory *model.Inventory) compare.Cluster {
			return r.checker.checkCluster(r.Cluster, inventory).compared()
		},
	}
}

// compareWith sets the results of the working tree against the old side.
func (o *oldSide) compareWith(results []*Result) *compare.Comparison {
	return compare.New(o.clusters, comparedClusters(results))
}

// dropExisting drops the findings that were there already and are no worse, and counts them. The others are marked
// as new or worse, and their tolerations aim at the nodes that the workload used before.
func dropExisting(targets []*tracedTarget, comparison *compare.Comparison) (existing int) {
	for _, t := range targets {
		for _, f := range t.findings {
			f.change = comparison.ChangeOf(t.result.Cluster.Name, f.Finding.Finding)
			f.Tolerations = comparison.TolerationsToStay(t.result.Cluster.Name, f.Finding.Finding)
		}
		before := len(t.findings)
		t.findings = slices.DeleteFunc(t.findings, func(f *tracedFinding) bool { return f.change == "" })
		existing += before - len(t.findings)
	}
	return existing
}

// keepNewOrWorse leaves the targets only the findings that are new or worse, each with its cause. It tells the
// builder what else the comparison has shown.
func (p *Project) keepNewOrWorse(builder *reportBuilder, targets []*tracedTarget, results []*Result) {
	comparison := p.old.compareWith(results)
	since := &report.Since{Revision: p.plan.Options.Since}
	if !p.old.base.Commit.IsZero() {
		since.Commit = p.old.base.Commit.String()
	}
	since.Existing = dropExisting(targets, comparison)
	since.Mended = comparison.Mended(p.checker.severities.Enabled)
	for _, t := range targets {
		for _, f := range t.findings {
			cause := comparison.CauseOf(t.result.Cluster.Name, f.Finding.Finding)
			f.changedBy = cause.By
			note := fmt.Sprintf("%s since %s: %s", f.change, p.old.name, describeCause(cause))
			f.Notes = slices.Concat(f.Notes, []string{note}, cause.RunningPods)
		}
	}
	builder.report.Since = since
	builder.report.Notes = append(builder.report.Notes, p.old.notes...)
	if p.hasGivenInputs() {
		builder.wasUnchecked = comparison.WasUnchecked
	}
}

func describeCause(cause compare.Cause) string {
	switch {
	case cause.WasUnchecked:
		return "the workload could not be checked then"
	case cause.IsAdded:
		return "the workload was added"
	case cause.By == model.ByNodes:
		return "the nodes changed, and the workload did not"
	case cause.By == model.ByWorkload:
		return "the workload changed"
	case cause.By == model.ByBoth:
		return "both the nodes and the workload changed"
	}
	return "another object or the configuration changed, and the workload did not"
}

// hasGivenInputs reports whether the paths and values files on the command line exist. A mistyped one is missing on
// both sides, and must not let the run pass.
func (p *Project) hasGivenInputs() bool {
	given := p.plan.Options.Values
	if !p.plan.Options.Changed {
		given = slices.Concat(given, p.plan.Options.Paths)
	}
	return !slices.ContainsFunc(given, func(path string) bool { return path != render.Stdin && !p.Files.Exists(path) })
}
