package impact

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/lint/internal/pipeline"
)

const fourNodes = `
nodes:
  - {name: a, labels: {role: web}}
  - {name: b, labels: {role: web}}
  - {name: store, labels: {disk: ssd}}
  - {name: gpu, labels: {role: gpu}, taints: [gpu:NoSchedule]}
`

// Fields of a pod spec.
const (
	onStore = "nodeSelector: {disk: ssd},"
	onWeb   = "nodeSelector: {role: web},"
)

// workload returns a manifest named "app", with the given fields in its own spec and in its pod's.
func workload(kind, ownFields, podFields string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: app}, spec: {%s
  selector: {matchLabels: {app: app}},
  template: {metadata: {labels: {app: app}}, spec: {%s containers: [{name: app, image: app}]}}}}
`, kind, ownFields, podFields)
}

func deployment(podFields string) string { return workload("Deployment", "", podFields) }

func daemonSet(podFields string) string { return workload("DaemonSet", "", podFields) }

// onePerWebNode returns a StatefulSet whose replicas each need a web node of their own.
func onePerWebNode(replicas int) string {
	const antiAffinity = `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
    [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: app}}}]}},`
	return workload("StatefulSet", fmt.Sprintf("replicas: %d,", replicas), onWeb+antiAffinity)
}

func load(t *testing.T, inventory, manifest string) *pipeline.Project {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"nodes.yaml": inventory, "app.yaml": manifest} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	project, err := pipeline.Load(t.Context(), pipeline.Options{Dir: dir, Paths: []string{"app.yaml"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return project
}

func named(names ...string) Choice { return Choice{Names: names} }

func matching(t *testing.T, text string) Choice {
	t.Helper()
	selector, err := labels.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return Choice{Selector: selector}
}

// parse reads an edit such as "taint k:NoSchedule", "label disk- a=b" or "drain".
func parse(text string) (Edit, error) {
	words := strings.Fields(text)
	if words[0] == "taint" {
		return ParseEdit(words[1:], nil, false)
	}
	return ParseEdit(nil, words[1:], words[0] == "drain")
}

func ofEdit(project *pipeline.Project, choice Choice, text string) (Result, error) {
	edit, err := parse(text)
	if err != nil {
		return Result{}, err
	}
	return OfEdit(project, choice, edit)
}

// rulesAndNotes gives a line for each finding: its rule, and its notes about running pods.
func rulesAndNotes(result Result) string {
	var lines []string
	for _, cluster := range result.Clusters {
		for _, f := range cluster.Findings {
			line := f.Rule
			for _, note := range f.Notes {
				if rest, found := strings.CutPrefix(note, "pods that run "); found {
					line += "; " + rest
				}
			}
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func TestAnEditReportsWhatItCausesAndWhatHappensToRunningPods(t *testing.T) {
	const graceful = `tolerations: [{key: x, operator: Exists, tolerationSeconds: 90, effect: NoExecute},
    {key: z, operator: Exists, tolerationSeconds: 30, effect: NoExecute}],`
	for _, test := range []struct{ name, manifest, node, edit, want string }{
		{"a NoSchedule taint shows at the next restart", deployment(onStore), "store", "taint k:NoSchedule",
			"untolerated-taint; on store keep running, and fail at their next restart"},
		{"a NoExecute taint evicts at once", deployment(onStore), "store", "taint k:NoExecute",
			"untolerated-taint; on store are evicted at once (NoExecute)"},
		{"the shortest tolerationSeconds decides the eviction", deployment(onStore + graceful), "store",
			"taint k:NoSchedule x:NoExecute z:NoExecute",
			"untolerated-taint; on store are evicted after 30 seconds (NoExecute)"},
		{"a PreferNoSchedule taint strands nothing", deployment(onStore), "store", "taint k:PreferNoSchedule", ""},
		{"a workload with another node is not reported", deployment(onWeb), "a", "taint k:NoSchedule", ""},
		{"a drain evicts at once", deployment(onStore), "store", "drain",
			"nodes-unavailable; on store are evicted at once by the drain"},
		{"a drain does not affect a DaemonSet", daemonSet(onStore), "store", "drain", ""},
		{"a changed label no longer matches", deployment(onStore), "store", "label disk=hdd",
			"no-matching-node; on store keep running, and fail at their next restart"},
		{"a DaemonSet's pod is deleted when its label is removed", daemonSet(onStore), "store", "label disk-",
			"daemonset-gap; on store are deleted at once by the DaemonSet controller"},
		{"a DaemonSet that already missed a node is not reported for it", daemonSet(""), "a", "label x=y", ""},
		{"a DaemonSet that misses one more node is reported", daemonSet(""), "a", "taint k:NoSchedule",
			"daemonset-gap; on a keep running, and are not replaced once they stop"},
		{"a shortage of places is reported if it grows", onePerWebNode(3), "a", "drain",
			"too-many-replicas; on a are evicted at once by the drain"},
		{"a shortage of places is not reported if it stays the same", onePerWebNode(3), "store", "drain", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			result, err := ofEdit(load(t, fourNodes, test.manifest), named(test.node), test.edit)
			if got := rulesAndNotes(result); err != nil || got != test.want {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

func TestATemplateThatWasAlreadyStrandedIsOnlyCounted(t *testing.T) {
	project := load(t, fourNodes, deployment("nodeSelector: {role: gpu},"))
	result, err := ofEdit(project, named("gpu"), "label role-")
	want := []string{"left out: 1 pod template that cannot be scheduled even now; `schedlint check` says why"}
	if err != nil || rulesAndNotes(result) != "" || !slices.Equal(result.Notes, want) {
		t.Errorf("got the findings %q and the notes %q, %v", rulesAndNotes(result), result.Notes, err)
	}
}

func TestAnEditLeavesTheProjectsInventoryUnchanged(t *testing.T) {
	project := load(t, fourNodes, deployment(onStore))
	for _, edit := range []string{"label disk-", "taint k:NoSchedule", "drain"} {
		if _, err := ofEdit(project, named("store"), edit); err != nil {
			t.Fatal(err)
		}
	}
	cluster := project.Clusters[0]
	if findings := project.CheckCluster(cluster, cluster.Inventory).Findings; len(findings) > 0 {
		t.Errorf("the original inventory now gives %s", findings[0].Rule)
	}
}

func TestAnEditThatIsInvalidOrChangesNothingIsRefused(t *testing.T) {
	project := load(t, fourNodes, deployment(""))
	for _, test := range []struct {
		name       string
		choice     Choice
		edit, want string
	}{
		{"one of the names is unknown", named("a", "stor"), "drain",
			`the inventory has no node or pool named "stor"; did you mean "store"?`},
		{"the selector matches nothing", matching(t, "disk=hdd"), "drain",
			"no node or pool in the inventory matches the selector disk=hdd"},
		{"the taint to remove is on another node", named("a"), "taint gpu-",
			"none of the chosen nodes has the taint gpu to remove"},
		{"the taint to remove has another effect", named("gpu"), "taint gpu:NoExecute-",
			"none of the chosen nodes has the taint gpu:NoExecute to remove"},
		{"the label to remove is on another node", named("a"), "label disk-",
			"none of the chosen nodes has the label disk to remove"},
		{"a taint is given twice", named("a"), "taint k=1:NoSchedule k=2:NoSchedule",
			"the taint k:NoSchedule is given twice, and a node can hold only one"},
		{"a label is both set and removed", named("a"), "label role=db role-", "the label role is changed twice"},
		{"a label has no value", named("a"), "label disk",
			`invalid label "disk": write KEY=VALUE, or KEY- to remove it`},
	} {
		t.Run(test.name, func(t *testing.T) {
			if _, err := ofEdit(project, test.choice, test.edit); err == nil || err.Error() != test.want {
				t.Errorf("got %v, want %s", err, test.want)
			}
		})
	}
}

func TestASelectorChoosesOnlyThePartOfAPoolThatItMatches(t *testing.T) {
	const pools = "pools: [{name: spot, labels: {zone: [a, b, c], size: [s, l], tier: low}}]"
	inventory := load(t, pools, deployment("")).Clusters[0].Inventory
	for _, test := range []struct{ name, selector, wantChosen, wantAll string }{
		{"a fixed label chooses the whole pool", "tier=low", "spot", "spot"},
		{"all values of a label choose the whole pool", "zone in (a,b,c)", "spot", "spot"},
		{"one value splits the pool", "zone=a", "spot[a]", "spot[a] spot[b|c]"},
		{"a negation splits the pool", "zone!=a", "spot[b|c]", "spot[b|c] spot[a]"},
		{"two labels split it twice", "size=s,zone=a", "spot[s][a]", "spot[s][a] spot[l] spot[s][b|c]"},
		{"a pool that fails a later requirement stays whole", "size=s,zone=d", "", "spot"},
	} {
		t.Run(test.name, func(t *testing.T) {
			selected := matching(t, test.selector).selectIn(inventory)
			chosen := strings.Join(nodeNames(selected.nodes), " ")
			all := strings.Join(nodeNames(selected.inventory.Nodes), " ")
			if chosen != test.wantChosen || all != test.wantAll {
				t.Errorf("got %q of %q, want %q of %q", chosen, all, test.wantChosen, test.wantAll)
			}
		})
	}
}

func TestANewInventoryIsComparedWithTheOldOne(t *testing.T) {
	old := load(t, fourNodes, deployment("")).Clusters[0].Inventory
	for _, test := range []struct{ name, inventory, want string }{
		{"nothing changed", fourNodes, ""},
		{"the node was only renamed", "nodes: [{name: vault, labels: {disk: ssd}}]", ""},
		{"the node was removed", "nodes: [{name: a}]",
			"no-matching-node; on store are evicted when the node is removed"},
		{"the node is not ready", "nodes: [{name: store, labels: {disk: ssd}, ready: false}]",
			"nodes-unavailable; on store are evicted after 300 seconds (NoExecute)"},
	} {
		t.Run(test.name, func(t *testing.T) {
			project := load(t, test.inventory, deployment(onStore))
			result, err := OfInventories(t.Context(), project, project.Clusters[0], old)
			if got := rulesAndNotes(result); err != nil || got != test.want {
				t.Errorf("got %q and %v, want %q", got, err, test.want)
			}
		})
	}
}

func TestEachLossNamesTheNodesThatAWorkloadCannotDoWithout(t *testing.T) {
	for _, test := range []struct{ name, manifest, want string }{
		{"a workload on one node depends on it", deployment(onStore), "cannot be scheduled after the loss of store"},
		{"a workload with two nodes depends on neither", deployment(onWeb), ""},
		{"two replicas on two nodes depend on both", onePerWebNode(2),
			"cannot run all its replicas after the loss of any one of a, b"},
		{"tolerating every taint does not help", deployment(onStore + "tolerations: [{operator: Exists}],"),
			"cannot be scheduled after the loss of store"},
		{"a DaemonSet is not reported", daemonSet(onStore), ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			result, err := OfEachLoss(t.Context(), load(t, fourNodes, test.manifest))
			if err != nil {
				t.Fatal(err)
			}
			var headlines []string
			for _, f := range result.Clusters[0].Findings {
				headlines = append(headlines, f.Headline)
			}
			if got := strings.Join(headlines, "\n"); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestEachLossDoesNotTryPools(t *testing.T) {
	const pools = "pools: [{name: spot}]"
	result, err := OfEachLoss(t.Context(), load(t, fourNodes+pools, deployment("")))
	want := []string{"not tried: 1 pool, since a pool replaces a node that it loses"}
	if err != nil || !slices.Equal(result.Notes, want) {
		t.Errorf("got the notes %q, %v", result.Notes, err)
	}
	if _, err := OfEachLoss(t.Context(), load(t, pools, deployment(""))); !errors.Is(err, errOnlyPools) {
		t.Errorf("an inventory of only pools gave %v", err)
	}
}

func TestEachLossStopsWhenItIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := OfEachLoss(ctx, load(t, fourNodes, deployment(""))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEachLossFindsTheOneCriticalNodeAmongManyThatDiffer(t *testing.T) {
	inventory := "nodes:\n"
	for i := range 40 {
		inventory += fmt.Sprintf("  - {name: n%d, capacity: {cpu: %d}}\n", i, 1+i*7%40)
	}
	manifest := strings.Replace(deployment(""), "image: app", "image: app, resources: {requests: {cpu: 40}}", 1)
	result, err := OfEachLoss(t.Context(), load(t, inventory, manifest))
	if err != nil {
		t.Fatal(err)
	}
	if findings := result.Clusters[0].Findings; len(findings) != 1 || !slices.Equal(findings[0].Nodes, []string{"n17"}) {
		t.Errorf("got %+v", findings)
	}
}
