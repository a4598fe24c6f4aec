package inventory

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const fixtures = "../../fixtures/inventories/"

func fixture(tb testing.TB, names ...string) []*yamldoc.File {
	tb.Helper()
	var files []*yamldoc.File
	for _, name := range names {
		text, err := os.ReadFile(fixtures + name)
		if err != nil {
			tb.Fatal(err)
		}
		files = append(files, &yamldoc.File{Name: name, Text: string(text)})
	}
	return files
}

func typed(text string) []*yamldoc.File { return []*yamldoc.File{{Name: "nodes.yaml", Text: text}} }

func mustLoad(tb testing.TB, sources []*yamldoc.File) *model.Inventory {
	tb.Helper()
	inventory, err := Load(sources)
	if err != nil {
		tb.Fatal(err)
	}
	return inventory
}

// fact describes one thing about a node: its size, taints or capacity, or a label.
func fact(inventory *model.Inventory, node *model.Node, what string) string {
	switch what {
	case "size":
		if !node.Pool {
			return "one node"
		}
		return strings.ReplaceAll(fmt.Sprint(node.MaxNodes), "-1", "unbounded")
	case "taints":
		return fmt.Sprint(node.Taints)
	case "capacity":
		if node.Capacity == nil {
			return "unchecked"
		}
		return flowMap(node.Capacity, quantityText)
	}
	choice, stated := node.Label(what)
	_, isLate := firstMatch(slices.Concat(inventory.LateLabels, node.LateLabels), what)
	switch {
	case !stated && isLate:
		return "late"
	case !choice.Any && len(choice.Values) == 0:
		return "absent"
	}
	return choiceText(choice)
}

// facts holds, for every node of an inventory by name, what must be true of it.
type facts map[string]map[string]string

func (want facts) check(t *testing.T, inventory *model.Inventory) {
	t.Helper()
	if len(inventory.Nodes) != len(want) {
		t.Errorf("got %d entries, want %d", len(inventory.Nodes), len(want))
	}
	for _, node := range inventory.Nodes {
		if want[node.Name] == nil {
			t.Errorf("unexpected entry %s", node.Name)
		}
		for what, value := range want[node.Name] {
			if got := fact(inventory, node, what); got != value {
				t.Errorf("%s: %s is %s, want %s", node.Name, what, got, value)
			}
		}
	}
}

const (
	zone         = corev1.LabelTopologyZone
	region       = corev1.LabelTopologyRegion
	instanceType = corev1.LabelInstanceTypeStable
	arch         = corev1.LabelArchStable
	system       = corev1.LabelOSStable
	hostname     = corev1.LabelHostname
	anything     = `"*"`
)

func TestNativeFormat(t *testing.T) {
	inventory := mustLoad(t, fixture(t, "native.yaml"))
	facts{
		"store": {
			"size": "one node", hostname: "store", system: "linux", arch: anything, zone: "absent", "release": `"1.10"`,
			"country":             `"no"`,
			rolePrefix + "worker": `""`, "feature.node.kubernetes.io/usb": "late", "nvidia.com/gpu.present": "absent",
			"taints": "[dedicated=storage:NoSchedule gpu=true:NoExecute]", "capacity": "{cpu: 4, memory: 8Gi}",
		},
		"spare": {
			"capacity": "unchecked",
			"taints": "[node.kubernetes.io/unschedulable:NoSchedule node.kubernetes.io/not-ready:NoSchedule " +
				"node.kubernetes.io/not-ready:NoExecute]",
		},
		"gpu": {
			"size": "10", hostname: anything, zone: "[a, b]", "team": anything, "nvidia.com/gpu.present": "late",
			"generation": `{except: ["6"], above: 4, below: 9}`, "spot": `{values: ["true"], optional: true}`,
		},
	}.check(t, inventory)
	admission := inventory.Admission
	store := inventory.Nodes[0]
	if admission.ExtendedResourceToleration || !admission.PodNodeSelector ||
		!admission.PodTolerationRestriction || !inventory.StorageComplete {
		t.Errorf("settings are wrong: %+v", inventory)
	}
	got := store.Taints[0].Pos.String()
	if got != "native.yaml:21" || store.Reserved.Cpu().MilliValue() != 500 || !inventory.Nodes[1].Unschedulable {
		t.Errorf("the taint is at %s in %+v", got, store)
	}
	if len(inventory.Resources.StorageClasses) != 1 {
		t.Error("the StorageClass is lost")
	}
}

