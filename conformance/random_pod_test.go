//go:build conformance

package conformance

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// rarelyWrong returns the value, or now and then one that is likely to be refused.
func rarelyWrong[T any](g *generator, value T, wrong ...T) T {
	if g.IntN(1000) < 6 {
		return pick(g, wrong...)
	}
	return value
}

func (g *generator) singlePod(name string) *corev1.Pod {
	spec := corev1.PodSpec{
		Tolerations: upTo(g, 3, g.looseToleration),
		HostNetwork: g.chance(8),
		Affinity:    g.affinity(name),
		TopologySpreadConstraints: sometimes(g, 25, upTo(g, 2, func() corev1.TopologySpreadConstraint {
			return g.looseSpread(name)
		})),
		RuntimeClassName: sometimes(g, 15, new(g.prefix+"class")),
		Overhead:         rarelyWrong(g, nil, amounts("cpu", "250m", "memory", "120Mi"), amounts("cpu", "1")),
		OS: rarelyWrong(g, nil, &corev1.PodOS{Name: "Linux"},
			&corev1.PodOS{Name: corev1.Linux}, &corev1.PodOS{Name: corev1.Windows}),
	}
	if key, value := g.label(); g.chance(35) {
		spec.NodeSelector = map[string]string{rarelyWrong(g, key, "a b", "/x"): rarelyWrong(g, value, "a b", "-x", "")}
	}
	for i := range 1 + g.IntN(2) {
		spec.Containers = append(spec.Containers, g.container(fmt.Sprint("c", i)))
	}
	for i := range sometimes(g, 25, 1, 2, 3) {
		c := g.container(fmt.Sprint("i", i))
		c.RestartPolicy = sometimes(g, 50, new(corev1.ContainerRestartPolicyAlways))
		spec.InitContainers = append(spec.InitContainers, c)
	}
	if g.chance(15) {
		spec.Resources = &corev1.ResourceRequirements{
			Requests: amounts("cpu", sometimes(g, 50, "2", "5"), "memory", sometimes(g, 30, "3Gi", "6Gi"),
				"hugepages-2Mi", sometimes(g, 5, "128Mi")),
			Limits: amounts("cpu", sometimes(g, 40, "3", "6"), "memory", sometimes(g, 30, "6Gi", "9Gi"),
				rarelyWrong(g, "hugepages-2Mi", "nvidia.com/gpu"), sometimes(g, 10, "128Mi")),
		}
	}
	return &corev1.Pod{TypeMeta: typed("v1", "Pod"), Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Name: name, Namespace: g.prefix + pick(g, "plain", "plain", "limited", "annotated"),
		Labels: map[string]string{"app": name, "tier": "x"},
	}}
}

func (g *generator) looseToleration() corev1.Toleration {
	t := g.toleration()
	t.Key = rarelyWrong(g, t.Key, "", "a=b")
	t.Operator = rarelyWrong(g, t.Operator, "exists", "In", corev1.TolerationOpExists)
	t.Value = rarelyWrong(g, t.Value, "a b", "db")
	t.Effect = rarelyWrong(g, t.Effect, "NO_SCHEDULE")
	t.TolerationSeconds = rarelyWrong(g, nil, new(int64(60)), new(int64(-1)))
	return t
}

func (g *generator) container(name string) corev1.Container {
	c := corev1.Container{Name: name, Image: "app", Resources: corev1.ResourceRequirements{
		Requests: amounts(
			rarelyWrong(g, "cpu", "CPU", "gpu", "requests.example.com/x", "kubernetes.io/x"),
			sometimes(g, 45, rarelyWrong(g, "100m", "-1", "0", "100u"), "500m", "1930m", "3"),
			"memory", sometimes(g, 35, "64Mi", "1G", "3420Mi", "100m"), "ephemeral-storage",
			sometimes(g, 8, "1Gi", "30Gi"),
			"nvidia.com/gpu", rarelyWrong(g, "", "1"), "hugepages-2Mi", rarelyWrong(g, "", "32Mi")),
		Limits: amounts(
			"cpu", sometimes(g, 20, "2", "3", "3", "5"), "memory", sometimes(g, 20, "4Gi", "4Gi", "2Gi"),
			"nvidia.com/gpu", sometimes(g, 8, "1", "2", rarelyWrong(g, "0", "500m")), rarelyWrong(g, "hugepages-2Mi",
				"hugepages-x"), sometimes(g, 6, "32Mi", "128Mi", rarelyWrong(g, "2Mi", "3Mi"))),
	}}
	c.Ports = sometimes(g, 25, upTo(g, 2, func() corev1.ContainerPort {
		return corev1.ContainerPort{
			ContainerPort: pick[int32](g, 80, 443, 8080),
			HostPort:      sometimes(g, 40, 80, 443, rarelyWrong[int32](g, 8080, 70000)),
			Protocol:      sometimes(g, 30, corev1.ProtocolTCP, corev1.ProtocolUDP),
			HostIP:        sometimes(g, 15, "0.0.0.0", "127.0.0.1"),
		}
	}))
	return c
}

