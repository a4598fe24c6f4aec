package rules_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// The properties are seeded, so a failure is never a matter of luck. -rapid.seed and -rapid.checks still win.
func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

func errorOf(findings []model.Finding) string {
	for _, f := range findings {
		if f.Severity == model.Error {
			return f.Rule
		}
	}
	return ""
}

// transcript holds all that the findings say, in an order of its own.
func transcript(findings []model.Finding) string {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = fmt.Sprintln(f.Template, f.Severity, f.Rule, f.Headline, f.Label, f.Notes, f.Help, f.Nodes,
			f.SchedulerMessage, f.Tolerations)
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// Spread is left out of the next two. A further node or toleration can add a small domain that holds the
// others back, in Kubernetes too.

func TestAddingATolerationNeverAddsAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := draw{t}
		cluster := clusterOf(d.nodes()...)
		template := d.template("w", withNames)
		before := errorOf(findingsOf(cluster, template))
		added := d.toleration()
		if added.Key == corev1.TaintNodeNotReady {
			added.Operator = corev1.TolerationOpExists
			added.Value = "" // A narrower one would displace the default.
		}
		template.Spec.Tolerations = append(template.Spec.Tolerations, added)
		if after := errorOf(findingsOf(cluster, template)); before == "" && after != "" {
			t.Fatalf("the toleration brought %s", after)
		}
	})
}

func TestAddingAnOpenNodeNeverAddsAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := draw{t}
		nodes := d.nodes()
		template := d.template("w", withNames)
		open := d.node(len(nodes))
		open.Taints = nil
		open.Capacity = nil
		if place(clusterOf(nodes...), template).FailsAt != placement.None {
			return
		}
		if after := errorOf(findingsOf(clusterOf(append(nodes, open)...), template)); after != "" {
			t.Fatalf("the node brought %s", after)
		}
	})
}

func place(cluster *placement.Cluster, template *model.Template) *placement.Placement {
	return cluster.Scope(nil).Place(template)
}

func TestOrderOfInputNeverMatters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := draw{t}
		nodes := d.nodes()
		templates := d.templates()
		want := transcript(findingsOf(clusterOf(nodes...), templates...))
		got := transcript(findingsOf(clusterOf(rapid.Permutation(nodes).Draw(t, "nodes")...),
			rapid.Permutation(templates).Draw(t, "templates")...))
		if got != want {
			t.Fatalf("shuffled:\n%s\nin order:\n%s", got, want)
		}
	})
}

func TestGroupingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := draw{t}
		inventory := &model.Inventory{Nodes: d.nodes()}
		templates := d.templates()
		got := transcript(findingsOf(placement.NewCluster(inventory), templates...))
		want := transcript(findingsOf(placement.NewUngroupedCluster(inventory), templates...))
		if got != want {
			t.Fatalf("grouped:\n%s\none by one:\n%s", got, want)
		}
	})
}

// poolAndItsNodes returns a pool with open labels, and one node for each way to settle them.
func poolAndItsNodes(d draw) (*model.Node, []*model.Node) {
	pool := d.node(0)
	pool.Pool = true
	pool.MaxNodes = oneOf(d, 1, 2, 3)
	pool.Labels = map[string]string{}
	pool.Choices = map[string]model.LabelChoice{hostname: {Any: true}}
	settled := []map[string]string{{}}
	for _, key := range []string{"zone", "rack"} {
		choice := model.LabelChoice{Values: several(d, 1, 2, func(int) string {
			return d.value()
		}), Optional: d.oneIn(4)}
		if d.oneIn(3) {
			choice = model.LabelChoice{Any: true, Except: choice.Values[1:], Optional: choice.Optional}
		}
		pool.Choices[key] = choice
		var next []map[string]string
		for _, labels := range settled {
			for _, value := range []string{"0", "1", "2", "3", "4", "text"} {
				if choice.Allows(value) {
					next = append(next, maps.Clone(labels))
					next[len(next)-1][key] = value
				}
			}
			if choice.Optional {
				next = append(next, labels)
			}
		}
		settled = next
	}
	var nodes []*model.Node
	for _, labels := range settled {
		nodes = append(nodes, &model.Node{MaxNodes: 1, Labels: labels, Taints: pool.Taints, Capacity: pool.Capacity})
	}
	return pool, nodes
}

func named(nodes []*model.Node) []*model.Node {
	copies := make([]*model.Node, len(nodes))
	for i, node := range nodes {
		copies[i] = new(*node)
		copies[i].Name = fmt.Sprint("made", i)
		copies[i].Labels = maps.Clone(node.Labels)
		copies[i].Labels[hostname] = copies[i].Name
	}
	return copies
}

