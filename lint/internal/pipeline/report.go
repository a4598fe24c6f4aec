package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/diagnose"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/waiver"
)

// An examination is one target's findings with what has been learnt of them.
type examination struct {
	judgement *Result
	target    *model.Target
	doctor    *diagnose.Doctor
	cases     []diagnose.Case
	// findings are the cases as they are reported.
	findings []report.Finding
}

// Report traces the findings to their lines, applies the waivers and tries fixes.
func (p *Project) Report(ctx context.Context, results []*Result) (report.Report, error) {
	return p.report(ctx, results, nil)
}

// report takes the edits that the judged targets include.
func (p *Project) report(ctx context.Context, results []*Result, texts map[string]string) (report.Report, error) {
	waivers, err := p.waivers()
	if err != nil {
		return report.Report{}, err
	}
	r := report.Report{Version: report.Version, Findings: []report.Finding{}, Unchecked: []report.Unchecked{}, Notes: append([]string{}, p.notes...)}
	examinations := p.examine(ctx, results, texts)
	for _, e := range examinations {
		r.Summary.Waived += e.waive(waivers)
	}
	p.advise(ctx, examinations, results, texts)
	for _, e := range examinations {
		r.Findings = append(r.Findings, e.findings...)
	}
	for _, j := range results {
		p.addCluster(&r, j, waivers)
	}
	for _, f := range r.Findings {
		if f.Severity == model.Error {
			r.Summary.Errors++
		} else {
			r.Summary.Warnings++
		}
	}
	r.Unchecked = append(r.Unchecked, p.emptyInput(waivers)...)
	if p.isWholeRun() {
		r.Notes = append(r.Notes, waivers.Unused()...)
	}
	return r, ctx.Err()
}

func (p *Project) baselinePath() string { return cmp.Or(p.options.Baseline, p.config.Baseline) }

func (p *Project) waivers() (*waiver.Set, error) {
	var baseline *yamldoc.File
	if path := p.baselinePath(); path != "" && !p.ignoreBaseline {
		if p.options.Baseline != "" {
			p.Files.Allow(path)
		}
		var err error
		baseline, err = p.Files.Text(path)
		if err != nil {
			return nil, fmt.Errorf("the baseline %w", err)
		}
	}
	return waiver.New(p.Files, p.config, baseline)
}

// IgnoreBaseline makes later reports hold what the baseline would waive, so that it can be written anew.
func (p *Project) IgnoreBaseline() { p.ignoreBaseline = true }

// IgnoreStaleWaivers keeps later reports from noting unused waivers, for a caller that drops findings.
func (p *Project) IgnoreStaleWaivers() { p.filtered = true }

// isWholeRun reports whether everything was linted, so that a waiver which matched nothing is stale.
func (p *Project) isWholeRun() bool {
	if p.filtered || p.options.Changed || p.options.Cluster != "" || len(p.options.Disable) > 0 {
		return false
	}
	paths := p.options.Paths
	if len(paths) == 0 && len(p.config.Clusters) > 0 {
		return true
	} else if len(paths) == 0 {
		paths = []string{"."}
	}
	return slices.ContainsFunc(paths, func(path string) bool { return files.Within(p.Files.Abs(path), p.config.Dir) })
}

func (p *Project) examine(ctx context.Context, results []*Result, texts map[string]string) []*examination {
	var all []*examination
	found := map[*examination][]model.Finding{}
	for _, j := range results {
		byTarget := j.byTarget()
		for _, t := range j.Cluster.Targets {
			if len(byTarget[t]) > 0 && !t.Unchanged {
				e := &examination{judgement: j, target: t}
				all = append(all, e)
				found[e] = byTarget[t]
			}
		}
	}
	return parallel.Map(all, func(e *examination) *examination {
		e.doctor = p.doctor(e.judgement, e.target, texts)
		if ctx.Err() != nil {
			return e
		}
		for i, source := range e.doctor.Trace(found[e]) {
			e.cases = append(e.cases, diagnose.Case{Finding: found[e][i], Source: source})
		}
		slices.SortStableFunc(e.cases, func(a, b diagnose.Case) int {
			return cmp.Or(cmp.Compare(a.Source.Pos.File.Name, b.Source.Pos.File.Name), cmp.Compare(a.Source.Pos.Line, b.Source.Pos.Line))
		})
		for _, c := range e.cases {
			e.findings = append(e.findings, p.describe(e, c))
		}
		return e
	})
}

// waive drops the findings that an annotation, an ignore entry or the baseline covers, and counts them.
func (e *examination) waive(waivers *waiver.Set) int {
	total := len(e.cases)
	kept := 0
	for i, c := range e.cases {
		if byEntry := waivers.Waives(e.findings[i]); !byEntry && !slices.Contains(c.Template.Waived, c.Rule) {
			e.cases[kept] = c
			e.findings[kept] = e.findings[i]
			kept++
		}
	}
	e.cases = e.cases[:kept]
	e.findings = e.findings[:kept]
	return total - kept
}

func (p *Project) addCluster(r *report.Report, j *Result, waivers *waiver.Set) {
	for _, caveat := range j.Inventory.Notes {
		if !slices.Contains(r.Notes, caveat) {
			r.Notes = append(r.Notes, caveat)
		}
	}
	for _, node := range j.Inventory.Nodes {
		if node.Pool {
			r.Summary.Pools++
		} else {
			r.Summary.Nodes++
		}
	}
	for _, t := range j.Cluster.Targets {
		if t.Unchanged {
			continue
		}
		r.Summary.Targets++
		r.Summary.Templates += len(t.Templates)
		for _, variant := range t.Upgraded {
			if variant.Installed == nil {
				r.Summary.Templates++
			}
		}
		first := len(r.Unchecked)
		for _, entry := range t.Unchecked {
			if listed := p.unchecked(entry, j.Cluster.Name, t.Name, waivers); !slices.Contains(r.Unchecked[first:], listed) {
				r.Unchecked = append(r.Unchecked, listed)
			}
		}
	}
}

// unchecked keeps a waived entry in the list, as one that is not fatal.
func (p *Project) unchecked(entry model.Unchecked, cluster, target string, waivers *waiver.Set) report.Unchecked {
	listed := report.Unchecked{
		Code: entry.Code, Cluster: cluster, Target: target, Reason: entry.Reason, Help: entry.Help,
		Location: report.Location{File: target}, Fatal: entry.Fatal || p.options.Strict,
	}
	if entry.Pos.File != nil {
		listed.Location = locationOf(entry.Pos)
	}
	if waivers.WaivesUnchecked(listed) {
		listed.Fatal = false
	}
	return listed
}

// emptyInput fails a run that met no object and has nothing else to show for it.
func (p *Project) emptyInput(waivers *waiver.Set) []report.Unchecked {
	explains := func(entry model.Unchecked) bool {
		return entry.Fatal || entry.Code == model.RemoteResource || entry.Code == model.RemoteChart
	}
	for _, c := range p.Clusters {
		if !p.rendered || p.options.Changed || slices.ContainsFunc(c.Targets, func(t *model.Target) bool {
			return t.ObjectCount > 0 || slices.ContainsFunc(t.Unchecked, explains)
		}) {
			return nil
		}
	}
	name := p.Files.Name(p.Clusters[0].inputs[0].Path)
	return []report.Unchecked{p.unchecked(model.Unchecked{
		Code: model.EmptyInput, Fatal: true, Reason: "the input holds no Kubernetes object, so nothing was checked",
		Help: "name a chart, a kustomization or manifests; if they are piped in, see whether the command before failed",
	}, "", name, waivers)}
}
