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
			tally := map[string]int{}
			for cluster := i; cluster < *clusters; cluster += 2 {
				comparePods(plane, newDice(cluster), setup.settings, tally)
			}
			t.Logf("%d scheduled, %d pending, %d rejected; %d disagree", tally["scheduled"], tally["pending"], tally["rejected"], tally["disagree"])
		})
	}
}

func comparePods(plane *controlPlane, d *dice, settings string, tally map[string]int) {
	nodes := d.makeNodes(func() corev1.ResourceList {
		return amounts("cpu", pick(d, "1930m", "4", "8"), "memory", pick(d, "3420Mi", "8Gi"), "ephemeral-storage", "20Gi", "pods", "110",
			"nvidia.com/gpu", sometimes(d, 30, "0", "1", "2"), "hugepages-2Mi", sometimes(d, 30, "64Mi", "1Gi"))
	})
	others := d.admissionObjects()
	plane.create(others...)
	plane.replaceNodes(nodes)
	time.Sleep(300 * time.Millisecond) // Admission reads through caches, and nothing tells when they are current.

	pods := make([]*corev1.Pod, podsPerCluster)
	for i := range pods {
		pods[i] = d.singlePod(fmt.Sprintf("p%d", i))
	}
	errors := errorsOf(plane.t, settings, slices.Concat(nodes, others), pods)
	for _, pod := range pods {
		actual := plane.try(pod)
		// On a busy machine the scheduler may still count the pod before. A true disagreement repeats.
		for again := 0; again < 3 && !actual.agrees(errors[pod.Name]); again++ {
			time.Sleep(time.Second)
			actual = plane.try(pod)
		}
		tally[actual.Verdict]++
		if !actual.agrees(errors[pod.Name]) {
			tally["disagree"]++
			plane.t.Errorf("%s\nKubernetes: %s %s\nschedlint:  %s\nbeside: %s", asJSON(pod), actual.Verdict, actual.Message, describe(errors[pod.Name]), asJSON(others))
		}
	}
}

// admissionObjects makes the namespaces plain, limited and annotated, and a RuntimeClass.
func (d *dice) admissionObjects() []object {
	key, value := d.label()
	whitelist := append(upTo(d, 4, d.toleration), corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute})
	class := &nodev1.RuntimeClass{TypeMeta: typed("node.k8s.io/v1", "RuntimeClass"), ObjectMeta: metav1.ObjectMeta{Name: d.prefix + "class"}, Handler: "runsc"}
	if d.chance(70) {
		class.Overhead = &nodev1.Overhead{PodFixed: amounts("cpu", "250m", "memory", "120Mi")}
	}
	if key, value := d.label(); d.chance(80) {
		class.Scheduling = &nodev1.Scheduling{NodeSelector: sometimes(d, 60, map[string]string{key: value}), Tolerations: upTo(d, 1, d.toleration)}
	}
	return []object{
		namespaceObject(d.prefix+"plain", nil),
		namespaceObject(d.prefix+"limited", nil),
		namespaceObject(d.prefix+"annotated", map[string]string{
			"scheduler.alpha.kubernetes.io/node-selector":        sometimes(d, 60, key+"="+value),
			"scheduler.alpha.kubernetes.io/defaultTolerations":   sometimes(d, 60, asJSON([]corev1.Toleration{d.toleration()})),
			"scheduler.alpha.kubernetes.io/tolerationsWhitelist": sometimes(d, 30, asJSON(whitelist)),
		}),
		d.limitRange(),
		class,
	}
}

func (d *dice) limitRange() object {
	items := []corev1.LimitRangeItem{{
		Type:                 corev1.LimitTypeContainer,
		Min:                  amounts("cpu", sometimes(d, 25, "200m")),
		DefaultRequest:       amounts("cpu", sometimes(d, 50, "500m", "1500m"), "memory", sometimes(d, 40, "1Gi")),
		Default:              amounts("cpu", sometimes(d, 40, "2"), "memory", sometimes(d, 40, "2Gi")),
		Max:                  amounts("cpu", sometimes(d, 25, "3"), "memory", sometimes(d, 20, "4Gi")),
		MaxLimitRequestRatio: amounts("cpu", sometimes(d, 15, "2")),
	}}
	if d.chance(35) {
		items = append(items, corev1.LimitRangeItem{Type: corev1.LimitTypePod, Min: amounts("memory", sometimes(d, 40, "100Mi")), Max: amounts("cpu", sometimes(d, 70, "5"))})
	}
	return &corev1.LimitRange{
		TypeMeta: typed("v1", "LimitRange"), ObjectMeta: metav1.ObjectMeta{Name: "limits", Namespace: d.prefix + "limited"},
		Spec: corev1.LimitRangeSpec{Limits: items},
	}
}
