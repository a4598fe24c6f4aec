//go:build integration

package integration_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/fetch/fetchtest"
)

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
}

type step struct {
	ID, Run string
	Env     map[string]string
	Dir     string `yaml:"working-directory"`
}

// A runner plays GitHub's part for the action's shell steps.
type runner struct {
	action
	// source holds the action, and temp is the job's RUNNER_TEMP.
	source, temp string
}

// A stepResult is what a step left behind.
type stepResult struct {
	log, outputs, summary string
	exit                  int
}

var inputExpression = regexp.MustCompile(`^\$\{\{ inputs\.([\w-]+) \}\}$`)

func newRunner(t *testing.T) runner {
	t.Helper()
	source := snapshot(t)
	r := runner{source: source.dir, temp: t.TempDir()}
	must(t, yaml.Unmarshal([]byte(source.read("action.yml")), &r.action))
	return r
}

func (r runner) runStep(t *testing.T, id, workspace string, inputs map[string]string) stepResult {
	t.Helper()
	evaluate := func(text string) string {
		if match := inputExpression.FindStringSubmatch(text); match != nil {
			return cmp.Or(inputs[match[1]], r.Inputs[match[1]].Default)
		}
		return text
	}
	for _, step := range r.Runs.Steps {
		if step.ID != id {
			continue
		}
		files := newShell(t, t.TempDir())
		files.write("script", step.Run)
		files.write("outputs", "")
		files.write("summary", "")
		job := newShell(t, filepath.Join(workspace, evaluate(step.Dir))).with(
			"GITHUB_ACTIONS=true", "GITHUB_ACTION_PATH="+r.source, "GITHUB_WORKSPACE="+workspace,
			"GITHUB_OUTPUT="+files.path("outputs"), "GITHUB_STEP_SUMMARY="+files.path("summary"),
			"RUNNER_TEMP="+r.temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
		)
		for name, value := range step.Env {
			job = job.with(name + "=" + evaluate(value))
		}
		log, exit := job.try("bash", "--noprofile", "--norc", "-eo", "pipefail", files.path("script"))
		return stepResult{log, files.read("outputs"), files.read("summary"), exit}
	}
	t.Fatalf("action.yml has no step %q", id)
	return stepResult{}
}

func TestTheActionsScriptsAreSound(t *testing.T) {
	scratch := newShell(t, t.TempDir())
	for _, step := range newRunner(t).Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("the step %s has an expression in its script", step.ID)
		}
		if step.Run != "" {
			scratch.write("step.sh", step.Run)
			scratch.run("shellcheck", "--shell=bash", "--exclude=SC2164", "step.sh") // GitHub runs bash with -e.
		}
	}
}

func TestTheActionsCacheKeyFollowsItsSource(t *testing.T) {
	r := newRunner(t)
	key := func() string { return r.runStep(t, "source", t.TempDir(), nil).outputs }
	first := key()
	if !regexp.MustCompile(`^key=schedlint-Linux-X64-[0-9a-f]{40}\n$`).MatchString(first) || key() != first {
		t.Errorf("the key is %q, then %q", first, key())
	}
	newShell(t, r.source).write("main.go", "package main\n")
	if key() == first {
		t.Error("an edit leaves the key as it was")
	}
}

