package impact

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/lint/internal/views"
)

// maxNamedNodes is how many nodes a note names before it counts the rest.
const maxNamedNodes = 3

// A nodeChange holds what is needed to say how a change to the nodes affects the pods that run on them.
type nodeChange struct {
	// nodesAfter holds the nodes after the change, by name.
	nodesAfter map[string]*model.Node
	drained    bool
}

func newNodeChange(after *model.Inventory, drained bool) nodeChange {
	change := nodeChange{nodesAfter: make(map[string]*model.Node, len(after.Nodes)), drained: drained}
	for _, node := range after.Nodes {
		change.nodesAfter[node.Name] = node
	}
	return change
}

// runningPodNotes says what happens to a template's running pods. Nodes with the same effect share a note.
func (c nodeChange) runningPodNotes(before, after *placement.Placement) []string {
	if before == nil || after == nil {
		return nil
	}
	unselectedGroups := after.Where(func(g placement.Group) bool { return g.Fails(placement.Selection) })
	unselected := after.Cluster.Set(unselectedGroups...).Names()
	var effects []string
	nodesWith := map[string][]string{}
	for _, node := range lostNodes(before, after) {
		_, isUnselected := slices.BinarySearch(unselected, node.Name)
		effect := c.effectOnPods(before, node.Name, isUnselected)
		if nodesWith[effect] == nil {
			effects = append(effects, effect)
		}
		nodesWith[effect] = append(nodesWith[effect], node.Name)
	}
	if len(effects) == 0 && after.FailsAt != placement.None {
		return []string{"pods that run now " + failAtNextRestart}
	}
	notes := make([]string, len(effects))
	for i, effect := range effects {
		notes[i] = fmt.Sprintf("pods that run on %s %s", views.ShortList(nodesWith[effect], maxNamedNodes), effect)
	}
	return notes
}

const failAtNextRestart = "keep running, and fail at their next restart"

// effectOnPods completes the sentence "pods that run on NODE ...", for a node that they can no longer be
// scheduled on. unselected says that the node no longer matches their selector or affinity.
func (c nodeChange) effectOnPods(p *placement.Placement, nodeName string, unselected bool) string {
	node := c.nodesAfter[nodeName]
	daemonSet := isDaemonSet(p.Template)
	switch {
	case node == nil:
		return "are evicted when the node is removed"
	case daemonSet && unselected:
		return "are deleted at once by the DaemonSet controller"
	case !daemonSet && c.drained:
		return "are evicted at once by the drain"
	}
	var delays []int64
	for _, taint := range node.Taints {
		if taint.Effect != corev1.TaintEffectNoExecute {
			continue
		}
		// As in the eviction controller, only the first toleration that matches counts.
		tolerates := func(t corev1.Toleration) bool { return placement.Tolerates(t, taint.Taint) }
		i := slices.IndexFunc(p.Pod.Tolerations, tolerates)
		if i < 0 {
			return "are evicted at once (NoExecute)"
		}
		if seconds := p.Pod.Tolerations[i].TolerationSeconds; seconds != nil {
			delays = append(delays, max(*seconds, 0))
		}
	}
	switch {
	case len(delays) > 0:
		return fmt.Sprintf("are evicted after %d seconds (NoExecute)", slices.Min(delays))
	case daemonSet:
		return "keep running, and are not replaced once they stop"
	}
	return failAtNextRestart
}
