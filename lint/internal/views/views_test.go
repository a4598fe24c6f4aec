package views

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/rules"
)

const threeNodes = `nodes:
  - {name: a, labels: {role: web}, capacity: {cpu: 2}}
  - {name: b, labels: {role: web}, capacity: {cpu: 4}}
  - {name: db, labels: {role: db}, taints: [dedicated=db:NoSchedule]}
`

// workload returns a manifest with the given fields in its pod's spec and in its container.
func workload(kind, name, podFields, containerFields string) string {
	return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {selector: {matchLabels: {app: app}},
  template: {metadata: {labels: {app: app}}, spec: {%s containers: [{%s name: app, image: app}]}}}}
`, kind, name, podFields, containerFields)
}

func deployment(podFields string) string { return workload("Deployment", "app", podFields, "") }

func check(t *testing.T, inventory, manifests string) *pipeline.Result {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"nodes.yaml": inventory, "app.yaml": manifests} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	project, err := pipeline.Load(t.Context(), pipeline.Options{Dir: dir, Paths: []string{"app.yaml"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	cluster := project.Clusters[0]
	return project.CheckCluster(cluster, cluster.Inventory)
}

func subject(t *testing.T, inventory, manifest string) Subject {
	t.Helper()
	return Subject{Placement: check(t, inventory, manifest).Placements[0]}
}

// expectLines compares two texts, apart from blank lines at their start and end.
func expectLines(t *testing.T, got, want string) {
	t.Helper()
	if strings.Trim(got, "\n") != strings.Trim(want, "\n") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestExplainSaysWhetherTheTemplateCanRun(t *testing.T) {
	for _, test := range []struct {
		name, manifest, verdict string
		stranded                bool
	}{
		{"a pod that has nodes can run", deployment(""), "can run on 2 of 3 nodes", false},
		{"a pod that has none is stranded", deployment("nodeSelector: {role: db},"), "cannot be scheduled", true},
		{"an invalid pod is refused", deployment("tolerations: [{key: a, operator: Maybe}],"),
			"is refused before it reaches the scheduler", true},
		{"a DaemonSet that selects no node is not stranded",
			workload("DaemonSet", "app", "nodeSelector: {role: gpu},", ""), "selects no node", false},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := subject(t, threeNodes, test.manifest)
			if s.verdict() != test.verdict || s.Stranded() != test.stranded {
				t.Errorf("got %q and %v, want %q and %v", s.verdict(), s.Stranded(), test.verdict, test.stranded)
			}
		})
	}
}

func TestExplainShowsWhichNodesPassEachStep(t *testing.T) {
	for _, test := range []struct{ name, inventory, manifest, want string }{
		{"usable nodes come first, and a taint has its line", threeNodes, deployment(""), `
NODES  SELECTOR  TAINTS  AVAILABLE  CAPACITY
a, b   ok        ok      ok         ok
db     ok        no      ok         -
  taints: the pod does not tolerate dedicated=db:NoSchedule (nodes.yaml:4)`},
		{"small nodes share a row that gives the largest, and unselected nodes get one reason", threeNodes,
			workload("Deployment", "app", "nodeSelector: {role: web},", "resources: {requests: {cpu: 8}},"), `
NODES  SELECTOR  TAINTS  AVAILABLE  CAPACITY
a, b   ok        ok      ok         no
  capacity: has at most cpu 4, and the pod needs 8
db     no        no      ok         -
  selector: does not match role=web`},
		{"a label with no known value gives maybe", "nodes: [{name: a}]",
			deployment("nodeSelector: {kubernetes.io/arch: arm64},"), `
