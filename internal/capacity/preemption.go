package capacity

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// isExpendable reports whether a workload's pods are meant to be preempted, as those that hold spare nodes are.
func isExpendable(p *placement.Placement) bool { return p.Pod.Priority.Value < 0 }

// givesWay reports whether a workload's pods take nothing from those of p. They are either preempted, or made only
// after p has finished for good.
func givesWay(other, p *placement.Placement) bool {
	own := p.Pod.Priority
	theirs := other.Pod.Priority
	isPreempted := own.Preempts && p.Pod.NodeName == "" && !theirs.Undeclared && theirs.Value < own.Value
	return isPreempted || p.Template.Object.NeverMeets(other.Template.Object)
}

// remainingLoads works out what is left of a competition's load once the pods that give way are gone.
type remainingLoads struct {
	competition competition
	whole       load
	known       map[precedence]load
}

// A precedence is all that decides which pods give way to a workload.
type precedence struct {
	priority       admission.Priority
	skipsScheduler bool
	order          model.Order
}

func (c competition) newRemainingLoads(whole load) remainingLoads {
	return remainingLoads{competition: c, whole: whole, known: map[precedence]load{}}
}

// beside returns the load that stays when a workload's pods arrive. It includes their own.
func (r remainingLoads) beside(p *placement.Placement) load {
	key := precedence{priority: p.Pod.Priority, skipsScheduler: p.Pod.NodeName != ""}
	if p.Template.Object.IsHook() {
		key.order = p.Template.Object.Order
	}
	if remaining, found := r.known[key]; found {
		return remaining
	}
	remaining := r.whole
	remaining.pods = maps.Clone(remaining.pods)
	for _, group := range r.competition.confined {
		for _, other := range group.workloads {
			if request := other.DemandFor(remaining.resource); request > 0 && givesWay(other, p) {
				remaining.pods[request] -= longRunningPods(other)
			}
		}
	}
	r.known[key] = remaining
	return remaining
}

// withoutPreempting leaves out the workloads that fit once they have preempted others.
func (c competition) withoutPreempting(workloads []*placement.Placement, whole load) []*placement.Placement {
	remaining := c.newRemainingLoads(whole)
	fits := map[admission.Priority]bool{}
	return slices.DeleteFunc(workloads, func(p *placement.Placement) bool {
		if !p.Pod.MayPreempt() || p.Pod.NodeName != "" {
			return false
		}
		if _, found := fits[p.Pod.Priority]; !found {
			fits[p.Pod.Priority] = remaining.beside(p).shortageOn(c.nodes) == nil
		}
		return fits[p.Pod.Priority]
	})
}
