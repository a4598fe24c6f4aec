package pipeline

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/waiver"
)

// A reportBuilder collects the findings, unchecked entries, notes and counts of a report.
type reportBuilder struct {
	report  report.Report
	waivers *waiver.Set
	// strict makes every unchecked entry fatal, unless it is waived.
	strict bool
	// guesses holds each remote chart whose namesake has been listed, and whether that entry is fatal.
	guesses map[remote.Ref]bool
	// wasUnchecked, if set, reports whether a target's entry was there at the revision that the run is compared with.
	wasUnchecked func(cluster string, target *model.Target, index int) bool
}

func newReportBuilder(notes []string, waivers *waiver.Set, strict bool) *reportBuilder {
	empty := report.Report{
		Version:   report.Version,
		Findings:  []report.Finding{},
		Unchecked: []report.Unchecked{},
		Notes:     append([]string{}, notes...),
	}
	return &reportBuilder{report: empty, waivers: waivers, strict: strict, guesses: map[remote.Ref]bool{}}
}

func (b *reportBuilder) addFindings(targets []*tracedTarget, waived int) {
	b.report.Summary.Waived += waived
	for _, t := range targets {
		for _, f := range t.findings {
			b.report.Findings = append(b.report.Findings, t.describe(f))
			if f.IsError() {
				b.report.Summary.Errors++
			} else {
				b.report.Summary.Warnings++
			}
		}
	}
}

func (b *reportBuilder) addCluster(result *Result) {
	b.report.Notes = append(b.report.Notes, result.Inventory.Notes...)
	for _, node := range result.Inventory.Nodes {
		if node.Pool {
			b.report.Summary.Pools++
		} else {
			b.report.Summary.Nodes++
		}
	}
	for _, target := range result.Cluster.Targets {
		if !target.Unchanged {
			b.addTarget(result.Cluster.Name, target)
		}
	}
}

func (b *reportBuilder) addTarget(cluster string, target *model.Target) {
	b.report.Summary.Targets++
	b.report.Summary.Templates += len(target.Templates)
	for _, upgraded := range target.Upgraded {
		if upgraded.Installed == nil {
			b.report.Summary.Templates++
		}
	}
	var entries []report.Unchecked
	for i, entry := range target.Unchecked {
		isExisting := b.wasUnchecked != nil && b.wasUnchecked(cluster, target, i)
		entry.Fatal = entry.Fatal && !isExisting
		described := b.describeUnchecked(withoutFlagValues(entry, target.Flags), cluster, target.Name)
		described.Existing = isExisting
		if entry.Guess && !b.isNewGuess(entry.Remote, described) {
			continue
		}
		if !slices.Contains(entries, described) {
			entries = append(entries, described)
		}
	}
	b.report.Unchecked = append(b.report.Unchecked, entries...)
}

// isNewGuess reports whether to list a guess. Many releases may use one chart, and one entry serves for them all,
// unless that one is waived and this one is not.
func (b *reportBuilder) isNewGuess(chart remote.Ref, entry report.Unchecked) bool {
	isFatal, isListed := b.guesses[chart]
	b.guesses[chart] = isFatal || entry.Fatal
	return !isListed || entry.Fatal && !isFatal
}

// describeUnchecked applies the waivers too. A waived entry stays in the report, but is not fatal.
func (b *reportBuilder) describeUnchecked(entry model.Unchecked, cluster, target string) report.Unchecked {
	described := report.Unchecked{
		Code:     entry.Code,
		Cluster:  cluster,
		Target:   target,
		Reason:   entry.Reason,
		Help:     entry.Help,
		Location: report.Location{File: target},
		Fatal:    entry.Fatal || b.strict,
		// A guess has been checked, so it is kept apart from what has not.
		Fetchable: entry.Remote.CanFetch() && !entry.Guess,
	}
	if entry.Pos.File != nil {
		described.Location = locationOf(entry.Pos)
	}
	if b.waivers.WaivesUnchecked(described) {
		described.Fatal = false
	}
	return described
}

// addUnlisted lists the entries that belong to no target, each under the name of its file.
func (b *reportBuilder) addUnlisted(entries []model.Unchecked) {
	for _, entry := range entries {
		b.report.Unchecked = append(b.report.Unchecked, b.describeUnchecked(entry, "", entry.Pos.File.Name))
	}
}

// addEmptyInput fails the run, which would otherwise pass without having checked anything.
func (b *reportBuilder) addEmptyInput(input string) {
	entry := model.Unchecked{
		Code:   model.EmptyInput,
		Reason: "the input holds no Kubernetes object, so nothing was checked",
		Help:   "name a chart, a kustomization or manifests; if they are piped in, see whether the command before failed",
		Fatal:  true,
	}
	b.report.Unchecked = append(b.report.Unchecked, b.describeUnchecked(entry, "", input))
}

func (b *reportBuilder) addStaleWaivers() {
	b.report.Notes = append(b.report.Notes, b.waivers.Unused()...)
}

// isEmpty reports whether the clusters have no object, and no unchecked entry that says why.
func isEmpty(clusters []*Cluster) bool {
	saysWhy := func(entry model.Unchecked) bool {
		return entry.Fatal || entry.Code == model.RemoteResource || entry.Code == model.RemoteChart
	}
	for _, c := range clusters {
		for _, target := range c.Targets {
			if target.ObjectCount > 0 || slices.ContainsFunc(target.Unchecked, saysWhy) {
				return false
			}
		}
	}
	return true
}
