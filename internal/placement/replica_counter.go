package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
)

// A nodeBatch is some open nodes that lie in the same topology domains, or one variant of a pool.
type nodeBatch struct {
	group   *nodeGroup
	variant variant
	nodes   int
	// podsPerNode is the most pods that one node can take.
	podsPerNode int
}

// A replicaCounter works out an upper bound on the replicas. Each number in it is a valid upper bound at all
// times, and each round lowers some of them by using the others.
type replicaCounter struct {
	batches []*nodeBatch
	limits  []*domainLimit
	// total bounds all pods together. It starts one above the replicas, since no caller needs to know of more.
	total int
}

// maxReplicas returns the most pods that the limits allow, or one more than the replicas if that is less.
func (f *filter) maxReplicas(limits []Limit, c podSet) int {
	choices := [][]*nodeBatch{f.nodeBatches(limits)}
	for _, l := range limits {
		if l.Kind == ByAffinity {
			choices = splitByDomain(choices, l.Key)
		}
		if l.Kind == BySharedVolume {
			choices = splitByVolume(choices, f.Bindings[l.Index])
		}
	}
	most := 0
	for _, batches := range choices {
		most = max(most, f.maxReplicasOn(batches, limits, c))
		if most > f.Count.Min {
			break
		}
	}
	return most
}

// splitByDomain is for pods that must all be in one domain of a key. It replaces each choice of nodes with one
// choice for each domain.
func splitByDomain(choices [][]*nodeBatch, key string) [][]*nodeBatch {
	var divided [][]*nodeBatch
	for _, batches := range choices {
		domains, loose := (&domainLimit{key: key}).split(batches)
		if len(inAnyDomain(loose, key)) > 0 {
			divided = append(divided, batches)
			continue
		}
		divided = slices.AppendSeq(divided, maps.Values(domains))
		for _, c := range loose {
			divided = append(divided, []*nodeBatch{{c.group, c.variant, 1, c.podsPerNode}})
		}
	}
	return divided
}

func (f *filter) maxReplicasOn(batches []*nodeBatch, limits []Limit, c podSet) int {
	k := &replicaCounter{batches: batches, total: f.Count.Min + 1}
	for _, l := range limits {
		switch l.Kind {
		case ByExclusiveClaim:
			k.total = min(k.total, 1)
		case ByVolumes:
			k.limitByVolumes(f.Bindings[l.Index])
		case ByAntiAffinity:
			k.limits = append(k.limits, &domainLimit{key: l.Key, maxPods: 1})
		case BySpread:
			k.limits = append(k.limits, f.spreadLimit(f.Pod.Spread[l.Index], c, k))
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

// maxRounds ends the count early if a bound falls slowly. The bound is valid after any round.
const maxRounds = 200

func (f *filter) nodeBatches(limits []Limit) []*nodeBatch {
	var batches []*nodeBatch
	for _, g := range f.Groups {
		if g.fails != 0 {
			continue
		}
		for _, v := range g.variants {
			if len(g.variants) == 1 || f.labelFailures(v)|f.resourceFailures(g.nodeType, v) == 0 {
				batches = append(batches, &nodeBatch{g.nodeGroup, v, f.maxNodes(g), f.podsPerNode(g, v, limits)})
			}
		}
	}
	return batches
}

func (f *filter) podsPerNode(g Group, v variant, limits []Limit) int {
	pods := int64(f.Count.Min + 1)
	for i := range limits {
		if l := &limits[i]; l.Kind == ByResources {
			pods = min(pods, f.allocatable(g.nodeType, v, l.Request.Name)/l.Request.Value)
		} else if l.Kind == ByHostPort {
			pods = min(pods, 1)
		}
	}
	return int(pods)
}

func (f *filter) maxNodes(g Group) int {
	switch node := g.nodeType.node; {
	case !node.Pool:
		return g.Len()
	case f.Pod.NodeName != "":
		return 1
	case node.MaxNodes == model.Unbounded:
		return f.Count.Min + 1
	default:
		return min(node.MaxNodes, f.Count.Min+1)
	}
}

// limitByVolumes gives each replica volumes of its own.
func (k *replicaCounter) limitByVolumes(binding ClaimBinding) {
	k.total = min(k.total, binding.podsServed(func(o CandidateVolume) bool {
		return slices.ContainsFunc(k.batches, func(c *nodeBatch) bool { return o.reaches(c.variant) })
	}))
	for _, c := range k.batches {
		c.podsPerNode = min(c.podsPerNode, binding.podsServed(func(o CandidateVolume) bool { return o.reaches(c.variant) }))
	}
}

// tighten lowers what it can, and reports whether another round may lower more.
func (k *replicaCounter) tighten() bool {
	changed := false
	for _, a := range k.limits {
		if most := k.maxPerDomain(a); most < a.maxPods {
			a.maxPods = most
			changed = true
		}
		for _, c := range k.batches {
			if _, labelled := c.variant.labels[a.key]; labelled && c.podsPerNode > a.maxPods {
				c.podsPerNode = a.maxPods
				changed = true
			}
		}
	}
	if total := k.maxPodsOn(k.batches); total < k.total {
		k.total = total
		changed = true
	}
	return changed && len(k.limits) > 0
}

// maxPodsOn bounds the pods that some batches can take together, under all domain limits.
func (k *replicaCounter) maxPodsOn(batches []*nodeBatch) int {
	most := k.sumOfNodes(batches)
	for _, a := range k.limits {
		domains, loose := a.split(batches)
		along := k.sumOfNodes(loose)
		for _, members := range domains {
			along += min(a.maxPods, k.sumOfNodes(members))
		}
		most = min(most, along)
	}
	return most
}

// sumOfNodes adds up the pods that each node can take. The variants of a group are adjacent in the list and
// stand for the same nodes, so only the largest counts.
func (k *replicaCounter) sumOfNodes(batches []*nodeBatch) int {
	total := 0
	ofGroup := 0
	for i, c := range batches {
		ofGroup = max(ofGroup, c.nodes*c.podsPerNode)
		if i+1 == len(batches) || batches[i+1].group != c.group {
			total = min(total+ofGroup, k.total)
			ofGroup = 0
		}
	}
	return total
}

// A domainLimit is a topology key with the most pods that one of its domains can take.
type domainLimit struct {
	key     string
	maxPods int
	// spread is set for a spread constraint.
	spread *spread
}

// A domainKind says how the nodes of a batch lie in the domains of a topology key.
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
	free := slices.Contains(v.anyValueKeys, key)
	switch {
	case !labelled:
		return inNone, ""
	case key == corev1.LabelHostname && (free || value == otherValue):
		return inOwn, ""
	case free:
		return inAny, ""
	}
	return inOne, value
}

// split sorts batches by their domain. The loose ones are in no single domain.
func (a *domainLimit) split(batches []*nodeBatch) (domains map[string][]*nodeBatch, loose []*nodeBatch) {
	domains = map[string][]*nodeBatch{}
	for _, c := range batches {
		if kind, value := domainOf(c.variant, a.key); kind == inOne {
			domains[value] = append(domains[value], c)
		} else {
			loose = append(loose, c)
		}
	}
	return domains, loose
}

// inAnyDomain returns the batches whose nodes may be in any domain of a key.
func inAnyDomain(batches []*nodeBatch, key string) []*nodeBatch {
	return filtered(batches, func(c *nodeBatch) bool {
		kind, _ := domainOf(c.variant, key)
		return kind == inAny
	})
}
