package rules_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint"
	"github.com/schedlint/schedlint/rules"
)

var update = flag.Bool("update", false, "rewrite the rules' pages in docs/")

const indexHead = `# Rules

An error is a proof: with the inventory as the whole cluster, Kubernetes would refuse the pod or leave it
unplaced, whatever other pods do. ` + "`schedlint rules RULE`" + ` prints a rule's page.

## Errors

A template first passes through admission, and then through the rules down to too-many-replicas. It gets one error
from the first of those that leaves it no node. Volumes and devices choose nodes as a selector does, so they come
before taints. The rules after that compare the template with other objects, and may each add an error.

`

const indexTail = `
## When an error becomes a warning

If the verdict depends on something that is known to be missing, the same rule gives a warning that names it.
An uncertainty affects only the steps that it could change, so a later step can still prove an error.

| Missing | What stays provable |
|---|---|
| A patch, encrypted values, or the code of an unknown operator | Nothing |
| The behaviour of another ` + "`schedulerName`" + ` | That the API server refuses the pod |
| The value of a placeholder such as ` + "`${POOL}`" + ` | Whatever fails for every value |
| An undeclared RuntimeClass, or whatever lifts a scheduling gate | Whatever fails with every toleration |
| A resource that no entry of the inventory states | Whatever fails if every node has it |
| Storage that is only partly declared | Whatever fails wherever the volume is |
| What a mutating policy of Kubernetes, Kyverno or Gatekeeper does | Whatever fails on fields that it does not name |
| Whatever resumes a suspended Job | Whatever fails with every selector and toleration |
| The priority of the pods that hold what is reserved | Whatever fails even if the pod preempts them |
| The tool that applies a null selector value or amount | Whatever fails both with zero and with no value |

Capacity, storage and architecture give no finding where the inventory does not state them.

## What admission adds

| Source | Adds | When |
|---|---|---|
| DefaultTolerationSeconds | 300 seconds on a node that is not ready or unreachable | Unless the pod has its own |
| The DaemonSet controller | Tolerations for those two, a cordon and pressure | Always |
| A limit | The request, where there is none | Always |
| LimitRange | Default requests and limits, and its bounds | If declared |
| RuntimeClass | Selector, tolerations and overhead | If declared |
| ExtendedResourceToleration | A toleration for each requested device | If on in the inventory |
| PodNodeSelector, PodTolerationRestriction | What the Namespace's annotations say | If on in the inventory |
| GKE | The toleration for Arm or Windows nodes, to a pod that selects them | With ` + "`provider: gke`" + ` |
| A mutating webhook | Selector and tolerations | If declared under ` + "`admission.inject`" + ` |

A DaemonSet's controller picks nodes before admission runs, so tolerations from admission do not help it. A
webhook or policy that changes the DaemonSet itself does. Policies are matched by kind, name, namespace and labels,
and are never run.

## What else changes the pod

| Source | Effect |
|---|---|
| A HorizontalPodAutoscaler, or KEDA's ScaledObject | Its minimum is the number of replicas for every rule |
| A Helm or Argo CD hook | On its first run, it sees only those objects of its release that are made before it |
| The inventory's Kubernetes version | Fields that it lacks are dropped, such as a pod's own resources before 1.34 |
| An in-tree volume of a cloud | A node may match its zone by the written label, the CSI driver's or the stable one |

## Not checked

Pod Security, ServiceAccounts, images and schemas are left to other linters. The devices behind a resource claim are
not counted. Of an operator's pods, only what the custom resource states is checked.
[Accuracy](accuracy.md) compares the rules with Kubernetes.
`

func index() string {
	table := func(keep func(rules.Rule) bool) string {
		rows := "| Rule | Reports |\n|---|---|\n"
		for _, rule := range rules.All() {
			if keep(rule) {
				rows += fmt.Sprintf("| [%[1]s](rules/%[1]s.md) | %s |\n", rule.Name, rule.Summary)
			}
		}
		return rows
	}
	with := func(severity model.Severity) string {
		return table(func(r rules.Rule) bool { return r.Default == severity })
	}
	return indexHead + with(model.Error) + "\n## Warnings\n\n" + with(model.Warning) +
		"\n## Off by default\n\nThese are matters of policy. Turn one on with `--enable RULE`.\n\n" +
		with(model.Off) + indexTail
}

func TestPagesAreCurrent(t *testing.T) {
	pages := map[string]string{"../docs/rules.md": index()}
	for _, rule := range rules.All() {
		pages["../docs/rules/"+rule.Name+".md"] = rule.Text()
	}
	for path, want := range pages {
		want = "<!-- Generated from rules/ by `go test ./rules -update`. -->\n\n" + want
		if *update {
			write(t, path, want)
		}
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s is stale: run go test ./rules -update", path)
		}
	}
	if found, _ := filepath.Glob("../docs/rules/*"); len(found) != len(rules.All()) {
		t.Errorf("docs/rules holds %d pages for %d rules", len(found), len(rules.All()))
	}
}

func TestEachExampleFiresAndItsFixWorks(t *testing.T) {
	for _, rule := range rules.All() {
		t.Run(rule.Name, func(t *testing.T) {
			files, arguments, before, after := rule.Example()
			options := lint.Options{Paths: []string{"app.yaml"}}
			switch words := strings.Fields(arguments); {
			case len(words) == 0:
			case words[0] == "--enable":
				options.Enable = words[1:2]
			default:
				options.Paths = words[:1]
				options.Values = words[min(2, len(words)):]
			}
			if findings := run(t, files, options); !slices.ContainsFunc(findings, func(f lint.Finding) bool {
				return f.Rule == rule.Name && (f.Severity == model.Error) == (rule.Default == model.Error) &&
					f.Help != "" && f.Location.Line > 0
			}) {
				t.Errorf("the example gives %q", outline(findings))
			}
			for name, text := range files {
				files[name] = strings.Replace(text, "\n"+before, "\n"+after, 1)
			}
			if findings := run(t, files, options); len(findings) > 0 {
				t.Errorf("the fixed example gives %q", outline(findings))
			}
		})
	}
}
