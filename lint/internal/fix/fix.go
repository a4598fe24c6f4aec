// Package fix finds the edit that gives a pod the tolerations that it lacks. It proposes edits, renders
// with each, and keeps the first that works and harms nothing else. It writes no file.
package fix

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/trace"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// A Fix is an edit of one file.
type Fix struct {
	File string
	// Apply returns the file's text with the edit made.
	Apply func(text string) (string, error)
	// Key is the values key that the edit sets, or nil.
	Key *trial.ValuesKey
	// InManifest says that File is a plain manifest. Such a fix still applies after others to the same file.
	InManifest bool
}

// Fixable reports whether a finding may get a fix. The pod must have chosen the tainted nodes itself, and
// nothing about it may be uncertain.
func Fixable(f model.Finding) bool {
	if !f.NeedsOnlyTolerations() || !f.Tolerations.Chosen {
		return false
	}
	return len(f.Uncertainties) == 0 && f.Template.TolerationsPath != nil
}

// A Fixer finds the fixes for one target's findings. It is not safe for concurrent use.
type Fixer struct {
	runner   *trial.Runner
	keys     *trial.KeyFinder
	verifier verifier
}

// New returns a fixer for the runner's target. An edit must not harm any of the peers, which are all the
// targets of the run.
func New(runner *trial.Runner, keys *trial.KeyFinder, check trial.CheckFunc, peers []Peer) *Fixer {
	return &Fixer{runner: runner, keys: keys, verifier: verifier{runner: runner, check: check, peers: peers}}
}

// Each returns a fix for each finding, or nil where none was shown to work. Every fix is for the files as
// they are now, so two of them may conflict.
func (x *Fixer) Each(findings []trace.Finding) []*Fix {
	fixes := x.manifestFixes(findings)
	for i, f := range findings {
		if fixes[i] == nil {
			fixes[i] = x.search(f)
		}
	}
	return fixes
}

// Compatible returns fixes that can be applied together: all those for plain manifests, or else the first
// other one.
func (x *Fixer) Compatible(findings []trace.Finding) []*Fix {
	inManifests := slices.DeleteFunc(x.manifestFixes(findings), func(fix *Fix) bool { return fix == nil })
	if len(inManifests) > 0 {
		return inManifests
	}
	for _, f := range findings {
		if fix := x.search(f); fix != nil {
			return []*Fix{fix}
		}
	}
	return nil
}

// manifestFixes tries all the fixes for one plain file in one trial, because a file may hold thousands of pods.
func (x *Fixer) manifestFixes(findings []trace.Finding) []*Fix {
	indexesByFile := map[string][]int{}
	for i, f := range findings {
		file := f.Template.Object.Document.File
		if Fixable(f.Finding) && file != nil && !file.Rendered {
			indexesByFile[file.Name] = append(indexesByFile[file.Name], i)
		}
	}
	fixes := make([]*Fix, len(findings))
	for _, name := range slices.Sorted(maps.Keys(indexesByFile)) {
		var inFile []trace.Finding
		var proposed []Fix
		for _, i := range indexesByFile[name] {
			inFile = append(inFile, findings[i])
			proposed = append(proposed, inManifest(findings[i], nil))
		}
		edited, ok := x.apply(proposed...)
		if !ok {
			continue
		}
		edited.confinesPod = true
		if x.verifier.verify(edited, inFile) == rejected {
			continue
		}
		for n, i := range indexesByFile[name] {
			fixes[i] = &proposed[n]
		}
	}
	return fixes
}

// maxAttempts is the number of edits that are tried for one finding.
const maxAttempts = 12

// search returns the first narrow fix for a finding. If there is none, it returns the first wide one.
func (x *Fixer) search(f trace.Finding) *Fix {
	if !Fixable(f.Finding) || x.runner.Budget.IsSpent() {
		return nil
	}
	var firstWide *Fix
	tried := map[string]bool{}
	for fix := range x.proposals(f) {
		edited, ok := x.apply(fix)
		if !ok || tried[edited.text] {
			continue
		}
		tried[edited.text] = true
		edited.confinesPod = fix.File == f.Source.Pos.File.Name
		switch x.verifier.verify(edited, []trace.Finding{f}) {
		case narrow:
			return &fix
		case wide:
			firstWide = cmp.Or(firstWide, &fix)
		}
		if len(tried) == maxAttempts {
			break
		}
	}
	return firstWide
}

// proposals yields the edits that are worth trying, the most fitting first. Each kind is worked out only
// when it is reached, because that takes trials too.
func (x *Fixer) proposals(f trace.Finding) iter.Seq[Fix] {
	kinds := []func() []Fix{
		func() []Fix { return inValues(x.runner, x.keys, f) },
		func() []Fix { return inTemplate(x.runner, f) },
		func() []Fix { return inOverlay(x.runner, f) },
	}
	if !f.Template.Object.Document.File.Rendered {
		kinds = []func() []Fix{
			func() []Fix { return []Fix{inManifest(f, nil), inManifest(f, f.Template.Spec.Tolerations)} },
		}
	}
	return func(yield func(Fix) bool) {
		for _, propose := range kinds {
			for _, fix := range propose() {
				if !yield(fix) {
					return
				}
			}
		}
	}
}

// apply makes edits to one file in memory. It reports false if the file is not the user's, if the edits
// fail or change nothing, or if the result cannot be saved in the file's encoding.
func (x *Fixer) apply(fixes ...Fix) (editedFile, bool) {
	file, err := x.runner.Files.Text(fixes[0].File)
	if err != nil || !x.runner.IsUsersFile(file.Name) {
		return editedFile{}, false
	}
	text := file.Text
	for _, fix := range fixes {
		text, err = fix.Apply(text)
		if err != nil {
			return editedFile{}, false
		}
	}
	_, err = x.runner.Files.Encode(file.Name, text)
	return editedFile{name: fixes[0].File, text: text}, err == nil && text != file.Text
}