func TestAPoolTreatsOnePodLikeTheNodesThatItCanMake(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := draw{t}
		pool, nodes := poolAndItsNodes(d)
		template := d.template("w", withSpread)
		template.Replicas = 1
		got := errorOf(findingsOf(clusterOf(pool), template))
		if want := errorOf(findingsOf(clusterOf(named(nodes)...), template)); got != want {
			t.Fatalf("the pool gives %q and its nodes %q", got, want)
		}
	})
}

// An error on a pool must hold for whichever nodes it makes. This also holds the bound on replicas to
// a search of every order in which the scheduler could place them.
func TestNoNodesOfAPoolCanRunWhatItRefuses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := draw{t}
		pool, possible := poolAndItsNodes(d)
		fixed := several(d, 0, 3, func(i int) *model.Node { return d.node(i + 1) })
		made := named(several(d, 0, pool.MaxNodes, func(int) *model.Node { return oneOf(d, possible...) }))
		template := d.template("w", withSpread)
		template.Controller = model.Deployment
		rule := errorOf(findingsOf(clusterOf(append(slices.Clone(fixed), pool)...), template))
		if rule != "" && newSearch(template, slices.Concat(fixed, made)).places(template.Replicas) {
			t.Fatalf("%s, although all replicas can run", rule)
		}
	})
}

func TestTheBoundOnReplicasIsNeverTooLow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := draw{t}
		nodes := d.nodes()
		template := d.template("w", withEverything)
		if bound := place(clusterOf(nodes...), template).ReplicaBound; bound != nil &&
			newSearch(template, nodes).places(bound.Max+1) {
			t.Fatalf("more than %d pods can run", bound.Max)
		}
	})
}

func TestATolerationFixOpensANode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := draw{t}
		cluster := clusterOf(d.nodes()...)
		template := d.template("w", withEverything)
		for _, f := range findingsOf(cluster, template) {
			if !f.NeedsOnlyTolerations() {
				continue
			}
			for i, repaired := range f.Tolerations.Repair {
				template.Spec.Tolerations[i] = repaired
			}
			template.Spec.Tolerations = append(template.Spec.Tolerations, f.Tolerations.Add...)
			if len(place(cluster, template).Open()) == 0 {
				t.Fatalf("%+v opens no node", f.Tolerations)
			}
		}
	})
}

func TestOnlyAChoiceOfNodesLetsTheFixBeApplied(t *testing.T) {
	node := &model.Node{
		Name: "a", MaxNodes: 1,
		Labels: map[string]string{"pool": "db", corev1.LabelOSStable: "linux", corev1.LabelArchStable: "arm64"},
		Taints: []model.Taint{{Taint: corev1.Taint{Key: "k", Effect: corev1.TaintEffectNoSchedule}}},
	}
	terms := func(expressions ...corev1.NodeSelectorRequirement) corev1.PodSpec {
		selector := &corev1.NodeSelector{}
		for _, e := range expressions {
			selector.NodeSelectorTerms = append(selector.NodeSelectorTerms,
				corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{e}})
		}
		affinity := &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: selector}
		return corev1.PodSpec{Affinity: &corev1.Affinity{NodeAffinity: affinity}}
	}
	notWeb := corev1.NodeSelectorRequirement{Key: "pool", Operator: corev1.NodeSelectorOpNotIn, Values: []string{"web"}}
	gpu := corev1.NodeSelectorRequirement{Key: "pool", Operator: corev1.NodeSelectorOpIn, Values: []string{"gpu"}}
	for _, test := range []struct {
		name   string
		spec   corev1.PodSpec
		chosen bool
	}{
		{"a pool's label is a choice", corev1.PodSpec{NodeSelector: map[string]string{"pool": "db"}}, true},
		{"arm64 is a choice", corev1.PodSpec{NodeSelector: map[string]string{corev1.LabelArchStable: "arm64"}}, true},
		{"linux is not", corev1.PodSpec{NodeSelector: map[string]string{corev1.LabelOSStable: "linux"}}, false},
		{"keeping away from other nodes is not", terms(notWeb), false},
		{"a term for other nodes is not", terms(notWeb, gpu), false},
	} {
		t.Run(test.name, func(t *testing.T) {
			if findings := findingsOf(clusterOf(node), newTemplate("w", test.spec)); len(findings) != 1 ||
				findings[0].Tolerations.Chosen != test.chosen {
				t.Errorf("got %s", transcript(findings))
			}
		})
	}
}
