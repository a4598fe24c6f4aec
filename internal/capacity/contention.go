package capacity

import (
	"cmp"
	"iter"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// An Exclusion keeps the pods of some workloads out of each other's topology domains.
type Exclusion interface {
	TopologyKey() string
	// Excludes reports whether a pod of one workload and a pod of the other must be in different domains.
	// The two may be the same workload.
	Excludes(a, b *placement.Placement) bool
	// Competitors yields at least the workloads that exclude this one, in a fixed order.
	Competitors(p *placement.Placement) iter.Seq[*placement.Placement]
}

// A Contention is some workloads that exclude each other, and have too few domains between them. The order of
// arrival decides which pod waits.
type Contention struct {
	Key string
	// Workloads need Needed domains together. The first is the one that the search started from.
	Workloads []*placement.Placement
	// Holders get a pod in every domain that they can use. That leaves the Workloads Free domains.
	Holders      []*placement.Placement
	Needed, Free int64
	// Nodes are all that the Workloads can use.
	Nodes placement.NodeSet
}

// Members lists the workloads and the holders.
func (c *Contention) Members() []*placement.Placement { return slices.Concat(c.Workloads, c.Holders) }

// Running returns the workloads that have pods and a node for them, sorted by name. One that is declared twice is
// listed once.
func Running(placements []*placement.Placement) []*placement.Placement {
	running := slices.DeleteFunc(slices.Clone(placements), func(p *placement.Placement) bool {
		return placedReplicas(p) == 0 || p.HasOwner()
	})
	return distinct(running)
}

func distinct(workloads []*placement.Placement) []*placement.Placement {
	slices.SortStableFunc(workloads, compareIdentity)
	return slices.CompactFunc(workloads, func(a, b *placement.Placement) bool { return compareIdentity(a, b) == 0 })
}

// Coexist reports whether the pods of another workload may be in the way of one, and stay there.
func Coexist(p, other *placement.Placement) bool {
	return p != other && IsLongRunning(other) && !p.Template.Object.NeverMeets(other.Template.Object)
}

// A contentionFinder looks for contentions under one exclusion. It is not safe for concurrent use.
type contentionFinder struct {
	Exclusion
	key   string
	needs map[*placement.Placement]*domainNeed
	free  map[*placement.Placement]freeDomains
}

// A domainNeed is what one workload takes of the domains.
type domainNeed struct {
	nodes   placement.NodeSet
	domains int64
	// fills says that it needs every domain of its nodes. spreads says that it could do with fewer, but has a replica
	// for each, which the scheduler spreads over them by default.
	fills, spreads bool
}

// freeDomains are the nodes of a workload that are left beside the holders that exclude it.
type freeDomains struct {
	nodes   placement.NodeSet
	holders []*placement.Placement
}

func newContentionFinder(exclusion Exclusion) *contentionFinder {
	return &contentionFinder{
		Exclusion: exclusion, key: exclusion.TopologyKey(),
		needs: map[*placement.Placement]*domainNeed{}, free: map[*placement.Placement]freeDomains{},
	}
}

func (f *contentionFinder) needOf(p *placement.Placement) *domainNeed {
	if need := f.needs[p]; need != nil {
		return need
	}
	need := &domainNeed{nodes: p.OpenNodes(), domains: 1}
	if p.IsDaemonSet() {
		need.nodes = p.CertainNodes()
		need.domains = need.nodes.CountDomains(f.key)
	} else if concurrentPods(p) > 1 && f.Excludes(p, p) {
		need.domains = int64(concurrentPods(p))
	}
	available := need.nodes.CountDomains(f.key)
	need.fills = need.domains >= available
	need.spreads = !need.fills && int64(concurrentPods(p)) >= available && len(p.Pod.AffinityTerms()) == 0
	f.needs[p] = need
	return need
}

func (f *contentionFinder) freeFor(p *placement.Placement) freeDomains {
	if free, known := f.free[p]; known {
		return free
	}
	free := freeDomains{nodes: f.needOf(p).nodes}
	for other := range f.Competitors(p) {
		need := f.needOf(other)
		if !need.fills && !need.spreads || !Coexist(p, other) || !f.Excludes(p, other) {
			continue
		}
		if held := need.nodes.SameDomain(f.key); held.Intersects(f.needOf(p).nodes) {
			free.nodes = free.nodes.Without(held)
			free.holders = append(free.holders, other)
		}
		if free.nodes.Len() == 0 && len(free.holders) >= maxReported {
			break
		}
	}
	f.free[p] = free
	return free
}

// find returns a contention that a workload is part of, or nil. Extra counts further pods of it, such as a surge pod.
//
// It adds one competitor after another, each of which excludes all before it, until they need more domains than
// they have. It tries only one order, and so may miss a contention.
func (f *contentionFinder) find(p *placement.Placement, extra int64) *Contention {
	own := f.freeFor(p)
	c := &Contention{
		Key: f.key, Workloads: []*placement.Placement{p}, Holders: slices.Clip(own.holders), Nodes: f.needOf(p).nodes,
		Needed: add(f.needOf(p).domains, extra), Free: own.nodes.CountDomains(f.key),
	}
	switch {
	case len(c.Holders) > 0 && (p.IsDaemonSet() || c.Needed > c.Free):
		return c
	case p.IsDaemonSet() || c.Free == placement.Unlimited:
		return nil
	}
	nodes := own.nodes
	for other := range f.Competitors(p) {
		if !f.mayJoin(c, other) {
			continue
		}
		theirs := f.freeFor(other)
		joined := nodes.Or(theirs.nodes)
		free := joined.CountDomains(f.key)
		bringsMoreThanItTakes := free-c.Free > f.needOf(other).domains
		if bringsMoreThanItTakes || !theirs.nodes.Intersects(nodes.SameDomain(f.key)) {
			continue
		}
		nodes = joined
		c.Free = free
		c.Needed += f.needOf(other).domains
		c.Nodes = c.Nodes.Or(f.needOf(other).nodes)
		c.Workloads = append(c.Workloads, other)
		c.Holders = append(c.Holders, theirs.holders...)
		if c.Needed > c.Free {
			isWorkload := func(holder *placement.Placement) bool { return slices.Contains(c.Workloads, holder) }
			c.Holders = distinct(slices.DeleteFunc(slices.Clone(c.Holders), isWorkload))
			return c
		}
	}
	return nil
}

func (f *contentionFinder) mayJoin(c *Contention, other *placement.Placement) bool {
	if f.needOf(other).fills || !Coexist(c.Workloads[0], other) {
		return false
	}
	return !slices.ContainsFunc(c.Workloads, func(member *placement.Placement) bool {
		return member == other || !f.Excludes(member, other)
	})
}

// Contentions holds the contention of each workload that may be the one to wait.
type Contentions struct {
	Always map[*placement.Placement]*Contention
	// DuringUpdate has the workloads that fit, but whose surge pod does not.
	DuringUpdate map[*placement.Placement]*Contention
}

// FindContentions tries each of some running workloads under each exclusion that applies to it.
func FindContentions(running []*placement.Placement, exclusionsOf func(*placement.Placement) []Exclusion) *Contentions {
	all := &Contentions{
		Always: map[*placement.Placement]*Contention{}, DuringUpdate: map[*placement.Placement]*Contention{},
	}
	finders := map[string]*contentionFinder{}
	for _, p := range running {
		for _, exclusion := range exclusionsOf(p) {
			key := exclusion.TopologyKey()
			if finders[key] == nil {
				finders[key] = newContentionFinder(exclusion)
			}
			all.search(finders[key], p)
		}
	}
	return all
}

func (all *Contentions) search(finder *contentionFinder, p *placement.Placement) {
	if all.Always[p] != nil {
		return
	}
	if c := finder.find(p, 0); c != nil {
		all.add(finder, c)
		return
	}
	if !p.IsDaemonSet() && NeedsSurgePod(p) && finder.Excludes(p, p) {
		all.DuringUpdate[p] = cmp.Or(all.DuringUpdate[p], finder.find(p, 1))
	}
}

// add records a contention for all its members. If it comes of a pod that finishes, only that one waits for long.
func (all *Contentions) add(finder *contentionFinder, c *Contention) {
	first := c.Workloads[0]
	all.Always[first] = c
	if !IsLongRunning(first) {
		return
	}
	for _, member := range c.Members() {
		// A holder that only spreads makes do with the domains that are left.
		if !finder.needOf(member).spreads || slices.Contains(c.Workloads, member) {
			all.Always[member] = cmp.Or(all.Always[member], c)
		}
	}
}

// Templates returns the template of each workload.
func Templates(workloads []*placement.Placement) []*model.Template {
	templates := make([]*model.Template, len(workloads))
	for i, p := range workloads {
		templates[i] = p.Template
	}
	return templates
}
