package affinity

import (
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/catalog"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A requirement is the selectors of a pod's required affinity. One other pod must match them all. Workloads with
// the same selectors share it.
type requirement struct {
	selectors []*selector
	// targets are the templates that may match, and waiters the workloads that have the requirement.
	targets []*model.Template
	waiters []*placement.Placement
	// nodes are where a matching pod may run.
	nodes placement.NodeSet
}

func (r *requirement) match(t *model.Template) match {
	result := surely
	for _, s := range r.selectors {
		result = min(result, s.match(t))
	}
	return result
}

// operatedObject returns an object whose operator could make a matching pod, or nil. It prefers one that the
// selectors mention, and reports whether they do.
func (r *requirement) operatedObject(declared catalog.View) (found *model.Object, isMentioned bool) {
	for object := range declared.Operated() {
		isElsewhere := func(s *selector) bool { return s.matchNamespace(object.Namespace) == never }
		if slices.ContainsFunc(r.selectors, isElsewhere) {
			continue
		}
		if slices.ContainsFunc(r.selectors, func(s *selector) bool { return s.mentions(object) }) {
			return object, true
		}
		if found == nil {
			found = object
		}
	}
	return found, false
}

// Affinities works out where the workloads with required pod affinity can run.
type Affinities struct {
	declared catalog.View
	// isRefused reports whether something other than the nodes keeps a workload from having any pod.
	isRefused   func(*placement.Placement) bool
	placementOf map[*model.Template]*placement.Placement

	requirementOf map[*placement.Placement]*requirement
	// targetOf holds the requirements that each workload may meet.
	targetOf map[*placement.Placement][]*requirement
	// possible holds the nodes that each workload could use but for its affinity, and reach those that it can use.
	possible, reach map[*placement.Placement]placement.NodeSet
}

// FindAffinities starts from the workloads that need no other, and adds those that can join one until no more can.
// Workloads that wait for each other are never added.
func FindAffinities(workloads []*placement.Placement, declared catalog.View,
	isRefused func(*placement.Placement) bool) *Affinities {
	a := &Affinities{
		declared: declared, isRefused: isRefused, placementOf: byTemplate(workloads),
		requirementOf: map[*placement.Placement]*requirement{},
		targetOf:      map[*placement.Placement][]*requirement{},
		possible:      map[*placement.Placement]placement.NodeSet{},
		reach:         map[*placement.Placement]placement.NodeSet{},
	}
	var pending []*requirement
	byID := map[string]*requirement{}
	for _, p := range workloads {
		selectors, id := selectorsOf(p)
		if len(selectors) == 0 {
			continue
		}
		if byID[id] == nil {
			byID[id] = a.newRequirement(selectors, p.Cluster)
			pending = append(pending, byID[id])
		}
		byID[id].waiters = append(byID[id].waiters, p)
		a.requirementOf[p] = byID[id]
	}
	for _, p := range workloads {
		if a.targetOf[p] != nil && a.mayStartAlone(p) {
			a.extendReach(p, a.possibleNodes(p))
		}
	}
	for len(pending) > 0 {
		r := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, p := range r.waiters {
			if a.targetOf[p] != nil {
				pending = append(pending, a.extendReach(p, a.beside(p, r.nodes))...)
			}
		}
	}
	return a
}

// selectorsOf returns nothing if the pod's affinity is not applied, or is not fully known.
func selectorsOf(p *placement.Placement) (selectors []*selector, id string) {
	if p.Pod.NodeName != "" || hasPlaceholder(p) {
		return nil, ""
	}
	for _, term := range p.Pod.AffinityTerms() {
		s := newSelector(p, term)
		if s == nil {
			return nil, ""
		}
		selectors = append(selectors, s)
		id += s.id + "\x00"
	}
	return selectors, id
}

func hasPlaceholder(p *placement.Placement) bool {
	return slices.ContainsFunc(p.Template.Placeholders, func(placeholder model.Placeholder) bool {
		return placeholder.Path.HasPrefix(admission.AffinityPath)
	})
}

func (a *Affinities) newRequirement(selectors []*selector, cluster *placement.Cluster) *requirement {
	r := &requirement{selectors: selectors, nodes: cluster.Set()}
	for _, t := range selectors[0].candidates(a.declared) {
		if r.match(t) == never {
			continue
		}
		r.targets = append(r.targets, t)
		if p := a.placementOf[t]; p != nil {
			a.targetOf[p] = append(a.targetOf[p], r)
		} else {
			r.nodes = cluster.AllNodes() // It is checked apart from these, so it may be anywhere.
		}
	}
	return r
}

// mayStartAlone reports whether a pod may be placed while no declared pod matches its affinity.
func (a *Affinities) mayStartAlone(p *placement.Placement) bool {
	r := a.requirementOf[p]
	if r == nil {
		return termWithoutSelector(p) < 0
	}
	// The scheduler lets the first pod go anywhere if it matches its own terms.
	if r.match(p.Template) != never || len(p.WholePodUncertainties()) > 0 {
		return true
	}
	operated, _ := r.operatedObject(a.declared)
	return operated != nil
}

func (a *Affinities) possibleNodes(p *placement.Placement) placement.NodeSet {
	nodes, known := a.possible[p]
	if !known {
		nodes = p.PossibleNodes()
		a.possible[p] = nodes
	}
	return nodes
}

// beside returns the pod's nodes that share each of its terms' domains with one of some other nodes.
func (a *Affinities) beside(p *placement.Placement, others placement.NodeSet) placement.NodeSet {
	nodes := a.possibleNodes(p)
	for _, term := range p.Pod.AffinityTerms() {
		nodes = nodes.And(others.SameDomain(term.TopologyKey))
	}
	return nodes
}

// extendReach records that a workload can run on some nodes. It returns the requirements that gain a node by that.
func (a *Affinities) extendReach(p *placement.Placement, nodes placement.NodeSet) []*requirement {
	earlier, known := a.reach[p]
	if nodes.Len() == 0 || known && nodes.Within(earlier) || a.hasNoPods(p) {
		return nil
	}
	if known {
		nodes = nodes.Or(earlier)
	}
	a.reach[p] = nodes
	var gaining []*requirement
	for _, r := range a.targetOf[p] {
		if !nodes.Within(r.nodes) {
			r.nodes = r.nodes.Or(nodes)
			gaining = append(gaining, r)
		}
	}
	return gaining
}

func (a *Affinities) hasNoPods(p *placement.Placement) bool {
	t := p.Template
	// An operator or an autoscaler that is not known here may scale its own kinds.
	isScaledToZero := p.Count.Max == 0 && !t.Suspended && admission.IsWholePod(t) && len(t.Uncertainties) == 0
	return isScaledToZero || a.isRefused(p)
}
