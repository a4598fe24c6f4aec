package report

// A NodeMap shows each workload against each node group of its cluster. The HTML page draws it from JSON, so all its
// text must have gone through Printable.
type NodeMap struct {
	Clusters []MapCluster `json:"clusters"`
	// Cells holds each distinct cell once.
	Cells []MapCell `json:"cells"`
}

// A MapCluster is the table of one cluster.
type MapCluster struct {
	Name   string     `json:"name"`
	Groups []MapGroup `json:"groups"`
	Rows   []MapRow   `json:"rows"`
}

// A MapGroup is a pool, or some nodes that are alike.
type MapGroup struct {
	Name string `json:"name"`
	// Size is a few words such as "3 nodes".
	Size   string   `json:"size"`
	Taints []string `json:"taints,omitempty"`
	Facts  []Fact   `json:"facts,omitempty"`
}

// A MapRow is one pod template.
type MapRow struct {
	Name      string  `json:"name"`
	Namespace string  `json:"namespace"`
	Target    string  `json:"target"`
	Verdict   Verdict `json:"verdict"`
	// Summary follows the name: "can run on 1 of 5 nodes".
	Summary string `json:"summary"`
	// Remark is a few words for a template that has a single node or pool, or too few.
	Remark string `json:"remark,omitempty"`
	Facts  []Fact `json:"facts"`
	// Cells has an index into the map's cells for each group.
	Cells []int `json:"cells"`
}

// A MapCell says whether a pod can run on a node group, and why.
type MapCell struct {
	Mark Mark `json:"mark"`
	// Label is the word or two that the table shows.
	Label   string `json:"label"`
	Reasons []Fact `json:"reasons"`
}

// A Mark says whether a pod can run on some nodes.
type Mark string

// The marks.
const (
	MarkYes   Mark = "yes"
	MarkSome  Mark = "some"
	MarkMaybe Mark = "maybe"
	MarkNo    Mark = "no"
)

// A Fact is a line of a list of terms.
type Fact struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}
