//go:build conformance

package conformance

import (
	"encoding/json"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

type object interface {
	metav1.Object
	runtime.Object
}

func typed(apiVersion, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}
}

// collection returns the path of the objects of a kind.
func collection(apiVersion, kind, namespace string) string {
	path := "/apis/" + apiVersion
	if apiVersion == "v1" {
		path = "/api/v1"
	}
	if namespace != "" {
		path += "/namespaces/" + namespace
	}
	path += "/" + strings.ToLower(kind)
	if strings.HasSuffix(kind, "s") {
		return path + "es"
	}
	return path + "s"
}

func collectionOf(o object) string {
	apiVersion, kind := o.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	return collection(apiVersion, kind, o.GetNamespace())
}

func (c *controlPlane) create(objects ...object) {
	c.t.Helper()
	for _, o := range objects {
		c.must(c.call(http.MethodPost, collectionOf(o), o, nil))
	}
}

func (c *controlPlane) remove(path string) {
	c.t.Helper()
	c.must(c.call(http.MethodDelete, path+"?gracePeriodSeconds=0&propagationPolicy=Background", nil, nil))
}

// replaceNodes makes these the only nodes, and waits until the scheduler knows. It sees changes in
// order, so it has seen them all once it can use the last node.
func (c *controlPlane) replaceNodes(nodes []object) {
	c.remove("/api/v1/nodes")
	c.create(nodes...)
	probe := &corev1.Pod{TypeMeta: typed("v1", "Pod"),
		ObjectMeta: metav1.ObjectMeta{Name: "probe", Namespace: "default"}, Spec: corev1.PodSpec{
			NodeSelector: map[string]string{corev1.LabelHostname: nodes[len(nodes)-1].GetName()},
			Tolerations:  []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
			Containers:   []corev1.Container{{Name: "c", Image: "app"}},
		}}
	c.await("the scheduler to see the nodes", func() bool { return c.try(probe).Verdict == "scheduled" })
}

// try finds out what becomes of a pod that is alone in the cluster.
func (c *controlPlane) try(pod *corev1.Pod) outcome {
	if err := c.call(http.MethodPost, collectionOf(pod), pod, nil); err != nil {
		if _, refused := err.(*refusal); !refused { //nolint:errorlint // call does not wrap it.
			c.t.Fatal(err)
		}
		return outcome{"rejected", err.Error()}
	}
	path := collectionOf(pod) + "/" + pod.Name
	defer c.remove(path)
	var result outcome
	c.await("a verdict on "+pod.Name, func() bool {
		var stored corev1.Pod
		c.must(c.call(http.MethodGet, path, nil, &stored))
		result = outcomeOf(&stored)
		return result.Verdict != ""
	})
	return result
}

// outcomeOf reads a pod's state. The message ends before the notes on claims and preemption.
func outcomeOf(pod *corev1.Pod) outcome {
	if pod.Spec.NodeName != "" {
		return outcome{Verdict: "scheduled"}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			message, _, _ := strings.Cut(condition.Message, " preemption:")
			message = strings.TrimSuffix(message, " no new claims to deallocate,")
			return outcome{"pending", strings.TrimSuffix(message, " not found")}
		}
	}
	return outcome{}
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // API types always encode.
	return string(text)
}

// summarize writes nodes briefly, for the report of a disagreement.
func summarize(nodes []object) string {
	var b strings.Builder
	for _, o := range nodes {
		if node, ok := o.(*corev1.Node); ok {
			b.WriteString("\n  " + asJSON(node.Labels) + " " + asJSON(node.Spec) + " " + asJSON(node.Status.Capacity))
		}
	}
	return b.String()
}
