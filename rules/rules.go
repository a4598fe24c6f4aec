// Package rules turns placements into findings. It reads no file and prints nothing.
package rules

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A Rule is one kind of finding.
type Rule struct {
	Name string
	// Summary is one sentence, and Doc the explanation in Markdown.
	Summary, Doc string
	Default      model.Severity

	example example
	// step is the one whose failure an error rule reports. It is None for the other rules.
	step placement.Step
	// check leaves the finding's rule, severity and template to Check.
	check func(p *placement.Placement, all *neighbours) []model.Finding
}

// All returns every rule: the errors in the order of their steps, then the warnings.
func All() []Rule {
	return []Rule{
		invalidPodSpec,
		noMatchingNode,
		unboundVolume,
		volumeNodeConflict,
		missingExtendedResource,
		untoleratedTaint,
		nodesUnavailable,
		missingTopologyKey,
		insufficientCapacity,
		tooManyReplicas,
		daemonSetGap,
		hostPortConflict,
		rolloutDeadlock,
		overcommitted,
		misplacedField,
		ignoredValue,
		temporaryToleration,
		unreachablePreference,
		mixedOS,
		broadToleration,
		toleratesWithoutSelecting,
	}
}

// Lookup finds a rule by its name.
func Lookup(name string) (Rule, bool) {
	for _, rule := range All() {
		if rule.Name == name {
			return rule, true
		}
	}
	return Rule{}, false
}

// Check runs the enabled rules on placements that are judged together, all from one cluster. Findings
// come in the order of the placements. One is an error only if it is a proof.
func Check(placements []*placement.Placement, enabled func(rule string) bool) []model.Finding {
	active := slices.DeleteFunc(All(), func(r Rule) bool { return r.check == nil || !enabled(r.Name) })
	all := newNeighbours(placements)
	var findings []model.Finding
	for _, p := range placements {
		for i := range active {
			rule := &active[i]
			if p.AsWritten != nil && p.AsWritten.FailsAt == rule.step {
				findings = append(findings, rule.run(p.AsWritten, all)...)
			}
			if rule.step == placement.None || rule.step == p.FailsAt {
				findings = append(findings, rule.run(p, all)...)
			}
		}
	}
	return findings
}

func (r *Rule) run(p *placement.Placement, all *neighbours) []model.Finding {
	findings := r.check(p, all)
	for i := range findings {
		f := &findings[i]
		f.Rule = r.Name
		f.Template = p.Template
		f.Severity = model.Warning
		if f.At == nil {
			f.At = p.Template.At
		}
		if r.step == placement.None {
			if f.Uncertainties == nil {
				f.Uncertainties = p.Template.Uncertainties
			}
			continue
		}
		f.Uncertainties = slices.Concat(p.Uncertainties, f.Uncertainties)
		f.SchedulerMessage = p.SchedulerMessage()
		if len(f.Uncertainties) == 0 {
			f.Severity = model.Error
		}
		if f.Headline == "" {
			f.Headline = verdict(len(f.Uncertainties) == 0, "can never be scheduled", "may never be scheduled")
		}
	}
	return findings
}

func verdict(proved bool, sure, doubtful string) string {
	if proved {
		return sure
	}
	return doubtful
}
