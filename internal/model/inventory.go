package model

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An Inventory is the whole of one cluster, as declared.
type Inventory struct {
	// Nodes holds nodes and pools, in the order declared.
	Nodes             []*Node
	KubernetesVersion string
	APIVersions       []string
	// LateLabels are patterns of the label keys that add-ons set later on any node.
	LateLabels      []string
	StorageComplete bool
	Provider        Provider
	Admission       Admission
	Resources       Resources
	// Notes tell the user what its files leave unknown and what had to be assumed.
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

// Admission says which optional admission plugins run. A provider's defaults are already applied.
type Admission struct {
	ExtendedResourceToleration, PodNodeSelector, PodTolerationRestriction bool

	Inject []Injection
}

// An Injection is what a mutating webhook adds to the pods that it matches.
type Injection struct {
	// Namespaces are patterns; none means every namespace.
	Namespaces []string
	// Selector is nil for every pod.
	Selector     labels.Selector
	Tolerations  []corev1.Toleration
	NodeSelector map[string]string
	Pos          yamldoc.Pos
}

// Unbounded is the MaxNodes of a pool with no limit.
const Unbounded = -1

// A Node is one node, or a pool: a description of nodes that may not exist yet. The defaults of the
// inventory format are already applied.
type Node struct {
	Name string
	Pos  yamldoc.Pos
	// Pool says that there may be anything from no node to MaxNodes, under names not yet known.
	Pool bool
	// MaxNodes is 1 for a node. For a pool it may be 0 or Unbounded.
	MaxNodes int
	// Dumped says that it was read from a Node object, and so shows one moment.
	Dumped bool

	// Labels are those that every such node has with just this value.
	Labels map[string]string
	// Choices are the labels whose value is open. No key is in both.
	Choices map[string]LabelChoice
	// LateLabels are further patterns of keys that may be anything or absent, beside the inventory's.
	// A key in Labels or Choices is never late.
	LateLabels []string

	// Taints include those that stand for a cordon and for not being ready.
	Taints        []Taint
	Unschedulable bool

	// Capacity is what pods may use, and nil if resources are not judged. Where it lacks cpu, memory,
	// pods or ephemeral-storage they are unbounded; any other resource is then zero.
	Capacity corev1.ResourceList
	Reserved corev1.ResourceList
}

// A LabelChoice is the set of values that a label may take. One node has one of them.
type LabelChoice struct {
	// Values lists the choices, unless Any is set.
	Values []string
	// Any allows every value but those in Except and, with Above or Below, only whole numbers strictly
	// between them.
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
		if err != nil || c.Above != nil && number <= *c.Above || c.Below != nil && number >= *c.Below {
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
