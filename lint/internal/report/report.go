// Package report holds the result of a run and writes it in each format.
package report

import "github.com/schedlint/schedlint/internal/model"

// Version is the version of the JSON report's format.
const Version = 1

// A Report is the result of a run. Its lists are never nil, and their order does not depend on timing.
type Report struct {
	Version   int         `json:"version"`
	Findings  []Finding   `json:"findings"`
	Unchecked []Unchecked `json:"unchecked"`
	// Notes are about the run as a whole, such as an ignore entry that matches nothing.
	Notes   []string `json:"notes"`
	Summary Summary  `json:"summary"`
	// Since is nil unless the run was compared with a git revision.
	Since *Since `json:"since,omitempty"`
}

// A Finding is a problem that one rule found in one pod template.
type Finding struct {
	Rule     string         `json:"rule"`
	Severity model.Severity `json:"severity"`
	// Message is Title and Notes on one line.
	Message string `json:"message"`
	// Title names the workload and what is wrong with it.
	Title string `json:"title"`
	// Notes give the cause, one clause each.
	Notes []string `json:"notes"`
	// Help says what to change. It may have further lines, which hold YAML to copy.
	Help string `json:"help"`
	// Cluster is "" unless the configuration names one.
	Cluster string `json:"cluster,omitempty"`
	Target  string `json:"target"`
	// Environment is the helmfile environment, or "" if no helmfile deploys the workload.
	Environment string    `json:"environment,omitempty"`
	Workload    Workload  `json:"workload"`
	Location    Location  `json:"location"`
	Related     []Related `json:"related"`
	// Nodes names the nodes and pools that the finding is about.
	Nodes            []string `json:"nodes"`
	SchedulerMessage string   `json:"schedulerMessage,omitempty"`
	// Fix is an edit that a trial render has shown to remove the finding.
	Fix *Fix `json:"fix,omitempty"`
	// Fingerprint identifies the finding, and stays the same when its lines move.
	Fingerprint string `json:"fingerprint"`
	// Change and ChangedBy are "" unless the run was compared with a git revision.
	Change    model.Change    `json:"change,omitempty"`
	ChangedBy model.ChangedBy `json:"changedBy,omitempty"`
	// Snippet is nil where the line is unknown.
	Snippet *Snippet `json:"-"`
	// Grouping lets the formats for people show the findings of one cause as one. If it is nil, this one stands alone.
	Grouping *Grouping `json:"-"`
}

// A Workload names a pod template.
type Workload struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Template is "" unless the object can hold several pod templates.
	Template string `json:"template,omitempty"`
}

// WorkloadOf names a template.
func WorkloadOf(t *model.Template) Workload {
	return Workload{Kind: t.Object.Kind, Namespace: t.Object.Namespace, Name: t.Object.Name, Template: t.Name}
}

// A Location is a place in a file, whose path is relative to the working directory. Lines and columns
// count from 1, columns in characters, and are 0 where they are unknown.
type Location struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// EndColumn is the first column after the value, on the same line.
	EndColumn int `json:"endColumn,omitempty"`
	// Flag is the command-line flag that set the value, such as "--set". File is then the chart's.
	Flag string `json:"flag,omitempty"`
}

// A Snippet is the part of a location's line that may be shown, cut around the value.
type Snippet struct {
	Before, Value, After string
	// Label is the short text that is printed beside the carets.
	Label string
}

// A Related is a further place that explains a finding.
type Related struct {
	Location Location `json:"location"`
	Message  string   `json:"message"`
}

// A Fix is a set of edits to one file.
type Fix struct {
	Description string `json:"description"`
	File        string `json:"file"`
	Edits       []Edit `json:"edits"`
}

// An Edit replaces the text from one position up to, not including, another.
type Edit struct {
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	Text      string `json:"text"`
}

// An Unchecked is a part of the input that could not be checked.
type Unchecked struct {
	Code    model.UncheckedCode `json:"code"`
	Cluster string              `json:"cluster,omitempty"`
	Target  string              `json:"target"`
	Reason  string              `json:"reason"`
	// Help says what to do so that it can be checked.
	Help     string   `json:"help"`
	Location Location `json:"location"`
	// Fatal says that the run could not do its job.
	Fatal bool `json:"fatal"`
	// Fetchable says that what it lacks can be downloaded with the command fetch.
	Fetchable bool `json:"-"`
	// Existing says that it could not be checked at the git revision either, with which the run was compared.
	Existing bool `json:"existing,omitempty"`
}

// A Summary counts what was checked and what was found.
type Summary struct {
	Targets   int `json:"targets"`
	Templates int `json:"templates"`
	Nodes     int `json:"nodes"`
	Pools     int `json:"pools"`
	Errors    int `json:"errors"`
	Warnings  int `json:"warnings"`
	// Waived counts the findings that an ignore entry, the annotation or the baseline left out.
	Waived int `json:"waived"`
	// Fixed counts the findings whose fix was written.
	Fixed int `json:"fixed"`
}
