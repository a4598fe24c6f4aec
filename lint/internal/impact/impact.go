// Package impact finds the workloads that a change to the nodes would strand, that is, leave with no node to
// run on. It checks the same pod templates before and after the change, and keeps the findings that are new
// or worse.
package impact

import (
	"context"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/compare"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
)

// A Result holds only the findings that the change causes.
type Result struct {
	Clusters []*pipeline.Result
	// Notes say what was not tried or not reported.
	Notes []string
}

// OfEdit reports the impact of an edit to the chosen nodes, which may be in any of the project's clusters.
func OfEdit(project *pipeline.Project, choice Choice, edit Edit) (Result, error) {
	selections := make([]selection, len(project.Clusters))
	for i, cluster := range project.Clusters {
		selections[i] = choice.selectIn(cluster.Inventory)
	}
	if err := choice.checkFound(selections); err != nil {
		return Result{}, err
	}
	if err := edit.checkRemovals(selections); err != nil {
		return Result{}, err
	}
	var result Result
	for i, cluster := range project.Clusters {
		selected := selections[i]
		if len(selected.nodes) == 0 {
			continue
		}
		edited := map[*model.Node]*model.Node{}
		for _, node := range selected.nodes {
			edited[node] = edit.apply(selected.inventory, node)
		}
		before := check(project, cluster, selected.inventory)
		after := check(project, cluster, replaceNodes(selected.inventory, edited))
		result.addCluster(before, after, edit.drain)
		if edit.drain {
			result.noteBlockingBudgets(before, after, selected.nodes)
		}
	}
	return result, nil
}

// OfInventories reports the impact of going from an older inventory to the cluster's own. Each side is rendered for
// its own version of Kubernetes.
func OfInventories(
	ctx context.Context, project *pipeline.Project, cluster *pipeline.Cluster, old *model.Inventory,
) (Result, error) {
	oldCluster, err := project.RenderFor(ctx, cluster, old)
	if err != nil {
		return Result{}, err
	}
	before := check(project, oldCluster, old)
	if oldCluster != cluster {
		before = before.byTemplatesOf(cluster)
	}
	var result Result
	result.addCluster(before, check(project, cluster, cluster.Inventory), false)
	return result, nil
}

// replaceNodes returns a copy of an inventory with some nodes replaced. A nil replacement removes the node.
func replaceNodes(inv *model.Inventory, replacements map[*model.Node]*model.Node) *model.Inventory {
	changed := *inv
	changed.Nodes = make([]*model.Node, 0, len(inv.Nodes))
	for _, node := range inv.Nodes {
		replacement, found := replacements[node]
		switch {
		case !found:
			changed.Nodes = append(changed.Nodes, node)
		case replacement != nil:
			changed.Nodes = append(changed.Nodes, replacement)
		}
	}
	return &changed
}

// addCluster adds the findings that the change causes in one cluster, with notes on the pods that are running.
func (r *Result) addCluster(before, after indexedResult, drained bool) {
	change := compare.NewNodeChange(after.Inventory, drained)
	after.Findings = newOrWorse(before, after)
	for i := range after.Findings {
		f := &after.Findings[i]
		f.Headline += " after this change"
		f.Tolerations = compare.TolerationsToStay(*f, before.placementOf[f.Template], after.placementOf[f.Template])
		if compare.LeavesPodsPending(*f) || isDaemonSet(f.Template) {
			notes := change.RunningPodNotes(before.placementOf[f.Template], after.placementOf[f.Template])
			f.Notes = slices.Concat(f.Notes, notes)
		}
	}
	r.Clusters = append(r.Clusters, after.Result)
	r.noteAlreadyStranded(before)
}

// noteAlreadyStranded counts the templates that are not reported because they had no node before the change.
func (r *Result) noteAlreadyStranded(before indexedResult) {
	stranded := 0
	for _, p := range before.placementOf {
		if isStranded(p) && !isDaemonSet(p.Template) {
			stranded++
		}
	}
	if stranded > 0 {
		const format = "left out%s: %s that cannot be scheduled even now; `schedlint check` says why"
		count := spelling.Count(stranded, "pod template")
		r.Notes = append(r.Notes, fmt.Sprintf(format, inCluster(before.Cluster), count))
	}
}

// inCluster gives " in NAME", or nothing for a cluster that has no name.
func inCluster(cluster *pipeline.Cluster) string {
	if cluster.Name == "" {
		return ""
	}
	return " in " + cluster.Name
}
