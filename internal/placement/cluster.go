// Package placement decides where a pod template can run. Its one result, the Placement, feeds the
// rules, the tables and the scheduler's message.
//
// Nodes are not checked one by one. Those with the same taints and capacity have one node type. Those of one type
// that also agree on every label which a pod tests form a node group, and each group is checked once. A pool, or a
// node whose labels are set later, is checked as a few concrete nodes, called its variants.
package placement

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/instancetype"
	"github.com/schedlint/schedlint/internal/model"
)

// A Cluster is an inventory made ready for placing pods. It is safe for concurrent use.
type Cluster struct {
	Inventory *model.Inventory

	// nodes are sorted by name, so that no result depends on the order of the inventory.
	nodes []*model.Node
	// typeByIndex holds the type of each node, in the order of nodes.
	typeByIndex []*nodeType
	types       []*nodeType
	nodesByType [][]*model.Node
	typeIDs     map[*model.Node]int
	byName      map[string]int
	byHostname  map[string][]int
	// statedResources holds the resources that some entry has a capacity for.
	statedResources    map[corev1.ResourceName]bool
	hasPools           bool
	hasFargate         bool
	hasDaemonSetLabels bool
	mixedOS            bool
	// grouped is false if each node must be checked alone.
	grouped bool

	partitions   cache[*partition]
	groupings    cache[*grouping]
	names        cache[[]string]
	labelValues  cache[map[string][]string]
	domains      cache[[]domainGroup]
	sameDomain   cache[NodeSet]
	domainCounts cache[int64]
	allNodes     func() NodeSet
}

// A nodeType is the taints and capacity that some nodes share. The nodes may differ in names and labels.
type nodeType struct {
	id   int
	node *model.Node
	// allocatable is the capacity less what is reserved. It is nil if the node states no capacity.
	allocatable map[corev1.ResourceName]int64
	// machine is what the instance type implies. hasMachine is false if it may not be relied on.
	machine    instancetype.Limits
	hasMachine bool
	// blocking are the NoSchedule and NoExecute taints.
	blocking []blockingTaint
}

type blockingTaint struct {
	model.Taint
	transient bool
}

// NewCluster prepares an inventory, which must not change afterwards.
func NewCluster(inv *model.Inventory) *Cluster {
	byName := func(a, b *model.Node) int { return strings.Compare(a.Name, b.Name) }
	c := &Cluster{
		Inventory:       inv,
		nodes:           slices.SortedStableFunc(slices.Values(inv.Nodes), byName),
		byName:          map[string]int{},
		byHostname:      map[string][]int{},
		statedResources: map[corev1.ResourceName]bool{},
		grouped:         true,
	}
	types := map[string]*nodeType{}
	for i, node := range c.nodes {
		signature := nodeTypeSignature(i, node)
		if types[signature] == nil {
			types[signature] = newNodeType(len(types), node)
			c.types = append(c.types, types[signature])
		}
		c.typeByIndex = append(c.typeByIndex, types[signature])
		c.index(i, node)
	}
	c.indexTypes()
	c.allNodes = sync.OnceValue(c.newSetOfAll)
	return c
}

// NewUngroupedCluster is like NewCluster, but checks every node alone. Tests compare the two.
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
	c.hasFargate = c.hasFargate || node.IsFargate()
	c.hasDaemonSetLabels = c.hasDaemonSetLabels || len(node.DaemonSetLabels) > 0
	for name := range node.Capacity {
		c.statedResources[name] = true
	}
	_, openOS := node.Choices[corev1.LabelOSStable]
	c.mixedOS = c.mixedOS || openOS || node.Labels[corev1.LabelOSStable] != c.nodes[0].Labels[corev1.LabelOSStable]
}

func nodeTypeSignature(index int, node *model.Node) string {
	if node.Pool {
		return strconv.Itoa(index)
	}
	parts := []string{strconv.FormatBool(node.Unschedulable), strconv.FormatBool(node.Dumped),
		strconv.FormatBool(node.Capacity == nil), strconv.FormatBool(node.IsFargate())}
	if node.Capacity == nil {
		machine, _ := machineLimits(node)
		parts = append(parts, fmt.Sprint(machine.NoGPU, machine.CPU, machine.Memory))
	}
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

func newNodeType(id int, node *model.Node) *nodeType {
	k := &nodeType{id: id, node: node}
	k.machine, k.hasMachine = machineLimits(node)
	if node.Capacity != nil {
		k.allocatable = map[corev1.ResourceName]int64{}
		for name := range node.Capacity {
			k.allocatable[name] = Allocatable(node, name)
		}
	}
	for _, taint := range node.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule {
			k.blocking = append(k.blocking, blockingTaint{taint, taint.Transient()})
		}
	}
	return k
}

// NodeTypes divides the nodes by their taints and capacity. Each pool is a type by itself. The result must
// not be changed.
func (c *Cluster) NodeTypes() [][]*model.Node { return c.nodesByType }

// indexTypes lists the nodes of each type.
func (c *Cluster) indexTypes() {
	c.nodesByType = make([][]*model.Node, len(c.types))
	c.typeIDs = make(map[*model.Node]int, len(c.nodes))
	for i, node := range c.nodes {
		id := c.typeByIndex[i].id
		c.nodesByType[id] = append(c.nodesByType[id], node)
		c.typeIDs[node] = id
	}
}

// NodeTypeOf returns the index of a node's type in NodeTypes.
func (c *Cluster) NodeTypeOf(node *model.Node) int { return c.typeIDs[node] }

// HasTaintFor reports whether a toleration matches a taint of any node.
func (c *Cluster) HasTaintFor(toleration corev1.Toleration) bool {
	return slices.ContainsFunc(c.types, func(k *nodeType) bool {
		return slices.ContainsFunc(k.node.Taints, func(taint model.Taint) bool {
			return Tolerates(toleration, taint.Taint)
		})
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

// cache builds the value for each key once. It is safe for concurrent use.
type cache[T any] struct{ values sync.Map }

func (c *cache[T]) get(key string, build func() T) T {
	value, found := c.values.Load(key)
	if !found {
		value, _ = c.values.LoadOrStore(key, sync.OnceValue(build))
	}
	once, _ := value.(func() T)
	return once()
}

// A Scope is a cluster with the objects of the targets that are checked together. It is safe for concurrent use.
type Scope struct {
	*Cluster
	chain       *admission.Chain
	storage     *storage
	objects     *model.Resources
	autoscalers autoscalers
	hookScopes  cache[*Scope]
}

// Scope returns the cluster with some declared objects added to the inventory's own. They may be nil.
func (c *Cluster) Scope(declared *model.Resources) *Scope {
	all := &model.Resources{}
	all.Append(&c.Inventory.Resources)
	if declared != nil {
		all.Append(declared)
	}
	return c.newScope(all)
}

func (c *Cluster) newScope(all *model.Resources) *Scope {
	return &Scope{
		Cluster:     c,
		chain:       admission.NewChain(c.Inventory, all),
		storage:     newStorage(c.Inventory, all),
		objects:     all,
		autoscalers: newAutoscalers(all),
	}
}
