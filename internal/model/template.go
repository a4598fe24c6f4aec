package model

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Controller says how the pods of a template come to be, and so what may be counted.
type Controller uint8

// The controllers.
const (
	// Replicated pods all run at once: a ReplicaSet's, an operator's, or a bare Pod.
	Replicated Controller = iota
	Deployment
	StatefulSet
	DaemonSet
	// Job pods may run in waves.
	Job
)

// A Template is one pod template, with only what bears on scheduling.
type Template struct {
	Object *Object
	// Name tells the template from the object's others. It is "" where a kind holds only one.
	Name       string
	Controller Controller
	// FirstOrdinal numbers a StatefulSet's first pod. It is negative where it is unknown.
	FirstOrdinal int32
	// Replicas is the number of pods that must run at once; 1 where it is unstated or unknown.
	Replicas int
	// ReplicasAt is nil where the number is not written.
	ReplicasAt *yamldoc.Node
	// Rollout is set for a Deployment or DaemonSet that is updated by rolling.
	Rollout *Rollout

	// Labels are the pod's own, with those that its operator is known to add.
	Labels map[string]string
	// Spec holds the scheduling fields, volumes that are claims, and each container's name, ports,
	// resources and restart policy. It is shared: copy what you change.
	Spec corev1.PodSpec
	// Separation is set where the operator itself keeps the pods apart.
	Separation *Separation
	// Claims are the claim templates, of which each replica gets its own copy.
	Claims []Claim

	// Tree returns what Spec was decoded from, in the shape of a pod spec, wherever the object keeps
	// each field. It may parse the object again: call it only to report something.
	Tree func() *yamldoc.Node
	// At is the key under which the pod spec stands, or the nearest thing to it.
	At *yamldoc.Node
	// TolerationsPath is where in the object this template's tolerations are, or would be written.
	// It is nil if they cannot be written in this object.
	TolerationsPath yamldoc.Path

	// Mismatches are the values of a wrong type, which Spec lacks. Paths start at the pod spec.
	Mismatches []yamldoc.Mismatch
	// Placeholders are the scheduling values that something will replace before they reach a cluster,
	// such as ${VAR}. Spec holds those that are strings there, and lacks the others.
	Placeholders []Placeholder
	Misplaced    []Misplaced
	// Uncertainties each say, as a clause, why the pod may differ from Spec. Any of them turns an error into
	// a warning.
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

// ReplicasUnfilled reports whether the number of replicas is a placeholder, so that there may be more.
func (t *Template) ReplicasUnfilled() bool { return Unfilled(t.ReplicasAt.Str()) }

// String names the template as reports do: "Elasticsearch logging/logs (cold)".
func (t *Template) String() string {
	name := t.Object.Kind + " " + t.Object.Namespace + "/" + t.Object.Name
	if t.Name != "" {
		name += " (" + t.Name + ")"
	}
	return name
}

// A Separation is a term of required anti-affinity that an operator adds.
type Separation struct {
	// Term is its index in Spec.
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

// A Placeholder is a value in a pod spec that is not yet the real one.
type Placeholder struct {
	Path yamldoc.Path
	At   *yamldoc.Node
}

// Unfilled reports whether a name or label holds a placeholder. No valid one has these characters.
func Unfilled(text string) bool { return strings.ContainsAny(text, "${<") }

// A Misplaced is a scheduling field that is dropped, because of its spelling or its level.
type Misplaced struct {
	Key *yamldoc.Node
	// Path leads to the key from the root of the object.
	Path yamldoc.Path
	// Want is where it would take effect, from the root of the object.
	Want yamldoc.Path
}
