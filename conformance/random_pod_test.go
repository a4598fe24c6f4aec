//go:build conformance

package conformance

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// slip returns the value, or now and then one that is likely to be refused.
func slip[T any](d *dice, value T, wrong ...T) T {
	if d.IntN(1000) < 6 {
		return pick(d, wrong...)
	}
	return value
}

func (d *dice) singlePod(name string) *corev1.Pod {
	spec := corev1.PodSpec{
		Tolerations:               upTo(d, 3, d.looseToleration),
		HostNetwork:               d.chance(8),
		Affinity:                  d.affinity(name),
		TopologySpreadConstraints: sometimes(d, 25, upTo(d, 2, func() corev1.TopologySpreadConstraint { return d.looseSpread(name) })),
		RuntimeClassName:          sometimes(d, 15, new(d.prefix+"class")),
		Overhead:                  slip(d, nil, amounts("cpu", "250m", "memory", "120Mi"), amounts("cpu", "1")),
		OS:                        slip(d, nil, &corev1.PodOS{Name: "Linux"}, &corev1.PodOS{Name: corev1.Linux}, &corev1.PodOS{Name: corev1.Windows}),
	}
	if key, value := d.label(); d.chance(35) {
		spec.NodeSelector = map[string]string{slip(d, key, "a b", "/x"): slip(d, value, "a b", "-x", "")}
	}
	for i := range 1 + d.IntN(2) {
		spec.Containers = append(spec.Containers, d.container(fmt.Sprint("c", i)))
	}
	for i := range sometimes(d, 25, 1, 2, 3) {
		c := d.container(fmt.Sprint("i", i))
		c.RestartPolicy = sometimes(d, 50, new(corev1.ContainerRestartPolicyAlways))
		spec.InitContainers = append(spec.InitContainers, c)
	}
	if d.chance(15) {
		spec.Resources = &corev1.ResourceRequirements{
			Requests: amounts("cpu", sometimes(d, 50, "2", "5"), "memory", sometimes(d, 30, "3Gi", "6Gi"), "hugepages-2Mi", sometimes(d, 5, "128Mi")),
			Limits:   amounts("cpu", sometimes(d, 40, "3", "6"), "memory", sometimes(d, 30, "6Gi", "9Gi"), slip(d, "hugepages-2Mi", "nvidia.com/gpu"), sometimes(d, 10, "128Mi")),
		}
	}
	return &corev1.Pod{TypeMeta: typed("v1", "Pod"), Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Name: name, Namespace: d.prefix + pick(d, "plain", "plain", "limited", "annotated"), Labels: map[string]string{"app": name, "tier": "x"},
	}}
}

func (d *dice) looseToleration() corev1.Toleration {
	t := d.toleration()
	t.Key = slip(d, t.Key, "", "a=b")
	t.Operator = slip(d, t.Operator, "exists", "In", corev1.TolerationOpExists)
	t.Value = slip(d, t.Value, "a b", "db")
	t.Effect = slip(d, t.Effect, "NO_SCHEDULE")
	t.TolerationSeconds = slip(d, nil, new(int64(60)), new(int64(-1)))
	return t
}

func (d *dice) container(name string) corev1.Container {
	c := corev1.Container{Name: name, Image: "app", Resources: corev1.ResourceRequirements{
		Requests: amounts(
			slip(d, "cpu", "CPU", "gpu", "requests.example.com/x", "kubernetes.io/x"), sometimes(d, 45, slip(d, "100m", "-1", "0", "100u"), "500m", "1930m", "3"),
			"memory", sometimes(d, 35, "64Mi", "1G", "3420Mi", "100m"), "ephemeral-storage", sometimes(d, 8, "1Gi", "30Gi"),
			"nvidia.com/gpu", slip(d, "", "1"), "hugepages-2Mi", slip(d, "", "32Mi")),
		Limits: amounts(
			"cpu", sometimes(d, 20, "2", "3", "3", "5"), "memory", sometimes(d, 20, "4Gi", "4Gi", "2Gi"),
			"nvidia.com/gpu", sometimes(d, 8, "1", "2", slip(d, "0", "500m")), slip(d, "hugepages-2Mi", "hugepages-x"), sometimes(d, 6, "32Mi", "128Mi", slip(d, "2Mi", "3Mi"))),
	}}
	c.Ports = sometimes(d, 25, upTo(d, 2, func() corev1.ContainerPort {
		return corev1.ContainerPort{
			ContainerPort: pick[int32](d, 80, 443, 8080), HostPort: sometimes(d, 40, 80, 443, slip[int32](d, 8080, 70000)),
			Protocol: sometimes(d, 30, corev1.ProtocolTCP, corev1.ProtocolUDP), HostIP: sometimes(d, 15, "0.0.0.0", "127.0.0.1"),
		}
	}))
	return c
}

