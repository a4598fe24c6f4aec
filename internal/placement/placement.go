package placement

import (
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
)

// A Placement is the verdict on one template.
type Placement struct {
	Cluster  *Cluster
	Template *model.Template
	Pod      *admission.Pod
	// Bindings are the pod's claims, as far as the declared storage bears on them.
	Bindings []ClaimBinding
	// Groups divide all nodes of the cluster, in the order of their names. A refused pod has none.
	Groups []Group

	// FailsAt is the first step that leaves the template no node, or None.
	FailsAt Step
	// Uncertainties each name something missing on which the failure hangs. Without any, it is a proof.
	Uncertainties []string
	// AsWritten is the verdict on the template as written, where that fails at an earlier step for a
	// doubtful reason. This one then takes the most hopeful reading, and fails even so.
	AsWritten *Placement
	// Bound limits the replicas. It is nil if there is room for a spare one, or they were not counted.
	Bound *Bound

	scope   *Scope
	layout  *layout
	lenient leniency
}

// A Group is a set of nodes that are alike to one pod, or a pool.
type Group struct {
	*like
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

// FailsOnly reports whether the nodes would be open but for the step.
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
	return p.layout.open.get(string(open), func() NodeSet {
		set := p.Cluster.Set(p.Open()...)
		set.key = set.Key()
		return set
	})
}

// Place judges a template.
func (s *Scope) Place(t *model.Template) *Placement {
	written := &Placement{Cluster: s.Cluster, Template: t, Pod: s.chain.Admit(t), scope: s}
	if len(written.Pod.Refusals) > 0 {
		written.FailsAt = Admission
		written.Uncertainties = t.Uncertainties
		return written
	}
	written.Bindings = s.storage.needs(t)
	written.judge()
	if written.FailsAt == None {
		return written
	}
	return written.weighDoubts()
}

// judge runs the steps after admission.
func (p *Placement) judge() {
	p.layout = p.Cluster.layout(p.Cluster.mentionsOf(p.Pod, p.Bindings))
	likes := p.layout.likes
	f := p.newFilter()
	p.Groups = make([]Group, len(likes))
	furthest := Selection
	for i, l := range likes {
		p.Groups[i] = f.judge(l)
		if step := p.Groups[i].RuledOutAt(); step == None {
			furthest = Replicas
		} else {
			furthest = max(furthest, step)
		}
	}
	switch {
	case furthest > Selection && slices.ContainsFunc(p.Bindings, func(n ClaimBinding) bool { return n.Unbound != nil }):
		p.FailsAt = Claims
	case furthest < Replicas:
		p.FailsAt = furthest
	default:
		p.Bound = p.count(f, everyPod)
		if p.Bound != nil && (p.Bound.Max < p.Template.Replicas || p.Template.ReplicasUnfilled()) {
			p.FailsAt = Replicas
		}
	}
}
