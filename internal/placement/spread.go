package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A spread holds what a spread constraint measures its skew against. No domain can be more than
// maxSkew ahead of the emptiest one that the scheduler counts, whether or not the pod can enter that.
type spread struct {
	maxSkew int
	// floors are the domains that surely count.
	floors []floor
}

// A floor is one counted domain, or several like nodes that are each a domain.
type floor struct {
	domains int
	// cells are the open nodes that may be in it.
	cells []*cell
	own   bool
}

func (f *filter) spreadAxis(s corev1.TopologySpreadConstraint, c census, k *counter) *axis {
	a := &axis{key: s.TopologyKey, most: k.total}
	switch {
	case s.MinDomains != nil && f.possibleDomains(s) < int(*s.MinDomains):
		a.most = int(s.MaxSkew) // With too few domains, the emptiest is taken to hold nothing.
	case !c.selectsStranger(s.LabelSelector):
		a.spread = &spread{maxSkew: int(s.MaxSkew), floors: f.floors(s, a, k)}
	}
	return a
}

func (f *filter) floors(s corev1.TopologySpreadConstraint, a *axis, k *counter) []floor {
	domains, loose := a.split(k.cells)
	anywhere := roaming(loose, a.key)
	var floors []floor
	seen := map[string]bool{}
	for _, g := range f.Groups {
		if !f.surelyCounts(g, s) {
			continue
		}
		if kind, value := domainOf(g.variants[0], a.key); kind == inOwn {
			// A cell that holds only some of the nodes leaves the others empty.
			floors = append(floors, floor{g.Len(), filtered(loose, func(c *cell) bool { return c.like == g.like && c.nodes == g.Len() }), true})
		} else if !seen[value] {
			seen[value] = true
			floors = append(floors, floor{1, slices.Concat(domains[value], anywhere), false})
		}
	}
	return floors
}

// surelyCounts reports whether the scheduler takes a group's nodes as domains of a constraint. A pool
// may have no node at all.
func (f *filter) surelyCounts(g Group, s corev1.TopologySpreadConstraint) bool {
	return !g.kind.node.Pool && len(g.variants) > 0 && g.certain && f.counts(g, g.variants[0], s)
}

func (f *filter) counts(g Group, v variant, s corev1.TopologySpreadConstraint) bool {
	ignoresAffinity := s.NodeAffinityPolicy != nil && *s.NodeAffinityPolicy == corev1.NodeInclusionPolicyIgnore
	honorsTaints := s.NodeTaintsPolicy != nil && *s.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
	return !slices.ContainsFunc(f.keys, func(key TopologyKey) bool { return !key.Affinity && v.lacks(key) }) &&
		(ignoresAffinity || !g.Fails(Selection) && (len(g.variants) == 1 || f.selects(v))) &&
		(!honorsTaints || !slices.ContainsFunc(g.kind.blocking, func(t blockingTaint) bool { return !f.tolerates(&t.Taint.Taint) }))
}

// possibleDomains bounds the number of domains that the scheduler can ever count.
func (f *filter) possibleDomains(s corev1.TopologySpreadConstraint) int {
	values := map[string]bool{}
	loose := 0
	nodes := 0
	for _, g := range f.Groups {
		most := g.Len()
		counted := false
		spreads := false
		if node := g.kind.node; node.Pool {
			most = node.MaxNodes
			if most < 0 {
				most = int(*s.MinDomains)
			}
		}
		for _, v := range g.variants {
			if kind, value := domainOf(v, s.TopologyKey); most > 0 && f.counts(g, v, s) {
				counted = true
				spreads = spreads || kind != inOne
				if kind == inOne {
					values[value] = true
				}
			}
		}
		if counted {
			nodes += most
		}
		if spreads {
			loose += most
		}
	}
	return min(len(values)+loose, nodes)
}

// spreadCeiling bounds the pods in any one domain of an axis.
func (k *counter) spreadCeiling(a *axis) int {
	if a.spread == nil || len(a.spread.floors) == 0 {
		return a.most
	}
	emptiest := k.total
	domains := 0
	for _, fl := range a.spread.floors {
		domains += fl.domains
		emptiest = min(emptiest, k.holdFloor(fl))
	}
	emptiest = min(emptiest, k.total/domains)
	for _, other := range k.axes {
		if other != a {
			emptiest = min(emptiest, other.share(a.spread.floors, emptiest))
		}
	}
	return emptiest + a.spread.maxSkew
}

func (k *counter) holdFloor(fl floor) int {
	if !fl.own {
		return k.hold(fl.cells)
	}
	most := 0
	for _, c := range fl.cells {
		most = max(most, c.each)
	}
	return most
}

// share bounds the emptiest of another axis's floors by how many of them lie in one domain of this one,
// as hosts lie in a zone.
func (a *axis) share(floors []floor, emptiest int) int {
	within := map[string]int{}
	for _, fl := range floors {
		if domains, loose := a.split(fl.cells); len(domains) == 1 && len(loose) == 0 {
			for value := range domains {
				within[value] += fl.domains
				emptiest = min(emptiest, a.most/within[value])
			}
		}
	}
	return emptiest
}
