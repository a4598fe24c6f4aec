package affinity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A Cause says why a pod's required affinity is not met.
type Cause uint8

// The causes.
const (
	// NoSelector says that a term has no labelSelector, and so matches nothing in any cluster.
	NoSelector Cause = iota
	// NoMatch says that no pod matches one of the terms.
	NoMatch
	// NoCommonMatch says that each term matches some pod, but that no pod matches them all.
	NoCommonMatch
	// TargetsNeverRun says that the matching workloads have no pod that can be placed.
	TargetsNeverRun
	// TargetsComeLater says that they are made only after this pod, a hook, has finished.
	TargetsComeLater
	// OutOfReach says that they run only in domains that the pod cannot enter.
	OutOfReach
	// Avoided says that anti-affinity keeps the pod out of the very domains that it must share with them.
	Avoided
	// OthersMayComeFirst says that the pod can start by itself, unless a matching pod is out of its reach by then.
	OthersMayComeFirst
	// TooFewNodes says that the replicas need a node each, and that fewer are beside a matching pod.
	TooFewNodes
)

// An Unmet is a required affinity that leaves some or all pods of a workload without a node.
type Unmet struct {
	Cause Cause
	// Term is the index of the term to look at.
	Term int
	// Targets are the workloads that may match, and TargetNodes where they can run.
	Targets     []*model.Template
	TargetNodes placement.NodeSet
	// Places and Pods are set for TooFewNodes.
	Places, Pods int
	// Operated is an object whose operator could make a matching pod, or nil.
	Operated *model.Object
}

func termWithoutSelector(p *placement.Placement) int {
	if p.Pod.NodeName != "" || hasPlaceholder(p) {
		return -1
	}
	return slices.IndexFunc(p.Pod.AffinityTerms(), func(t corev1.PodAffinityTerm) bool { return t.LabelSelector == nil })
}

// Unmet returns nil if the pods' affinity may be met.
func (a *Affinities) Unmet(p *placement.Placement, anti *AntiAffinities) *Unmet {
	if term := termWithoutSelector(p); term >= 0 {
		return &Unmet{Cause: NoSelector, Term: term}
	}
	r := a.requirementOf[p]
	if r == nil {
		return nil
	}
	if r.match(p.Template) != never {
		return a.othersOutOfReach(p, r)
	}
	unmet := a.unmetByOthers(p, r, anti)
	if unmet == nil {
		return nil
	}
	operated, isMentioned := r.operatedObject(a.declared)
	if isMentioned {
		return nil
	}
	unmet.Operated = operated
	return unmet
}

func (a *Affinities) unmetByOthers(p *placement.Placement, r *requirement, anti *AntiAffinities) *Unmet {
	unmet := &Unmet{Targets: r.targets, TargetNodes: r.nodes}
	terms := p.Pod.AffinityTerms()
	usable := a.beside(p, r.nodes)
	switch {
	case len(r.targets) == 0:
		unmet.Cause = NoCommonMatch
		matchesNothing := func(s *selector) bool { return len(s.candidates(a.declared)) == 0 }
		if i := slices.IndexFunc(r.selectors, matchesNothing); i >= 0 {
			unmet.Cause = NoMatch
			unmet.Term = i
		}
	case all(r.targets, func(t *model.Template) bool { return p.Template.Object.Precedes(t.Object) }):
		unmet.Cause = TargetsComeLater
	case r.nodes.Len() == 0:
		unmet.Cause = TargetsNeverRun
	case usable.Len() == 0:
		unmet.Cause = OutOfReach
		unmet.Term = max(0, slices.IndexFunc(terms, func(term corev1.PodAffinityTerm) bool {
			return !a.possibleNodes(p).Intersects(r.nodes.SameDomain(term.TopologyKey))
		}))
	default:
		avoided := a.avoidedTerm(p, r, anti)
		if avoided < 0 {
			return a.tooFewNodes(p, usable, unmet)
		}
		unmet.Cause = Avoided
		unmet.Term = avoided
	}
	return unmet
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// avoidedTerm returns the index of a term whose domain the pod must both share and not share with each target, or -1.
func (a *Affinities) avoidedTerm(p *placement.Placement, r *requirement, anti *AntiAffinities) int {
	return slices.IndexFunc(p.Pod.AffinityTerms(), func(term corev1.PodAffinityTerm) bool {
		return all(r.targets, func(t *model.Template) bool {
			target := a.placementOf[t]
			return target != nil && len(t.Uncertainties) == 0 && byKey{anti, term.TopologyKey}.Excludes(p, target)
		})
	})
}

func (a *Affinities) tooFewNodes(p *placement.Placement, usable placement.NodeSet, unmet *Unmet) *Unmet {
	pods := p.Count.Min
	if p.IsDaemonSet() {
		pods = p.CertainNodes().WithoutPools().Len()
	}
	if pods < 2 || p.Template.Controller == model.Job || !p.IsDaemonSet() && !p.OnePerNode() {
		return nil
	}
	places := min(usable.CountDomains(corev1.LabelHostname), int64(pods))
	byHostname := func(term corev1.PodAffinityTerm) bool { return term.TopologyKey == corev1.LabelHostname }
	if i := slices.IndexFunc(p.Pod.AffinityTerms(), byHostname); i >= 0 {
		unmet.Term = i
		places = min(places, int64(a.countPods(unmet.Targets, pods)))
	}
	if places == int64(pods) {
		return nil
	}
	unmet.Cause = TooFewNodes
	unmet.Places = int(places)
	unmet.Pods = pods
	return unmet
}

// countPods counts the pods of some workloads, and stops once there are enough.
func (a *Affinities) countPods(templates []*model.Template, enough int) int {
	pods := 0
	for _, t := range templates {
		p := a.placementOf[t]
		if p == nil || p.IsDaemonSet() || p.Count.Unfilled() || t.Controller == model.Job {
			return enough
		}
		if _, runs := a.reach[p]; runs {
			pods += p.Count.Max
		}
		if pods >= enough {
			break
		}
	}
	return pods
}

// othersOutOfReach is for a pod that matches its own terms. That frees it only while no matching pod is placed.
func (a *Affinities) othersOutOfReach(p *placement.Placement, r *requirement) *Unmet {
	unmet := &Unmet{Cause: OthersMayComeFirst, TargetNodes: p.Cluster.Set()}
	for _, t := range r.targets {
		nodes, runs := a.reach[a.placementOf[t]]
		if !runs || model.CompareTemplates(t, p.Template) == 0 || r.match(t) != surely {
			continue
		}
		if a.beside(p, nodes).Len() > 0 {
			return nil
		}
		unmet.Targets = append(unmet.Targets, t)
		unmet.TargetNodes = unmet.TargetNodes.Or(nodes)
	}
	if len(unmet.Targets) == 0 {
		return nil
	}
	return unmet
}
