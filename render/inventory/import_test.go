package inventory

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

func importFiles(files []*yamldoc.File) (text string, notes []string, err error) {
	sources, err := parseFiles(files)
	if err != nil {
		return "", nil, err
	}
	return sources.Import()
}

func mustImport(t *testing.T, sources []*yamldoc.File) (text, notes string) {
	t.Helper()
	text, lines, err := importFiles(sources)
	if err != nil {
		t.Fatal(err)
	}
	return text, strings.Join(lines, "\n")
}

func TestImportOfADump(t *testing.T) {
	const want = `version: 1
kubernetesVersion: "1.33"
provider: eks
nodes:
  - name: store
    labels:
      disktype: ssd
      kubernetes.io/arch: amd64
    taints: [dedicated=storage:NoSchedule]
    capacity: {cpu: 8, ephemeral-storage: 900Gi, memory: 30Gi, pods: 110}
pools:
  - name: general
    labels:
      eks.amazonaws.com/nodegroup: general
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: {except: [store]}
      topology.kubernetes.io/zone: [eu-west-1a, eu-west-1b]
    lateLabels: [eks.amazonaws.com/nodegroup-image]
    capacity: {cpu: 1930m, ephemeral-storage: 17Gi, memory: 7104Mi, pods: 29}
`
	text, notes := mustImport(t, fixture(t, "dump.yaml"))
	if text != want {
		t.Errorf("got\n%s", text)
	}
	for _, part := range []string{
		"ToBeDeletedByClusterAutoscaler, node.kubernetes.io/unschedulable",
		"nodegroup-image, kubernetes.io/hostname", "scaled to zero",
	} {
		if !strings.Contains(notes, part) {
			t.Errorf("the notes lack %q:\n%s", part, notes)
		}
	}
}

// dumpOf writes one node for each number, with the labels in which # stands for that number.
func dumpOf(labels, spec string, numbers ...int) string {
	var text strings.Builder
	for _, number := range numbers {
		node := fmt.Sprintf("---\napiVersion: v1\nkind: Node\n"+
			"metadata: {name: n#, labels: {kubernetes.io/hostname: n#, %s}}\nspec: %s\n"+
			"status: {allocatable: {cpu: 2, memory: %dKi}}\n", labels, spec, 7220000+number)
		text.WriteString(strings.ReplaceAll(node, "#", fmt.Sprint(number)))
	}
	return text.String()
}

func TestImportDoesNotChangeWhenNodesAreReplaced(t *testing.T) {
	const (
		web       = "tier: web, topology.example.com/node: n#, serial: 5a9c0e1b#"
		managed   = "cloud.google.com/gke-nodepool: db, feature.node.kubernetes.io/kernel-version.revision: r#"
		launched  = "karpenter.sh/nodepool: spot, node.kubernetes.io/instance-type: c#.large"
		dedicated = "{taints: [{key: db, effect: NoSchedule}]}"
		leaving   = "{unschedulable: true, taints: [{key: karpenter.sh/disrupted, effect: NoSchedule}, {key: db, " +
			"effect: NoSchedule}]}"
	)
	before, _ := mustImport(t, typed(dumpOf(web, "{}", 1, 2)+dumpOf(managed, dedicated, 3)+dumpOf(launched, "{}", 4)))
	after, _ := mustImport(
		t,
		typed(
			dumpOf(launched, "{}", 11, 12)+dumpOf(managed, leaving, 13)+dumpOf(managed, dedicated, 14)+
				dumpOf(web, "{}", 15, 16, 17),
		),
	)
	if before != after {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	facts{
		"workers": {
			"size": "unbounded", "tier": "web", "serial": "late", "topology.example.com/node": "late",
			"capacity": "{cpu: 2, memory: 7104Mi}",
		},
		"db":   {"taints": "[db:NoSchedule]", "tier": "absent"},
		"spot": {instanceType: "late", "capacity": "unchecked"},
	}.check(t, mustLoad(t, typed(after)))
}

func TestImportKeepsApartANodeThatWasTaintedByHand(t *testing.T) {
	const labels = "cloud.google.com/gke-nodepool: web"
	text, _ := mustImport(
		t, typed(dumpOf(labels, "{}", 1, 2)+dumpOf(labels, "{taints: [{key: db, effect: NoSchedule}]}", 3)),
	)
	facts{"web": {"taints": "[]"}, "web-2": {"taints": "[db:NoSchedule]"}}.check(t, mustLoad(t, typed(text)))
}

// summary holds all that decides a verdict, and no position.
func summary(inventory *model.Inventory) string {
	var lines []string
	for _, node := range inventory.Nodes {
		line := fmt.Sprint(
			node.Name, node.Unschedulable, flowMap(node.Reserved, quantityText),
			distinct(slices.Concat(inventory.LateLabels, node.LateLabels)),
		)
		for _, what := range append(labelKeys(node), "size", "taints", "capacity") {
			line += " " + what + "=" + fact(inventory, node, what)
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	admission := inventory.Admission
	for _, injection := range admission.Inject {
		lines = append(lines, fmt.Sprint(injection.Namespaces, injection.Selector, injection.NodeSelector))
		for _, toleration := range injection.Tolerations {
			lines = append(lines, toleration.String())
		}
	}
	return fmt.Sprintln(strings.Join(lines, "\n"), inventory.KubernetesVersion, inventory.APIVersions,
		inventory.Provider, inventory.StorageComplete,
		admission.ExtendedResourceToleration, admission.PodNodeSelector, admission.PodTolerationRestriction,
		len(inventory.Resources.StorageClasses))
}

// FuzzLoad checks that no input panics, and that an inventory without dumps means the same once imported.
func FuzzLoad(f *testing.F) {
	for _, c := range definitions {
		f.Add(fixture(f, strings.Fields(c.files)...)[0].Text)
	}
	for _, file := range fixture(f, "native.yaml", "dump.yaml") {
		f.Add(file.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		inventory, err := Load(typed(text))
		if err != nil {
			return
		}
		imported, _, err := importFiles(typed(text))
		if slices.ContainsFunc(inventory.Nodes, func(node *model.Node) bool { return node.Dumped }) {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		got := summary(mustLoad(t, typed(imported)))
		want := summary(inventory)
		if got != want {
			t.Errorf("imported:\n%s\ndirect:\n%s", got, want)
		}
	})
}