func TestSettings(t *testing.T) {
	const node = "\nnodes: [{name: a}]\n"
	for _, c := range []struct{ name, text, want string }{
		{"an unquoted version keeps its zero", "kubernetesVersion: 1.30" + node, "1.30  false"},
		{"a provider turns on its admission", "provider: aks" + node, " aks true"},
		{
			"a later document can turn it off",
			"provider: aks" + node + "---\nadmission: {extendedResourceToleration: no}", " aks false",
		},
		{
			"what is stated wins over what a source implies",
			fixture(t, "dump.yaml")[0].Text + "---\n{provider: gke, kubernetesVersion: v1.31.2}", "v1.31.2 gke true",
		},
		{"a dump implies its provider and its newest version", fixture(t, "dump.yaml")[0].Text, "1.33 eks true"},
	} {
		t.Run(c.name, func(t *testing.T) {
			i := mustLoad(t, typed(c.text))
			got := fmt.Sprintf("%s %s %t", i.KubernetesVersion, i.Provider, i.Admission.ExtendedResourceToleration)
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestEveryFormOfSelectorMatchesTheSamePods(t *testing.T) {
	for _, form := range []string{
		"tier=db", "{tier: db}", "{matchLabels: {tier: db}}",
		"{matchExpressions: [{key: tier, operator: In, values: [db]}]}",
	} {
		selector := mustLoad(
			t, typed("nodes: [{name: a}]\nadmission:\n  inject:\n  - selector: "+form),
		).Admission.Inject[0].Selector
		if !selector.Matches(labels.Set{"tier": "db"}) || selector.Matches(labels.Set{"tier": "web"}) {
			t.Errorf("%s was read as %s", form, selector)
		}
	}
}

func TestNodeObjects(t *testing.T) {
	for _, c := range []struct{ name, status, capacity string }{
		{"with no status, resources are not checked", "{}", "unchecked"},
		{
			"allocatable comes before capacity", "{allocatable: {cpu: 1}, capacity: {cpu: 2, pods: 9}}",
			"{cpu: 1, pods: 9}",
		},
		{"capacity stands in for it", "{capacity: {cpu: 2}}", "{cpu: 2}"},
		{
			"what a kubelet does not report is zero",
			"{allocatable: {cpu: 1, memory: 1Gi, pods: 9}, nodeInfo: {kubeletVersion: v1.34.0}}",
			"{cpu: 1, ephemeral-storage: 0, memory: 1Gi, pods: 9}",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			inventory := mustLoad(
				t,
				typed(
					"apiVersion: v1\nkind: NodeList\nitems:\n- metadata: {name: a}\n  spec: {unschedulable: true}\n"+
						"  status: "+c.status,
				),
			)
			facts{
				"a": {"capacity": c.capacity, hostname: "absent", system: "absent", "taints": "[]"},
			}.check(t, inventory)
			if node := inventory.Nodes[0]; !node.Dumped || !node.Unschedulable {
				t.Errorf("got %+v", node)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	const node = "apiVersion: v1\nkind: Node\nmetadata: {name: a}\n"
	for _, c := range []struct{ name, text, want string }{
		{
			"a misspelt key", "nodes:\n- name: a\n  taint: []",
			`nodes.yaml:3: unknown key "taint" in a node; did you mean "taints"?`,
		},
		{"a misspelt top-level key", "node: []", `did you mean "nodes"?`},
		{
			"a misspelt key of a taint", "nodes: [{name: a, taints: [{key: a, valu: b, effect: NoSchedule}]}]",
			`did you mean "value"?`,
		},
		{"a misspelt resource", "nodes: [{name: a, capacity: {mem: 1Gi}}]", `did you mean "memory"?`},
		{
			"a key given twice", "nodes:\n- name: a\n  taints: [a:NoSchedule]\n  taints: []",
			`nodes.yaml:4: the key "taints" is given twice`,
		},
		{
			"a name given twice", "nodes: [{name: a}]\npools: [{name: a}]",
			`nodes.yaml:2: the name "a" is given twice; the first is at nodes.yaml:1`,
		},
		{"a node both declared and dumped", "nodes: [{name: a}]\n---\n" + node, `the name "a" is given twice`},
		{"a node with no name", "nodes: [{labels: {}}]", `a node needs the key "name"`},
		{
			"a future version, before its unknown keys", "version: 2\nracks: []",
			"reads version 1 of the inventory format",
		},
		{
			"settings that contradict", "provider: eks\n---\nprovider: gke",
			`provider is "gke" here but "eks" at nodes.yaml:1`,
		},
		{"an unknown provider", "provider: aws", "one of eks, gke, aks"},
		{"a taint with no effect", "nodes: [{name: a, taints: [a=b]}]", "needs an effect"},
		{
			"a space that turns a taint into a map", "nodes:\n- name: a\n  taints:\n  - a=b: NoSchedule",
			`write "a=b:NoSchedule"`,
		},
		{
			"two values for one taint", "nodes: [{name: a, taints: [a=b:NoSchedule, a=c:NoSchedule]}]",
			"cannot have both",
		},
		{"taints that are no list", "nodes: [{name: a, taints: a:NoSchedule}]", "taints must be a list"},
		{"a label in kubectl's syntax", "nodes: [{name: a, labels: {disk=ssd}}]", `"disk=ssd" is not a valid key`},
		{"several values on a node", "nodes: [{name: a, labels: {zone: [a, b]}}]", "only a pool"},
		{"no value in a pool", "pools: [{name: a, labels: {zone: []}}]", "at least one value"},
		{
			"a quantity in the wrong unit", "nodes: [{name: a, capacity: {memory: 8GB}}]",
			`capacity.memory must be a quantity such as 500m or 2Gi, not "8GB"`,
		},
		{"a negative size", "pools: [{name: a, maxNodes: -1}]", "0 or more"},
		{"an empty file", "# nothing\n", "nodes.yaml: the file is empty"},
		{"no node", "nodes: []", "no node or pool"},
		{"kubectl's table", "NAME STATUS\na Ready", "kubectl get nodes -o yaml"},
		{
			"an object that declares nothing", node + "---\napiVersion: v1\nkind: ConfigMap",
			"nodes.yaml:5: ConfigMap (v1) has no place",
		},
		{
			"a list item with no kind", "apiVersion: v1\nkind: List\nitems:\n- metadata: {name: a}",
			"nodes.yaml:4: an item of a List",
		},
		{"two documents run together", "nodes: [{name: b}]\n" + node, "put a line of ---"},
		{"a raw Terraform state", `{"version": 4, "terraform_version": "1.9.0"}`, "terraform show -json"},
		{"a Terraform state with no pool", `{"format_version": "1.0"}`, "holds no node pool"},
		{"a Talos patch", "machine: {nodeLabels: {a: b}}", "only a patch"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := Load(typed(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestParseTaint(t *testing.T) {
	for text, want := range map[string]string{
		"a=b:NoSchedule": "a=b:NoSchedule", "a:NO_EXECUTE": "a:NoExecute",
		"example.com/a=:PREFER_NO_SCHEDULE": "example.com/a:PreferNoSchedule",
		"a=b":                               "", ":NoSchedule": "", "a=b=c:NoSchedule": "", "a:b:NoSchedule": "",
		"a:noschedule":   "",
		"a b:NoSchedule": "",
	} {
		if taint, err := ParseTaint(text); taint.ToString() != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v; want %q", text, taint.ToString(), err, want)
		}
	}
}

func FuzzParseTaint(f *testing.F) {
	f.Add("example.com/a=b:NO_SCHEDULE")
	f.Add("a:NoExecute")
	f.Fuzz(func(t *testing.T, text string) {
		if taint, err := ParseTaint(text); err == nil {
			if again, err := ParseTaint(taint.ToString()); err != nil || again != taint {
				t.Errorf("%q gave %v, which reads back as %v, %v", text, taint, again, err)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	var text strings.Builder
	text.WriteString("nodes:\n")
	for i := range 5000 {
		fmt.Fprintf(&text, "  - name: node-%d\n    labels: {pool: p%d, kubernetes.io/hostname: host-%d}\n", i, i%20, i)
		text.WriteString("    taints: [dedicated=db:NoSchedule]\n    capacity: {cpu: 8, memory: 32Gi}\n")
	}
	sources := typed(text.String())
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			if _, err := yamldoc.ParseAll(sources[0]); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			mustLoad(b, sources)
		}
	})
}
