package capacity

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A DaemonSet is the placement of a DaemonSet, with the nodes on which it is certain to have a pod.
type DaemonSet struct {
	*placement.Placement
	Nodes placement.NodeSet
}

// DaemonSets returns the schedulable DaemonSets, sorted by name. One that is declared twice is listed once.
func DaemonSets(placements []*placement.Placement) []DaemonSet {
	var daemonSets []DaemonSet
	for _, p := range placements {
		if !p.IsDaemonSet() || !p.Schedulable() {
			continue
		}
		daemonSets = append(daemonSets, DaemonSet{Placement: p, Nodes: p.CertainNodes()})
	}
	byName := func(a, b DaemonSet) int { return cmp.Compare(a.Template.String(), b.Template.String()) }
	slices.SortStableFunc(daemonSets, byName)
	return slices.CompactFunc(daemonSets, func(a, b DaemonSet) bool { return byName(a, b) == 0 })
}

// concurrentPods returns how many of a workload's pods must run at one time. A DaemonSet is counted per node.
func concurrentPods(p *placement.Placement) int {
	if p.Template.Controller == model.Job || p.IsDaemonSet() {
		return 1
	}
	return placedReplicas(p)
}

// placedReplicas leaves out the replicas that never get a node. The others take their share all the same.
func placedReplicas(p *placement.Placement) int {
	switch {
	case p.Schedulable():
		return p.Count.Min
	case p.FailsAt == placement.Replicas:
		return min(p.Count.Min, p.ReplicaBound.Max)
	}
	return 0
}

// longRunningPods returns how many of a workload's pods never finish, and so never free their resources.
func longRunningPods(p *placement.Placement) int64 {
	if !IsLongRunning(p) {
		return 0
	}
	return int64(placedReplicas(p))
}

// IsLongRunning reports whether a workload always has pods, so that another cannot just wait for them to finish.
func IsLongRunning(p *placement.Placement) bool {
	t := p.Template
	policy := t.Spec.RestartPolicy
	mayFinish := policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure
	finishes := t.Controller == model.Job || mayFinish && t.Object.Is("", "Pod")
	return !finishes && !p.Count.MayBeIdle() && p.Count.Min > 0
}

// NeedsSurgePod reports whether a rolling update must start a new pod before it may stop an old one.
func NeedsSurgePod(p *placement.Placement) bool {
	t := p.Template
	if t.Rollout == nil || p.Count.Unfilled() {
		return false
	}
	// The controllers round maxSurge up and maxUnavailable down. A value that does not parse is not taken for zero.
	surge, err := intstr.GetScaledValueFromIntOrPercent(&t.Rollout.MaxSurge, concurrentPods(p), true)
	if err == nil && surge == 0 {
		return false
	}
	if p.IsDaemonSet() {
		return true
	}
	unavailable, err := intstr.GetScaledValueFromIntOrPercent(&t.Rollout.MaxUnavailable, p.Count.Min, false)
	return err == nil && unavailable == 0
}
