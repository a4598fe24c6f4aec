//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/lint"
)

const namespacesPerCluster = 8

var controllerKinds = []string{"Deployment", "StatefulSet", "DaemonSet"}

// unrelatedRules say nothing about whether a workload gets its pods, so their warnings catch nothing here.
var unrelatedRules = []string{"rollout-deadlock", "daemonset-gap", "temporary-toleration", "mixed-os"}

type interactionCounts struct{ workloads, falseErrors, stuck, errors, warnings, warnedButRunning int }

// TestInteractingWorkloads runs workloads that share quotas and nodes, preempt each other, are scaled, and seek or
// avoid each other. No error may be false. Order often decides which one waits, so a warning catches a workload too.
func TestInteractingWorkloads(t *testing.T) {
	plane := startControlPlane(t, "")
	plane.startControllers()
	var counts interactionCounts
	for cluster := range *clusters {
		compareNamespaces(plane, newGenerator(cluster), &counts)
	}
	t.Logf("%d workloads: %d false errors; of %d stuck ones, %d have an error and %d a warning; %d others have a warning",
		counts.workloads, counts.falseErrors, counts.stuck, counts.errors, counts.warnings, counts.warnedButRunning)
	// A short run gets a few misses of slack, since chance alone can give it those.
	if missed := counts.stuck - counts.errors - counts.warnings; missed > max(counts.stuck/20, 8) || counts.stuck == 0 {
		t.Errorf("missed %d of %d stuck workloads", missed, counts.stuck)
	}
}

func compareNamespaces(plane *controlPlane, g *generator, counts *interactionCounts) {
	var namespaces []*namespace
	var policies, workloads []object
	for i := range namespacesPerCluster {
		n := g.namespace(i)
		namespaces = append(namespaces, n)
		policies = append(policies, n.policies...)
		workloads = append(workloads, n.workloads...)
	}
	nodes := g.makeNodes(func() corev1.ResourceList {
		capacity := amounts("pods", "1000", "cpu", "1000", "memory", "1000Gi")
		for _, n := range namespaces {
			maps.Copy(capacity, amounts(n.slots(), pick(g, "1", "2", "2", "4")))
		}
		return capacity
	})
	classes := g.priorityClasses()
	plane.create(slices.Concat(classes, policies)...)
	plane.replaceNodes(nodes)
	plane.awaitQuotas()
	plane.create(workloads...)
	findings := findingsOf(plane.t, "complete: true", nodes, slices.Concat(classes, policies, workloads))
	pods := plane.settleAll()
	for _, n := range namespaces {
		for _, w := range n.workloads {
			name := w.GetName()
			if problem := counts.add(pods[name], findings[name]); problem == falseError {
				plane.t.Errorf("false error for %s: %s%s", name, describe(findings[name]), n.describe(pods, nodes))
			} else if problem == missed {
				plane.t.Logf("missed %s%s", name, n.describe(pods, nodes))
			}
		}
		plane.clear(n.name)
	}
	for _, class := range classes {
		plane.remove(collectionOf(class) + "/" + class.GetName())
	}
}

// describe writes all that is needed to repeat a disagreement.
func (n *namespace) describe(pods map[string]podCount, nodes []object) string {
	text := ""
	for _, o := range n.policies {
		text += "\n  " + asJSON(o)
	}
	for _, w := range n.workloads {
		text += fmt.Sprintf("\n  %+v %s", pods[w.GetName()], asJSON(w))
	}
	return text + summarize(nodes)
}

// A podCount says how many pods a workload wants, how many there are, and how many of those have a node.
type podCount struct{ wanted, made, placed int }

func (counts *interactionCounts) add(pods podCount, findings []lint.Finding) comparison {
	counts.workloads++
	findings = slices.DeleteFunc(findings, func(f lint.Finding) bool { return slices.Contains(unrelatedRules, f.Rule) })
	errors := onlyErrors(findings)
	isFalse := func(finding lint.Finding) bool { return pods.placed > mostPlaced(pods.wanted, finding) }
	if slices.ContainsFunc(errors, isFalse) {
		counts.falseErrors++
		return falseError
	}
	if pods.placed >= pods.wanted {
		if len(findings) > len(errors) {
			counts.warnedButRunning++
		}
		return agreed
	}
	counts.stuck++
	switch {
	case len(errors) > 0:
		counts.errors++
	case len(findings) > 0:
		counts.warnings++
	default:
		return missed
	}
	return agreed
}