func (d *dice) affinity(name string) *corev1.Affinity {
	a := &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{}}
	if d.chance(40) {
		terms := append(upTo(d, 1, d.nodeTerm), d.nodeTerm())
		a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: slip(d, terms, nil)}
	}
	if key, value := d.label(); d.chance(15) {
		a.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.PreferredSchedulingTerm{{
			Weight: slip[int32](d, 50, 0, 101),
			Preference: corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
				{Key: key, Operator: slip(d, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpExists), Values: []string{value}},
			}},
		}}
	}
	if d.chance(12) {
		a.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{d.podTerm(name)}}
	}
	if d.chance(20) {
		term := d.podTerm(name)
		term.Namespaces = slip(d, nil, []string{"No"})
		term.MismatchLabelKeys = sometimes(d, 20, []string{"tier"}, []string{"app"}, []string{"absent"})
		a.PodAntiAffinity = pick(d,
			&corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{term}},
			&corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{Weight: slip[int32](d, 1, 0), PodAffinityTerm: term}}})
	}
	return a
}

func (d *dice) nodeTerm() corev1.NodeSelectorTerm {
	term := corev1.NodeSelectorTerm{MatchExpressions: upTo(d, 2, func() corev1.NodeSelectorRequirement {
		key, value := d.label()
		e := corev1.NodeSelectorRequirement{Key: slip(d, key, ""), Operator: pick[corev1.NodeSelectorOperator](d, "In", "In", "NotIn", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")}
		if e.Operator != "Exists" && e.Operator != "DoesNotExist" {
			e.Values = []string{slip(d, value, "a b", "-1")}
		}
		e.Operator = slip(d, e.Operator, "Equals", "")
		e.Values = slip(d, e.Values, nil, []string{"1", "2"})
		return e
	})}
	term.MatchFields = sometimes(d, 45, upTo(d, 2, func() corev1.NodeSelectorRequirement {
		name := pick(d, pick(d, d.nodes...), pick(d, d.nodes...), "no-such-node")
		return corev1.NodeSelectorRequirement{
			Key: slip(d, "metadata.name", "name"), Operator: slip(d, pick[corev1.NodeSelectorOperator](d, "In", "In", "NotIn"), "Exists"),
			Values: slip(d, []string{name}, d.nodes, []string{"No"}),
		}
	}))
	return term
}

func (d *dice) looseSelector(name string) *metav1.LabelSelector {
	expression := func(operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "app", Operator: operator, Values: values}}}
	}
	return slip(d, pick(d, ownPods(name), expression("In", name, "other")), ownPods("a b"), expression("In"), expression("Gt", "1"), expression("Exists", "x"))
}

func (d *dice) podTerm(name string) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{
		TopologyKey: slip(d, pick(d, host, zone, "rack", "absent"), "", "a b"), LabelSelector: d.looseSelector(name),
		MatchLabelKeys: sometimes(d, 25, []string{"tier"}, []string{"tier"}, []string{"app"}, []string{"absent"}),
	}
}

func (d *dice) looseSpread(name string) corev1.TopologySpreadConstraint {
	c := d.spread(name, pick(d, host, zone, "rack", "absent"))
	c.MaxSkew = slip(d, c.MaxSkew, 0, -1)
	c.TopologyKey = slip(d, c.TopologyKey, "", "a b")
	c.WhenUnsatisfiable = slip(d, c.WhenUnsatisfiable, "", corev1.ScheduleAnyway)
	c.MinDomains = slip(d, c.MinDomains, new(int32(0)), new(int32(2)))
	c.NodeTaintsPolicy = slip(d, c.NodeTaintsPolicy, new(corev1.NodeInclusionPolicy("honor")))
	c.LabelSelector = sometimes(d, 90, d.looseSelector(name))
	c.MatchLabelKeys = sometimes(d, 25, []string{"tier"}, []string{"tier"}, []string{"app"}, []string{"absent"})
	return c
}
