package compare

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

// maxNamedNodes is how many nodes a note names before it counts the rest.
const maxNamedNodes = 3

// A NodeChange holds what is needed to say how a change to the nodes affects the pods that run on them.
type NodeChange struct {
	// nodesAfter holds the nodes after the change, by name.
	nodesAfter map[string]*model.Node
	drained    bool
}

// NewNodeChange describes the change that leads to an inventory. drained says that the nodes are drained too.
func NewNodeChange(after *model.Inventory, drained bool) NodeChange {
	change := NodeChange{nodesAfter: make(map[string]*model.Node, len(after.Nodes)), drained: drained}
	for _, node := range after.Nodes {
		change.nodesAfter[node.Name] = node
	}
	return change
}

// RunningPodNotes says what happens to a template's running pods. Nodes with the same effect share a note.
func (c NodeChange) RunningPodNotes(before, after *placement.Placement) []string {
	if before == nil || after == nil {
		return nil
	}
	unselectedGroups := after.Where(func(g placement.Group) bool { return g.Fails(placement.Selection) })
	unselected := after.Cluster.Set(unselectedGroups...).Names()
	notes := notesByEffect(lostNodes(before, after), func(node string) string {
		_, isUnselected := slices.BinarySearch(unselected, node)
		return c.effectOnPods(before, node, isUnselected)
	})
	if len(notes) == 0 && after.FailsAt != placement.None {
		return []string{"pods that run now " + failAtNextRestart}
	}
	return notes
}

// evictionNotes says from which nodes the running pods are evicted, whatever becomes of their template.
func (c NodeChange) evictionNotes(before *placement.Placement) []string {
	effectOn := func(node string) string { return c.effectOnPods(before, node, false) }
	keepsPods := func(node *model.Node) bool { return effectOn(node.Name) == failAtNextRestart }
	return notesByEffect(slices.DeleteFunc(slices.Collect(before.OpenNodes().All()), keepsPods), effectOn)
}

func notesByEffect(nodes []*model.Node, effectOn func(node string) string) []string {
	var effects []string
	nodesWith := map[string][]string{}
	for _, node := range nodes {
		effect := effectOn(node.Name)
		if nodesWith[effect] == nil {
			effects = append(effects, effect)
		}
		nodesWith[effect] = append(nodesWith[effect], node.Name)
	}
	notes := make([]string, len(effects))
	for i, effect := range effects {
		notes[i] = fmt.Sprintf("pods that run on %s %s", spelling.ShortList(nodesWith[effect], maxNamedNodes), effect)
	}
	return notes
}

const failAtNextRestart = "keep running, and fail at their next restart"

// effectOnPods completes the sentence "pods that run on NODE ...", for a node that they can no longer be
// scheduled on. unselected says that the node no longer matches their selector or affinity.
func (c NodeChange) effectOnPods(p *placement.Placement, nodeName string, unselected bool) string {
	node := c.nodesAfter[nodeName]
	daemonSet := p.IsDaemonSet()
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

// rolloutNotes says what happens to a workload's running pods when its changed template is applied.
func (c NodeChange) rolloutNotes(before, after *placement.Placement) []string {
	template := after.Template
	switch {
	case after.IsDaemonSet():
		// Its controller goes by the new template, whichever a pod was made from.
		updated := *before
		updated.Pod = after.Pod
		return c.RunningPodNotes(&updated, after)
	case after.FailsAt == placement.Admission:
		return []string{"pods that run now keep running, but no new one can be made"}
	case after.OpenNodes().Len() > 0:
		return []string{"pods that run now keep running, and those that find no place stay Pending"}
	case template.Controller == model.Deployment && template.Rollout == nil:
		return []string{"pods that run now are deleted first (strategy Recreate), and none takes their place"}
	case template.Controller == model.Deployment:
		return []string{"the rollout stalls: pods that run now keep running, less the few that maxUnavailable lets go"}
	case template.Controller == model.StatefulSet:
		return []string{"a rolling update deletes one running pod, whose replacement stays Pending, and stalls there"}
	}
	return []string{"pods that run now keep running until they are replaced, and new ones stay Pending"}
}
