package placement

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Bound is the most pods of a template that can run at once, in any order of arrival.
type Bound struct {
	Max int
	// Limits are what holds it there. Without any one of them, it would be higher.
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
	// Index is that of the term, constraint, host port or need.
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

// RequestPath leads from the pod spec to its largest amount of a resource, or is nil if it states none.
func (p *Placement) RequestPath(name corev1.ResourceName) yamldoc.Path {
	var path yamldoc.Path
	largest := int64(-1)
	consider := func(r *corev1.ResourceRequirements, at yamldoc.Path) {
		field := "requests"
		quantity, found := r.Requests[name]
		if !found {
			field = "limits"
			quantity, found = r.Limits[name]
		}
		if amount := admission.NewAmount(name, quantity); found && amount.Value > largest {
			path = at.Key(field, string(name))
			largest = amount.Value
		}
	}
	if whole := p.Template.Spec.Resources; whole != nil {
		consider(whole, yamldoc.Keys("resources"))
	}
	for at, c := range admission.Containers(&p.Template.Spec) {
		consider(&c.Resources, at.Path("resources"))
	}
	return path
}

// A census says which pods are counted together.
type census struct {
	// revisions says that the pods come from two revisions of the template.
	revisions bool
	// strangers are the labels of other workloads' pods in the namespace.
	strangers []map[string]string
}

var everyPod = census{}

// counted reports whether the template's pods must all run at once, wherever they find a place.
func counted(t *model.Template) bool {
	return t.Controller != model.Job && t.Controller != model.DaemonSet
}

// UpdateBound limits the old and new pods of a rolling update together. It is nil if there is room for
// one more than the replicas.
func (p *Placement) UpdateBound() *Bound {
	if p.Bound == nil {
		return nil
	}
	return p.count(p.newFilter(), census{revisions: true})
}

// BoundWithOtherPods is the bound when pods with these labels run in the namespace too. They can fill the
// empty domain that holds a spread back, and draw replicas to a second domain.
func (p *Placement) BoundWithOtherPods(strangers []map[string]string) *Bound {
	return p.count(p.newFilter(), census{strangers: strangers})
}

// SecondPodLimit returns the limit that leaves no room for a second pod on a group's nodes.
func (p *Placement) SecondPodLimit(g Group) (Limit, bool) {
	f := p.newFilter()
	for _, l := range f.limits(census{revisions: true}) {
		if l.onePerNode() || l.Kind == ByResources && f.room(g.kind, l.Request.Name)/l.Request.Value < 2 {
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
	return slices.ContainsFunc(p.newFilter().limits(census{revisions: true}), Limit.onePerNode)
}

func (l Limit) onePerNode() bool {
	return l.Kind == ByHostPort || l.Kind == ByAntiAffinity && l.Key == corev1.LabelHostname
}

func (p *Placement) count(f *filter, c census) *Bound {
	t := p.Template
	if !counted(t) || p.lenient.replicas || t.Replicas < 1 || t.Replicas > math.MaxInt32 || t.Replicas == 1 && t.Rollout == nil && !t.ReplicasUnfilled() {
		return nil
	}
	limits := f.limits(c)
	most := f.solve(limits, c)
	if most > t.Replicas {
		return nil
	}
	for i := len(limits) - 1; i >= 0; i-- {
		if without := slices.Delete(slices.Clone(limits), i, i+1); f.solve(without, c) == most {
			limits = without
		}
	}
	for i, l := range limits {
		if l.Kind == BySpread {
			limits[i].Unusable = p.Where(func(g Group) bool { return g.fails != 0 && f.surelyCounts(g, p.Pod.Spread[l.Index]) })
		}
	}
	return &Bound{Max: most, Limits: limits}
}

// limits lists what may bound the replicas, with the most telling first.
func (f *filter) limits(c census) []Limit {
	var limits []Limit
	if f.Pod.NodeName == "" {
		limits = f.topologyLimits(c)
	}
	if len(f.Pod.HostPorts) > 0 {
		limits = append(limits, Limit{Kind: ByHostPort})
	}
	for i, need := range f.Bindings {
		each, _ := need.volumesTaken()
		allKnown := need.static() && f.scope.storage.complete
		if allKnown && each > 0 {
			limits = append(limits, Limit{Kind: ByVolumes, Index: i})
		}
		switch {
		case need.perReplica:
		case slices.Contains(need.Claim.Value.Spec.AccessModes, corev1.ReadWriteOncePod):
			limits = append(limits, Limit{Kind: ByExclusiveClaim, Index: i})
		case allKnown && len(need.Candidates) > 1:
			limits = append(limits, Limit{Kind: BySharedVolume, Index: i})
		}
	}
	for _, request := range f.requests {
		limits = append(limits, Limit{Kind: ByResources, Request: request})
	}
	return limits
}

func (f *filter) topologyLimits(c census) []Limit {
	var limits []Limit
	for i, term := range f.Pod.AntiAffinityTerms() {
		if f.termSelectsSiblings(term, c) {
			limits = append(limits, Limit{Kind: ByAntiAffinity, Index: i, Key: term.TopologyKey})
		}
	}
	for i, s := range f.Pod.Spread {
		if s.WhenUnsatisfiable == corev1.DoNotSchedule && !f.lenient.spread && f.spreadSelectsSiblings(s, c) {
			limits = append(limits, Limit{Kind: BySpread, Index: i, Key: s.TopologyKey})
		}
	}
	terms := f.Pod.AffinityTerms()
	if slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool { return !f.termSelectsOnlySiblings(term, c) }) {
		return limits
	}
	for i, term := range terms {
		limits = append(limits, Limit{Kind: ByAffinity, Index: i, Key: term.TopologyKey})
	}
	return limits
}
