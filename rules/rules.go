// Package rules turns placements into findings. It reads no file and prints nothing.
//
// Each rule has a file of its name, with its manual page, its example and a function that takes a [Pass].
// To add a rule, write such a file and list the rule in [All].
package rules

import (
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A Rule is one kind of finding.
type Rule struct {
	Name string
	// Summary is one sentence, and Doc the explanation in Markdown.
	Summary, Doc string
	Default      model.Severity

	// example is shown on the rule's page, and the tests run it.
	example example
	// step and explain are set for a rule that explains why a placement fails at that step.
	step    placement.Step
	explain func(*Pass)
	// run reports the findings for one template, wherever its placement ends. It may be nil.
	run func(*Pass)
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
		missingPriorityClass,
		exceedsQuota,
		unmetResourceClaim,
		unmetPodAffinity,
		sharedVolumeConflict,
		daemonSetGap,
		hostPortConflict,
		rolloutDeadlock,
		overcommitted,
		autoscalerHeadroom,
		misplacedField,
		ignoredValue,
		temporaryToleration,
		unreachablePreference,
		mixedOS,
		broadToleration,
		toleratesWithoutSelecting,
	}
}

// IsProof reports whether a finding proves that some pod never runs, whatever severity the user has given its rule.
func IsProof(f model.Finding) bool {
	rule, _ := Lookup(f.Rule)
	return rule.Default == model.Error && len(f.Uncertainties) == 0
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