NODES  SELECTOR  TAINTS  AVAILABLE  CAPACITY
a      maybe     ok      ok         -`},
	} {
		t.Run(test.name, func(t *testing.T) {
			text := Explain([]Subject{subject(t, test.inventory, test.manifest)}, Style{})
			_, table, _ := strings.Cut(text, "\n\n")
			expectLines(t, table, test.want)
		})
	}
}

func TestExplainSpellsOutWhatThePodSelects(t *testing.T) {
	const twoTerms = `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
    {matchExpressions: [{key: x, operator: In, values: [one]}]},
    {matchExpressions: [{key: x, operator: In, values: [two]}]}]}}},`
	for _, test := range []struct{ name, podFields, want string }{
		{"a pod with no selector takes any node", "", "any node"},
		{"the labels of a selector must all match", "nodeSelector: {a: b, c: d},", "a=b and c=d"},
		{"one of the affinity terms must match", twoTerms, "\nx=one\nor x=two"},
		{"a selector applies as well as the terms", "nodeSelector: {a: b}," + twoTerms,
			"a=b\nand either x=one\nor x=two"},
	} {
		t.Run(test.name, func(t *testing.T) {
			lines := describeSelection(subject(t, threeNodes, deployment(test.podFields)).Requirements())
			expectLines(t, strings.Join(lines, "\n"), test.want)
		})
	}
}

func TestNodesThatLookTheSameShareARow(t *testing.T) {
	for _, test := range []struct{ name, inventory, want string }{
		{"a different zone does not split a row", `nodes:
  - {name: a, labels: {topology.kubernetes.io/zone: z1}}
  - {name: b, labels: {topology.kubernetes.io/zone: z2}}`, `
NODES  COUNT  CPU  MEMORY  PODS
a, b   2      -    -       -

All have: kubernetes.io/os=linux, topology.kubernetes.io/zone=z1|z2
2 nodes and 0 pools`},
		{"a label, a taint or a capacity does", `nodes:
  - {name: a}
  - {name: b, labels: {disk: ssd}}
  - {name: c, taints: [gpu:NoSchedule]}
  - {name: d, capacity: {cpu: 4, memory: 16393256Ki}}`, `
NODES  COUNT  CPU  MEMORY  PODS
a      1      -    -       -
b      1      -    -       -
  labels: disk=ssd
c      1      -    -       -
  taints: gpu:NoSchedule
d      1      4    15.6Gi  -

All have: kubernetes.io/os=linux
4 nodes and 0 pools`},
		{"each pool has its own row, with its size", "pools: [{name: p}, {name: q, maxNodes: 3}]", `
NODES   COUNT  CPU  MEMORY  PODS
pool p  any    -    -       -
pool q  0-3    -    -       -

All have: kubernetes.io/os=linux
0 nodes and 2 pools`},
	} {
		t.Run(test.name, func(t *testing.T) {
			inventory := check(t, test.inventory, deployment("")).Inventory
			expectLines(t, Nodes([]Cluster{{Inventory: inventory}}, Style{}), test.want)
		})
	}
}

func TestTheLabelWithTheMostValuesIsIgnoredIfTheTableWouldBeLong(t *testing.T) {
	for count, wantRows := range map[int]int{maxNodeRows: maxNodeRows, maxNodeRows + 1: 2} {
		var nodes []*model.Node
		for i := range count {
			labels := map[string]string{"id": fmt.Sprint(i), "half": fmt.Sprint(i % 2)}
			nodes = append(nodes, &model.Node{Name: fmt.Sprint("n", i), Labels: labels})
		}
		if got := len(groupNodes(nodes)); got != wantRows {
			t.Errorf("%d nodes take %d rows, want %d", count, got, wantRows)
		}
	}
}

func TestNodesListsTheWorkloadsThatEachRowCanTake(t *testing.T) {
	const inventory = `nodes:
  - {name: a}
  - {name: b}
  - {name: ssd, labels: {disk: ssd}}
  - {name: gpu, taints: [gpu:NoSchedule]}`
	result := check(t, inventory, workload("Deployment", "free", "", "")+
		workload("Deployment", "pinned", "nodeSelector: {kubernetes.io/hostname: b},", "")+
		workload("Deployment", "stuck", "nodeSelector: {disk: nvme},", ""))
	cluster := Cluster{Name: "prod", Inventory: result.Inventory, ShowWorkloads: true, Placements: result.Placements}
	expectLines(t, Nodes([]Cluster{cluster}, Style{}), `
Cluster prod
NODES  COUNT  CPU  MEMORY  PODS
a, b   2      -    -       -
  only here:  default/Deployment/pinned on b
  also takes: default/Deployment/free
ssd    1      -    -       -
  labels:     disk=ssd
  can take:   default/Deployment/free
gpu    1      -    -       -
  taints:     gpu:NoSchedule
  can take:   nothing

