package model

// A Change says how a finding compares with an older revision.
type Change string

// The changes for which a finding is reported.
const (
	// New says that the workload had no finding of this rule.
	New Change = "new"
	// Worse says that the finding had a lower severity, or that the pods had more places.
	Worse Change = "worse"
)

// ChangedBy says what was changed to bring a finding about.
type ChangedBy string

// What can bring a finding about.
const (
	ByNodes    ChangedBy = "nodes"
	ByWorkload ChangedBy = "workload"
	ByBoth     ChangedBy = "both"
	// ByOther stands for another object, such as a LimitRange, and for the configuration.
	ByOther ChangedBy = "other"
)
