//go:build conformance

package conformance

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const podsPerCluster = 100

// TestSinglePods compares the verdict and the scheduler's message for pods that are alone in a cluster.
func TestSinglePods(t *testing.T) {
	for i, setup := range []struct{ name, plugins, settings string }{
		{"with the default plugins", "", ""},
		{
			"with the optional plugins", "ExtendedResourceToleration,PodNodeSelector,PodTolerationRestriction",
			"admission: {extendedResourceToleration: true, podNodeSelector: true, podTolerationRestriction: true}",
		},
	} {
		t.Run(setup.name, func(t *testing.T) {
			plane := startControlPlane(t, setup.plugins)
			counts := map[string]int{}
			for cluster := i; cluster < *clusters; cluster += 2 {
				comparePods(plane, newGenerator(cluster), setup.settings, counts)
			}
			t.Logf("%d scheduled, %d pending, %d rejected; %d disagree", counts["scheduled"], counts["pending"],
				counts["rejected"], counts["disagree"])
		})
	}
}

func comparePods(plane *controlPlane, g *generator, settings string, counts map[string]int) {
	nodes := g.makeNodes(func() corev1.ResourceList {
		return amounts("cpu", pick(g, "1930m", "4", "8"), "memory", pick(g, "3420Mi", "8Gi"), "ephemeral-storage",
			"20Gi", "pods", "110",
			"nvidia.com/gpu", sometimes(g, 30, "0", "1", "2"), "hugepages-2Mi", sometimes(g, 30, "64Mi", "1Gi"))
	})
	others := g.admissionObjects()
	plane.create(others...)
	plane.replaceNodes(nodes)
	time.Sleep(300 * time.Millisecond) // Admission reads through caches, and nothing tells when they are current.

	pods := make([]*corev1.Pod, podsPerCluster)
	for i := range pods {
		pods[i] = g.singlePod(fmt.Sprintf("p%d", i))
	}
	errors := errorsOf(plane.t, settings, slices.Concat(nodes, others), pods)
	for _, pod := range pods {
		actual := plane.try(pod)
		// On a busy machine the scheduler may still count the pod before. A true disagreement repeats.
		for again := 0; again < 3 && !actual.agrees(errors[pod.Name]); again++ {
			time.Sleep(time.Second)
			actual = plane.try(pod)
		}
		counts[actual.Verdict]++
		if !actual.agrees(errors[pod.Name]) {
			counts["disagree"]++
			plane.t.Errorf("%s\nKubernetes: %s %s\nschedlint:  %s\nbeside: %s", asJSON(pod), actual.Verdict,
				actual.Message, describe(errors[pod.Name]), asJSON(others))
		}
	}
}

// admissionObjects makes the namespaces plain, limited and annotated, and a RuntimeClass.
func (g *generator) admissionObjects() []object {
	key, value := g.label()
	whitelist := append(upTo(g, 4, g.toleration),
		corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute})
	class := &nodev1.RuntimeClass{TypeMeta: typed("node.k8s.io/v1", "RuntimeClass"),
		ObjectMeta: metav1.ObjectMeta{Name: g.prefix + "class"}, Handler: "runsc"}
	if g.chance(70) {
		class.Overhead = &nodev1.Overhead{PodFixed: amounts("cpu", "250m", "memory", "120Mi")}
	}
	if key, value := g.label(); g.chance(80) {
		class.Scheduling = &nodev1.Scheduling{NodeSelector: sometimes(g, 60, map[string]string{key: value}),
			Tolerations: upTo(g, 1, g.toleration)}
	}
	return []object{
		namespaceObject(g.prefix+"plain", nil),
		namespaceObject(g.prefix+"limited", nil),
		namespaceObject(g.prefix+"annotated", map[string]string{
			"scheduler.alpha.kubernetes.io/node-selector": sometimes(g, 60, key+"="+value),
			"scheduler.alpha.kubernetes.io/defaultTolerations": sometimes(g, 60,
				asJSON([]corev1.Toleration{g.toleration()})),
			"scheduler.alpha.kubernetes.io/tolerationsWhitelist": sometimes(g, 30, asJSON(whitelist)),
		}),
		g.limitRange(),
		class,
	}
}

func (g *generator) limitRange() object {
	items := []corev1.LimitRangeItem{{
		Type:                 corev1.LimitTypeContainer,
		Min:                  amounts("cpu", sometimes(g, 25, "200m")),
		DefaultRequest:       amounts("cpu", sometimes(g, 50, "500m", "1500m"), "memory", sometimes(g, 40, "1Gi")),
		Default:              amounts("cpu", sometimes(g, 40, "2"), "memory", sometimes(g, 40, "2Gi")),
		Max:                  amounts("cpu", sometimes(g, 25, "3"), "memory", sometimes(g, 20, "4Gi")),
		MaxLimitRequestRatio: amounts("cpu", sometimes(g, 15, "2")),
	}}
	if g.chance(35) {
		items = append(items, corev1.LimitRangeItem{Type: corev1.LimitTypePod,
			Min: amounts("memory", sometimes(g, 40, "100Mi")), Max: amounts("cpu", sometimes(g, 70, "5"))})
	}
	return &corev1.LimitRange{
		TypeMeta:   typed("v1", "LimitRange"),
		ObjectMeta: metav1.ObjectMeta{Name: "limits", Namespace: g.prefix + "limited"},
		Spec:       corev1.LimitRangeSpec{Limits: items},
	}
}
