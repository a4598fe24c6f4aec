package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (w *workspace) link(name, target string) {
	w.Helper()
	if err := os.Symlink(target, filepath.Join(w.dir, name)); err != nil {
		w.Fatal(err)
	}
}

// chartApplication deploys the chart of the repository under a name, with the given fields of helm.
func chartApplication(name, helm string) string {
	return fmt.Sprintf(`---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]s}
spec:
  destination: {namespace: %[1]s}
  source:
    repoURL: https://git.example/a
    path: rules
    helm: {%[2]s}
`, name, helm)
}

const spotToleration = "tolerations: [{key: spot, operator: Exists}]\n"

func TestFixLeavesAValuesFileThatAPassingPodReads(t *testing.T) {
	for _, test := range []struct{ name, line, passingReads string }{
		{"in the same run", "apps", "common.yaml"},
		{"through a link", "apps", "alias.yaml"},
		{"outside the run", "apps/prod.yaml", "common.yaml"},
		{"outside the run and through a link", "apps/prod.yaml", "alias.yaml"},
		{"outside the changed files", "--changed apps/prod.yaml", "common.yaml"},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorkspace(t, repository)
			w.write("rules/common.yaml", spotToleration)
			w.link("rules/alias.yaml", "common.yaml")
			w.write("rules/prod.yaml", w.read("pin.yaml"))
			w.write("apps/prod.yaml", chartApplication("prod", "valueFiles: [common.yaml, prod.yaml]"))
			w.write("apps/dev.yaml", chartApplication("dev", "valueFiles: ["+test.passingReads+"]"))
			w.expect("--fix "+test.line, exitClean, "fixed rules/prod.yaml", "1 fixed")
			if w.read("rules/common.yaml") != spotToleration {
				t.Error("the shared file was edited")
			}
		})
	}
}

func TestFixSaysWhyItLeftAFinding(t *testing.T) {
	t.Run("the file is read-only", func(t *testing.T) {
		w := newWorkspace(t, repository)
		if err := os.Chmod(filepath.Join(w.dir, "app.yaml"), 0o444); err != nil {
			t.Fatal(err)
		}
		before := w.read("app.yaml")
		w.expect("--fix app.yaml", exitFindings, "--fix left it: app.yaml is read-only")
		w.expect("--diff app.yaml", exitFindings, "--fix left it: app.yaml is read-only", "!+++")
		if w.read("app.yaml") != before {
			t.Error("the file was edited")
		}
	})
	t.Run("a passing pod has the same values key", func(t *testing.T) {
		w := newWorkspace(t, repository)
		free := strings.Replace(w.read("rules/templates/pod.yaml"), ".Values.nodeSelector", "dict", 1)
		w.write("rules/templates/free.yaml", strings.Replace(free, `"web"`, `"free"`, 1))
		const reason = "would also give the toleration to Pod default/free"
		w.expect("check --fix rules -f pin.yaml", exitFindings, reason, "!fixed")
	})
	t.Run("the pod passes in another cluster", func(t *testing.T) {
		w := newWorkspace(t, repository)
		w.write("open.yaml", "nodes: [{name: a, labels: {pool: db}}]")
		w.write(".schedlint.yaml", "clusters:\n  prod: {nodes: [nodes.yaml], targets: [app.yaml]}\n"+
			"  dev: {nodes: [open.yaml], targets: [app.yaml]}\n")
		w.expect("--fix --cluster prod", exitFindings, "(cluster dev), which does not need it", "!fixed")
	})
	t.Run("the pod did not choose the nodes", func(t *testing.T) {
		w := newWorkspace(t, repository)
		w.write("nodes.yaml", "nodes: [{name: a, taints: [dedicated=db:NoSchedule]}]")
		w.expect("check --fix rules", exitFindings, "--fix left it: the pod does not ask for these nodes")
	})
	t.Run("the finding is of another rule", func(t *testing.T) {
		w := newWorkspace(t, repository)
		w.write("app.yaml", strings.Replace(w.read("app.yaml"), "db", "none", 1))
		w.expect("--fix app.yaml", exitFindings, "--fix only adds tolerations, so it left 1 finding")
	})
}

func TestFixTrustsTheNodesOfItsOwnRunOverThoseOfTheConfiguration(t *testing.T) {
	w := newWorkspace(t, repository)
	w.write("open.yaml", "nodes: [{name: a, labels: {pool: db}}]")
	w.write(".schedlint.yaml", "clusters:\n  prod: {nodes: [open.yaml], targets: [app.yaml]}\n")
	w.expect("--fix --nodes nodes.yaml app.yaml", exitClean, "fixed app.yaml")
}

func TestFixEditsAFileThatIsReachedTwiceOnce(t *testing.T) {
	w := newWorkspace(t, repository)
	w.write("a/pod.yaml", w.read("app.yaml"))
	w.write("b/README", "")
	w.link("b/pod.yaml", "../a/pod.yaml")
	w.expect("--fix b a", exitClean, "fixed a/pod.yaml", "!fixed b/pod.yaml")
	if text := w.read("b/pod.yaml"); strings.Count(text, "dedicated") != 1 || text != w.read("a/pod.yaml") {
		t.Errorf("got:\n%s", text)
	}
}

func TestFixMendsTheOtherPodsOfAFileInWhichOneCannotBeMended(t *testing.T) {
	w := newWorkspace(t, repository)
	pod := w.read("app.yaml")
	anchored := strings.Replace(pod, "metadata: {name: p}\nspec:", "metadata: {name: q}\nspec: &s", 1) + "copy: *s\n"
	w.write("app.yaml", pod+"---\n"+anchored+"---\n"+strings.Replace(pod, "name: p", "name: r", 1))
	w.expect("--fix app.yaml", exitFindings, "2 fixed", "Pod default/q", "app.yaml cannot be edited safely")
}

func TestFixEditsEachItemOfAListInItsPlace(t *testing.T) {
	const item = "- apiVersion: v1\n  kind: Pod\n  metadata: {name: %s}\n  spec:\n    nodeSelector: {pool: db}\n" +
		"    containers: [{name: app, image: app}]\n%s"
	const added = "    tolerations: [{key: spot, operator: Exists}%s]\n"
	list := func(more string) string {
		tolerations := fmt.Sprintf(added, more)
		return "# Pods.\n---\napiVersion: v1\nitems:\n" + fmt.Sprintf(item, "a", tolerations) + "# The other.\n" +
			fmt.Sprintf(item, "b", tolerations) + "kind: List\n"
	}
	w := newWorkspace(t, repository)
	w.write("app.yaml", list(""))
	w.expect("--fix app.yaml", exitClean, "2 fixed")
	if got := w.read("app.yaml"); got != list(", {key: dedicated, operator: Equal, value: db, effect: NoSchedule}") {
		t.Errorf("got:\n%s", got)
	}
}
