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
		Rule: c.Rule, Severity: c.Severity, Title: c.Template.String() + " " + c.Headline, Help: c.Help,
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
func (p *Project) advise(ctx context.Context, examinations []*examination, judgements []*Judgement, texts map[string]string) {
	chosen := map[*examination][]int{}
	left := advisedFindings
	for _, e := range examinations {
		for i, c := range e.cases {
			if c.Tolerations != nil && left > 0 {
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
			for n, fix := range e.doctor.Fixes(cases, p.harmless(judgements, e.target, texts)) {
				p.adviseOn(&e.findings[chosen[e][n]], e.doctor, cases[n], fix, texts)
			}
		}
		return struct{}{}
	})
}

// addHelp is how a rule begins the help that tells which tolerations to add.
const addHelp = "if it belongs there, add"

func (p *Project) adviseOn(f *report.Finding, doctor *diagnose.Doctor, c diagnose.Case, fix *diagnose.Fix, texts map[string]string) {
	keys, certain := doctor.Keys(c.Template)
	var where string
	if fix != nil {
		f.Fix = p.describeFix(fix, texts)
		where = fmt.Sprintf(" at %s:%d", f.Fix.File, firstNewLine(f.Fix.Edits[0]))
		keys = nil
		if fix.Key != nil {
			keys = []diagnose.ValuesKey{*fix.Key}
		}
	}
	sentence, toCopy, _ := strings.Cut(f.Help, "\n")
	if rest, ok := strings.CutPrefix(sentence, addHelp); ok && (rest == "" || rest == ":") {
		if source := c.Template.Object.Pos.File; fix == nil && len(keys) == 0 && certain {
			where = " to the pod spec in " + source.Name
		}
		sentence = addHelp + where
		if len(keys) > 0 {
			sentence += " under the values key " + keys[0].Path.String()
			toCopy = underKey(toCopy, keys[0].Path)
		}
	} else if len(keys) > 0 {
		f.Notes = append(f.Notes, "the values key "+keys[0].Path.String()+" reaches this pod's tolerations")
	}
	if len(keys) == 0 && certain && (fix == nil || !fix.Plain) {
		f.Notes = append(f.Notes, "the chart has no values key that reaches this pod's tolerations")
	}
	f.Help = strings.TrimSuffix(sentence+"\n"+toCopy, "\n")
	f.Message = strings.Join(append([]string{f.Title}, f.Notes...), "; ")
}

// firstNewLine allows for an edit that starts by ending the file's last line.
func firstNewLine(edit report.Edit) int {
	if strings.HasPrefix(strings.TrimPrefix(edit.Text, "\r"), "\n") {
		return edit.Line + 1
	}
	return edit.Line
}

// underKey nests a "tolerations:" block under a values key, so that it can be copied as it stands.
func underKey(block string, key yamldoc.Path) string {
	items, ok := strings.CutPrefix(block, "tolerations:\n")
	if !ok || slices.ContainsFunc(key, func(step yamldoc.Step) bool { return step.IsIndex }) {
		return block
	}
	var nested strings.Builder
	for depth, step := range key {
		nested.WriteString(strings.Repeat("  ", depth) + step.Key + ":\n")
	}
	for line := range strings.Lines(items) {
		nested.WriteString(strings.Repeat("  ", len(key)-1) + line)
	}
	return nested.String()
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
