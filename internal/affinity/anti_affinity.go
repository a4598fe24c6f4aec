package affinity

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/capacity"
	"github.com/schedlint/schedlint/internal/catalog"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// An antiTerm is a term of required anti-affinity, with all the workloads that have it and all that it surely
// matches.
type antiTerm struct {
	key             string
	selector        *selector
	owners, matched []*placement.Placement
}

// AntiAffinities says which workloads must not share a topology domain. A term binds both ways.
type AntiAffinities struct {
	workloads []*placement.Placement
	// own holds each workload's terms in order. A term that matches nothing is nil.
	own map[*placement.Placement][]*antiTerm
	// against holds the terms that match each workload.
	against map[*placement.Placement][]*antiTerm
}

// FindAntiAffinities matches the terms of the running workloads against each other. It calls running, which sorts
// them all, only if some workload has a term.
func FindAntiAffinities(all []*placement.Placement, running func() []*placement.Placement,
	declared catalog.View) *AntiAffinities {
	a := &AntiAffinities{own: map[*placement.Placement][]*antiTerm{}, against: map[*placement.Placement][]*antiTerm{}}
	hasTerms := func(p *placement.Placement) bool { return len(p.Pod.AntiAffinityTerms()) > 0 }
	if len(all) < 2 || !slices.ContainsFunc(all, hasTerms) {
		return a
	}
	a.workloads = running()
	placementOf := byTemplate(a.workloads)
	terms := map[string]*antiTerm{}
	for _, p := range a.workloads {
		for _, written := range p.Pod.AntiAffinityTerms() {
			s := newSelector(p, written)
			if s == nil {
				a.own[p] = append(a.own[p], nil)
				continue
			}
			id := written.TopologyKey + "\n" + s.id
			if terms[id] == nil {
				terms[id] = &antiTerm{key: written.TopologyKey, selector: s}
				a.findMatches(terms[id], declared, placementOf)
			}
			terms[id].owners = append(terms[id].owners, p)
			a.own[p] = append(a.own[p], terms[id])
		}
	}
	return a
}

func byTemplate(workloads []*placement.Placement) map[*model.Template]*placement.Placement {
	placementOf := make(map[*model.Template]*placement.Placement, len(workloads))
	for _, p := range workloads {
		placementOf[p.Template] = p
	}
	return placementOf
}

func (a *AntiAffinities) findMatches(term *antiTerm, declared catalog.View,
	placementOf map[*model.Template]*placement.Placement) {
	for _, t := range term.selector.candidates(declared) {
		if p := placementOf[t]; p != nil && term.selector.match(t) == surely {
			term.matched = append(term.matched, p)
			a.against[p] = append(a.against[p], term)
		}
	}
}

// Workloads returns the running workloads, or none if no workload has a term.
func (a *AntiAffinities) Workloads() []*placement.Placement { return a.workloads }

// Exclusions has an entry for each topology key by which a workload is kept apart from some other.
func (a *AntiAffinities) Exclusions(p *placement.Placement) []capacity.Exclusion {
	var keys []string
	for _, term := range slices.Concat(a.own[p], a.against[p]) {
		isOther := func(other *placement.Placement) bool { return other != p }
		if term != nil && (slices.ContainsFunc(term.owners, isOther) || slices.ContainsFunc(term.matched, isOther)) {
			keys = append(keys, term.key)
		}
	}
	slices.Sort(keys)
	var exclusions []capacity.Exclusion
	for _, key := range slices.Compact(keys) {
		exclusions = append(exclusions, byKey{a, key})
	}
	return exclusions
}

// Term returns the index of the first term by which a workload avoids another, or -1.
func (a *AntiAffinities) Term(p, avoided *placement.Placement, key string) int {
	return slices.IndexFunc(a.own[p], func(term *antiTerm) bool {
		return term != nil && term.key == key && slices.Contains(a.against[avoided], term)
	})
}

// KeepApart reports whether anti-affinity forbids the pods of two workloads to share a node.
func (a *AntiAffinities) KeepApart(p, other *placement.Placement) bool {
	return slices.ContainsFunc(a.Exclusions(p), func(e capacity.Exclusion) bool { return e.Excludes(p, other) })
}

// byKey is the anti-affinity of one topology key, as a capacity.Exclusion.
type byKey struct {
	all *AntiAffinities
	key string
}

// TopologyKey returns the key.
func (k byKey) TopologyKey() string { return k.key }

// Excludes reports whether a pod of one workload and a pod of the other must be in different domains.
func (k byKey) Excludes(a, b *placement.Placement) bool {
	if a == b && k.key == corev1.LabelHostname && a.OnePerNode() {
		return true
	}
	// Pods that are bound by nodeName never pass the scheduler.
	if a.SkipsScheduler() && b.SkipsScheduler() {
		return false
	}
	return k.all.Term(a, b, k.key) >= 0 || k.all.Term(b, a, k.key) >= 0
}

// Competitors yields the workloads that may exclude this one. It may yield one twice.
func (k byKey) Competitors(p *placement.Placement) iter.Seq[*placement.Placement] {
	var lists [][]*placement.Placement
	for _, term := range k.all.own[p] {
		if term != nil && term.key == k.key {
			lists = append(lists, term.matched)
		}
	}
	for _, term := range k.all.against[p] {
		if term.key == k.key {
			lists = append(lists, term.owners)
		}
	}
	return func(yield func(*placement.Placement) bool) {
		for _, list := range lists {
			for _, other := range list {
				if !yield(other) {
					return
				}
			}
		}
	}
}
