package model

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An Inventory describes one whole cluster, as the user declared it.
type Inventory struct {
	// Nodes holds nodes and pools, in the order declared.
	Nodes             []*Node
	KubernetesVersion string
	APIVersions       []string
	// LateLabels are patterns of the label keys that add-ons set later on any node.
	LateLabels []string
	// Complete says that the inventory and the manifests declare every object of the cluster.
	Complete bool
	// StorageComplete says that every StorageClass and static volume is declared.
	StorageComplete bool
	Provider        Provider
	Admission       Admission
	Resources       Resources
	// Notes tell the user what the inventory's files leave unknown and what had to be assumed.
	Notes []string
}

// A Provider is a managed Kubernetes service, or "" for none.
type Provider string

// The providers whose admission behaviour is known.
const (
	EKS Provider = "eks"
	GKE Provider = "gke"
	AKS Provider = "aks"
)

// These labels decide how a provider treats a node.
const (
	// ComputeTypeLabel has the value Fargate on the nodes that EKS makes for a single pod.
	ComputeTypeLabel = "eks.amazonaws.com/compute-type"
	Fargate          = "fargate"
	// ComputeClassLabel names the GKE ComputeClass of a node. It is also the key of that node's taint.
	ComputeClassLabel = "cloud.google.com/compute-class"
)

// Admission says which optional admission plugins run. A provider's defaults are already applied.
type Admission struct {
	ExtendedResourceToleration, PodNodeSelector, PodTolerationRestriction bool

	Inject []Injection
}

// An Injection is what a mutating webhook adds to the pods that it matches.
type Injection struct {
	// Namespaces holds patterns. If it is empty, every namespace matches.
	Namespaces []string
	// Selector chooses pods by their labels. If it is nil, every pod matches.
	Selector     labels.Selector
	Tolerations  []corev1.Toleration
	NodeSelector map[string]string
	// ChangesWorkload says that the webhook changes the controller's template, and not each pod.
	ChangesWorkload bool
	Pos             yamldoc.Pos
}

// Unbounded is the MaxNodes of a pool with no limit.
const Unbounded = -1

// A Node is one node, or a pool: a description of nodes that may not exist yet. The defaults of the
// inventory format are already applied.
type Node struct {
	Name string
	Pos  yamldoc.Pos
	// Pool says that this stands for between zero and MaxNodes nodes, whose names are not yet known.
	Pool bool
	// MaxNodes is 1 for a node. For a pool it may be 0 or Unbounded.
	MaxNodes int
	// Dumped says that the node was read from a Node object, which shows its state at one moment only.
	Dumped bool

	// Labels holds the labels that have one known value.
	Labels map[string]string
	// Choices holds the labels that may have one of several values. No key is in both Labels and Choices.
	Choices map[string]LabelChoice
	// LateLabels holds patterns of the keys that may have any value or be absent, in addition to the
	// inventory's patterns. They do not apply to a key that is in Labels or Choices.
	LateLabels []string
	// DaemonSetLabels are like LateLabels, but only a DaemonSet can rely on them. Karpenter makes no node for a
	// pod that selects a label which appears only after the launch.
	DaemonSetLabels []string

	// Taints includes the taints that Kubernetes puts on a node that is cordoned or not ready.
	Taints        []Taint
	Unschedulable bool

	// Capacity is the node's allocatable. If it is nil, only the instance type bounds resources.
	// Otherwise a missing cpu, memory, pods or ephemeral-storage is unbounded, and any other missing resource is
	// zero.
	Capacity corev1.ResourceList
	// Reserved is the part of Capacity that is held by pods outside the manifests.
	Reserved corev1.ResourceList
}

// Label returns the values that a label may have, and reports whether the node states the label at all.
func (n *Node) Label(key string) (LabelChoice, bool) {
	if value, fixed := n.Labels[key]; fixed {
		return LabelChoice{Values: []string{value}}, true
	}
	choice, open := n.Choices[key]
	return choice, open
}

// IsFargate reports whether EKS makes each such node for a single pod.
func (n *Node) IsFargate() bool { return n.Labels[ComputeTypeLabel] == Fargate }

// A LabelChoice is the set of values that a label may take. One node has one of them.
type LabelChoice struct {
	// Values lists the choices, unless Any is set.
	Values []string
	// Any allows every value except those in Except. If Above or Below is set, the value must also be a
	// whole number strictly between them.
	Any          bool
	Except       []string
	Above, Below *int64
	// Optional says that a node may also lack the label.
	Optional bool
}

// Allows reports whether a node may have the value.
func (c LabelChoice) Allows(value string) bool {
	if !c.Any {
		return slices.Contains(c.Values, value)
	}
	if c.Above != nil || c.Below != nil {
		number, err := strconv.ParseInt(value, 10, 64)
		tooLow := c.Above != nil && number <= *c.Above
		tooHigh := c.Below != nil && number >= *c.Below
		if err != nil || tooLow || tooHigh {
			return false
		}
	}
	return !slices.Contains(c.Except, value)
}

// MatchPattern reports whether text matches a pattern in which * stands for any run of characters.
func MatchPattern(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		_, rest, ok = strings.Cut(rest, part)
		if !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
