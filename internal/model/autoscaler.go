package model

import (
	"cmp"
	"math"
	"strconv"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An Autoscaler is what a HorizontalPodAutoscaler or KEDA's ScaledObject says about a number of replicas.
type Autoscaler struct {
	Object *Object
	Target ScaleTarget
	// Min is 0 if the autoscaler may stop all pods. A placeholder gives a Min of 1, or a Max equal to Min.
	Min, Max int
	// MinAt and MaxAt are nil where no number is written.
	MinAt, MaxAt *yamldoc.Node
	// StartsFromZero says that it also scales a workload that has no replicas, as KEDA does.
	StartsFromZero bool
}

// A ScaleTarget names the workload that an autoscaler scales.
type ScaleTarget struct{ Group, Kind, Namespace, Name string }

// String gives "HorizontalPodAutoscaler web".
func (a *Autoscaler) String() string { return a.Object.Kind + " " + a.Object.Name }

const (
	kedaPaused         = "autoscaling.keda.sh/paused"
	kedaPausedReplicas = "autoscaling.keda.sh/paused-replicas"
)

// ReadAutoscaler returns nil for an autoscaler that scales nothing: one that is paused, or that the API server
// refuses for its range.
func ReadAutoscaler(object *Object, root *yamldoc.Node) *Autoscaler {
	spec := root.Get("spec")
	ref := spec.Get("scaleTargetRef")
	a := &Autoscaler{Object: object, Min: 1, MinAt: spec.Get("minReplicas"), MaxAt: spec.Get("maxReplicas")}
	a.Target = ScaleTarget{
		Group: GroupOf(cmp.Or(ref.Get("apiVersion").Str(), "apps/v1")), Kind: cmp.Or(ref.Get("kind").Str(), "Deployment"),
		Namespace: object.Namespace, Name: ref.Get("name").Str(),
	}
	if object.Kind == "ScaledObject" {
		annotations := root.Get("metadata", "annotations")
		fixed := annotations.Get(kedaPausedReplicas)
		if fixed == nil && annotations.Get(kedaPaused).Str() == "true" {
			return nil
		}
		a.StartsFromZero = true
		a.Min = 0
		a.MinAt = cmp.Or(fixed, spec.Get("minReplicaCount"))
		a.MaxAt = cmp.Or(fixed, spec.Get("maxReplicaCount"))
	}
	a.Min = replicaNumber(a.MinAt, a.Min)
	// KEDA's default of 100 is not a number that the user chose to reach.
	a.Max = replicaNumber(a.MaxAt, max(a.Min, 1))
	if a.Min > a.Max {
		return nil
	}
	return a
}

func replicaNumber(n *yamldoc.Node, fallback int) int {
	number, err := strconv.Atoi(n.Str())
	if err != nil || number < 0 {
		return fallback
	}
	return min(number, math.MaxInt32)
}
