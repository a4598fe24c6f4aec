package placement

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A ReplicaBound is the most pods of a template that can run at once, in any order of arrival.
type ReplicaBound struct {
	Max int
	// Limits are the constraints that cause the bound. Without any one of them, it would be higher.
	Limits []Limit
}

// A LimitKind is a kind of thing that keeps replicas apart or together.
type LimitKind uint8

// The kinds of limit.
const (
	ByAntiAffinity LimitKind = iota
	ByHostPort
	BySpread
	ByAffinity
	ByVolumes
	// ByExclusiveClaim stands for a ReadWriteOncePod claim that the replicas share.
	ByExclusiveClaim
	// BySharedVolume stands for a claim that the replicas share, which gets one of several static volumes.
	BySharedVolume
	ByResources
)

// A Limit is one constraint of a pod on its own replicas.
type Limit struct {
	Kind LimitKind
	// Index is that of the term, constraint, host port or claim binding.
	Index int
	// Key is the topology key of a term or constraint.
	Key string
	// Request is set for ByResources.
	Request admission.Amount
	// Unusable are the nodes that a spread constraint counts although the pod cannot use them.
	Unusable []Group
}

// Path leads from the pod spec to the limit, or is nil if it has no one place there.
func (l Limit) Path(p *Placement) yamldoc.Path {
	switch l.Kind {
	case ByAntiAffinity:
		return admission.AntiAffinityPath.Index(l.Index).Key("topologyKey")
	case ByAffinity:
		return admission.AffinityPath.Index(l.Index).Key("topologyKey")
	case BySpread:
		return admission.SpreadPath.Index(l.Index).Key("topologyKey")
	case ByHostPort:
		return p.Pod.HostPorts[l.Index].Path
	case ByVolumes, ByExclusiveClaim, BySharedVolume:
		return p.Bindings[l.Index].Path
	default:
		return p.RequestPath(l.Request.Name)
	}
}

// A podSet says which pods are counted together.
type podSet struct {
	// twoRevisions says that the pods come from two revisions of the template.
	twoRevisions bool
	// otherLabels are the labels of other workloads' pods in the namespace.
	otherLabels []map[string]string
}

var oneRevision = podSet{}

// runsAllReplicasAtOnce reports whether the template's pods must all run at once, wherever they find a place.
func runsAllReplicasAtOnce(t *model.Template) bool {
	return t.Controller != model.Job && t.Controller != model.DaemonSet
}

// UpdateBound limits the old and new pods of a rolling update together. It is nil if one more than the replicas
// fit.
func (p *Placement) UpdateBound() *ReplicaBound {
	if p.ReplicaBound == nil {
		return nil
	}
	return p.replicaBound(p.newFilter(), podSet{twoRevisions: true})
}

// BoundWithOtherPods is the bound when pods with these labels run in the namespace too. They can fill an empty
// domain that limits a spread, and pod affinity can follow them to a second domain.
func (p *Placement) BoundWithOtherPods(otherLabels []map[string]string) *ReplicaBound {
	return p.replicaBound(p.newFilter(), podSet{otherLabels: otherLabels})
}

// SecondPodLimit returns the limit that keeps a second pod off each of a group's nodes, if there is one.
func (p *Placement) SecondPodLimit(g Group) (Limit, bool) {
	f := p.newFilter()
	for _, l := range f.limits(podSet{twoRevisions: true}) {
		twoAreTooLarge := l.Kind == ByResources && !slices.ContainsFunc(g.variants, func(v variant) bool {
			return f.allocatable(g.nodeType, v, l.Request.Name)/l.Request.Value >= 2
		})
		if l.onePerNode() || twoAreTooLarge {
			return l, true
		}
	}
	return Limit{}, false
}

// OnePerNode reports whether no two pods of the template can share a node, however large it is.
func (p *Placement) OnePerNode() bool {
	if len(p.Pod.HostPorts)+len(p.Pod.AntiAffinityTerms()) == 0 {
		return false
	}
	return slices.ContainsFunc(p.newFilter().limits(podSet{twoRevisions: true}), Limit.onePerNode)
}

func (l Limit) onePerNode() bool {
	return l.Kind == ByHostPort || l.Kind == ByAntiAffinity && l.Key == corev1.LabelHostname
}

// replicaBound counts the pods that can run at once, and keeps only the limits that decide the count.
func (p *Placement) replicaBound(f *filter, c podSet) *ReplicaBound {
	t := p.Template
	countable := runsAllReplicasAtOnce(t) && p.Count.Min >= 1 && p.Count.Min <= math.MaxInt32
	neverMoreThanOne := p.Count.Min == 1 && t.Rollout == nil && !p.Count.Unfilled()
	if !countable || neverMoreThanOne || p.assumed.ignoreReplicas {
		return nil
	}
	limits := f.limits(c)
	most := f.maxReplicas(limits, c)
	if most > p.Count.Min {
		return nil
	}
	for i := len(limits) - 1; i >= 0; i-- {
		if without := slices.Delete(slices.Clone(limits), i, i+1); f.maxReplicas(without, c) == most {
			limits = without
		}
	}
	for i, l := range limits {
		if l.Kind == BySpread {
			limits[i].Unusable = p.Where(func(g Group) bool {
				return g.fails != 0 && f.alwaysCountsInSpread(g, p.Pod.Spread[l.Index])
			})
		}
	}
	return &ReplicaBound{Max: most, Limits: limits}
}

// limits lists all that may bound the replicas. Those that explain a bound best come first.
func (f *filter) limits(c podSet) []Limit {
	var limits []Limit
	if f.Pod.NodeName == "" {
		limits = f.topologyLimits(c)
	}
	if len(f.Pod.HostPorts) > 0 {
		limits = append(limits, Limit{Kind: ByHostPort})
	}
	for i, binding := range f.Bindings {
		each, _ := binding.volumesTaken()
		allKnown := binding.onlyStaticVolumes() && f.scope.storage.complete
		if allKnown && each > 0 {
			limits = append(limits, Limit{Kind: ByVolumes, Index: i})
		}
		switch {
		case binding.perReplica:
		case binding.IsExclusive():
			limits = append(limits, Limit{Kind: ByExclusiveClaim, Index: i})
		case allKnown && len(binding.Candidates) > 1:
			limits = append(limits, Limit{Kind: BySharedVolume, Index: i})
		}
	}
	for _, request := range f.requests {
		limits = append(limits, Limit{Kind: ByResources, Request: request})
	}
	return limits
}

func (f *filter) topologyLimits(c podSet) []Limit {
	var limits []Limit
	for i, term := range f.Pod.AntiAffinityTerms() {
		if f.termSelectsOwnPods(term, c) {
			limits = append(limits, Limit{Kind: ByAntiAffinity, Index: i, Key: term.TopologyKey})
		}
	}
	for i, s := range f.Pod.Spread {
		if s.WhenUnsatisfiable == corev1.DoNotSchedule && !f.assumed.ignoreSpread && f.spreadSelectsOwnPods(s, c) {
			limits = append(limits, Limit{Kind: BySpread, Index: i, Key: s.TopologyKey})
		}
	}
	terms := f.Pod.AffinityTerms()
	for _, term := range terms {
		if !f.termSelectsOnlyOwnPods(term, c) {
			return limits
		}
	}
	for i, term := range terms {
		limits = append(limits, Limit{Kind: ByAffinity, Index: i, Key: term.TopologyKey})
	}
	return limits
}
