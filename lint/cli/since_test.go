package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/fetch/fetchtest"
	"github.com/schedlint/schedlint/internal/model"
)

// untidyRepository already has a stranded pod and a chart that does not render.
const untidyRepository = `
-- .schedlint.yaml --
nodes: [infra]
-- .gitignore --
generated/
-- infra/main.tf --
resource "aws_eks_node_group" "web" {
  node_group_name = "web"
  labels          = { pool = "web" }
  # TAINT
}
resource "aws_eks_node_group" "db" {
  node_group_name = "db"
  labels          = { pool = "db" }
  taint {
    key    = "db"
    effect = "NO_SCHEDULE"
  }
}
-- apps/stranded.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: stranded},
  spec: {nodeSelector: {pool: db}, containers: [{name: a, image: a}]}}
-- apps/shop.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: shop},
  spec: {nodeSelector: {pool: web}, containers: [{name: a, image: a}]}}
-- broken/Chart.yaml --
{apiVersion: v2, name: broken, version: 1.0.0}
-- broken/templates/pod.yaml --
{{ fail "not finished" }}
-- ledger/kustomization.yaml --
resources: [pod.yaml]
patches: [{path: tolerate.yaml}]
-- ledger/pod.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: ledger},
  spec: {nodeSelector: {pool: db}, containers: [{name: a, image: a}]}}
-- ledger/tolerate.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: ledger}, spec: {tolerations: [{key: db, effect: NoSchedule}]}}
`

func (w *workspace) git(arguments ...string) {
	w.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		w.Skip("git is not installed")
	}
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	command := exec.CommandContext(w.Context(), "git", slices.Concat(identity, arguments)...)
	command.Dir = w.dir
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull}
	output, err := command.CombinedOutput()
	if err != nil {
		w.Fatalf("git %q: %v\n%s", arguments, err, output)
	}
}

func (w *workspace) commit() {
	w.git("add", "--all")
	w.git("commit", "--quiet", "--allow-empty", "--message=Change")
}

func (w *workspace) replace(name, old, text string) {
	w.write(name, strings.Replace(w.read(name), old, text, 1))
}

func (w *workspace) at(dir string) *workspace { return &workspace{T: w.T, dir: dir, env: w.env} }

// onBranch commits an archive to main, and starts a branch there.
func onBranch(t *testing.T, archive string) *workspace {
	t.Helper()
	w := newWorkspace(t, archive)
	w.git("init", "--quiet", "--initial-branch=main")
	w.commit()
	w.git("switch", "--quiet", "--create", "change")
	return w
}

func taintWebPool(w *workspace) {
	w.replace("infra/main.tf", "# TAINT", "taint {\nkey = \"web\"\neffect = \"NO_EXECUTE\"\n}")
}

func strandedPod(name string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: " + name +
		"}, spec: {nodeSelector: {pool: db}, containers: [{name: a, image: a}]}}\n"
}

func TestSinceReportsOnlyWhatAChangeBreaks(t *testing.T) {
	const onlyNew = "!default/stranded"
	for _, test := range []struct {
		name   string
		change func(*workspace)
		exit   int
		texts  []string
	}{
		{"nothing changed", func(*workspace) {}, exitClean,
			says(onlyNew, "not finished", "1 finding there already and not shown, 0 mended")},
		{"a pool is tainted in Terraform", func(w *workspace) { taintWebPool(w); w.commit() }, exitFindings,
			says(onlyNew, "!default/ledger", "Pod default/shop", "the nodes changed", "evicted at once")},
		{"a patch is deleted", func(w *workspace) {
			w.git("rm", "--quiet", "ledger/tolerate.yaml")
			w.write("ledger/kustomization.yaml", "resources: [pod.yaml]\n")
			w.commit()
		}, exitFindings, says(onlyNew, "Pod default/ledger", "the workload changed")},
		{"an untracked file counts", func(w *workspace) { w.write("apps/new.yaml", strandedPod("new")) }, exitFindings,
			says(onlyNew, "Pod default/new", "the workload was added")},
		{"a moved file is not new", func(w *workspace) { w.git("mv", "apps", "services") }, exitClean, says(onlyNew)},
		{"a deleted workload is mended", func(w *workspace) { w.git("rm", "--quiet", "apps/stranded.yaml") }, exitClean,
			says("1 mended")},
		{"a newly broken file is fatal",
			func(w *workspace) { w.write("apps/shop.yaml", "apiVersion: v1\nkind: Pod\nspec: [") },
			exitFailure, says("apps/shop.yaml")},
		{"what main has gained since does not count", func(w *workspace) {
			w.git("switch", "--quiet", "main")
			w.git("rm", "--quiet", "apps/stranded.yaml")
			w.commit()
			w.git("switch", "--quiet", "change")
		}, exitClean, says(onlyNew)},
		{"packed objects and references are read", func(w *workspace) { taintWebPool(w); w.commit(); w.git("gc", "--quiet") },
			exitFindings, says(onlyNew, "Pod default/shop")},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			w := onBranch(t, untidyRepository)
			test.change(w)
			w.expect("--since main", test.exit, test.texts...)
		})
	}
}

