package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
)

// A domainGroup is some nodes that have the same possible values for a topology key.
type domainGroup struct {
	nodes NodeSet
	// values allows nothing if the nodes lack the key.
	values model.LabelChoice
}

func (c *Cluster) domainGroups(key string) []domainGroup {
	return c.domains.get(key, func() []domainGroup {
		var tests labelTests
		tests.add(key, everyValue, false)
		var groups []domainGroup
		for _, l := range c.groupingFor(tests, true).groups {
			values, isOpen := l.open[key]
			if value, isFixed := l.labels[key]; isFixed {
				values = model.LabelChoice{Values: []string{value}}
			} else if !isOpen {
				values = model.LabelChoice{Optional: true}
			}
			groups = append(groups, domainGroup{c.Set(Group{nodeGroup: l}), values})
		}
		return groups
	})
}

// valuesOn returns the values that a topology key may have on some node of the set.
func (s NodeSet) valuesOn(key string) model.LabelChoice {
	var all model.LabelChoice
	for _, group := range s.cluster.domainGroups(key) {
		if group.nodes.Intersects(s) {
			all.Values = append(all.Values, group.values.Values...)
			all.Any = all.Any || group.values.Any
			all.Optional = all.Optional || group.values.Optional
		}
	}
	slices.Sort(all.Values)
	all.Values = slices.Compact(all.Values)
	return all
}

// SameDomain returns the nodes that may share a domain of the topology key with some node of the set.
func (s NodeSet) SameDomain(key string) NodeSet {
	c := s.cluster
	return c.sameDomain.get(key+separator+s.Key(), func() NodeSet {
		same := c.Set()
		if key == corev1.LabelHostname {
			same = same.Or(s)
			for node := range s.All() {
				same.add(c.byHostname[node.Labels[key]])
			}
			return same
		}
		own := s.valuesOn(key)
		for _, group := range c.domainGroups(key) {
			if mayBeEqual(own, group.values) {
				same = same.Or(group.nodes)
			}
		}
		return same
	})
}

func mayBeEqual(a, b model.LabelChoice) bool {
	return a.Any && b.Any || slices.ContainsFunc(a.Values, b.Allows) || slices.ContainsFunc(b.Values, a.Allows)
}

// CountDomains returns the most pods that the nodes can take if each domain of the topology key takes one. A node
// that lacks the key is in no domain, and so takes an Unlimited number.
func (s NodeSet) CountDomains(key string) int64 {
	return s.cluster.domainCounts.get(key+separator+s.Key(), func() int64 {
		var nodes int64
		for node := range s.All() {
			if node.MaxNodes == model.Unbounded {
				nodes = Unlimited
				break
			}
			nodes += int64(node.MaxNodes)
		}
		if key == corev1.LabelHostname {
			return nodes
		}
		switch values := s.valuesOn(key); {
		case values.Optional:
			return Unlimited
		case values.Any:
			return nodes
		default:
			return min(nodes, int64(len(values.Values)))
		}
	})
}

// PossibleNodes returns the nodes on which a pod could run if all that is unknown about it turned out well.
func (p *Placement) PossibleNodes() NodeSet {
	if len(p.Uncertainties)+len(p.WholePodUncertainties()) > 0 {
		return p.Cluster.AllNodes()
	}
	if p.FailsAt == None || p.FailsAt == Replicas {
		if uncertainties := p.fieldUncertainties(); len(uncertainties) > 0 {
			return p.bestCase(uncertainties...).OpenNodes()
		}
	}
	return p.OpenNodes()
}

// CertainNodes returns the open nodes that are open whatever values their unknown labels take.
func (p *Placement) CertainNodes() NodeSet {
	return p.Cluster.Set(p.Where(func(g Group) bool { return g.RuledOutAt() == None && g.Certain() })...)
}

// NamespaceLabels returns the labels that a namespace is known to have.
func (p *Placement) NamespaceLabels(name string) map[string]string {
	return p.scope.chain.NamespaceLabels(name)
}
