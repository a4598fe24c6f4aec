package rules_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/catalog"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/rules"
)

// draw makes random inventories and templates from a few words, so that they often meet.
type draw struct{ *rapid.T }

func oneOf[T any](d draw, options ...T) T { return rapid.SampledFrom(options).Draw(d.T, "option") }

func (d draw) oneIn(n int) bool { return rapid.IntRange(1, n).Draw(d.T, "chance") == n }

func several[T any](d draw, least, most int, item func(i int) T) []T {
	items := make([]T, rapid.IntRange(least, most).Draw(d.T, "count"))
	for i := range items {
		items[i] = item(i)
	}
	return items
}

func (d draw) value() string { return oneOf(d, "1", "2", "3") }

func (d draw) taint() corev1.Taint {
	return corev1.Taint{Key: oneOf(d, "team", "spot", corev1.TaintNodeNotReady), Value: oneOf(d, "a", "b"),
		Effect: oneOf(d, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute)}
}

func (d draw) toleration() corev1.Toleration {
	taint := d.taint()
	if d.oneIn(3) {
		return corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpExists}
	}
	return corev1.Toleration{Key: taint.Key, Value: taint.Value, Effect: taint.Effect}
}

func cpu(n int64) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: *resource.NewQuantity(n, resource.DecimalSI)}
}

func (d draw) node(i int) *model.Node {
	name := fmt.Sprint("n", i)
	node := &model.Node{Name: name, MaxNodes: 1, Labels: map[string]string{hostname: name},
		Capacity: oneOf(d, nil, cpu(4), cpu(4), cpu(2))}
	for _, key := range []string{"zone", "rack"} {
		if !d.oneIn(8) {
			node.Labels[key] = d.value()
		}
	}
	if d.oneIn(3) {
		node.Taints = []model.Taint{{Taint: d.taint()}}
	}
	return node
}

func (d draw) nodes() []*model.Node { return several(d, 1, 8, d.node) }

func (d draw) expression(int) corev1.NodeSelectorRequirement {
	e := corev1.NodeSelectorRequirement{Key: oneOf(d, "zone", "rack"),
		Operator: oneOf[corev1.NodeSelectorOperator](d, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")}
	if e.Operator != "Exists" && e.Operator != "DoesNotExist" {
		e.Values = []string{d.value()}
	}
	return e
}

// A trait is something that a property may want left out of a template.
type trait uint8

const (
	withNames trait = 1 << iota
	withSpread
	withEverything = withNames | withSpread
)

func (d draw) nodeAffinity(traits trait) *corev1.NodeAffinity {
	terms := several(d, 1, 2, func(int) corev1.NodeSelectorTerm {
		term := corev1.NodeSelectorTerm{MatchExpressions: several(d, 1, 2, d.expression)}
		if traits&withNames != 0 && d.oneIn(2) {
			named := corev1.NodeSelectorRequirement{Key: oneOf(d, hostname, "metadata.name"),
				Operator: oneOf[corev1.NodeSelectorOperator](d, "In", "NotIn"), Values: []string{"n" + d.value()}}
			if named.Key == hostname {
				term.MatchExpressions[0] = named
			} else {
				term.MatchFields = append(term.MatchFields, named)
			}
		}
		return term
	})
	selector := &corev1.NodeSelector{NodeSelectorTerms: terms}
	return &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: selector}
}

func (d draw) template(name string, traits trait) *model.Template {
	own := &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
	terms := func() []corev1.PodAffinityTerm {
		return []corev1.PodAffinityTerm{{TopologyKey: oneOf(d, hostname, "zone", "rack"), LabelSelector: own}}
	}
	spec := corev1.PodSpec{
		Tolerations: several(d, 0, 2, func(int) corev1.Toleration { return d.toleration() }),
		Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: oneOf(d, nil, cpu(1),
			cpu(3))}}},
		Affinity: &corev1.Affinity{},
	}
	if d.oneIn(5) {
		spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: 80}}
	}
	if d.oneIn(4) {
		spec.NodeSelector = map[string]string{"zone": d.value()}
	}
	if d.oneIn(3) {
		spec.Affinity.NodeAffinity = d.nodeAffinity(traits)
	}
	if d.oneIn(3) {
		spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms()}
	}
	if d.oneIn(8) {
		spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms()}
	}
	for _, key := range []string{hostname, "zone", "rack"} {
		if traits&withSpread != 0 && d.oneIn(3) {
			spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
				TopologyKey: key, MaxSkew: oneOf[int32](d, 1, 2), WhenUnsatisfiable: corev1.DoNotSchedule,
				LabelSelector: own, MinDomains: oneOf(d, nil, nil, new(int32(3))),
				NodeTaintsPolicy:   oneOf(d, nil, new(corev1.NodeInclusionPolicyHonor)),
				NodeAffinityPolicy: oneOf(d, nil, new(corev1.NodeInclusionPolicyIgnore)),
			})
		}
	}
	t := newTemplate(name, spec)
	t.Controller = oneOf(d, model.Deployment, model.StatefulSet, model.DaemonSet)
	t.Replicas = rapid.IntRange(1, 7).Draw(d.T, "replicas")
	return t
}

func newTemplate(name string, spec corev1.PodSpec) *model.Template {
	return &model.Template{
		Object: &model.Object{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "default", Name: name},
		Labels: map[string]string{"app": name}, Spec: spec, Controller: model.Deployment, Replicas: 1,
		Rollout: &model.Rollout{MaxSurge: intstr.FromString("25%"), MaxUnavailable: intstr.FromString("25%")},
		Tree:    func() *yamldoc.Node { return nil },
	}
}

func (d draw) templates() []*model.Template {
	return several(d, 1, 4, func(i int) *model.Template { return d.template(fmt.Sprint("w", i), withEverything) })
}

func findingsOf(cluster *placement.Cluster, templates ...*model.Template) []model.Finding {
	scope := cluster.Scope(nil)
	placements := make([]*placement.Placement, len(templates))
	for i, t := range templates {
		placements[i] = scope.Place(t)
	}
	declared := catalog.New(cluster.Inventory, []*model.Target{{Templates: templates}}, catalog.NotComplete)
	view := declared.View(func(*model.Target) bool { return false })
	return rules.Check(placements, view, func(string) bool { return true })
}

func clusterOf(nodes ...*model.Node) *placement.Cluster {
	return placement.NewCluster(&model.Inventory{Nodes: nodes})
}
