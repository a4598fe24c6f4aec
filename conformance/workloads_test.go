//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/lint"
)

const (
	workloadsPerCluster = 40
	// quiet is how long no pod may change before the cluster counts as settled. It spans several retries.
	quiet = 4 * time.Second
)

type workloadCounts struct{ replicated, daemons, stuck, caught, falseErrors int }

// TestWorkloads lets the real controllers make the pods. No error may be false. Some workloads are stuck
// only through the order in which their pods arrived, so most of the stuck ones must be caught, not all.
func TestWorkloads(t *testing.T) {
	plane := startControlPlane(t, "")
	plane.startControllers()
	var counts workloadCounts
	for cluster := range *clusters {
		compareWorkloads(plane, newGenerator(cluster), &counts)
	}
	t.Logf("%d workloads with several replicas and %d DaemonSets: %d false errors; %d of the %d stuck ones caught",
		counts.replicated, counts.daemons, counts.falseErrors, counts.caught, counts.stuck)
	// A short run gets a few misses of slack, since chance alone can give it those.
	if missed := counts.stuck - counts.caught; missed > max(counts.stuck/20, 8) || counts.stuck == 0 {
		t.Errorf("missed %d of %d stuck workloads", missed, counts.stuck)
	}
}

func compareWorkloads(plane *controlPlane, g *generator, counts *workloadCounts) {
	nodes := g.makeNodes(func() corev1.ResourceList {
		capacity := amounts("pods", "1000")
		for i := range workloadsPerCluster {
			maps.Copy(capacity, amounts(resourceOf(i), pick(g, "1", "2", "4", "4", "8")))
		}
		return capacity
	})
	namespace := g.prefix + "workloads"
	var workloads []workload
	var controllers, storage []object
	for i := range workloadsPerCluster {
		w := g.workload(i, namespace)
		workloads = append(workloads, w)
		controllers = append(controllers, w.object)
		storage = append(storage, w.storage...)
	}
	plane.create(append(storage, namespaceObject(namespace, nil))...)
	plane.replaceNodes(nodes)
	plane.create(controllers...)
	errors := errorsOf(plane.t, "storageComplete: true", slices.Concat(nodes, storage), controllers)
	placed := plane.settle(namespace, workloads)
	for _, w := range workloads {
		name := w.GetName()
		switch problem := counts.add(w, placed[name], errors[name]); problem {
		case falseError:
			plane.t.Errorf("false error: %s\n%d placed, but %s%s", asJSON(w.object), placed[name],
				describe(errors[name]), summarize(nodes))
		case missed:
			plane.t.Logf("missed: %s\n%d placed, with %d storage objects%s", asJSON(w.object), placed[name],
				len(w.storage), summarize(nodes))
		case agreed:
		}
	}
	plane.clear(namespace)
}

type comparison uint8

const (
	agreed comparison = iota
	falseError
	missed
)

var statedBound = regexp.MustCompile(`more than (\d+) of its`)

func (counts *workloadCounts) add(w workload, placed int, errors []lint.Finding) comparison {
	stuck := placed < w.replicas
	if w.replicas == 0 {
		counts.daemons++
	} else {
		counts.replicated++
	}
	if stuck {
		counts.stuck++
	}
	switch {
	case len(errors) > 0 && placed > mostPlaced(w.replicas, errors[0]):
		counts.falseErrors++
		return falseError
	case stuck && len(errors) == 0:
		return missed
	case stuck:
		counts.caught++
	}
	return agreed
}

// mostPlaced is the number of pods that an error says can run.
func mostPlaced(wanted int, finding lint.Finding) int {
	if match := statedBound.FindStringSubmatch(finding.Title); match != nil {
		bound, _ := strconv.Atoi(match[1]) // The pattern admits only digits.
		return bound
	}
	if finding.Rule == "unbound-volume" {
		return wanted - 1
	}
	return 0
}

// settle waits until every pod is made and tried and nothing changes, and counts the placed pods of each workload.
func (c *controlPlane) settle(namespace string, workloads []workload) map[string]int {
	var placed map[string]int
	changed := time.Now()
	c.await("the pods to settle", func() bool {
		time.Sleep(500 * time.Millisecond)
		now, tried := c.countPods(namespace)
		if !maps.Equal(now, placed) || tried != c.wanted(namespace, workloads) {
			placed = now
			changed = time.Now()
		}
		return time.Since(changed) > quiet
	})
	return placed
}

// countPods counts the placed pods by workload, and all that have a verdict. No provisioner runs, so a pod
// counts as placed once the scheduler has picked the node for its volume.
func (c *controlPlane) countPods(namespace string) (placed map[string]int, tried int) {
	var pods corev1.PodList
	var claims corev1.PersistentVolumeClaimList
	c.must(c.call(http.MethodGet, collection("v1", "Pod", namespace), nil, &pods))
	c.must(c.call(http.MethodGet, collection("v1", "PersistentVolumeClaim", namespace), nil, &claims))
	provisioning := map[string]bool{}
	for _, claim := range claims.Items {
		provisioning[claim.Name] = claim.Annotations["volume.kubernetes.io/selected-node"] != ""
	}
	placed = map[string]int{}
	for i := range pods.Items {
		pod := &pods.Items[i]
		if verdict := outcomeOf(pod).Verdict; verdict == "scheduled" || provisioning[fmt.Sprint("data-", pod.Name)] {
			placed[pod.Labels["app"]]++
		} else if verdict == "" {
			continue
		}
		tried++
	}
	return placed, tried
}

// wanted is the number of pods that the controllers are to make, or -1 while one has not yet said.
func (c *controlPlane) wanted(namespace string, workloads []workload) int {
	var daemons appsv1.DaemonSetList
	c.must(c.call(http.MethodGet, collection("apps/v1", "DaemonSet", namespace), nil, &daemons))
	total := 0
	for i := range daemons.Items {
		if daemons.Items[i].Status.ObservedGeneration == 0 {
			return -1
		}
		total += int(daemons.Items[i].Status.DesiredNumberScheduled)
	}
	for _, w := range workloads {
		total += w.replicas
	}
	return total
}

func (c *controlPlane) clear(namespace string) {
	c.remove(collection("autoscaling/v2", "HorizontalPodAutoscaler", namespace))
	c.remove(collection("v1", "ResourceQuota", namespace))
	for _, kind := range []string{"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"} {
		c.remove(collection("apps/v1", kind, namespace))
	}
	c.remove(collection("v1", "Pod", namespace))
	c.remove(collection("v1", "PersistentVolumeClaim", namespace))
	c.remove(collection("v1", "PersistentVolume", ""))
}