func TestTheAction(t *testing.T) {
	r := newRunner(t)
	built := r.runStep(t, "build", t.TempDir(), nil)
	wantExit(t, built.log, built.exit, 0)

	// lint runs the last step in a repository that has the example in deploy/.
	lint := func(t *testing.T, inputs map[string]string) (stepResult, shell) {
		t.Helper()
		workspace := newShell(t, t.TempDir())
		workspace.run("git", "init", "--quiet")
		deploy := coldTier(t, workspace.path("deploy"))
		deploy.write("remote base/kustomization.yaml", "resources: [https://example.invalid/a.yaml, agent.yaml]\n")
		deploy.write("remote base/agent.yaml", agent)
		inputs["working-directory"] = "deploy"
		return r.runStep(t, "lint", workspace.dir, inputs), deploy
	}

	t.Run("the incident fails the step, with an annotation, a summary and SARIF", func(t *testing.T) {
		got, deploy := lint(t, map[string]string{"nodes": "nodes.yaml", "paths": "chart", "sarif-file": "the report.sarif"})
		wantExit(t, got.log, got.exit, 1)
		wantAll(t, got.log, "::error file=deploy/chart/")
		wantAll(t, got.outputs, "exit-code=1\n")
		wantAll(t, got.summary, "| error | untolerated-taint |")
		wantAll(t, deploy.read("the report.sarif"), `"ruleId": "untolerated-taint"`, `"uri": "deploy/chart/`)
	})

	for _, test := range []struct {
		name   string
		inputs map[string]string
		exit   int
		says   string
	}{
		{"with no input it lints the folder", map[string]string{}, 1, "from 2 targets"},
		{"fail-on never only reports", map[string]string{"fail-on": "never"}, 0, "::error "},
		{
			"a line is one path, however it is spaced",
			map[string]string{"paths": " chart \r\n\nremote base\n"}, 1, "from 2 targets",
		},
		{"what is remote is a notice", map[string]string{"paths": "remote base"}, 0, "::notice "},
		{"strict makes it fatal", map[string]string{"paths": "remote base", "strict": "true"}, 2, "(1 fatal)"},
		{"args are passed on", map[string]string{"paths": "chart", "args": "--disable\nuntolerated-taint"}, 0, "0 errors"},
		{"a path is never a flag", map[string]string{"paths": "chart\n--fail-on=never"}, 2, "--fail-on=never"},
		{
			"an installed binary is used",
			map[string]string{"binary": "echo", "cluster": "a b"}, 0, "check --format=github --cluster=a b",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, _ := lint(t, test.inputs)
			wantExit(t, got.log, got.exit, test.exit)
			wantAll(t, got.log, test.says)
		})
	}

	t.Run("fetch downloads first, and only from the allowed hosts", func(t *testing.T) {
		server := fetchtest.NewServer(t)
		server.AddFile("/agent.yaml", []byte(agent))
		workspace := newShell(t, t.TempDir())
		coldTier(t, workspace.dir).write("base/kustomization.yaml", "resources: ["+server.URL+"/agent.yaml]\n")
		inputs := map[string]string{"paths": "base", "fetch-args": "--plain-http", "allow-hosts": "other.invalid"}

		got := r.runStep(t, "lint", workspace.dir, inputs)
		wantExit(t, got.log, got.exit, 0)
		inputs["fetch"] = "true"
		got = r.runStep(t, "lint", workspace.dir, inputs)
		wantExit(t, got.log, got.exit, 2)
		wantAll(t, got.log, "is not allowed", "::notice ")
		if requests := server.Requests(""); len(requests) > 0 {
			t.Errorf("the server was asked: %v", requests)
		}

		inputs["allow-hosts"] += "\n" + server.Host()
		inputs["strict"] = "true"
		got = r.runStep(t, "lint", workspace.dir, inputs)
		wantExit(t, got.log, got.exit, 0)
		wantAll(t, got.outputs, "sources=")
	})

	t.Run("since passes what was there already, and fails what is new", func(t *testing.T) {
		workspace := coldTier(t, t.TempDir())
		workspace.run("git", "init", "--quiet", "--initial-branch=main")
		workspace.commit(accepted)
		inputs := map[string]string{"since": "main", "fetch": "true"}
		got := r.runStep(t, "lint", workspace.dir, inputs)
		wantExit(t, got.log, got.exit, 0)
		wantAll(t, got.summary, "1 finding there already")

		workspace.write("agent.yaml", strings.Replace(agent, "containers:", "nodeName: gone\n      containers:", 1))
		inputs["fail-on"] = "warning"
		got = r.runStep(t, "lint", workspace.dir, inputs)
		wantExit(t, got.log, got.exit, 1)
		wantAll(t, got.log, "file=agent.yaml")
	})

	t.Run("an input is never shell code", func(t *testing.T) {
		const code = "\"; touch ran; `touch ran` $(touch ran)"
		got, deploy := lint(t, map[string]string{"paths": code, "nodes": code, "args": code})
		wantExit(t, got.log, got.exit, 2)
		if _, err := os.Stat(deploy.path("ran")); err == nil {
			t.Error("it ran")
		}
	})
}
