package workloads

import (
	"encoding/binary"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A pool keeps one copy of each value that templates repeat. A small Go map takes room for eight
// entries, so without it the requests and selectors are half of a large run's memory.
type pool[T any] struct {
	mu     sync.Mutex
	values map[string]T
}

// share returns the first value that was decoded from a tree like this one.
func (p *pool[T]) share(tree *yamldoc.Node, value T) T {
	if tree.IsEmpty() {
		return value
	}
	return p.shareBy(appendIdentity(make([]byte, 0, 128), tree), value)
}

func (p *pool[T]) shareBy(key []byte, value T) T {
	p.mu.Lock()
	defer p.mu.Unlock()
	if first, ok := p.values[string(key)]; ok {
		return first
	}
	if p.values == nil {
		p.values = map[string]T{}
	}
	p.values[string(key)] = value
	return value
}

// appendIdentity writes a tree so that no tree that means something else is written the same.
func appendIdentity(key []byte, n *yamldoc.Node) []byte {
	key = binary.AppendUvarint(append(key, byte(n.Kind)), uint64(len(n.Text)))
	key = binary.AppendUvarint(append(key, n.Text...), uint64(len(n.Content)))
	for _, child := range n.Content {
		key = appendIdentity(key, child)
	}
	return key
}

type pools struct {
	selectors   pool[map[string]string]
	quantities  pool[corev1.ResourceList]
	affinities  pool[*corev1.Affinity]
	tolerations pool[[]corev1.Toleration]
	paths       pool[yamldoc.Path]
}

func (p *pools) sharePath(path yamldoc.Path) yamldoc.Path {
	if len(path) == 0 {
		return path
	}
	key := make([]byte, 0, 64)
	for _, step := range path {
		key = binary.AppendUvarint(append(append(key, step.Key...), 0), uint64(step.Index))
	}
	return p.paths.shareBy(key, path)
}

// share replaces the bulky parts of a freshly decoded spec with the copies that other templates hold.
func (p *pools) share(tree *yamldoc.Node, spec *corev1.PodSpec) {
	spec.NodeSelector = p.selectors.share(tree.Get(nodeSelector), spec.NodeSelector)
	spec.Affinity = p.affinities.share(tree.Get(affinity), spec.Affinity)
	spec.Tolerations = p.tolerations.share(tree.Get(tolerations), spec.Tolerations)
	p.shareResources(tree.Get(containers), spec.Containers)
	p.shareResources(tree.Get(initContainers), spec.InitContainers)
}

func (p *pools) shareResources(tree *yamldoc.Node, decoded []corev1.Container) {
	for i, container := range tree.Items() {
		asked := &decoded[i].Resources
		asked.Requests = p.quantities.share(container.Get(resources, "requests"), asked.Requests)
		asked.Limits = p.quantities.share(container.Get(resources, "limits"), asked.Limits)
	}
}
