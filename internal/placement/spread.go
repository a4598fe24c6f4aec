package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A spread holds what a spread constraint measures its skew against. No domain can be more than
// maxSkew ahead of the emptiest one that the scheduler counts, whether or not the pod can enter that.
type spread struct {
	maxSkew int
	// counted are the domains that the scheduler is certain to count.
	counted []countedDomain
}

// A countedDomain is one domain that the scheduler counts. With perNode, it is several nodes of one group that
// are each a domain.
type countedDomain struct {
	count int
	// batches are the open nodes that may be in it.
	batches []*nodeBatch
	perNode bool
}

func (f *filter) spreadLimit(s corev1.TopologySpreadConstraint, c podSet, k *replicaCounter) *domainLimit {
	a := &domainLimit{key: s.TopologyKey, maxPods: k.total}
	switch {
	case s.MinDomains != nil && f.possibleDomains(s) < int(*s.MinDomains):
		a.maxPods = int(s.MaxSkew) // With too few domains, the emptiest is taken to hold nothing.
	case !c.selectsOtherWorkload(s.LabelSelector):
		a.spread = &spread{maxSkew: int(s.MaxSkew), counted: f.countedDomains(s, a, k)}
	}
	return a
}

func (f *filter) countedDomains(s corev1.TopologySpreadConstraint, a *domainLimit, k *replicaCounter) []countedDomain {
	domains, loose := a.split(k.batches)
	anywhere := inAnyDomain(loose, a.key)
	var counted []countedDomain
	seen := map[string]bool{}
	for _, g := range f.Groups {
		if !f.alwaysCountsInSpread(g, s) {
			continue
		}
		if kind, value := domainOf(g.variants[0], a.key); kind == inOwn {
			// A batch that holds only some of the nodes leaves the others empty.
			whole := filtered(loose, func(c *nodeBatch) bool { return c.group == g.nodeGroup && c.nodes == g.Len() })
			counted = append(counted, countedDomain{count: g.Len(), batches: whole, perNode: true})
		} else if !seen[value] {
			seen[value] = true
			counted = append(counted, countedDomain{count: 1, batches: slices.Concat(domains[value], anywhere)})
		}
	}
	return counted
}

// alwaysCountsInSpread reports whether the scheduler takes a group's nodes as domains of a constraint. A pool
// may have no node at all.
func (f *filter) alwaysCountsInSpread(g Group, s corev1.TopologySpreadConstraint) bool {
	if node := g.nodeType.node; node.Pool {
		return f.assumed.poolsHaveNodes && node.MaxNodes != 0 && g.Fails(Taints) && f.poolCountsInSpread(g, s)
	}
	return len(g.variants) > 0 && g.certain && f.countsInSpread(g, g.variants[0], s)
}

// poolCountsInSpread reports whether any node that a pool makes is counted, in a domain that is known.
func (f *filter) poolCountsInSpread(g Group, s corev1.TopologySpreadConstraint) bool {
	if len(g.variants) == 0 {
		return false
	}
	firstKind, firstValue := domainOf(g.variants[0], s.TopologyKey)
	return !slices.ContainsFunc(g.variants, func(v variant) bool {
		kind, value := domainOf(v, s.TopologyKey)
		isKnown := kind == inOwn || kind == inOne && firstKind == inOne && value == firstValue
		return !isKnown || !f.countsInSpread(g, v, s)
	})
}

// withUnusablePools returns the placement as it is while the pools whose taints keep the pod out have nodes, if
// its replicas then do not fit. Such a node is a domain of a spread constraint that stays empty.
func (p *Placement) withUnusablePools() *Placement {
	isTaintedPool := func(g Group) bool { return g.nodeType.node.Pool && g.Fails(Taints) }
	if len(p.Pod.Spread) == 0 || p.Count.Min < 2 || !slices.ContainsFunc(p.Groups, isTaintedPool) {
		return p
	}
	worst := new(*p)
	worst.assumed.poolsHaveNodes = true
	worst.runSteps()
	if worst.FailsAt == None {
		return p
	}
	worst.Uncertainties = append(slices.Clip(p.WholePodUncertainties()),
		"a tainted pool counts in the spread only while it has a node")
	return worst
}

// countsInSpread reports whether the scheduler counts a node for a constraint. The node needs the keys of all
// hard constraints, and must pass the constraint's policies on affinity and taints.
func (f *filter) countsInSpread(g Group, v variant, s corev1.TopologySpreadConstraint) bool {
	if slices.ContainsFunc(f.keys, func(key TopologyKey) bool { return !key.Affinity && v.lacks(key) }) {
		return false
	}
	ignoresAffinity := s.NodeAffinityPolicy != nil && *s.NodeAffinityPolicy == corev1.NodeInclusionPolicyIgnore
	selected := !g.Fails(Selection) && (len(g.variants) == 1 || f.selects(v))
	if !ignoresAffinity && !selected {
		return false
	}
	honorsTaints := s.NodeTaintsPolicy != nil && *s.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
	untolerated := func(t blockingTaint) bool { return !f.tolerates(&t.Taint.Taint) }
	return !honorsTaints || !slices.ContainsFunc(g.nodeType.blocking, untolerated)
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
		if node := g.nodeType.node; node.Pool {
			most = node.MaxNodes
			if most < 0 {
				most = int(*s.MinDomains)
			}
		}
		for _, v := range g.variants {
			if kind, value := domainOf(v, s.TopologyKey); most > 0 && f.countsInSpread(g, v, s) {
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

// maxPerDomain bounds the pods in any one domain: maxSkew more than the emptiest domain can hold.
func (k *replicaCounter) maxPerDomain(a *domainLimit) int {
	if a.spread == nil || len(a.spread.counted) == 0 {
		return a.maxPods
	}
	emptiest := k.total
	domains := 0
	for _, domain := range a.spread.counted {
		domains += domain.count
		emptiest = min(emptiest, k.maxPodsIn(domain))
	}
	emptiest = min(emptiest, k.total/domains)
	for _, other := range k.limits {
		if other != a {
			emptiest = min(emptiest, other.limitEmptiest(a.spread.counted, emptiest))
		}
	}
	return emptiest + a.spread.maxSkew
}

func (k *replicaCounter) maxPodsIn(domain countedDomain) int {
	if !domain.perNode {
		return k.maxPodsOn(domain.batches)
	}
	most := 0
	for _, c := range domain.batches {
		most = max(most, c.podsPerNode)
	}
	return most
}

// limitEmptiest lowers the bound on the emptiest of another key's domains. If n of them lie in one domain of
// this key, as hosts lie in a zone, the emptiest holds at most one nth of that domain's pods.
func (a *domainLimit) limitEmptiest(counted []countedDomain, emptiest int) int {
	within := map[string]int{}
	for _, domain := range counted {
		if domains, loose := a.split(domain.batches); len(domains) == 1 && len(loose) == 0 {
			for value := range domains {
				within[value] += domain.count
				emptiest = min(emptiest, a.maxPods/within[value])
			}
		}
	}
	return emptiest
}