func TestSinceWithOtherFlags(t *testing.T) {
	t.Parallel()
	w := onBranch(t, untidyRepository)
	w.expect("--since main --strict", exitFailure, "not finished")
	w.expect("--since main nowhere", exitFailure, "nowhere")
	w.expect("--since main --write-baseline b.json", exitFailure, "cannot be used together")
	w.expect("--since=", exitFailure, "needs a git revision")
	w.expect("--since HEAD --quiet", exitClean, "1 unchecked", "!not finished")
	w.write("generated/pod.yaml", strandedPod("ignored"))
	w.expect("--since main generated", exitClean, "is not kept in this git repository")

	before := w.read("apps/stranded.yaml")
	w.write("apps/new.yaml", strandedPod("new"))
	w.expect("--since main --fix", exitClean, "fixed apps/new.yaml")
	if w.read("apps/stranded.yaml") != before {
		t.Error("--fix edited a finding that was not reported")
	}
}

func TestSinceRendersNothingAgainThatHasNotChanged(t *testing.T) {
	t.Parallel()
	h := newHistory(t, 0)
	h.git("init", "--quiet")
	h.commit()
	h.expect("", exitClean)
	before := h.cachedFiles()
	h.expect("--since HEAD", exitClean)
	if after := h.cachedFiles(); !slices.Equal(before, after) {
		t.Errorf("the cache grew from %d files to %d", len(before), len(after))
	}
}

func TestSinceSaysWhatHasGotWorse(t *testing.T) {
	t.Parallel()
	w := onBranch(t, `
-- nodes.yaml --
nodes: [{name: a}, {name: b}]
-- edge.yaml --
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: edge}
spec:
  replicas: 3
  selector: {matchLabels: {app: edge}}
  template:
    metadata: {labels: {app: edge}}
    spec: {containers: [{name: a, image: a, ports: [{containerPort: 80, hostPort: 80}]}]}
`)
	w.write("nodes.yaml", "nodes: [{name: a}]")
	findings := decodeReport(w.expect("--since main --format json", exitFindings)).Findings
	if len(findings) != 1 || findings[0].Change != model.Worse || findings[0].ChangedBy != model.ByNodes {
		t.Errorf("got %+v", findings)
	}
}

func TestSinceAndTheViewsKnowOfQuotas(t *testing.T) {
	t.Parallel()
	w := onBranch(t, twoNodes+`
-- app.yaml --
{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: 4}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec:
  replicas: 5
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: a, image: a}]}
`)
	w.expect("--since main", exitClean)
	w.expect("list", exitClean, "not all replicas fit")
	w.expect("impact --each-node", exitFindings, "nodes-unavailable", "!exceeds-quota")
	for _, pods := range []string{"1", "0"} {
		w.write("app.yaml", regexp.MustCompile(`pods: \d`).ReplaceAllString(w.read("app.yaml"), "pods: "+pods))
		w.expect("--since main", exitFindings, "worse since main")
	}
	w.expect("list", exitClean, "nothing (cannot be scheduled)")
	w.expect("explain statefulset/web", exitFindings, "another object keeps", "exceeds-quota")
}

