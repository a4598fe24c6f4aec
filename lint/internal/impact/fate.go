package impact

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/lint/internal/views"
)

// mostNames is how many nodes a note names before it counts the rest.
const mostNames = 3

// A change is the difference between two inventories, as it bears on pods that are running.
type change struct {
	after   map[string]*model.Node
	drained bool
}

func newChange(after *model.Inventory, drained bool) change {
	c := change{make(map[string]*model.Node, len(after.Nodes)), drained}
	for _, node := range after.Nodes {
		c.after[node.Name] = node
	}
	return c
}

// lostNodes returns the nodes that were open to a template and are no longer, as they were.
func lostNodes(before, after *placement.Placement) []*model.Node {
	still := after.OpenNodes().Names()
	var lost []*model.Node
	for node := range before.OpenNodes().All() {
		if _, open := slices.BinarySearch(still, node.Name); !open {
			lost = append(lost, node)
		}
	}
	return lost
}

// fates say what becomes of the pods that run now, a note for each outcome.
func (c change) fates(before, after *placement.Placement) []string {
	if before == nil || after == nil {
		return nil
	}
	var outcomes []string
	nodes := map[string][]string{}
	deselected := after.Cluster.Set(after.Where(func(g placement.Group) bool { return g.Fails(placement.Selection) })...).Names()
	for _, node := range lostNodes(before, after) {
		_, isDeselected := slices.BinarySearch(deselected, node.Name)
		outcome := c.fate(before, node, isDeselected)
		if nodes[outcome] == nil {
			outcomes = append(outcomes, outcome)
		}
		nodes[outcome] = append(nodes[outcome], node.Name)
	}
	if len(outcomes) == 0 && after.FailsAt != placement.None {
		return []string{"pods that run now " + keepRunning}
	}
	notes := make([]string, len(outcomes))
	for i, outcome := range outcomes {
		notes[i] = fmt.Sprintf("pods that run on %s %s", views.Some(nodes[outcome], mostNames), outcome)
	}
	return notes
}

const keepRunning = "keep running, and fail at their next restart"

// fate completes a sentence that starts with the pods on a node that is closed to them.
func (c change) fate(p *placement.Placement, old *model.Node, deselected bool) string {
	node := c.after[old.Name]
	isDaemon := p.Template.Controller == model.DaemonSet
	switch {
	case node == nil:
		return "are evicted when the node is removed"
	case isDaemon && deselected:
		return "are deleted at once by the DaemonSet controller"
	case !isDaemon && c.drained:
		return "are evicted at once by the drain"
	}
	var soonest *int64
	for _, taint := range node.Taints {
		if taint.Effect != corev1.TaintEffectNoExecute {
			continue
		}
		// As in the eviction controller, the first toleration that matches is the one that counts.
		i := slices.IndexFunc(p.Pod.Tolerations, func(t corev1.Toleration) bool { return placement.Tolerates(t, taint.Taint) })
		if i < 0 {
			return "are evicted at once (NoExecute)"
		}
		if seconds := p.Pod.Tolerations[i].TolerationSeconds; seconds != nil && (soonest == nil || *seconds < *soonest) {
			soonest = seconds
		}
	}
	if soonest != nil {
		return fmt.Sprintf("are evicted after %d seconds (NoExecute)", max(*soonest, 0))
	}
	if isDaemon {
		return "keep running, and are not replaced once they stop"
	}
	return keepRunning
}
