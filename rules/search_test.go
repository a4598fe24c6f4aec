package rules_test

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
)

// A search places a random template's pods one by one, by the scheduler's filters, in every order.
type search struct {
	spec  corev1.PodSpec
	nodes []*model.Node
	pods  []int
	seen  map[string]bool
}

func newSearch(t *model.Template, nodes []*model.Node) *search {
	s := &search{spec: t.Spec, nodes: nodes, pods: make([]int, len(nodes)), seen: map[string]bool{}}
	s.spec.Tolerations = admission.NewChain(&model.Inventory{}, &model.Resources{}).Admit(t).Tolerations
	return s
}

// places reports whether some order places that many more pods.
func (s *search) places(more int) bool {
	state := fmt.Sprint(s.pods)
	if more == 0 || s.seen[state] {
		return more == 0
	}
	s.seen[state] = true
	for i := range s.nodes {
		if !s.admits(i) {
			continue
		}
		s.pods[i]++
		found := s.places(more - 1)
		s.pods[i]--
		if found {
			return true
		}
	}
	return false
}

func (s *search) selects(node *model.Node) bool {
	matches, _ := nodeaffinity.NewRequiredNodeAffinity(s.spec.NodeSelector,
		s.spec.Affinity).Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}})
	return matches
}

func (s *search) tolerates(node *model.Node) bool {
	return len(node.Taints) == 0 ||
		schedulinghelpers.TolerationsTolerateTaint(klog.Logger{}, s.spec.Tolerations, &node.Taints[0].Taint, false)
}

// byDomain counts the pods for each value of a key, over the nodes that count.
func (s *search) byDomain(key string, counts func(*model.Node) bool) map[string]int {
	pods := map[string]int{}
	for i, node := range s.nodes {
		if value, labelled := node.Labels[key]; labelled && counts(node) {
			pods[value] += s.pods[i]
		}
	}
	return pods
}

func (s *search) admits(i int) bool {
	node := s.nodes[i]
	c := s.spec.Containers[0]
	full := node.Capacity != nil && int64(s.pods[i]+1)*c.Resources.Requests.Cpu().Value() > node.Capacity.Cpu().Value()
	if !s.selects(node) || !s.tolerates(node) || full || len(c.Ports) > 0 && s.pods[i] > 0 {
		return false
	}
	everyNode := func(*model.Node) bool { return true }
	if anti := s.spec.Affinity.PodAntiAffinity; anti != nil {
		key := anti.RequiredDuringSchedulingIgnoredDuringExecution[0].TopologyKey
		if s.byDomain(key, everyNode)[node.Labels[key]] > 0 {
			return false
		}
	}
	if affinity := s.spec.Affinity.PodAffinity; affinity != nil {
		key := affinity.RequiredDuringSchedulingIgnoredDuringExecution[0].TopologyKey
		if node.Labels[key] == "" || slices.Max(s.pods) > 0 && s.byDomain(key, everyNode)[node.Labels[key]] == 0 {
			return false
		}
	}
	return !slices.ContainsFunc(s.spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
		return !s.spreads(node, c)
	})
}

func (s *search) spreads(node *model.Node, c corev1.TopologySpreadConstraint) bool {
	hasKeys := func(n *model.Node) bool {
		return !slices.ContainsFunc(s.spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
			return n.Labels[c.TopologyKey] == ""
		})
	}
	if !hasKeys(node) {
		return false
	}
	// The random templates set a policy only to the value that is not its default.
	pods := s.byDomain(c.TopologyKey, func(n *model.Node) bool {
		return hasKeys(n) && (c.NodeAffinityPolicy != nil || s.selects(n)) &&
			(c.NodeTaintsPolicy == nil || s.tolerates(n))
	})
	emptiest := slices.Min(slices.Collect(maps.Values(pods)))
	if c.MinDomains != nil && len(pods) < int(*c.MinDomains) {
		emptiest = 0
	}
	return pods[node.Labels[c.TopologyKey]]+1-emptiest <= int(c.MaxSkew)
}
