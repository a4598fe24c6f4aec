package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/diagnose"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/waiver"
)

func (p *Project) describe(e *examination, c diagnose.Case) report.Finding {
	object := c.Template.Object
	f := report.Finding{
		Rule: c.Rule, Severity: c.Severity, Title: c.Template.String() + " " + c.Headline,
		Help:    help(c.Finding, advice{}),
		Cluster: e.judgement.Cluster.Name, Target: e.target.Name, SchedulerMessage: c.SchedulerMessage,
		Workload: report.Workload{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name, Template: c.Template.Name},
		Notes:    append([]string{}, c.Notes...), Related: []report.Related{}, Nodes: c.Nodes,
	}
	if f.Nodes == nil {
		f.Nodes = []string{}
	}
	f.Location, f.Snippet = c.Source.Show()
	if f.Snippet != nil {
		f.Snippet.Label = c.Label
	} else if c.Label != "" {
		f.Notes = slices.Insert(f.Notes, 0, withoutSnippet(c))
	}
	for _, doubt := range c.Uncertainties {
		f.Notes = append(f.Notes, "this is only a warning: "+doubt)
	}
	for _, related := range c.Related {
		if related.Pos.File != nil {
			f.Related = append(f.Related, report.Related{Location: locationOf(related.Pos), Message: related.Message})
		}
	}
	addOrigin(&f, e.target, c)
	f.Message = strings.Join(append([]string{f.Title}, f.Notes...), "; ")
	f.Fingerprint = waiver.Fingerprint(p.Files, f)
	return f
}

// withoutSnippet says in words what the carets would have shown.
func withoutSnippet(c diagnose.Case) string {
	if c.At.IsScalar() && c.At != c.Template.At {
		return fmt.Sprintf("%q %s", c.At.Text, c.Label)
	}
	return "the pod spec " + c.Label
}

func addOrigin(f *report.Finding, target *model.Target, c diagnose.Case) {
	release := target.Release
	switch {
	case release != nil && release.Declaration != c.Template.Object:
		by := release.Declaration.Kind + " " + release.Declaration.Name
		if release.Name != "" && release.Name != release.Declaration.Name {
			by += " (" + release.Name + ")"
		}
		f.Notes = append(f.Notes, fmt.Sprintf("it is deployed by %s at %s", by, release.Pos))
		f.Related = append(f.Related, report.Related{Location: locationOf(release.Pos), Message: "deployed by " + by})
	case target.Overlay != "" && !strings.HasPrefix(f.Location.File, target.Name+"/") && target.Name != ".":
		f.Notes = append(f.Notes, "it is built by the overlay "+target.Name)
	}
	if len(target.Charts) == 1 && len(target.Charts[0].Values) == 0 && target.OverlayDir == "" {
		f.Notes = append(f.Notes, "the chart was judged with its default values")
	}
}

func locationOf(pos yamldoc.Pos) report.Location {
	if pos.File.Rendered || pos.Line == 0 {
		return report.Location{File: pos.File.Name}
	}
	return report.Location{File: pos.File.Name, Line: int(pos.Line), Column: int(pos.Column)}
}

// advisedFindings bounds the findings of a report for which keys and fixes are tried. Each takes renders.
const advisedFindings = 200

// advise adds the values key that reaches each pod, and a fix where one is shown to work.
func (p *Project) advise(ctx context.Context, examinations []*examination, results []*Result, texts map[string]string) {
	chosen := map[*examination][]int{}
	left := advisedFindings
	for _, e := range examinations {
		for i, c := range e.cases {
			if c.NeedsOnlyTolerations() && left > 0 {
				chosen[e] = append(chosen[e], i)
				left = left - 1
			}
		}
	}
	parallel.Map(examinations, func(e *examination) struct{} {
		var cases []diagnose.Case
		for _, i := range chosen[e] {
			cases = append(cases, e.cases[i])
		}
		if ctx.Err() == nil {
			for n, fix := range e.doctor.Fixes(cases, p.harmless(results, e.target, texts)) {
				p.adviseOn(&e.findings[chosen[e][n]], e.doctor, cases[n], fix, texts)
			}
		}
		return struct{}{}
	})
}

func (p *Project) adviseOn(f *report.Finding, doctor *diagnose.Doctor, c diagnose.Case, fix *diagnose.Fix, texts map[string]string) {
	keys, certain := doctor.Keys(c.Template)
	advice := advice{noKey: certain && len(keys) == 0}
	if len(keys) > 0 {
		advice.key = keys[0].Path
	}
	if fix != nil {
		f.Fix = p.describeFix(fix, texts)
		advice.edit = report.Location{File: f.Fix.File, Line: firstNewLine(f.Fix.Edits[0])}
		advice.key = nil
		if fix.Key != nil {
			advice.key = fix.Key.Path
		}
		advice.noKey = certain && fix.Key == nil && !fix.Plain
	}
	f.Help = help(c.Finding, advice)
	f.Notes = append(f.Notes, advice.notes(c.Tolerations)...)
	f.Message = strings.Join(append([]string{f.Title}, f.Notes...), "; ")
}

// firstNewLine allows for an edit that starts by ending the file's last line.
func firstNewLine(edit report.Edit) int {
	if strings.HasPrefix(strings.TrimPrefix(edit.Text, "\r"), "\n") {
		return edit.Line + 1
	}
	return edit.Line
}

func (p *Project) describeFix(fix *diagnose.Fix, texts map[string]string) *report.Fix {
	// The fix has been tried on this text.
	file, _ := p.Files.Edited(texts).Text(fix.File)
	fixed, _ := fix.Apply(file.Text)
	described := &report.Fix{Description: "Tolerate the taints of the selected nodes", File: fix.File}
	for _, change := range udiff.Lines(file.Text, fixed) {
		change = narrowed(change, file.Text)
		from := file.PosAt(change.Start)
		to := file.PosAt(change.End)
		described.Edits = append(described.Edits, report.Edit{
			Line: int(from.Line), Column: int(from.Column), EndLine: int(to.Line), EndColumn: int(to.Column), Text: change.New,
		})
	}
	return described
}

// narrowed leaves out the unchanged ends of a replaced line, which may hold anything.
func narrowed(change udiff.Edit, text string) udiff.Edit {
	for change.Start < change.End {
		first, size := utf8.DecodeRuneInString(text[change.Start:change.End])
		rest, same := strings.CutPrefix(change.New, string(first))
		if !same {
			break
		}
		change.Start = change.Start + size
		change.New = rest
	}
	for change.Start < change.End {
		last, size := utf8.DecodeLastRuneInString(text[change.Start:change.End])
		rest, same := strings.CutSuffix(change.New, string(last))
		if !same {
			break
		}
		change.End = change.End - size
		change.New = rest
	}
	return change
}
