package cli

import (
	"flag"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the output that the guides show")

const (
	guidePath    = "../../docs/before-you-taint.md"
	guideExample = "../../fixtures/examples/before-you-taint"
	liveCommand  = "kubectl get deploy,sts,ds -A -o yaml | "
)

var transcript = regexp.MustCompile("(?s)```console\n\\$ (.*?)\n.*?```")

func guideWorkspace(t *testing.T) *workspace {
	t.Helper()
	w := newWorkspace(t, "")
	if err := os.CopyFS(w.dir, os.DirFS(guideExample)); err != nil {
		t.Fatal(err)
	}
	return w
}

// onTerminal returns what a line shows on a terminal of 80 columns, and its exit code.
func (w *workspace) onTerminal(line string, stdin io.Reader) (string, int) {
	var screen strings.Builder
	terminal := stream{Writer: &screen, width: 80}
	env := Env{Dir: w.dir, Stdin: stdin, Getenv: func(name string) string { return w.env[name] }}
	cmd := &invocation{Env: env, stdout: terminal, stderr: terminal}
	if err := cmd.dispatch(w.Context(), cmd.commands(), strings.Fields(line)); err != nil {
		cmd.fail(err)
	}
	return screen.String(), cmd.exitCode
}

func TestTheGuideShowsTrueOutput(t *testing.T) {
	guide, err := os.ReadFile(guidePath)
	if err != nil {
		t.Fatal(err)
	}
	live, err := os.ReadFile("testdata/live.yaml")
	if err != nil {
		t.Fatal(err)
	}
	w := guideWorkspace(t)
	fresh := transcript.ReplaceAllStringFunc(string(guide), func(shown string) string {
		command := transcript.FindStringSubmatch(shown)[1]
		line := strings.TrimPrefix(strings.TrimPrefix(command, liveCommand), "schedlint ")
		screen, _ := w.onTerminal(line, strings.NewReader(string(live)))
		got := "```console\n$ " + command + "\n" + screen + "```"
		if got != shown && !*update {
			t.Errorf("the guide is stale; run go test ./lint/cli -update. The output is now:\n%s", got)
		}
		return got
	})
	if *update {
		if err := os.WriteFile(guidePath, []byte(fresh), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheGuidesStepsWork(t *testing.T) {
	w := guideWorkspace(t)
	w.expect("apps", 0)
	w.stdin = w.read("nodes.yaml")
	const withTaint = "{disk: ssd}, taints: [dedicated=storage:NoSchedule],"
	w.write("nodes.yaml", strings.Replace(w.stdin, "{disk: ssd},", withTaint, 1))
	w.expect("apps", 1)
	w.expect("impact --from - apps", 1, "StatefulSet default/archive")
	w.expect("apps --fix", 0, "fixed apps/archive.yaml")
	w.expect("impact --from - apps", 0)
}