// awaitQuotas waits until the quotas have a status. Admission ignores them until then.
func (c *controlPlane) awaitQuotas() {
	c.await("the quotas to be in force", func() bool {
		var quotas corev1.ResourceQuotaList
		c.must(c.call(http.MethodGet, collection("v1", "ResourceQuota", ""), nil, &quotas))
		return !slices.ContainsFunc(quotas.Items, func(q corev1.ResourceQuota) bool {
			return len(q.Status.Used) < len(q.Spec.Hard)
		})
	})
	time.Sleep(time.Second) // Admission reads through caches, and nothing tells when they are current.
}

// settleAll waits until nothing changes, and counts the pods of each workload in the cluster.
func (c *controlPlane) settleAll() map[string]podCount {
	var counts map[string]podCount
	changed := time.Now()
	c.await("the pods to settle", func() bool {
		time.Sleep(500 * time.Millisecond)
		now, allTried := c.countAllPods()
		if !maps.Equal(now, counts) || !allTried || !c.autoscalersHaveActed(now) {
			counts = now
			changed = time.Now()
			c.retryRefusedPods(now)
		}
		return time.Since(changed) > quiet
	})
	return counts
}

// countAllPods also reports whether each controller has seen its workload, and the scheduler each pod.
func (c *controlPlane) countAllPods() (counts map[string]podCount, allTried bool) {
	counts = map[string]podCount{}
	allTried = true
	for _, controller := range c.controllers() {
		wanted := controller.Spec.Replicas + controller.Status.DesiredNumberScheduled
		counts[controller.Name] = podCount{wanted: wanted}
		allTried = allTried && controller.Status.ObservedGeneration > 0
	}
	var pods corev1.PodList
	c.must(c.call(http.MethodGet, collection("v1", "Pod", ""), nil, &pods))
	for i := range pods.Items {
		pod := &pods.Items[i]
		count := counts[pod.Labels["app"]]
		count.made++
		if pod.Spec.NodeName != "" {
			count.placed++
		}
		counts[pod.Labels["app"]] = count
		allTried = allTried && outcomeOf(pod).Verdict != ""
	}
	return counts, allTried
}

// A controller has the fields of a Deployment, StatefulSet or DaemonSet that say how many pods it wants.
type controller struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct{ Replicas int }
	Status            struct{ DesiredNumberScheduled, ObservedGeneration int }
	path              string
}

func (c *controlPlane) controllers() []controller {
	var all []controller
	for _, kind := range controllerKinds {
		var list struct{ Items []controller }
		c.must(c.call(http.MethodGet, collection(appsv1.SchemeGroupVersion.String(), kind, ""), nil, &list))
		for _, item := range list.Items {
			item.path = collection(appsv1.SchemeGroupVersion.String(), kind, item.Namespace) + "/" + item.Name
			all = append(all, item)
		}
	}
	return all
}

// autoscalersHaveActed reports whether each workload is within its range. With no metrics, that is all that they do.
func (c *controlPlane) autoscalersHaveActed(counts map[string]podCount) bool {
	var list autoscalingv2.HorizontalPodAutoscalerList
	c.must(c.call(http.MethodGet, collection("autoscaling/v2", "HorizontalPodAutoscaler", ""), nil, &list))
	return !slices.ContainsFunc(list.Items, func(a autoscalingv2.HorizontalPodAutoscaler) bool {
		wanted := counts[a.Name].wanted
		return wanted < int(*a.Spec.MinReplicas) || wanted > int(a.Spec.MaxReplicas)
	})
}

// retryRefusedPods has the controllers try again at once. They wait ever longer after a refusal, and would miss
// the quota that an autoscaler has freed since.
func (c *controlPlane) retryRefusedPods(counts map[string]podCount) {
	patch := map[string]metav1.ObjectMeta{"metadata": {Annotations: map[string]string{"retry": time.Now().String()}}}
	for _, controller := range c.controllers() {
		if count := counts[controller.Name]; count.made < count.wanted {
			c.must(c.call(http.MethodPatch, controller.path, patch, nil))
		}
	}
}
