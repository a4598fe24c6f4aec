package placement

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
)

// A NodeSet is some of one cluster's nodes and pools.
type NodeSet struct {
	cluster *Cluster
	bitmap  []uint64
	// key caches Key for a set that many placements share.
	key string
}

// Set returns the nodes of the groups, which must belong to one placement.
func (c *Cluster) Set(groups ...Group) NodeSet {
	s := NodeSet{cluster: c, bitmap: make([]uint64, (len(c.nodes)+63)/64)}
	for _, g := range groups {
		if g.bitmap == nil {
			s.add(g.members)
			continue
		}
		// An excluded node is in a group of its own, which may have been added already.
		kept := slices.DeleteFunc(slices.Clone(g.excluded), s.has)
		for i, word := range g.bitmap {
			s.bitmap[i] |= word
		}
		for _, i := range kept {
			s.bitmap[i/64] &^= 1 << (i % 64)
		}
	}
	return s
}

// AllNodes returns every node and pool.
func (c *Cluster) AllNodes() NodeSet { return c.allNodes() }

func (c *Cluster) newSetOfAll() NodeSet {
	all := c.Set()
	for i := range c.nodes {
		all.add([]int{i})
	}
	all.key = all.Key()
	return all
}

func (s NodeSet) add(indexes []int) {
	for _, i := range indexes {
		s.bitmap[i/64] |= 1 << (i % 64)
	}
}

func (s NodeSet) has(i int) bool { return s.bitmap[i/64]&(1<<(i%64)) != 0 }

// Len is the number of entries. A pool counts once.
func (s NodeSet) Len() int {
	n := 0
	for _, word := range s.bitmap {
		n += bits.OnesCount64(word)
	}
	return n
}

// All yields the nodes in the order of their names.
func (s NodeSet) All() iter.Seq[*model.Node] {
	return func(yield func(*model.Node) bool) {
		for i, word := range s.bitmap {
			for ; word != 0; word &= word - 1 {
				if !yield(s.cluster.nodes[i*64+bits.TrailingZeros64(word)]) {
					return
				}
			}
		}
	}
}

// First returns the node that comes first by name, or nil if the set is empty.
func (s NodeSet) First() *model.Node {
	for node := range s.All() {
		return node
	}
	return nil
}

// Names returns the sorted names. Equal sets share the list, so it must not be changed.
func (s NodeSet) Names() []string {
	return s.cluster.names.get(s.Key(), func() []string {
		names := make([]string, 0, s.Len())
		for node := range s.All() {
			names = append(names, node.Name)
		}
		return names
	})
}

// Key is the same text for equal sets, and for no others.
func (s NodeSet) Key() string {
	if s.key != "" {
		return s.key
	}
	key := make([]byte, 0, 8*len(s.bitmap))
	for _, word := range s.bitmap {
		key = binary.BigEndian.AppendUint64(key, word)
	}
	return string(key)
}

// Within reports whether the other set has every node of this one.
func (s NodeSet) Within(other NodeSet) bool {
	for i, word := range s.bitmap {
		if word&^other.bitmap[i] != 0 {
			return false
		}
	}
	return true
}

// Filter returns the nodes that pass a test.
func (s NodeSet) Filter(keep func(*model.Node) bool) NodeSet {
	kept := s.cluster.Set()
	for i, node := range s.cluster.nodes {
		if s.has(i) && keep(node) {
			kept.add([]int{i})
		}
	}
	return kept
}

// And returns the nodes that are in both sets.
func (s NodeSet) And(other NodeSet) NodeSet {
	return s.combine(other, func(a, b uint64) uint64 { return a & b })
}

// Or returns the nodes that are in either set.
func (s NodeSet) Or(other NodeSet) NodeSet {
	return s.combine(other, func(a, b uint64) uint64 { return a | b })
}

// Intersects reports whether some node is in both sets.
func (s NodeSet) Intersects(other NodeSet) bool {
	for i, word := range s.bitmap {
		if word&other.bitmap[i] != 0 {
			return true
		}
	}
	return false
}

// Without returns the nodes that are not in the other set.
func (s NodeSet) Without(other NodeSet) NodeSet {
	return s.combine(other, func(a, b uint64) uint64 { return a &^ b })
}

// WithoutPools returns the nodes that surely exist.
func (s NodeSet) WithoutPools() NodeSet {
	return s.Filter(func(node *model.Node) bool { return !node.Pool })
}

func (s NodeSet) combine(other NodeSet, op func(a, b uint64) uint64) NodeSet {
	bitmap := make([]uint64, len(s.bitmap))
	for i := range bitmap {
		bitmap[i] = op(s.bitmap[i], other.bitmap[i])
	}
	return NodeSet{cluster: s.cluster, bitmap: bitmap}
}
