package workloads

import (
	"encoding/binary"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An interner keeps one copy of each value that templates repeat. Even a small Go map allocates space for eight
// entries, so without this the requests and selectors would be half of a large run's memory.
type interner[T any] struct {
	mu     sync.Mutex
	values map[string]T
}

// intern returns the first value that was decoded from an equal tree.
func (in *interner[T]) intern(tree *yamldoc.Node, value T) T {
	if tree.IsEmpty() {
		return value
	}
	return in.internByKey(appendIdentity(make([]byte, 0, 128), tree), value)
}

func (in *interner[T]) internByKey(key []byte, value T) T {
	in.mu.Lock()
	defer in.mu.Unlock()
	if first, ok := in.values[string(key)]; ok {
		return first
	}
	if in.values == nil {
		in.values = map[string]T{}
	}
	in.values[string(key)] = value
	return value
}

// appendIdentity appends an encoding of the tree. Different trees have different encodings.
func appendIdentity(key []byte, n *yamldoc.Node) []byte {
	key = append(key, byte(n.Kind))
	key = binary.AppendUvarint(key, uint64(len(n.Text)))
	key = append(key, n.Text...)
	key = binary.AppendUvarint(key, uint64(len(n.Content)))
	for _, child := range n.Content {
		key = appendIdentity(key, child)
	}
	return key
}

// internedValues holds an interner for each large part of a template.
type internedValues struct {
	selectors   interner[map[string]string]
	quantities  interner[corev1.ResourceList]
	affinities  interner[*corev1.Affinity]
	tolerations interner[[]corev1.Toleration]
	paths       interner[yamldoc.Path]
}

func (in *internedValues) internPath(path yamldoc.Path) yamldoc.Path {
	if len(path) == 0 {
		return path
	}
	key := make([]byte, 0, 64)
	for _, step := range path {
		key = append(key, step.Key...)
		key = append(key, 0)
		key = binary.AppendUvarint(key, uint64(step.Index))
	}
	return in.paths.internByKey(key, path)
}

// internSpec replaces the large parts of a newly decoded spec with the equal copies that other templates hold.
func (in *internedValues) internSpec(tree *yamldoc.Node, spec *corev1.PodSpec) {
	spec.NodeSelector = in.selectors.intern(tree.Get(nodeSelector), spec.NodeSelector)
	spec.Affinity = in.affinities.intern(tree.Get(affinity), spec.Affinity)
	spec.Tolerations = in.tolerations.intern(tree.Get(tolerations), spec.Tolerations)
	in.internResources(tree.Get(containers), spec.Containers)
	in.internResources(tree.Get(initContainers), spec.InitContainers)
}

func (in *internedValues) internResources(tree *yamldoc.Node, decoded []corev1.Container) {
	for i, container := range tree.Items() {
		amounts := &decoded[i].Resources
		amounts.Requests = in.quantities.intern(container.Get(resources, "requests"), amounts.Requests)
		amounts.Limits = in.quantities.intern(container.Get(resources, "limits"), amounts.Limits)
	}
}
