//go:build conformance

package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	seed     = flag.Uint64("seed", 1, "seed of the random clusters")
	clusters = flag.Int("clusters", 4, "number of random clusters for each test")
)

const (
	zone = corev1.LabelTopologyZone
	host = corev1.LabelHostname
)

// A generator makes the random objects of one cluster.
type generator struct {
	*rand.Rand
	// prefix sets the cluster's names apart from those of the others.
	prefix string
	nodes  []string
}

func newGenerator(cluster int) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(*seed, uint64(cluster))), prefix: fmt.Sprintf("c%d-", cluster)}
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

// sometimes returns one of the options with some chance, and else the zero value.
func sometimes[T any](g *generator, percent int, options ...T) (value T) {
	if g.chance(percent) {
		value = pick(g, options...)
	}
	return value
}

// upTo makes from none to some items.
func upTo[T any](g *generator, most int, item func() T) []T {
	var items []T
	for range g.IntN(most + 1) {
		items = append(items, item())
	}
	return items
}

var nodeLabels = []struct {
	key     string
	percent int
	values  []string
}{
	{"pool", 90, []string{"web", "db"}},
	{zone, 92, []string{"a", "b", "c"}},
	{"rack", 85, []string{"1", "2", "3", "12"}},
}

func (g *generator) label() (key, value string) {
	label := pick(g, nodeLabels...)
	return label.key, pick(g, label.values...)
}

func (g *generator) taint() corev1.Taint {
	return corev1.Taint{
		Key: pick(g, "dedicated", "dedicated", "nvidia.com/gpu", "node-role.kubernetes.io/control-plane",
			corev1.TaintNodeMemoryPressure),
		Value: pick(g, "", "db"),
		Effect: pick(g, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute,
			corev1.TaintEffectPreferNoSchedule),
	}
}

func (g *generator) toleration() corev1.Toleration {
	taint := g.taint()
	if g.chance(60) {
		return corev1.Toleration{Key: sometimes(g, 85, taint.Key), Operator: corev1.TolerationOpExists,
			Effect: sometimes(g, 40, taint.Effect)}
	}
	return corev1.Toleration{Key: taint.Key, Operator: sometimes(g, 50, corev1.TolerationOpEqual), Value: taint.Value,
		Effect: sometimes(g, 60, taint.Effect)}
}

// makeNodes makes a few nodes, each with the capacity that the function gives.
func (g *generator) makeNodes(capacity func() corev1.ResourceList) []object {
	var nodes []object
	for i := range 2 + g.IntN(6) {
		name := fmt.Sprintf("%sn%d", g.prefix, i)
		node := &corev1.Node{TypeMeta: typed("v1", "Node"),
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{host: name}}}
		for _, label := range nodeLabels {
			if g.chance(label.percent) {
				node.Labels[label.key] = pick(g, label.values...)
			}
		}
		if g.chance(25) {
			node.Spec.Taints = append(node.Spec.Taints, g.taint())
		}
		node.Spec.Unschedulable = g.chance(6)
		if node.Spec.Unschedulable {
			node.Spec.Taints = append(node.Spec.Taints,
				corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
		}
		node.Status.Capacity = capacity()
		node.Status.Allocatable = node.Status.Capacity
		nodes = append(nodes, node)
		g.nodes = append(g.nodes, name)
	}
	return nodes
}

// amounts makes a resource list from names and quantities in turn. An empty quantity is left out.
func amounts(pairs ...string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			list[corev1.ResourceName(pairs[i])] = resource.MustParse(pairs[i+1])
		}
	}
	return list
}

func ownPods(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
}

func namespaceObject(name string, annotations map[string]string) object {
	return &corev1.Namespace{TypeMeta: typed("v1", "Namespace"),
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: annotations}}
}
