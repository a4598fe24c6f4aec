package capacity

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

func memory(amount int64) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(amount, resource.DecimalSI)}
}

// nodes makes the nodes n0, n1 and so on, with these amounts of memory.
func nodes(amounts ...int64) []*model.Node {
	var all []*model.Node
	for i, amount := range amounts {
		all = append(all, &model.Node{Name: fmt.Sprint("n", i), MaxNodes: 1, Capacity: memory(amount)})
	}
	return all
}

func pool(maxNodes int, amount int64) []*model.Node {
	return []*model.Node{{Name: "pool", Pool: true, MaxNodes: maxNodes, Capacity: memory(amount)}}
}

func workload(controller model.Controller, name string, replicas int, request int64) *model.Template {
	container := corev1.Container{Name: "app", Resources: corev1.ResourceRequirements{Requests: memory(request)}}
	return &model.Template{
		Object:     &model.Object{APIVersion: "apps/v1", Name: name},
		Controller: controller,
		Replicas:   replicas,
		Spec:       corev1.PodSpec{Containers: []corev1.Container{container}},
	}
}

func app(name string, replicas int, request int64) *model.Template {
	return workload(model.Deployment, name, replicas, request)
}

func agent(name string, request int64) *model.Template {
	return workload(model.DaemonSet, name, 1, request)
}

func job(name string, request int64) *model.Template { return workload(model.Job, name, 1, request) }

func surging(t *model.Template) *model.Template {
	t.Rollout = &model.Rollout{MaxSurge: intstr.FromString("25%"), MaxUnavailable: intstr.FromString("25%")}
	return t
}

func onFirstNode(t *model.Template) *model.Template {
	t.Spec.NodeName = "n0"
	return t
}

func describe(s *Shortage) string {
	text := fmt.Sprintf("%d free beside DaemonSets", s.Free)
	if s.Cause == TotalRequests {
		text = fmt.Sprintf("%d requested of %d by %d", s.Requested, s.Free, len(s.Competitors))
	}
	if s.Cause == LargeRequests {
		text = fmt.Sprintf("%d of %d pods of size %d fit", s.PodsThatFit, s.LargePods, s.MinRequest)
	}
	if s.DuringUpdate {
		text += " in an update"
	}
	return text
}

func TestFindShortages(t *testing.T) {
	type workloads = []*model.Template
	for _, test := range []struct {
		name      string
		nodes     []*model.Node
		workloads workloads
		// short names the workloads with a shortage, and want describes the first one's.
		short, want string
	}{
		{"an exact fit is enough", nodes(4, 4), workloads{app("a", 2, 3), app("b", 2, 1)}, "", ""},
		{"the sum is too large", nodes(4, 4), workloads{app("a", 2, 3), app("b", 3, 1)},
			"a b", "9 requested of 8 by 2"},
		{"a pod cannot span two nodes", nodes(5, 5), workloads{app("a", 2, 3), app("b", 1, 3)},
			"a b", "2 of 3 pods of size 3 fit"},
		{"a large pod wastes the rest of its node", nodes(10, 10), workloads{app("a", 1, 7), app("b", 3, 4)},
			"a b", "3 of 4 pods of size 4 fit"},
		{"a DaemonSet leaves too little", nodes(4, 4), workloads{agent("d", 2), app("a", 1, 3)},
			"a d", "2 free beside DaemonSets"},
		{"two DaemonSets exceed a node", nodes(4), workloads{agent("d", 3), agent("e", 2)},
			"d e", "2 free beside DaemonSets"},
		{"a DaemonSet's surge pod does not fit", nodes(5), workloads{surging(agent("d", 2)), agent("e", 2)},
			"d", "3 free beside DaemonSets in an update"},
		{"a surge pod does not fit", nodes(5), workloads{surging(app("a", 1, 2)), app("b", 1, 2)},
			"a", "6 requested of 5 by 2 in an update"},
		{"four replicas update with no surge pod", nodes(5), workloads{surging(app("a", 4, 1)), app("b", 1, 1)},
			"", ""},
		{"Jobs take turns", nodes(4), workloads{job("j", 3), job("k", 3), app("a", 1, 1)}, "", ""},
		{"a Job must fit beside the rest", nodes(4), workloads{job("j", 3), app("a", 1, 2)},
			"j", "5 requested of 4 by 2"},
		{"a workload on a subset of the nodes competes", nodes(4, 4),
			workloads{onFirstNode(app("a", 1, 3)), app("b", 6, 1)}, "a b", "9 requested of 8 by 2"},
		{"a workload that is declared twice counts once", nodes(4), workloads{app("a", 1, 3), app("a", 1, 3)}, "", ""},
		{"a pool counts as its most nodes", pool(2, 4), workloads{app("a", 2, 4), app("b", 1, 1)},
			"a b", "9 requested of 8 by 2"},
		{"a pool with no limit is never short", pool(model.Unbounded, 4), workloads{app("a", 99, 4), app("b", 99, 4)},
			"", ""},
		{"only the five largest are reported", nodes(9),
			workloads{app("a", 1, 1), app("b", 1, 2), app("c", 1, 2), app("d", 1, 2), app("e", 1, 2), app("f", 1, 2)},
			"b c d e f", "11 requested of 9 by 6"},
	} {
		t.Run(test.name, func(t *testing.T) {
			scope := placement.NewCluster(&model.Inventory{Nodes: test.nodes}).Scope(nil)
			var placements []*placement.Placement
			for _, template := range test.workloads {
				placements = append(placements, scope.Place(template))
			}
			byName := map[string]string{}
			var names []string
			for p, shortage := range FindShortages(placements, DaemonSets(placements)) {
				names = append(names, p.Template.Object.Name)
				byName[p.Template.Object.Name] = describe(shortage)
			}
			slices.Sort(names)
			short := strings.Join(names, " ")
			first, _, _ := strings.Cut(short, " ")
			if short != test.short || byName[first] != test.want {
				t.Errorf("got %q, want %q for %q", byName, test.want, test.short)
			}
		})
	}
}

func TestArithmeticStopsAtUnlimited(t *testing.T) {
	const half = placement.Unlimited/2 + 1
	got := []int64{add(2, 3), add(half, half), multiply(2, 3), multiply(half, 2), multiply(placement.Unlimited, 0)}
	if want := []int64{5, placement.Unlimited, 6, placement.Unlimited, 0}; !slices.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
}
