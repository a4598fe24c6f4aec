package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// repository is the input of most tests. Its chart passes with its defaults and fails with pin.yaml.
const repository = `
-- nodes.yaml --
nodes:
  - {name: web-1, labels: {pool: web}}
  - {name: db-1, labels: {pool: db}, taints: [dedicated=db:NoSchedule]}
-- app.yaml --
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  nodeSelector: {pool: db}
  containers: [{name: app, image: app}]
-- idle.yaml --
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: idle}
spec:
  selector: {matchLabels: {app: idle}}
  template:
    metadata: {labels: {app: idle}}
    spec:
      nodeSelector: {pool: gpu}
      containers: [{name: app, image: app}]
-- rules/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- rules/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: {{ .Values.name | default "web" | quote }}}
spec:
  nodeSelector: {{ .Values.nodeSelector | default dict | toJson }}
  tolerations: {{ .Values.tolerations | default list | toJson }}
  containers: [{name: app, image: app}]
-- pin.yaml --
nodeSelector: {pool: db}
-- tolerate.yaml --
tolerations: [{key: dedicated, value: db}]
`

// A workspace is a folder to run the command in.
type workspace struct {
	*testing.T
	dir   string
	stdin string
	env   map[string]string
}

// An outcome is what a run printed and returned.
type outcome struct {
	stdout, stderr string
	exit           int
}

func newWorkspace(t *testing.T, archive string) *workspace {
	t.Helper()
	w := &workspace{T: t, dir: t.TempDir()}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		w.write(file.Name, string(file.Data))
	}
	return w
}

func (w *workspace) write(name, text string) {
	w.Helper()
	path := filepath.Join(w.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		w.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) read(name string) string {
	w.Helper()
	text, err := fs.ReadFile(os.DirFS(w.dir), name)
	if err != nil {
		w.Fatal(err)
	}
	return string(text)
}

// run splits the line at spaces. Further arguments are passed as they are.
func (w *workspace) run(line string, args ...string) outcome {
	var stdout, stderr strings.Builder
	exit := Run(w.Context(), append(strings.Fields(line), args...), Env{
		Dir: w.dir, Stdin: strings.NewReader(w.stdin), Stdout: &stdout, Stderr: &stderr,
		Getenv: func(name string) string { return w.env[name] },
	})
	return outcome{stdout.String(), stderr.String(), exit}
}

// expect runs a line and checks its exit code, and that either stream holds each text. A text that starts
// with "!" must be in neither.
func (w *workspace) expect(line string, exit int, texts ...string) outcome {
	w.Helper()
	got := w.run(line)
	all := got.stdout + got.stderr
	if got.exit != exit {
		w.Errorf("schedlint %s: exit %d, want %d:\n%s", line, got.exit, exit, all)
	}
	for _, text := range texts {
		if bare, absent := strings.CutPrefix(text, "!"); strings.Contains(all, bare) == absent {
			w.Errorf("schedlint %s: want %q in:\n%s", line, text, all)
		}
	}
	return got
}

// An example is one command line and what must come of it.
type example struct {
	name, line string
	exit       int
	texts      []string
}

func says(texts ...string) []string { return texts }

func runExamples(t *testing.T, archive string, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			newWorkspace(t, archive).expect(e.line, e.exit, e.texts...)
		})
	}
}
