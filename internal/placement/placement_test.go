package placement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/inventory"
)

// The verdicts themselves are tested through the rules. These tests hold the shape of a Placement.

func place(t *testing.T, nodes, spec string) *placement.Placement {
	t.Helper()
	inv, err := inventory.Load([]*yamldoc.File{{Name: "nodes.yaml", Text: nodes}})
	if err != nil {
		t.Fatal(err)
	}
	tree, err := yamldoc.Split(&yamldoc.File{Text: "{" + spec + "}"})[0].Parse()
	if err != nil {
		t.Fatal(err)
	}
	template := &model.Template{Object: &model.Object{APIVersion: "v1", Kind: "Pod"}, Replicas: 1}
	if err := tree.Decode(&template.Spec); err != nil {
		t.Fatal(err)
	}
	return placement.NewCluster(inv).Scope(nil).Place(template)
}

func TestSimilarNodesShareAGroup(t *testing.T) {
	nodes := "nodes:\n"
	for i := range 200 {
		nodes += fmt.Sprintf("  - {name: n%03d, labels: {half: h%d, serial: s%d}}\n", i, i%2, i)
	}
	for _, test := range []struct{ name, spec, want string }{
		{"labels that the pod does not mention divide nothing", "", "n000 200 none"},
		{"a mentioned label does", "nodeSelector: {half: h1}", "n000 100 selector, n001 100 none"},
		{"a hostname separates one node", "nodeSelector: {kubernetes.io/hostname: n000}",
			"n000 1 none, n001 199 selector"},
		{"so does a name", "nodeName: n070, nodeSelector: {half: h0}",
			"n000 99 selector, n001 100 selector, n070 1 none"},
		{"spread over hosts needs no group for each",
			"topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, " +
				"whenUnsatisfiable: DoNotSchedule}]", "n000 200 none"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := place(t, nodes, test.spec)
			var got []string
			for _, g := range p.Groups {
				got = append(got, fmt.Sprint(g.First().Name, " ", len(g.Nodes()), " ", g.RuledOutAt()))
			}
			if strings.Join(got, ", ") != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			backward := slices.Clone(p.Groups)
			slices.Reverse(backward)
			a := p.Cluster.Set(p.Groups...).Len()
			b := p.Cluster.Set(backward...).Len()
			if a != 200 || b != 200 {
				t.Errorf("the groups hold %d nodes, and backward %d", a, b)
			}
		})
	}
}

func TestAnOutcomeHoldsEveryReason(t *testing.T) {
	p := place(t,
		"nodes: [{name: a, unschedulable: true, taints: [x:NoSchedule, y:NoExecute, z:PreferNoSchedule], "+
			"capacity: {cpu: 1, a.io/b: 0}}]",
		`nodeSelector: {pool: db}, containers: [{resources: {limits: {cpu: 2, a.io/b: 1}}}],
 topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]`)
	o := p.Outcome(p.Groups[0])
	got := fmt.Sprint(p.FailsAt, o.Selected, o.MissingDevices, o.Untolerated, o.Unavailable, o.MissingKeys[0].Key+" ",
		o.Shortfalls[0].Allocatable, o.Shortfalls[1].Request, o.Shortfalls[1].Allocatable)
	const want = "selector false [a.io/b] [x:NoSchedule y:NoExecute] " +
		"[node.kubernetes.io/unschedulable:NoSchedule]zone a.io/b 0 cpu 2 cpu 1"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTooManyOpenLabelsProveNothing(t *testing.T) {
	var terms []string
	for i := range 20 {
		terms = append(terms,
			fmt.Sprintf("{matchExpressions: [{key: k%[1]d, operator: In, values: [a]}, "+
				"{key: k%[1]d, operator: In, values: [b]}]}", i))
	}
	affinity := func(terms []string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" +
			strings.Join(terms, ", ") + "]}}}"
	}
	const nodes = "lateLabels: [k*]\nnodes: [{name: a}]"
	few := place(t, nodes, affinity(terms[:3])).FailsAt
	many := place(t, nodes, affinity(terms)).FailsAt
	if few != placement.Selection || many != placement.None {
		t.Errorf("three contradictions fail at %s and twenty at %s", few, many)
	}
}
