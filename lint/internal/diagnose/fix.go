package diagnose

import (
	"cmp"
	"iter"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
)

// A Fix is an edit of one file.
type Fix struct {
	File string
	// Key is the values key that it sets, if it sets one.
	Key *ValuesKey
	// Apply makes the edit. A fix for a plain manifest still applies after others to the same file.
	Apply func(text string) (string, error)
	Plain bool
}

// A Case is a finding and where its value was written.
type Case struct {
	model.Finding
	Source Source
}

// Fixable reports whether a finding may be cured by an edit: the pod chose the nodes, and nothing
// unknown bears on the verdict.
func Fixable(f model.Finding) bool {
	return f.NeedsOnlyTolerations() && f.Tolerations.Chosen && len(f.Uncertainties) == 0 &&
		f.Template.TolerationsPath != nil
}

// Harmless says whether other targets can bear an edit. The edit is at home if its file is the one that
// confines the pod, so that all who read it chose those nodes.
type Harmless func(file, text string, atHome bool) bool

// attemptBudget is the number of edits that are tried for one finding.
const attemptBudget = 12

// Fixes returns, for each case, a fix that a render has shown to cure it, or nil.
func (d *Doctor) Fixes(cases []Case, harmless Harmless) []*Fix {
	fixes := d.plainFixes(cases, harmless)
	for i, c := range cases {
		if fixes[i] == nil {
			fixes[i] = d.fix(c, harmless)
		}
	}
	return fixes
}

// Next returns fixes that can be applied together: all for plain manifests, or else the first other.
func (d *Doctor) Next(cases []Case, harmless Harmless) []*Fix {
	d.renders = math.MaxInt // The user has asked for fixes.
	if fixes := slices.DeleteFunc(d.plainFixes(cases, harmless), func(fix *Fix) bool { return fix == nil }); len(fixes) > 0 {
		return fixes
	}
	for _, c := range cases {
		if fix := d.fix(c, harmless); fix != nil {
			return []*Fix{fix}
		}
	}
	return nil
}

func (d *Doctor) fix(c Case, harmless Harmless) *Fix {
	if !Fixable(c.Finding) || d.renders <= 0 {
		return nil
	}
	tried := map[string]bool{}
	// wide is the first fix that gives the toleration to sound pods too, as a key for all pods does.
	var wide *Fix
	for fix := range d.candidates(c) {
		text, ok := d.edit(fix)
		if !ok || tried[text] {
			continue
		}
		tried[text] = true
		if cured, narrow := d.cures(fix.File, text, []Case{c}); cured && harmless(fix.File, text, fix.File == c.Source.Pos.File.Name) {
			if narrow {
				return &fix
			}
			wide = cmp.Or(wide, &fix)
		}
		if len(tried) == attemptBudget {
			break
		}
	}
	return wide
}

// plainFixes tries all the fixes for one plain file in one render, since a folder may hold thousands.
func (d *Doctor) plainFixes(cases []Case, harmless Harmless) []*Fix {
	fixes := make([]*Fix, len(cases))
	byFile := map[string][]int{}
	for i, c := range cases {
		if file := c.Template.Object.Document.File; Fixable(c.Finding) && file != nil && !file.Rendered {
			byFile[file.Name] = append(byFile[file.Name], i)
		}
	}
	for name, members := range byFile {
		var batch []Case
		var steps []Fix
		for _, i := range members {
			batch = append(batch, cases[i])
			steps = append(steps, d.inManifest(cases[i], false))
		}
		text, ok := d.edit(steps...)
		if !ok {
			continue
		}
		if cured, _ := d.cures(name, text, batch); cured && harmless(name, text, true) {
			for n, i := range members {
				fixes[i] = &steps[n]
			}
		}
	}
	return fixes
}

