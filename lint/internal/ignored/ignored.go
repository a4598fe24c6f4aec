// Package ignored finds the scheduling values that the user gave a chart and that change nothing. The rule
// lives here and not in package rules, because it has to render the chart again.
package ignored

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/trial"
	"github.com/schedlint/schedlint/rules"
)

// Values returns the findings of the rule ignored-value for the runner's target. It is given the target's
// other findings, from which it tells which workload a value was meant for.
func Values(runner *trial.Runner, check trial.CheckFunc, others []model.Finding) []model.Finding {
	s := search{runner: runner, keys: trial.NewKeyFinder(runner), check: check}
	for _, f := range others {
		if f.IsError() && f.NeedsOnlyTolerations() {
			s.failing = append(s.failing, f.Template)
		}
	}
	var findings []model.Finding
	for _, chart := range runner.Target.Charts {
		for _, ignored := range s.ignoredBy(chart) {
			findings = append(findings, s.findings(chart, ignored)...)
		}
	}
	return findings
}

// A search looks for the ignored values of one target.
type search struct {
	runner *trial.Runner
	keys   *trial.KeyFinder
	check  trial.CheckFunc
	// failing are the templates that lack only a toleration.
	failing []*model.Template
}

// ignoredBy returns the settings that a later one replaces, and then those that the chart does not read.
func (s search) ignoredBy(chart *model.Chart) []setting {
	// A chart's own defaults matter only if a workload fails.
	var defaults []*yamldoc.Node
	if len(s.failing) > 0 {
		defaults = ownDefaults(s.runner.Files, chart)
	}
	settings := findSettings(defaults, chart)
	var replaced, suspects []setting
	for _, candidate := range settings {
		candidate.wouldFix = s.wouldFix(candidate)
		isNeeded := len(candidate.wouldFix) > 0
		switch {
		case candidate.replacedBy != nil:
			if isNeeded {
				replaced = append(replaced, candidate)
			}
		case !isNeeded && (candidate.isDefault || candidate.isShared):
		case !isNeeded && showsInPods(candidate, settings, s.runner.Target.Templates):
		case isSwitchedOff(chart, candidate), s.mayBeReadLater(chart, candidate):
		default:
			suspects = append(suspects, candidate)
		}
	}
	return append(replaced, unread(s.runner, chart, suspects)...)
}

// wouldFix returns the failing templates that would pass if they had the setting's tolerations.
func (s search) wouldFix(candidate setting) []*model.Template {
	if len(s.failing) == 0 || !trial.NamesTolerations(candidate.key.Text) {
		return nil
	}
	var tolerations []corev1.Toleration
	if err := candidate.value.Decode(&tolerations); err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.failing), func(template *model.Template) bool {
		tolerant := *template
		tolerant.Spec.Tolerations = slices.Concat(template.Spec.Tolerations, tolerations)
		return s.check.Fails(s.runner.Target, &tolerant)
	})
}

// mayBeReadLater reports whether a template names the setting, and so would read it under other values.
func (s search) mayBeReadLater(chart *model.Chart, candidate setting) bool {
	isGlobal := candidate.path[0].Key == "global"
	parent := candidate.path[:len(candidate.path)-1]
	// If a failing pod has a key of its own at or below the setting's level, that key overrides the
	// setting. The setting is then ignored, although a template names it.
	for _, template := range candidate.wouldFix {
		keys, _ := s.keys.Find(template)
		if slices.ContainsFunc(keys, func(key trial.ValuesKey) bool { return isGlobal || key.Path.HasPrefix(parent) }) {
			return false
		}
	}
	return slices.ContainsFunc(chart.Mentions(), func(mention model.Mention) bool {
		if mention.Path.HasPrefix(candidate.path) {
			return true
		}
		takesWholeBlock := mention.NearTolerations && candidate.path.HasPrefix(mention.Path)
		return takesWholeBlock && !isGlobal && len(candidate.wouldFix) == 0
	})
}

// findings reports a setting on each pod that needs it, or else once on the chart.
func (s search) findings(chart *model.Chart, ignored setting) []model.Finding {
	f := model.Finding{
		Rule:     rules.IgnoredValue,
		Severity: model.Warning,
		Template: chart.Subject,
		Headline: fmt.Sprintf("ignores the value %s", ignored.path),
		At:       ignored.key,
		Label:    "changes nothing",
		Notes:    []string{fmt.Sprintf("the chart %s renders the same whatever %s holds", chart.Name, ignored.path)},
		Help:     "move it to a key that the chart reads, or remove it",
	}
	if later := ignored.replacedBy; later != nil {
		f.Notes = []string{fmt.Sprintf("a later setting of %s (%s) replaces this list whole", ignored.path, later.Pos)}
		f.Help = "repeat these entries in the later list"
	}
	if len(ignored.wouldFix) == 0 {
		return []model.Finding{f}
	}
	f.Headline = fmt.Sprintf("never gets the value %s", ignored.path)
	f.Notes = append(f.Notes, "these tolerations would let the pod in")
	var findings []model.Finding
	for _, template := range ignored.wouldFix {
		onPod := f
		onPod.Template = template
		switch keys, complete := s.keys.Find(template); {
		case ignored.replacedBy != nil:
		case len(keys) > 0:
			onPod.Help = fmt.Sprintf("move it to %s, which reaches this pod", keys[0].Path)
		case complete:
			onPod.Help = "the chart has no values key for this pod's tolerations: add one to its template"
		}
		findings = append(findings, onPod)
	}
	return findings
}
