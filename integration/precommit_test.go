//go:build integration

package integration_test

import (
	"fmt"
	"os"
	"regexp"
	"testing"
)

const (
	openNodes    = "nodes:\n  - name: web-1\n  - name: db-1\n    labels: {pool: db}\n"
	taintedNodes = openNodes + "    taints: [dedicated=db:NoSchedule]\n"

	chartFile = "apiVersion: v2\nname: db\nversion: 1.0.0\n"
	helpers   = `{{- define "pool" }}%s{{ end }}`
	database  = `apiVersion: v1
kind: Pod
metadata: {name: db}
spec:
  nodeSelector: {pool: {{ include "pool" . }}}
  tolerations: {{ toJson .Values.tolerations }}
  containers: [{name: db, image: db}]
`
	tolerating = "tolerations: [{key: dedicated, value: db, effect: NoSchedule}]\n"

	nodeGroup = `resource "aws_eks_node_group" "db" {
  node_group_name = "db"
  labels          = { pool = "db" }
%s}
`
	taintBlock = `  taint {
    key    = "dedicated"
    effect = "NO_SCHEDULE"
  }
`

	agent = `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers: [{name: agent, image: agent}]
`
)

// hooked is a repository with a chart and an inventory staged, and one hook of this repository's last
// commit installed. Tests that share a store share pre-commit's build.
func hooked(t *testing.T, hook, store string) shell {
	t.Helper()
	source := checkout(t)
	// pre-commit moves GOPATH, and would otherwise download and compile every module again.
	modules := source.run("go", "env", "GOMODCACHE")
	repository := newShell(t, t.TempDir()).with("PRE_COMMIT_HOME="+store, "GOMODCACHE="+modules)
	repository.write(".pre-commit-config.yaml", fmt.Sprintf("repos:\n  - repo: %q\n    rev: %q\n    hooks: [{id: %s}]\n",
		"file://"+source.dir, source.run("git", "rev-parse", "HEAD"), hook))
	repository.write("nodes.yaml", openNodes)
	repository.write("chart/Chart.yaml", chartFile)
	repository.write("chart/values.yaml", "tolerations: []\n")
	repository.write("chart/templates/_helpers.tpl", fmt.Sprintf(helpers, "db"))
	repository.write("chart/templates/db.yaml", database)
	repository.run("git", "init", "--quiet")
	repository.run("pre-commit", "install", "--install-hooks")
	return repository
}

// commit commits all changes, and checks that the hook let it through or refused it.
func (s shell) commit(wantAccepted bool) string {
	s.t.Helper()
	s.run("git", "add", "--all")
	output, exit := s.try("git", "commit", "--quiet", "--message=Change")
	if pending := s.run("git", "status", "--porcelain"); (exit == 0) != wantAccepted || (pending == "") != wantAccepted {
		s.t.Fatalf("git commit exits with %d, and leaves %q:\n%s", exit, pending, output)
	}
	return output
}

const accepted, refused = true, false

// onlyPreCommit matches what pre-commit itself prints for a verbose hook that passes.
var onlyPreCommit = regexp.MustCompile(`^schedlint.*Passed\n- hook id: \S+\n- duration: \S+$`)

func TestPreCommit(t *testing.T) {
	store := t.TempDir()
	bin := t.TempDir()
	checkout(t).with("GOBIN="+bin).run("go", "install", ".")

	for _, hook := range []string{"schedlint", "schedlint-all", "schedlint-since", "schedlint-system"} {
		t.Run(hook+" guards a repository", func(t *testing.T) {
			repository := hooked(t, hook, store)
			if hook == "schedlint-system" {
				repository = repository.with("PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"))
			}
			if output := repository.commit(accepted); !onlyPreCommit.MatchString(output) {
				t.Errorf("a clean run is not quiet:\n%s", output)
			}

			repository.write("nodes.yaml", taintedNodes)
			wantAll(t, repository.commit(refused), "error[untolerated-taint]", "db-1", "dedicated=db:NoSchedule")
			repository.write("chart/values.yaml", tolerating)
			repository.commit(accepted)

			repository.write("chart/templates/_helpers.tpl", fmt.Sprintf(helpers, "gone"))
			wantAll(t, repository.commit(refused), "error[no-matching-node]")
			repository.run("git", "reset", "--quiet", "--hard")

			repository.write("agent/agent.yaml", agent)
			repository.write("cache/kustomization.yaml", "resources: [https://example.invalid/cache.yaml]\n")
			wantAll(t, repository.commit(accepted), "warning[daemonset-gap]", "unchecked[remote-resource]")
		})
	}

	t.Run("a commit that only adds a taint in Terraform source is refused", func(t *testing.T) {
		repository := hooked(t, "schedlint", store)
		repository.write(".schedlint.yaml", "nodes: [infra]\n")
		repository.write("infra/main.tf", `module "db" { source = "../modules/db" }`)
		repository.write("modules/db/main.tf", fmt.Sprintf(nodeGroup, ""))
		repository.commit(accepted)

		repository.write("modules/db/main.tf", fmt.Sprintf(nodeGroup, taintBlock))
		wantAll(t, repository.commit(refused), "error[untolerated-taint]", "modules/db/main.tf:5")
	})

	t.Run("schedlint-since passes an old finding, and sees a commit that only deletes", func(t *testing.T) {
		repository := hooked(t, "schedlint-since", store)
		repository.write("nodes.yaml", taintedNodes)
		repository.run("git", "add", "--all")
		repository.run("git", "commit", "--quiet", "--no-verify", "--message=Stranded")
		repository.write("README.md", "An unrelated change.\n")
		repository.commit(accepted)
		repository.write("chart/values.yaml", tolerating)
		repository.commit(accepted)
		repository.run("git", "rm", "--quiet", "chart/values.yaml")
		wantAll(t, repository.commit(refused), "error[untolerated-taint]", "new since HEAD")
	})

	t.Run("schedlint-all sees what a deletion breaks", func(t *testing.T) {
		repository := hooked(t, "schedlint-all", store)
		repository.write("nodes.yaml", taintedNodes)
		repository.write("chart/values.yaml", tolerating)
		repository.commit(accepted)
		repository.run("git", "rm", "--quiet", "chart/values.yaml")
		wantAll(t, repository.commit(refused), "error[untolerated-taint]")
	})
}
