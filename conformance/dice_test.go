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

// dice make the random objects of one cluster.
type dice struct {
	*rand.Rand
	// prefix sets the cluster's names apart from those of the others.
	prefix string
	nodes  []string
}

func newDice(cluster int) *dice {
	return &dice{Rand: rand.New(rand.NewPCG(*seed, uint64(cluster))), prefix: fmt.Sprintf("c%d-", cluster)}
}

func (d *dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d *dice, options ...T) T { return options[d.IntN(len(options))] }

// sometimes returns one of the options with some chance, and else the zero value.
func sometimes[T any](d *dice, percent int, options ...T) (value T) {
	if d.chance(percent) {
		value = pick(d, options...)
	}
	return value
}

// upTo makes from none to some items.
func upTo[T any](d *dice, most int, item func() T) []T {
	var items []T
	for range d.IntN(most + 1) {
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

func (d *dice) label() (key, value string) {
	label := pick(d, nodeLabels...)
	return label.key, pick(d, label.values...)
}

func (d *dice) taint() corev1.Taint {
	return corev1.Taint{
		Key:    pick(d, "dedicated", "dedicated", "nvidia.com/gpu", "node-role.kubernetes.io/control-plane", corev1.TaintNodeMemoryPressure),
		Value:  pick(d, "", "db"),
		Effect: pick(d, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute, corev1.TaintEffectPreferNoSchedule),
	}
}

func (d *dice) toleration() corev1.Toleration {
	taint := d.taint()
	if d.chance(60) {
		return corev1.Toleration{Key: sometimes(d, 85, taint.Key), Operator: corev1.TolerationOpExists, Effect: sometimes(d, 40, taint.Effect)}
	}
	return corev1.Toleration{Key: taint.Key, Operator: sometimes(d, 50, corev1.TolerationOpEqual), Value: taint.Value, Effect: sometimes(d, 60, taint.Effect)}
}

// makeNodes makes a few nodes, each with the capacity that the function gives.
func (d *dice) makeNodes(capacity func() corev1.ResourceList) []object {
	var nodes []object
	for i := range 2 + d.IntN(6) {
		name := fmt.Sprintf("%sn%d", d.prefix, i)
		node := &corev1.Node{TypeMeta: typed("v1", "Node"), ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{host: name}}}
		for _, label := range nodeLabels {
			if d.chance(label.percent) {
				node.Labels[label.key] = pick(d, label.values...)
			}
		}
		if d.chance(25) {
			node.Spec.Taints = append(node.Spec.Taints, d.taint())
		}
		node.Spec.Unschedulable = d.chance(6)
		if node.Spec.Unschedulable {
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
		}
		node.Status.Capacity = capacity()
		node.Status.Allocatable = node.Status.Capacity
		nodes = append(nodes, node)
		d.nodes = append(d.nodes, name)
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
	return &corev1.Namespace{TypeMeta: typed("v1", "Namespace"), ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: annotations}}
}
