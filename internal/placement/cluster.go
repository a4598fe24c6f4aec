// Package placement decides where a pod template can run. Its one result, the Placement, feeds the
// rules, the tables and the scheduler's message.
package placement

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
)

// A Cluster is an inventory made ready for placing pods. It is safe for concurrent use.
type Cluster struct {
	Inventory *model.Inventory

	// nodes are sorted by name, so that no result depends on the order of the inventory.
	nodes []*model.Node
	// kinds holds each node's kind, by its index.
	kinds         []*kind
	distinctKinds []*kind
	members       [][]*model.Node
	kindOf        map[*model.Node]int
	byName        map[string]int
	byHostname    map[string][]int
	// stated holds the resources that some entry has a capacity for.
	stated   map[corev1.ResourceName]bool
	hasPools bool
	mixedOS  bool
	// grouped is false where each node must be judged alone.
	grouped bool

	partitions  cache[*partition]
	layouts     cache[*layout]
	names       cache[[]string]
	labelValues cache[map[string][]string]
}

// A kind is what nodes have in common if they differ only in their names and labels.
type kind struct {
	id   int
	node *model.Node
	// room is capacity less what is reserved. It is nil if resources are not judged.
	room map[corev1.ResourceName]int64
	// blocking are the NoSchedule and NoExecute taints.
	blocking []blockingTaint
}

type blockingTaint struct {
	model.Taint
	passing bool
}

// NewCluster prepares an inventory, which must not change afterwards.
func NewCluster(inv *model.Inventory) *Cluster {
	c := &Cluster{
		Inventory:  inv,
		nodes:      slices.SortedStableFunc(slices.Values(inv.Nodes), func(a, b *model.Node) int { return strings.Compare(a.Name, b.Name) }),
		byName:     map[string]int{},
		byHostname: map[string][]int{},
		stated:     map[corev1.ResourceName]bool{},
		grouped:    true,
	}
	kinds := map[string]*kind{}
	for i, node := range c.nodes {
		signature := kindSignature(i, node)
		if kinds[signature] == nil {
			kinds[signature] = newKind(len(kinds), node)
			c.distinctKinds = append(c.distinctKinds, kinds[signature])
		}
		c.kinds = append(c.kinds, kinds[signature])
		c.index(i, node)
	}
	c.indexKinds()
	return c
}

// NewUngroupedCluster is NewCluster without its shortcut: it judges every node alone.
func NewUngroupedCluster(inv *model.Inventory) *Cluster {
	c := NewCluster(inv)
	c.grouped = false
	return c
}

func (c *Cluster) index(i int, node *model.Node) {
	if node.Pool {
		c.hasPools = true
	} else {
		c.byName[node.Name] = i
	}
	if hostname, found := node.Labels[corev1.LabelHostname]; found {
		c.byHostname[hostname] = append(c.byHostname[hostname], i)
	}
	for name := range node.Capacity {
		c.stated[name] = true
	}
	_, openOS := node.Choices[corev1.LabelOSStable]
	c.mixedOS = c.mixedOS || openOS || node.Labels[corev1.LabelOSStable] != c.nodes[0].Labels[corev1.LabelOSStable]
}

func kindSignature(index int, node *model.Node) string {
	if node.Pool {
		return strconv.Itoa(index)
	}
	parts := []string{strconv.FormatBool(node.Unschedulable), strconv.FormatBool(node.Dumped), strconv.FormatBool(node.Capacity == nil)}
	for _, taint := range node.Taints {
		parts = append(parts, taint.Key, taint.Value, string(taint.Effect))
	}
	for _, list := range []corev1.ResourceList{node.Capacity, node.Reserved} {
		parts = append(parts, "|")
		for _, name := range slices.Sorted(maps.Keys(list)) {
			parts = append(parts, string(name), strconv.FormatInt(admission.NewAmount(name, list[name]).Value, 36))
		}
	}
	return strings.Join(parts, separator)
}

// separator joins the parts of a cache key. No valid name or label holds it.
const separator = "\x00"

func newKind(id int, node *model.Node) *kind {
	k := &kind{id: id, node: node}
	if node.Capacity != nil {
		k.room = map[corev1.ResourceName]int64{}
		for name := range node.Capacity {
			k.room[name] = Allocatable(node, name)
		}
	}
	for _, taint := range node.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule {
			k.blocking = append(k.blocking, blockingTaint{taint, taint.Transient()})
		}
	}
	return k
}

// NodeTypes divides the nodes by their taints and capacity. Each pool is a kind by itself. The result must
// not be changed.
func (c *Cluster) NodeTypes() [][]*model.Node { return c.members }

// indexKinds lists the nodes of each kind.
func (c *Cluster) indexKinds() {
	c.members = make([][]*model.Node, len(c.distinctKinds))
	c.kindOf = make(map[*model.Node]int, len(c.nodes))
	for i, node := range c.nodes {
		id := c.kinds[i].id
		c.members[id] = append(c.members[id], node)
		c.kindOf[node] = id
	}
}

// NodeTypeOf returns the index of a node's kind in NodeTypes.
func (c *Cluster) NodeTypeOf(node *model.Node) int { return c.kindOf[node] }

// HasTaintFor reports whether a toleration covers a taint of any node.
func (c *Cluster) HasTaintFor(toleration corev1.Toleration) bool {
	return slices.ContainsFunc(c.distinctKinds, func(k *kind) bool {
		return slices.ContainsFunc(k.node.Taints, func(taint model.Taint) bool { return Tolerates(toleration, taint.Taint) })
	})
}

// LabelValues returns the sorted values that the inventory gives each label key. It must not be changed.
func (c *Cluster) LabelValues() map[string][]string {
	return c.labelValues.get("", func() map[string][]string {
		values := map[string][]string{}
		for _, node := range c.nodes {
			for key, value := range node.Labels {
				values[key] = append(values[key], value)
			}
			for key, choice := range node.Choices {
				values[key] = append(values[key], choice.Values...)
			}
		}
		for key := range values {
			slices.Sort(values[key])
			values[key] = slices.Compact(values[key])
		}
		return values
	})
}

// cache makes each value once.
type cache[T any] struct{ values sync.Map }

func (c *cache[T]) get(key string, build func() T) T {
	value, found := c.values.Load(key)
	if !found {
		value, _ = c.values.LoadOrStore(key, sync.OnceValue(build))
	}
	once, _ := value.(func() T)
	return once()
}

// A Scope is a cluster with the objects of what is judged together. It is safe for concurrent use.
type Scope struct {
	*Cluster
	chain   *admission.Chain
	storage *storage
}

// Scope adds objects to the inventory's own. They may be nil.
func (c *Cluster) Scope(declared *model.Resources) *Scope {
	all := &model.Resources{}
	all.Append(&c.Inventory.Resources)
	if declared != nil {
		all.Append(declared)
	}
	return &Scope{Cluster: c, chain: admission.NewChain(c.Inventory, all), storage: newStorage(c.Inventory, all)}
}