func TestSinceWithInputsThatHaveNoOldSide(t *testing.T) {
	t.Parallel()
	w := onBranch(t, repository+"-- rules/values.yaml --\nnodeSelector: {pool: db}\n")
	w.write("new.yaml", "unrelated: true\n")
	w.expect("--since main ./rules -f new.yaml", exitClean, "1 finding there already")
	w.stdin = strandedPod("piped")
	w.expect("--since main -", exitFindings, "standard input has no old side")
}

func TestTheHelpToleratesTheTaintThatAChangeAdds(t *testing.T) {
	t.Parallel()
	const nodes = "nodes: [{name: store, taints: [storage:NoSchedule]}, {name: worker}]"
	w := onBranch(t, "-- nodes.yaml --\n"+nodes+"\n-- app.yaml --\n"+
		"{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: a, image: a}]}}")
	texts := says("{key: batch", "!{key: storage")
	w.expect("impact --node worker --taint batch:NoSchedule", exitFindings, texts...)
	w.replace("nodes.yaml", "name: worker", "name: worker, taints: [batch:NoSchedule]")
	w.expect("--since main", exitFindings, texts...)
}

func TestSinceUsesTheNewInventoryWhereTheOldSideHasNone(t *testing.T) {
	t.Parallel()
	w := onBranch(t, "-- app.yaml --\n"+strandedPod("old"))
	w.write("nodes.yaml", "nodes: [{name: a}]")
	w.expect("--since main", exitClean, "the old side has no inventory")
}

func TestSinceWorksInEveryKindOfCheckout(t *testing.T) {
	t.Parallel()
	w := onBranch(t, untidyRepository)
	taintWebPool(w)
	w.commit()
	texts := says("Pod default/shop", "!default/stranded")
	w.at(filepath.Join(w.dir, "apps")).expect("--since main", exitFindings, texts...)

	worktree := w.at(filepath.Join(t.TempDir(), "worktree"))
	w.git("worktree", "add", "--quiet", "--detach", worktree.dir)
	worktree.expect("--since main", exitFindings, texts...)
	worktree.expect("--since HEAD~1", exitFindings, texts...)

	w.git("switch", "--quiet", "main")
	w.commit()
	w.git("switch", "--quiet", "change")
	shallow := w.at(t.TempDir())
	shallow.git("clone", "--quiet", "--depth=1", "file://"+w.dir, ".")
	shallow.expect("--since origin/main", exitFailure, "git fetch")
	shallow.git("fetch", "--quiet", "--depth=1", "origin", "main:refs/remotes/origin/main")
	shallow.expect("--since origin/main", exitFindings, append(texts, "no merge base")...)

	newWorkspace(t, untidyRepository).expect("--since main", exitFailure, "git clone")
}

func TestFetchSinceCoversBothSides(t *testing.T) {
	fetchtest.Isolate(t)
	server := fetchtest.NewServer(t)
	for _, version := range []string{"1.0.0", "2.0.0"} {
		server.AddChart("web", version, fetchtest.Chart("web", version))
	}
	config := func(version string) string {
		return fmt.Sprintf("clusters: {prod: {targets: [{chart: web, repo: %q, version: %s}]}}\n", server.URL, version)
	}
	w := onBranch(t, twoNodes+"-- .schedlint.yaml --\n"+config("1.0.0"))
	w.env = map[string]string{cacheVariable: t.TempDir()}
	w.write(".schedlint.yaml", config("2.0.0"))
	w.expect("fetch --plain-http --since main", exitClean, "2 fetched")

	w.write(".schedlint.yaml", config("0.9.0"))
	w.commit()
	w.write(".schedlint.yaml", config("2.0.0"))
	w.expect("fetch --plain-http --since HEAD", exitClean, "which only the old side needs")
}

func TestImpactFromRendersEachSideForItsOwnVersion(t *testing.T) {
	t.Parallel()
	newWorkspace(t, `
-- nodes.yaml --
{kubernetesVersion: "1.34", nodes: [{name: a}]}
-- old.yaml --
{kubernetesVersion: "1.30", nodes: [{name: a}]}
-- web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- web/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  {{- if semverCompare ">=1.33" .Capabilities.KubeVersion.Version }}
  nodeSelector: {generation: new}
  {{- end }}
  containers: [{name: app, image: app}]
`).expect("impact --from old.yaml web", exitFindings, "no-matching-node", "after this change")
}
