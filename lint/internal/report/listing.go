package report

// A listing is the JSON of the command list: the report, with every pod template that was checked.
type listing struct {
	Report
	Workloads []Listed `json:"workloads"`
}

// A Listed is a pod template with the nodes that it can use.
type Listed struct {
	Cluster     string   `json:"cluster,omitempty"`
	Target      string   `json:"target"`
	Environment string   `json:"environment,omitempty"`
	Workload    Workload `json:"workload"`
	Verdict     Verdict  `json:"verdict"`
	// Nodes and Pools are sorted, and never nil.
	Nodes []string `json:"nodes"`
	Pools []string `json:"pools"`
	// Single says that it can use exactly one node or pool.
	Single bool `json:"single"`
}

// A Verdict says whether the pods of one template can run, if no other workload competes for its nodes.
type Verdict string

// The verdicts.
const (
	Schedulable   Verdict = "schedulable"
	Unschedulable Verdict = "unschedulable"
	// TooFewPlaces means that some of the replicas can run, but not all of them.
	TooFewPlaces Verdict = "too-few-places"
	// Uncertain means that it fails as it stands, but that something unknown could change that.
	Uncertain Verdict = "uncertain"
	// NoPods is for a DaemonSet that selects no node.
	NoPods Verdict = "no-pods"
)
