package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// advice is what trial renders have shown about where a pod's tolerations can be written. With the zero
// value, the help names only the tolerations.
type advice struct {
	// fix is an edit that was shown to work, or nil.
	fix *report.Fix
	// leftBecause says why --fix has left the finding, if it has.
	leftBecause string
	keyAdvice
}

// keyAdvice is the part of the advice that findings with one cause share.
type keyAdvice struct {
	// pastBudget says that the budget was spent before the key or the fix was found.
	pastBudget bool
	// key is a values key that reaches the pod's tolerations.
	key yamldoc.Path
	// noKey says that the chart was shown to have no such key.
	noKey bool
	// inFetchedFile says that the pod is written in a fetched source, which the user cannot edit.
	inFetchedFile bool
}

// help puts a finding's help into words: one sentence, and then any YAML to copy.
func help(f model.Finding, a advice) string {
	sentence := f.Help
	toCopy := f.HelpYAML
	switch {
	case f.Tolerations == nil:
	case len(f.Tolerations.Add) == 0:
		sentence = "correct the toleration"
		toCopy = tolerationsYAML(f.Tolerations, nil)
	default:
		sentence = "if it belongs there, add" + a.where(f.Template)
		toCopy = tolerationsYAML(f.Tolerations, a.key)
	}
	return strings.TrimSuffix(sentence+"\n"+toCopy, "\n")
}

// where ends the sentence that tells the user to add tolerations.
func (a advice) where(t *model.Template) string {
	var words string
	switch {
	case a.fix != nil:
		words = fmt.Sprintf(" at %s:%d", a.fix.File, firstNewLine(a.fix.Edits[0]))
	case a.noKey && a.inFetchedFile:
		words = " to the pod spec, with a patch or a post-renderer"
	case a.noKey:
		words = " to the pod spec in " + t.Object.Pos.File.Name
	}
	if a.key != nil {
		words += " under the values key " + a.key.String()
	}
	return words
}

// notes say what the help leaves out about values keys.
func (a advice) notes(change *model.TolerationFix) []string {
	switch {
	case a.noKey:
		return []string{"the chart has no values key that reaches this pod's tolerations"}
	case a.key != nil && len(change.Add) == 0:
		return []string{"the values key " + a.key.String() + " reaches this pod's tolerations"}
	}
	return nil
}

// pastBudgetNote says why a finding has no line or no fix.
func pastBudgetNote(object *model.Object) string {
	workload := object.Namespace + "/" + object.Kind + "/" + object.Name
	return "the run's budget for explanations is spent: `schedlint explain " + workload + "` gives the rest"
}

// tolerationsYAML nests the tolerations under a values key, so that they can be copied as they stand.
// Without a key, or with one that passes through a list, it writes them as a pod spec has them.
func tolerationsYAML(change *model.TolerationFix, key yamldoc.Path) string {
	if key == nil || slices.ContainsFunc(key, func(step yamldoc.Step) bool { return step.IsIndex }) {
		key = yamldoc.Keys("tolerations")
	}
	var lines []string
	for depth, step := range key {
		lines = append(lines, strings.Repeat("  ", depth)+step.Key+":")
	}
	for _, toleration := range change.Needed() {
		lines = append(lines, strings.Repeat("  ", len(key))+"- "+admission.FormatToleration(toleration))
	}
	return strings.Join(lines, "\n")
}
