package placement

import (
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
)

// A Placement says where the pods of one template can run, and why they cannot run elsewhere.
type Placement struct {
	Cluster  *Cluster
	Template *model.Template
	Pod      *admission.Pod
	Count    Count
	// Bindings are the pod's claims, with the volumes that they can get. A claim that nothing declares is left out.
	Bindings []ClaimBinding
	// Groups divide all nodes of the cluster, in the order of their names. A refused pod has none.
	Groups []Group

	// FailsAt is the first step that leaves the template no node, or None.
	FailsAt Step
	// Uncertainties each name something missing that could change the failure. With none, the failure is a proof.
	Uncertainties []string
	// AsWritten is set if the template fails at one step as written, and at a later step even in the best case of
	// its uncertainties. This placement is then the best case, and AsWritten is the earlier, uncertain failure.
	AsWritten *Placement
	// ReplicaBound limits the replicas. It is nil if one more than the replicas fit, or if they were not counted.
	ReplicaBound *ReplicaBound

	scope    *Scope
	grouping *grouping
	assumed  assumptions
}

// A Group is a pool, or some nodes that one pod cannot tell apart, with the steps that they fail.
type Group struct {
	*nodeGroup
	fails stepSet
	// best is the index of the variant that gets furthest.
	best uint16
}

// Nodes returns the group's nodes in the order of their names.
func (g Group) Nodes() []*model.Node { return slices.Collect(g.cluster.Set(g).All()) }

// RuledOutAt returns the first step that the nodes fail, or None if they are open to the pod.
func (g Group) RuledOutAt() Step { return g.fails.first() }

// Fails reports whether the nodes fail a step, even one after the first.
func (g Group) Fails(step Step) bool { return g.fails.has(step) }

// FailsOnly reports whether this step is the only one that the nodes fail.
func (g Group) FailsOnly(step Step) bool { return g.fails == 1<<step }

// Reaches reports whether the nodes pass every step before this one.
func (g Group) Reaches(step Step) bool { return g.fails == 0 || g.fails.first() >= step }

// Where returns the groups that pass a test.
func (p *Placement) Where(test func(Group) bool) []Group {
	var groups []Group
	for _, g := range p.Groups {
		if test(g) {
			groups = append(groups, g)
		}
	}
	return groups
}

// Reaching returns the groups that pass every step before this one.
func (p *Placement) Reaching(step Step) []Group {
	return p.Where(func(g Group) bool { return g.Reaches(step) })
}

// Open returns the groups on which one pod of the template can run.
func (p *Placement) Open() []Group {
	if p.FailsAt == Claims {
		return nil
	}
	return p.Reaching(Replicas)
}

// OpenNodes returns the nodes of the open groups.
func (p *Placement) OpenNodes() NodeSet {
	if p.FailsAt != None && p.FailsAt != Replicas {
		return p.Cluster.Set()
	}
	open := make([]byte, len(p.Groups))
	for i, g := range p.Groups {
		if g.fails == 0 {
			open[i] = 1
		}
	}
	return p.grouping.open.get(string(open), func() NodeSet {
		set := p.Cluster.Set(p.Open()...)
		set.key = set.Key()
		return set
	})
}

// Place runs a template through admission and then through every step.
func (s *Scope) Place(t *model.Template) *Placement {
	count := s.autoscalers.count(t)
	if t.Object.IsHook() {
		return s.placeHook(t, count)
	}
	return s.place(t, count)
}

func (s *Scope) place(t *model.Template, count Count) *Placement {
	if t.Nulls != nil {
		return s.placeWithNulls(t, count)
	}
	return s.placeSpec(t, count)
}

func (s *Scope) placeSpec(t *model.Template, count Count) *Placement {
	written := &Placement{Cluster: s.Cluster, Template: t, Count: count, Pod: s.chain.Admit(t), scope: s}
	if len(written.Pod.Refusals) > 0 {
		written.FailsAt = Admission
		written.Uncertainties = slices.Concat(t.Uncertainties, written.refusalUncertainties())
		return written
	}
	written.Bindings = s.storage.bindings(t, count.Min)
	written.runSteps()
	if written.FailsAt == None {
		return written.withUnusablePools()
	}
	return written.applyUncertainties()
}

// runSteps runs the steps after admission.
func (p *Placement) runSteps() {
	p.grouping = p.Cluster.groupingFor(p.Cluster.labelTestsOf(p.Pod, p.Bindings), p.IsDaemonSet())
	groups := p.grouping.groups
	f := p.newFilter()
	p.Groups = make([]Group, len(groups))
	furthest := Selection
	for i, l := range groups {
		p.Groups[i] = f.check(l)
		if step := p.Groups[i].RuledOutAt(); step == None {
			furthest = Replicas
		} else {
			furthest = max(furthest, step)
		}
	}
	switch {
	case furthest > Selection && p.hasUnboundClaim():
		p.FailsAt = Claims
	case furthest < Replicas:
		p.FailsAt = furthest
	default:
		p.ReplicaBound = p.replicaBound(f, oneRevision)
		if p.ReplicaBound != nil && (p.ReplicaBound.Max < p.Count.Min || p.Count.Unfilled()) {
			p.FailsAt = Replicas
		}
	}
}

// Schedulable reports whether the template passes every step.
func (p *Placement) Schedulable() bool { return p.FailsAt == None }

// Objects returns the objects that make no pods, from both the inventory and the manifests. For a hook, they lack
// those that it never meets.
func (p *Placement) Objects() *model.Resources { return p.scope.objects }

// RuledOutAt returns the groups that pass every step before this one, and fail it.
func (p *Placement) RuledOutAt(step Step) []Group {
	return p.Where(func(g Group) bool { return g.RuledOutAt() == step })
}

// CountNodes returns the number of nodes in the groups. A pool counts once.
func CountNodes(groups []Group) int {
	count := 0
	for _, g := range groups {
		count += g.Len()
	}
	return count
}

func (p *Placement) hasUnboundClaim() bool {
	return slices.ContainsFunc(p.Bindings, func(b ClaimBinding) bool { return b.Unbound != nil })
}
