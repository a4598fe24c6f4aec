package impact

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/group"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/compare"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
)

// maxNamedNodes is how many nodes a finding names before it counts the rest.
const maxNamedNodes = 3

// markUnreachable adds the taints that the control plane puts on a node that has stopped answering.
var markUnreachable = Edit{addTaints: []corev1.Taint{
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
}}

var errOnlyPools = errors.New(
	"the inventory has only pools, which replace a node that they lose; try --node POOL --drain")

// OfEachLoss reports the impact of losing any one node. A pod template gets at most one finding for each rule,
// which names every node that it cannot do without.
func OfEachLoss(ctx context.Context, project *pipeline.Project) (Result, error) {
	var result Result
	onlyPools := true
	for _, cluster := range project.Clusters {
		before := check(project, cluster, cluster.Inventory)
		losses := newLossFindings()
		search := lossSearch{
			project: project, before: before, losses: losses,
			mayRuleOutMany: lossesOnlyHarm(before), isOnlyNode: onlyNodes(before),
		}
		search.try(ctx, interchangeableNodes(before))
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		result.noteAlreadyStranded(before)
		before.Findings = losses.reworded()
		result.Clusters = append(result.Clusters, before.Result)

		pools := countPools(cluster.Inventory)
		if pools < len(cluster.Inventory.Nodes) {
			onlyPools = false
		}
		if pools > 0 {
			const format = "not tried%s: %s, since a pool replaces a node that it loses"
			result.Notes = append(result.Notes, fmt.Sprintf(format, inCluster(cluster), spelling.Count(pools, "pool")))
		}
	}
	if onlyPools {
		return Result{}, errOnlyPools
	}
	return result, nil
}

func countPools(inventory *model.Inventory) int {
	pools := 0
	for _, node := range inventory.Nodes {
		if node.Pool {
			pools++
		}
	}
	return pools
}

// interchangeableNodes divides the nodes into sets that look the same to every pod template. Losing any node of
// a set has the same impact, so only one has to be tried. Pools, and nodes that no template can use, are left out.
func interchangeableNodes(result indexedResult) [][]*model.Node {
	// All nodes start in set 0. Each node group then moves its nodes out of their sets into new ones.
	setOf := map[*model.Node]int{}
	lastSet := 0
	usable := map[*model.Node]bool{}
	seen := map[placement.Group]bool{}
	for _, p := range result.Placements {
		for _, group := range p.Groups {
			if seen[group] {
				continue
			}
			seen[group] = true
			movedTo := map[int]int{}
			for _, node := range group.Nodes() {
				oldSet := setOf[node]
				if movedTo[oldSet] == 0 {
					lastSet++
					movedTo[oldSet] = lastSet
				}
				setOf[node] = movedTo[oldSet]
				usable[node] = usable[node] || group.RuledOutAt() == placement.None
			}
		}
	}
	nodes := slices.DeleteFunc(slices.Clone(result.Inventory.Nodes), func(node *model.Node) bool {
		return node.Pool || !usable[node]
	})
	return group.By(nodes, func(node *model.Node) int { return setOf[node] })
}

// findingsWithout returns the findings about pods that get no node once these are lost. A dead node stays in
// the cluster and still counts in a topology spread, so it is marked as unreachable, not removed. Only for the
// templates that tolerate even that is it removed.
func findingsWithout(project *pipeline.Project, before indexedResult, lost []*model.Node) []model.Finding {
	marked := map[*model.Node]*model.Node{}
	removed := map[*model.Node]*model.Node{}
	for _, node := range lost {
		marked[node] = markUnreachable.apply(before.Inventory, node)
		removed[node] = nil
	}
	checkWith := func(replacements map[*model.Node]*model.Node) indexedResult {
		return check(project, before.Cluster, replaceNodes(before.Inventory, replacements))
	}
	unreachable := checkWith(marked)
	toleratesOutage := map[*model.Template]bool{}
	for _, p := range unreachable.Placements {
		if !isDaemonSet(p.Template) && slices.ContainsFunc(p.Open(), isUnreachable) {
			toleratesOutage[p.Template] = true
		}
	}
	var findings []model.Finding
	for _, f := range newOrWorse(before, unreachable) {
		if !toleratesOutage[f.Template] {
			findings = append(findings, f)
		}
	}
	if len(toleratesOutage) > 0 {
		for _, f := range newOrWorse(before, checkWith(removed)) {
			if toleratesOutage[f.Template] {
				findings = append(findings, f)
			}
		}
	}
	return slices.DeleteFunc(findings, func(f model.Finding) bool {
		return !compare.LeavesPodsPending(f) || isDaemonSet(f.Template)
	})
}

func isUnreachable(group placement.Group) bool {
	return slices.ContainsFunc(group.First().Taints, matchesTaint(markUnreachable.addTaints[0]))
}

// lossFindings merges the findings of all the losses into one for each template and rule. The Nodes of a merged
// finding are the nodes whose loss causes it.
type lossFindings struct {
	findings []model.Finding
	indexOf  map[lossKey]int
}

type lossKey struct {
	template *model.Template
	rule     string
}

func newLossFindings() *lossFindings { return &lossFindings{indexOf: map[lossKey]int{}} }

// add records the findings that the loss of any one of the nodes causes.
func (l *lossFindings) add(findings []model.Finding, nodes []*model.Node) {
	for _, f := range findings {
		key := lossKey{f.Template, f.Rule}
		if _, found := l.indexOf[key]; !found {
			f.Nodes = nil
			f.Related = []model.Related{{Pos: nodes[0].Pos, Message: nodes[0].Name + " is declared here"}}
			l.indexOf[key] = len(l.findings)
			l.findings = append(l.findings, f)
		}
		merged := &l.findings[l.indexOf[key]]
		merged.Nodes = append(merged.Nodes, nodeNames(nodes)...)
	}
}

// reworded returns the findings in terms of the lost nodes. The rules' own words are about the unreachable
// taint, which the user never set.
func (l *lossFindings) reworded() []model.Finding {
	for i := range l.findings {
		f := &l.findings[i]
		slices.Sort(f.Nodes)
		lost := f.Nodes[0]
		if len(f.Nodes) > 1 {
			lost = "any one of " + spelling.ShortList(f.Nodes, maxNamedNodes)
		}
		f.Label = ""
		f.SchedulerMessage = ""
		f.Tolerations = nil
		f.HelpYAML = ""
		if f.TooFewPlaces {
			f.Headline = "cannot run all its replicas after the loss of " + lost
			f.Notes = []string{"the other nodes have no place for all of them"}
			f.Help = "add a node that it can use, or loosen what keeps its replicas apart; " +
				"`schedlint explain` shows both"
		} else {
			f.Headline = "cannot be scheduled after the loss of " + lost
			f.Notes = []string{"no other node can take it"}
			f.Help = "give it a second node; `schedlint explain` shows what rules out the others"
		}
	}
	return l.findings
}