func (g *generator) affinity(name string) *corev1.Affinity {
	a := &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{}}
	if g.chance(40) {
		terms := append(upTo(g, 1, g.nodeTerm), g.nodeTerm())
		selector := &corev1.NodeSelector{NodeSelectorTerms: rarelyWrong(g, terms, nil)}
		a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = selector
	}
	if key, value := g.label(); g.chance(15) {
		a.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.PreferredSchedulingTerm{{
			Weight: rarelyWrong[int32](g, 50, 0, 101),
			Preference: corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
				{Key: key, Operator: rarelyWrong(g, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpExists),
					Values: []string{value}},
			}},
		}}
	}
	if g.chance(12) {
		a.PodAffinity = &corev1.PodAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{g.podTerm(name)},
		}
	}
	if g.chance(20) {
		term := g.podTerm(name)
		term.Namespaces = rarelyWrong(g, nil, []string{"No"})
		term.MismatchLabelKeys = sometimes(g, 20, []string{"tier"}, []string{"app"}, []string{"absent"})
		a.PodAntiAffinity = pick(g,
			&corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{term}},
			&corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
				{Weight: rarelyWrong[int32](g, 1, 0), PodAffinityTerm: term},
			}})
	}
	return a
}

func (g *generator) nodeTerm() corev1.NodeSelectorTerm {
	term := corev1.NodeSelectorTerm{MatchExpressions: upTo(g, 2, func() corev1.NodeSelectorRequirement {
		key, value := g.label()
		e := corev1.NodeSelectorRequirement{Key: rarelyWrong(g, key, ""),
			Operator: pick[corev1.NodeSelectorOperator](g, "In", "In", "NotIn", "NotIn", "Exists", "DoesNotExist",
				"Gt", "Lt")}
		if e.Operator != "Exists" && e.Operator != "DoesNotExist" {
			e.Values = []string{rarelyWrong(g, value, "a b", "-1")}
		}
		e.Operator = rarelyWrong(g, e.Operator, "Equals", "")
		e.Values = rarelyWrong(g, e.Values, nil, []string{"1", "2"})
		return e
	})}
	term.MatchFields = sometimes(g, 45, upTo(g, 2, func() corev1.NodeSelectorRequirement {
		name := pick(g, pick(g, g.nodes...), pick(g, g.nodes...), "no-such-node")
		return corev1.NodeSelectorRequirement{
			Key:      rarelyWrong(g, "metadata.name", "name"),
			Operator: rarelyWrong(g, pick[corev1.NodeSelectorOperator](g, "In", "In", "NotIn"), "Exists"),
			Values:   rarelyWrong(g, []string{name}, g.nodes, []string{"No"}),
		}
	}))
	return term
}

func (g *generator) looseSelector(name string) *metav1.LabelSelector {
	expression := func(operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "app",
			Operator: operator, Values: values}}}
	}
	return rarelyWrong(g, pick(g, ownPods(name), expression("In", name, "other")), ownPods("a b"), expression("In"),
		expression("Gt", "1"), expression("Exists", "x"))
}

func (g *generator) podTerm(name string) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{
		TopologyKey:    rarelyWrong(g, pick(g, host, zone, "rack", "absent"), "", "a b"),
		LabelSelector:  g.looseSelector(name),
		MatchLabelKeys: sometimes(g, 25, []string{"tier"}, []string{"tier"}, []string{"app"}, []string{"absent"}),
	}
}

func (g *generator) looseSpread(name string) corev1.TopologySpreadConstraint {
	c := g.spread(name, pick(g, host, zone, "rack", "absent"))
	c.MaxSkew = rarelyWrong(g, c.MaxSkew, 0, -1)
	c.TopologyKey = rarelyWrong(g, c.TopologyKey, "", "a b")
	c.WhenUnsatisfiable = rarelyWrong(g, c.WhenUnsatisfiable, "", corev1.ScheduleAnyway)
	c.MinDomains = rarelyWrong(g, c.MinDomains, new(int32(0)), new(int32(2)))
	c.NodeTaintsPolicy = rarelyWrong(g, c.NodeTaintsPolicy, new(corev1.NodeInclusionPolicy("honor")))
	c.LabelSelector = sometimes(g, 90, g.looseSelector(name))
	c.MatchLabelKeys = sometimes(g, 25, []string{"tier"}, []string{"tier"}, []string{"app"}, []string{"absent"})
	return c
}