All have: kubernetes.io/os=linux
None can take: default/Deployment/stuck
4 nodes and 0 pools`)
}

func TestAWorkloadIsNamedAsForKubectl(t *testing.T) {
	template := subject(t, threeNodes, deployment("")).Template
	for _, test := range []struct {
		name, typed string
		matches     bool
	}{
		{"the name alone is enough", "app", true},
		{"the kind may be short", "deploy/app", true},
		{"the kind may be plural and have a group", "default/Deployments.apps/app", true},
		{"another kind does not match", "sts/app", false},
		{"another namespace does not match", "prod/deploy/app", false},
		{"another template does not match", "deploy/app#cold", false},
		{"a part of the name does not match", "deploy/ap", false},
	} {
		t.Run(test.name, func(t *testing.T) {
			w, err := ParseWorkload(test.typed)
			if err != nil || w.Matches(template) != test.matches {
				t.Errorf("got %v, %v", w.Matches(template), err)
			}
		})
	}
	for _, invalid := range []string{"", "deploy/", "a/b/c/d"} {
		if _, err := ParseWorkload(invalid); err == nil {
			t.Errorf("%q was accepted", invalid)
		}
	}
}

func TestAnUnknownWorkloadGetsSuggestions(t *testing.T) {
	templates := []*model.Template{subject(t, threeNodes, workload("Deployment", "shop-web", "", "")).Template}
	for typed, want := range map[string]string{
		"web":   "there is no workload web; the nearest: default/Deployment/shop-web",
		"cache": "there is no workload cache; the input has default/Deployment/shop-web",
	} {
		w, err := ParseWorkload(typed)
		if err != nil {
			t.Fatal(err)
		}
		expectLines(t, w.NotFound(templates).Error(), want)
	}
}

func TestTheFirstColumnNamesAsManyNodesAsFit(t *testing.T) {
	for _, test := range []struct{ name, nodes, want string }{
		{"short names are all listed", "a b c", "a, b, c"},
		{"a long list is counted", "a b c d e f g h", "a, b, c, d, e, f and 2 more"},
		{"a single name is never shortened", "ip-10-0-0-1.eu-west-1.compute.internal",
			"ip-10-0-0-1.eu-west-1.compute.internal"},
		{"a long domain is dropped", "ip-1.eu-west-1.compute.internal ip-2.eu-west-1.compute.internal",
			"ip-1 and 1 more"},
		{"an IP address stays whole", "192.168.0.1 192.168.0.2 192.168.0.3", "192.168.0.1 and 2 more"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var nodes []*model.Node
			for name := range strings.FieldsSeq(test.nodes) {
				nodes = append(nodes, &model.Node{Name: name})
			}
			expectLines(t, nameNodes(nodes), test.want)
		})
	}
}

func TestWrapIndentsUnderThePrefixAndEscapesInput(t *testing.T) {
	for _, test := range []struct {
		name, text string
		width      int
		want       string
	}{
		{"a width of 0 wraps nothing", "one two three", 0, "- one two three"},
		{"a continuation line is indented", "one two three", 9, "- one two\n  three"},
		{"a long word is not split", "unschedulable", 9, "- unschedulable"},
		{"a terminal escape stays text", "a\x1b[2J", 0, `- a\x1b[2J`},
		{"a break does not start a log command", "one ::error::x", 9, "- one\n  \\x3a:error::x"},
	} {
		t.Run(test.name, func(t *testing.T) { expectLines(t, Wrap("- ", test.text, test.width), test.want) })
	}
}

func TestAFirstCellThatIsTooWideGetsItsOwnLine(t *testing.T) {
	p := &page{Style: Style{Width: 20}}
	p.table([]string{"NODES", "CPU"}, []row{
		{cells: plainCells("a-name-that-is-too-wide", "4")},
		{cells: plainCells("서울", "8")},
	})
	expectLines(t, p.String(), "NODES  CPU\na-name-that-is-too-wide\n       4\n서울   8")
}

func TestRulesAreListedInAlignedColumns(t *testing.T) {
	list := []rules.Rule{
		{Name: "long-name", Default: model.Error, Summary: "It never runs."},
		{Name: "short", Default: model.Off, Summary: "It may not run."},
	}
	expectLines(t, Rules(list, Style{}), "long-name  error    It never runs.\nshort      off      It may not run.")
}

func TestARulesPageKeepsItsExamplesWhenItIsWrapped(t *testing.T) {
	for _, rule := range rules.All() {
		wrapped := Rule(rule, Style{Width: 40})
		for i, block := range strings.Split(rule.Text(), "```") {
			isCode := i%2 == 1
			if isCode && !strings.Contains(wrapped, block) {
				t.Errorf("the page of %s lost the example\n%s", rule.Name, block)
			}
		}
	}
}
