package model

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Severity is how much a finding weighs.
type Severity string

// The severities. Only a rule can be Off.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Off     Severity = "off"
)

// A Finding is what a rule says about a pod template. Later stages read its fields, never its sentences.
type Finding struct {
	Rule string
	// FormerRule is the rule under which an earlier release reported the same fault, or "". Its waivers still apply.
	FormerRule string
	Severity   Severity
	Template   *Template
	// Headline follows the template's name: "can never be scheduled".
	Headline string
	// At is the value that confines the pod or is wrong, or the key of a list or map.
	At *yamldoc.Node
	// Label is the few words that stand beside the carets: "selects 1 of 5 nodes: store".
	Label string
	// Notes give the cause, one clause each.
	Notes []string
	// Uncertainties say why an error rule gave only a warning.
	Uncertainties []string
	// Help says what to change, in one sentence. It is empty if Tolerations is set.
	Help string
	// HelpYAML is YAML that the user can copy to follow Help.
	HelpYAML string
	// Tolerations is set if the help is to change the pod's tolerations. The report puts it into words.
	Tolerations *TolerationFix
	Related     []Related
	// Nodes names the nodes and pools that the finding is about, sorted. Findings may share the list.
	Nodes            []string
	SchedulerMessage string
	// MissesNodes says that the finding is about a DaemonSet that gets no pod on the nodes in Nodes.
	MissesNodes bool
	// TooFewPlaces says that some of the replicas can run, but not all of them.
	TooFewPlaces bool
	// Places is how many can, if another object and not the nodes limits them.
	Places int
}

// NeedsOnlyTolerations reports whether the pod cannot be scheduled now, and could be after f.Tolerations.
func (f Finding) NeedsOnlyTolerations() bool { return f.Tolerations != nil && f.Tolerations.Sufficient }

// IsError reports whether the finding's severity is Error.
func (f Finding) IsError() bool { return f.Severity == Error }

// A Related is a further place that explains a finding, such as a taint's line.
type Related struct {
	Pos     yamldoc.Pos
	Message string
}

// A TolerationFix is the narrowest change of a pod's tolerations that gets it past some taints.
type TolerationFix struct {
	// Repair replaces tolerations that nearly match, by their index in the template's own tolerations.
	Repair map[int]corev1.Toleration
	Add    []corev1.Toleration
	// Sufficient says that the pod cannot be scheduled now, and that this change alone gives it a node.
	Sufficient bool
	// Chosen says that the pod's own fields ask for these nodes, so that --fix may make the change.
	Chosen bool
}

// Needed lists the tolerations that the pod must have and lacks: the repaired ones, then the new ones.
func (fix *TolerationFix) Needed() []corev1.Toleration {
	var needed []corev1.Toleration
	for _, index := range slices.Sorted(maps.Keys(fix.Repair)) {
		needed = append(needed, fix.Repair[index])
	}
	return append(needed, fix.Add...)
}
