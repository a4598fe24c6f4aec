package model

import (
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

// A Finding is what a rule says of a template.
type Finding struct {
	Rule     string
	Severity Severity
	Template *Template
	// Headline follows the template's name: "can never be scheduled".
	Headline string
	// At is the value that confines the pod or is wrong, or the key of a list or map.
	At *yamldoc.Node
	// Label is the few words that stand beside the carets: "selects 1 of 5 nodes: store".
	Label string
	// Notes give the cause, a clause each. Like nodes are named together, so they stay short.
	Notes []string
	// Uncertainties say why an error rule gave only a warning.
	Uncertainties []string
	// Help says what to change.
	Help    string
	Related []Related
	// Nodes names the nodes and pools that the finding is about, sorted. Findings may share the list.
	Nodes            []string
	SchedulerMessage string
	// Tolerations is set where other tolerations would let the pod be scheduled.
	Tolerations *TolerationFix
}

// A Related is a further place that explains a finding, such as a taint's line.
type Related struct {
	Pos     yamldoc.Pos
	Message string
}

// A TolerationFix is the narrowest change of tolerations that lets the pod run on a node.
type TolerationFix struct {
	// Repair replaces near misses, by their index in the template's own tolerations.
	Repair map[int]corev1.Toleration
	Add    []corev1.Toleration
	// Chosen says that the pod's own fields ask for these nodes, so that --fix may make the change.
	Chosen bool
}
