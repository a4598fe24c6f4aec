package model

import (
	"cmp"

	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Controller says what creates the pods of a template. That decides how the pods are counted.
type Controller uint8

// The controllers.
const (
	// Replicated pods all run at once. They come from a ReplicaSet or an operator, or are a bare Pod.
	Replicated Controller = iota
	Deployment
	StatefulSet
	DaemonSet
	// Job pods need not all run at once.
	Job
)

// A Template is one pod template, reduced to the fields that affect scheduling.
type Template struct {
	Object *Object
	// Name tells the templates of one object apart. It is "" if the kind holds only one.
	Name       string
	Controller Controller
	// FirstOrdinal is the number of a StatefulSet's first pod. It is negative if it is unknown.
	FirstOrdinal int32
	// Replicas is the number of pods as written. It is 1 if it is unstated or unknown. An autoscaler may override it,
	// so rules read the placement's Count.
	Replicas int
	// ReplicasAt is where the number is written, or nil.
	ReplicasAt *yamldoc.Node
	// Suspended says that a Job or CronJob makes no pod until something resumes it.
	Suspended bool
	// StartsSuspended says so of the Job itself. Whatever resumes it may first change where its pods go.
	StartsSuspended bool
	// Rollout is set for a Deployment or DaemonSet that is updated by rolling.
	Rollout *Rollout
	// Strategy is the update strategy of a Deployment, DaemonSet or StatefulSet as it is written, or nil.
	Strategy *yamldoc.Node

	// Labels are the pod's own, with those that its operator is known to add.
	Labels map[string]string
	// Spec holds the scheduling fields, volumes that are claims, and each container's name, ports,
	// resources and restart policy. It is shared: copy what you change.
	Spec corev1.PodSpec
	// Separation is set where the operator itself keeps the pods apart.
	Separation *Separation
	// Claims are the claim templates, of which each replica gets its own copy.
	Claims []Claim

	// Tree returns the YAML that Spec was decoded from. It has the shape of a pod spec, even if the object
	// keeps the fields elsewhere. It may parse the object again, so call it only to report something.
	Tree func() *yamldoc.Node
	// At is the key of the pod spec. If the object has no pod spec, it is the nearest key that is written.
	At *yamldoc.Node
	// TolerationsPath is where in the object this template's tolerations are, or would be written.
	// It is nil if they cannot be written in this object.
	TolerationsPath yamldoc.Path

	// Mismatches are the values of a wrong type. They are left out of Spec. Their paths start at the pod spec.
	Mismatches []yamldoc.Mismatch
	// Placeholders are the scheduling values that something will replace before they reach a cluster,
	// such as ${VAR}. Spec holds such a value only if its field is a string.
	Placeholders []Placeholder
	Misplaced    []Misplaced
	// Nulls is set if a selector or an amount has a null value.
	Nulls *Nulls
	// Uncertainties holds a clause for each reason why the real pod may differ from Spec. If there is any,
	// errors become warnings.
	Uncertainties []string
	// Waived lists the rules that the schedlint/ignore annotation names.
	Waived []string
}

// Locate returns the node to point at for a path in the pod spec.
func (t *Template) Locate(path yamldoc.Path) *yamldoc.Node {
	if nearest := t.Tree().Nearest(path); nearest != nil {
		return nearest
	}
	return t.At
}

// String names the template as reports do: "Elasticsearch logging/logs (cold)".
func (t *Template) String() string {
	name := t.Object.Kind + " " + t.Object.Namespace + "/" + t.Object.Name
	if t.Name != "" {
		name += " (" + t.Name + ")"
	}
	return name
}

// CompareTemplates orders templates by name. Two declarations of one workload are equal.
func CompareTemplates(a, b *Template) int {
	return cmp.Or(
		cmp.Compare(a.Object.Name, b.Object.Name),
		cmp.Compare(a.Object.Namespace, b.Object.Namespace),
		cmp.Compare(a.Object.Kind, b.Object.Kind),
		cmp.Compare(a.Name, b.Name),
	)
}

// A Separation is a term of required anti-affinity that an operator adds.
type Separation struct {
	// Term is the index of the term in Spec's required pod anti-affinity.
	Term int
	// Undo is a clause that says how to switch it off, or "" if there is no way.
	Undo string
}

// A Rollout is a rolling update strategy with its defaults filled in.
type Rollout struct {
	MaxSurge, MaxUnavailable intstr.IntOrString
	// At is nil where no strategy is written.
	At *yamldoc.Node
}

// StrategyField returns the key under which a controller's spec holds its update strategy.
func StrategyField(controller Controller) string {
	if controller == Deployment {
		return "strategy"
	}
	return "updateStrategy"
}

// Nulls describes the null values in the maps of a pod spec. The template's Spec holds them as zero or as the empty
// text, as the API server reads them. Client-side apply drops them first.
type Nulls struct {
	// First leads from the pod spec to the first of them.
	First       yamldoc.Path
	SpecWithout corev1.PodSpec
}

// A Placeholder is a value in a pod spec that is not yet the real one.
type Placeholder struct {
	Path yamldoc.Path
	At   *yamldoc.Node
}

// Unfilled reports whether a name or label holds a placeholder. No valid name or label contains $, { or <.
func Unfilled(text string) bool { return strings.ContainsAny(text, "${<") }

// A Misplaced is a scheduling field that is dropped, because of its spelling or its level.
type Misplaced struct {
	Key *yamldoc.Node
	// Path leads to the key from the root of the object.
	Path yamldoc.Path
	// Want is the path at which the field would take effect, from the root of the object.
	Want yamldoc.Path
}