// edit applies fixes to their common file.
func (d *Doctor) edit(fixes ...Fix) (string, bool) {
	file, err := d.files.Text(fixes[0].File)
	if err != nil || !d.editable(file.Name) {
		return "", false
	}
	text := file.Text
	for _, fix := range fixes {
		text, err = fix.Apply(text)
		if err != nil {
			return "", false
		}
	}
	_, err = d.files.Encode(file.Name, text)
	return text, err == nil && text != file.Text
}

// candidates yields the edits worth trying, the most fitting first.
func (d *Doctor) candidates(c Case) iter.Seq[Fix] {
	return func(yield func(Fix) bool) {
		if !c.Template.Object.Document.File.Rendered {
			_ = yield(d.inManifest(c, false)) && yield(d.inManifest(c, true))
			return
		}
		for _, source := range []func(Case) []Fix{d.inValues, d.inTemplate, d.inOverlay} {
			for _, fix := range source(c) {
				if !yield(fix) {
					return
				}
			}
		}
	}
}

// editable rules out what belongs to someone else: a pulled chart, a subchart, or an archive.
func (d *Doctor) editable(name string) bool {
	path := d.files.Abs(name)
	if !slices.Contains(textExtensions, strings.ToLower(filepath.Ext(path))) {
		return false
	}
	return !slices.ContainsFunc(d.target.Charts, func(chart *model.Chart) bool {
		return chart.Path != "" && (!chart.Own && files.Within(chart.Path, path) || files.Within(filepath.Join(chart.Path, "charts"), path))
	})
}

// mayChangeChart reports whether the fault lies in the chart itself, not in one use of it.
func (d *Doctor) mayChangeChart(chart *model.Chart, c Case) bool {
	source := d.files.Abs(c.Source.Pos.File.Name)
	inChart := c.Source.Pos.Line > 0 && files.Within(chart.Path, source) &&
		(filepath.Base(source) == "values.yaml" || files.Within(filepath.Join(chart.Path, "templates"), source))
	return chart.Own && (inChart || len(chart.Values) == 0 && d.target.Release == nil && d.target.OverlayDir == "")
}

// cures renders with the edit. The cases must pass, and nothing but tolerations may change anywhere.
// The cure is narrow if it changes no pod that was sound.
func (d *Doctor) cures(file, text string, cases []Case) (cured, narrow bool) {
	again := d.retry(model.Trial{Texts: map[string]string{file: text}})
	if again == nil || again.ObjectCount != d.target.ObjectCount {
		return false, false
	}
	after := again.AllTemplates()
	var subjects []*model.Template
	var repaired []corev1.Toleration
	for _, c := range cases {
		subjects = append(subjects, after[d.ordinals[c.Template]])
		for i := range c.Tolerations.Repair {
			repaired = append(repaired, c.Template.Spec.Tolerations[i])
		}
	}
	narrow = true
	for i, before := range d.target.AllTemplates() {
		if before == after[i] || reflect.DeepEqual(before.Spec, after[i].Spec) {
			continue
		}
		if !onlyGains(before, after[i], repaired) {
			return false, false
		}
		narrow = narrow && slices.ContainsFunc(d.judge(d.target, []*model.Template{before}), Fixable)
	}
	return !slices.ContainsFunc(d.judge(again, subjects), isError), narrow
}

// onlyGains reports whether a template has kept all but the repaired tolerations, and is otherwise the same.
func onlyGains(before, after *model.Template, repaired []corev1.Toleration) bool {
	for _, old := range before.Spec.Tolerations {
		same := func(other corev1.Toleration) bool { return reflect.DeepEqual(old, other) }
		if !slices.ContainsFunc(after.Spec.Tolerations, same) && !slices.ContainsFunc(repaired, same) {
			return false
		}
	}
	rest := after.Spec
	rest.Tolerations = before.Spec.Tolerations
	return reflect.DeepEqual(before.Spec, rest) && before.Replicas == after.Replicas && len(after.Mismatches) <= len(before.Mismatches)
}
