package impact

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/views"
)

// outage is how a node looks to the control plane once it has stopped answering.
var outage = Edit{addTaints: []corev1.Taint{
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
}}

// OfEachLoss takes each node away in turn. A template gets one finding a rule, which names every node that
// it cannot do without.
func OfEachLoss(ctx context.Context, project *pipeline.Project) (Result, error) {
	var result Result
	anyNode := false
	for _, cluster := range project.Clusters {
		was := index(project.CheckCluster(cluster, cluster.Inventory))
		var found losses
		for _, alike := range was.likeNodes() {
			if err := ctx.Err(); err != nil {
				return Result{}, err
			}
			found.add(was.lose(project, alike[0]), alike)
		}
		result.noteStranded(was)
		was.Findings = found.describe()
		result.Clusters = append(result.Clusters, was.Result)

		pools := len(slices.DeleteFunc(slices.Clone(cluster.Inventory.Nodes), func(node *model.Node) bool { return !node.Pool }))
		anyNode = anyNode || pools < len(cluster.Inventory.Nodes)
		if pools > 0 {
			result.Notes = append(result.Notes, fmt.Sprintf("not tried%s: %s, since a pool replaces a node that it loses",
				in(cluster), spelling.Count(pools, "pool")))
		}
	}
	if !anyNode {
		return Result{}, errors.New("the inventory has only pools, which replace a node that they lose; try --node POOL --drain")
	}
	return result, nil
}

// likeNodes divides the nodes that some template can use into sets that no template tells apart. The loss
// of any node of a set strands the same templates, so one is tried for all.
func (s state) likeNodes() [][]*model.Node {
	class := map[*model.Node]int{}
	used := map[*model.Node]bool{}
	seen := map[placement.Group]bool{}
	classes := 0
	for _, p := range s.Placements {
		for _, g := range p.Groups {
			if seen[g] {
				continue
			}
			seen[g] = true
			// Each class that the group cuts into gives its part a new number.
			parts := map[int]int{}
			for _, node := range g.Nodes() {
				if parts[class[node]] == 0 {
					classes++
					parts[class[node]] = classes
				}
				class[node] = parts[class[node]]
				used[node] = used[node] || g.RuledOutAt() == placement.None
			}
		}
	}
	var sets [][]*model.Node
	position := map[int]int{}
	for _, node := range s.Inventory.Nodes {
		if node.Pool || !used[node] {
			continue
		}
		if _, found := position[class[node]]; !found {
			position[class[node]] = len(sets)
			sets = append(sets, nil)
		}
		sets[position[class[node]]] = append(sets[position[class[node]]], node)
	}
	return sets
}

// lose returns the findings that strand a template once the node is gone. A dead node stays in the cluster
// and still counts in a spread, so it is first judged as unreachable. A pod that tolerates even that is
// then judged without the node.
func (s state) lose(project *pipeline.Project, node *model.Node) []model.Finding {
	judgeWith := func(replacement *model.Node) state {
		return index(project.CheckCluster(s.Cluster, replace(s.Inventory, map[*model.Node]*model.Node{node: replacement})))
	}
	stranding := func(now state, keep func(*model.Template) bool) []model.Finding {
		return slices.DeleteFunc(s.news(now), func(f model.Finding) bool {
			return !strands(f) || f.Template.Controller == model.DaemonSet || !keep(f.Template)
		})
	}
	down := judgeWith(outage.apply(s.Inventory, node))
	undeterred := map[*model.Template]bool{}
	for _, p := range down.Placements {
		if p.Template.Controller != model.DaemonSet && slices.ContainsFunc(p.Open(), func(g placement.Group) bool { return isDown(g.First()) }) {
			undeterred[p.Template] = true
		}
	}
	findings := stranding(down, func(t *model.Template) bool { return !undeterred[t] })
	if len(undeterred) > 0 {
		findings = append(findings, stranding(judgeWith(nil), func(t *model.Template) bool { return undeterred[t] })...)
	}
	return findings
}

func isDown(node *model.Node) bool {
	return slices.ContainsFunc(node.Taints, removes(outage.addTaints[0]))
}

// losses gathers, for each template and rule, the nodes whose loss brings the finding about.
type losses struct {
	findings []model.Finding
	position map[lossKey]int
}

type lossKey struct {
	template *model.Template
	rule     string
}

func (l *losses) add(findings []model.Finding, alike []*model.Node) {
	if l.position == nil {
		l.position = map[lossKey]int{}
	}
	for _, f := range findings {
		key := lossKey{f.Template, f.Rule}
		if _, found := l.position[key]; !found {
			f.Nodes = nil
			f.Related = []model.Related{{Pos: alike[0].Pos, Message: alike[0].Name + " is declared here"}}
			l.position[key] = len(l.findings)
			l.findings = append(l.findings, f)
		}
		merged := &l.findings[l.position[key]]
		for _, node := range alike {
			merged.Nodes = append(merged.Nodes, node.Name)
		}
	}
}

const tooManyReplicas = "too-many-replicas"

// describe rewords the findings, which speak of a taint that nobody has set.
func (l *losses) describe() []model.Finding {
	for i := range l.findings {
		f := &l.findings[i]
		slices.Sort(f.Nodes)
		lost := strings.Join(f.Nodes, "")
		if len(f.Nodes) > 1 {
			lost = "any one of " + views.Some(f.Nodes, mostNames)
		}
		f.Label = ""
		f.SchedulerMessage = ""
		f.Tolerations = nil
		if f.Rule == tooManyReplicas {
			f.Headline = "cannot run all its replicas after the loss of " + lost
			f.Notes = []string{fmt.Sprintf("the other nodes have no place for all %d", f.Template.Replicas)}
			f.Help = "add a node that it can use, or loosen what keeps its replicas apart; `schedlint explain` shows both"
		} else {
			f.Headline = "cannot be scheduled after the loss of " + lost
			f.Notes = []string{"no other node can take it"}
			f.Help = "give it a second node; `schedlint explain` shows what rules out the others"
		}
	}
	return l.findings
}
