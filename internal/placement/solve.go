package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
)

// A cell is some open nodes that lie in the same topology domains, or one variant of a pool.
type cell struct {
	like    *like
	variant variant
	nodes   int
	// each is the most pods that one node can take.
	each int
}

// A counter works out an upper bound on the replicas. Every figure in it is a bound by itself, and
// each round derives lower ones from the last.
type counter struct {
	cells []*cell
	axes  []*axis
	// total starts one above the replicas, which is all that anyone asks about.
	total int
}

// solve returns the most pods that the limits allow, or one more than the replicas if that is less.
func (f *filter) solve(limits []Limit, c census) int {
	choices := [][]*cell{f.cells(limits)}
	for _, l := range limits {
		if l.Kind == ByAffinity {
			choices = gather(choices, l.Key)
		}
		if l.Kind == BySharedVolume {
			choices = aroundVolumes(choices, f.Bindings[l.Index])
		}
	}
	most := 0
	for _, cells := range choices {
		most = max(most, f.solveWithin(cells, limits, c))
		if most > f.Template.Replicas {
			break
		}
	}
	return most
}

// gather divides each choice of cells into the domains of a key, for pods that must all share one.
func gather(choices [][]*cell, key string) [][]*cell {
	var divided [][]*cell
	for _, cells := range choices {
		domains, loose := (&axis{key: key}).split(cells)
		if len(roaming(loose, key)) > 0 {
			divided = append(divided, cells)
			continue
		}
		divided = slices.AppendSeq(divided, maps.Values(domains))
		for _, c := range loose {
			divided = append(divided, []*cell{{c.like, c.variant, 1, c.each}})
		}
	}
	return divided
}

func (f *filter) solveWithin(cells []*cell, limits []Limit, c census) int {
	k := &counter{cells: cells, total: f.Template.Replicas + 1}
	for _, l := range limits {
		switch l.Kind {
		case ByExclusiveClaim:
			k.total = min(k.total, 1)
		case ByVolumes:
			k.limitByVolumes(f.Bindings[l.Index])
		case ByAntiAffinity:
			k.axes = append(k.axes, &axis{key: l.Key, most: 1})
		case BySpread:
			k.axes = append(k.axes, f.spreadAxis(f.Pod.Spread[l.Index], c, k))
		case ByAffinity, BySharedVolume, ByHostPort, ByResources:
		}
	}
	for range maxRounds {
		if !k.tighten() {
			break
		}
	}
	return k.total
}

// maxRounds keeps a bound that falls slowly from taking long. It is sound after any round.
const maxRounds = 200

func (f *filter) cells(limits []Limit) []*cell {
	var cells []*cell
	for _, g := range f.Groups {
		if g.fails != 0 {
			continue
		}
		each := int64(f.Template.Replicas + 1)
		for i := range limits {
			if l := &limits[i]; l.Kind == ByResources {
				each = min(each, f.room(g.kind, l.Request.Name)/l.Request.Value)
			} else if l.Kind == ByHostPort {
				each = min(each, 1)
			}
		}
		for _, v := range g.variants {
			if len(g.variants) == 1 || f.labelFailures(v) == 0 {
				cells = append(cells, &cell{g.like, v, f.mostNodes(g), int(each)})
			}
		}
	}
	return cells
}

func (f *filter) mostNodes(g Group) int {
	switch node := g.kind.node; {
	case !node.Pool:
		return g.Len()
	case f.Pod.NodeName != "":
		return 1
	case node.MaxNodes == model.Unbounded:
		return f.Template.Replicas + 1
	default:
		return min(node.MaxNodes, f.Template.Replicas+1)
	}
}

// limitByVolumes gives each replica volumes of its own.
func (k *counter) limitByVolumes(need ClaimBinding) {
	k.total = min(k.total, need.podsServed(func(o CandidateVolume) bool {
		return slices.ContainsFunc(k.cells, func(c *cell) bool { return o.reaches(c.variant) })
	}))
	for _, c := range k.cells {
		c.each = min(c.each, need.podsServed(func(o CandidateVolume) bool { return o.reaches(c.variant) }))
	}
}

// tighten lowers what it can, and reports whether another round may lower more.
func (k *counter) tighten() bool {
	changed := false
	for _, a := range k.axes {
		if most := k.spreadCeiling(a); most < a.most {
			a.most = most
			changed = true
		}
		for _, c := range k.cells {
			if _, labelled := c.variant.labels[a.key]; labelled && c.each > a.most {
				c.each = a.most
				changed = true
			}
		}
	}
	if total := k.hold(k.cells); total < k.total {
		k.total = total
		changed = true
	}
	return changed && len(k.axes) > 0
}

// hold bounds the pods that some cells can take between them.
func (k *counter) hold(cells []*cell) int {
	most := k.sum(cells)
	for _, a := range k.axes {
		domains, loose := a.split(cells)
		along := k.sum(loose)
		for _, members := range domains {
			along += min(a.most, k.sum(members))
		}
		most = min(most, along)
	}
	return most
}

// sum adds up the cells' own bounds. The variants of a like stand side by side and share its nodes.
func (k *counter) sum(cells []*cell) int {
	total := 0
	ofLike := 0
	for i, c := range cells {
		ofLike = max(ofLike, c.nodes*c.each)
		if i+1 == len(cells) || cells[i+1].like != c.like {
			total = min(total+ofLike, k.total)
			ofLike = 0
		}
	}
	return total
}

// An axis is a topology key with the most pods that one of its domains can take.
type axis struct {
	key  string
	most int
	// spread is set for a spread constraint.
	spread *spread
}

// A domainKind says how the nodes of a cell lie in the domains of a topology key.
type domainKind uint8

const (
	// inNone says that the nodes lack the key.
	inNone domainKind = iota
	inOne
	// inOwn says that each node is a domain by itself.
	inOwn
	// inAny says that the nodes may be in any domain, old or new.
	inAny
)

func domainOf(v variant, key string) (domainKind, string) {
	value, labelled := v.labels[key]
	free := slices.Contains(v.free, key)
	switch {
	case !labelled:
		return inNone, ""
	case key == corev1.LabelHostname && (free || value == unmentioned):
		return inOwn, ""
	case free:
		return inAny, ""
	}
	return inOne, value
}

// split sorts cells by their domain. The loose ones are in no single domain.
func (a *axis) split(cells []*cell) (domains map[string][]*cell, loose []*cell) {
	domains = map[string][]*cell{}
	for _, c := range cells {
		if kind, value := domainOf(c.variant, a.key); kind == inOne {
			domains[value] = append(domains[value], c)
		} else {
			loose = append(loose, c)
		}
	}
	return domains, loose
}

// roaming returns the cells whose nodes may be in any domain of a key.
func roaming(cells []*cell, key string) []*cell {
	return filtered(cells, func(c *cell) bool {
		kind, _ := domainOf(c.variant, key)
		return kind == inAny
	})
}
