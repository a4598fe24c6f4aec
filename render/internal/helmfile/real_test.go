//go:build helmfile

package helmfile_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render"
)

var update = flag.Bool("update", false, "write what the real helmfile renders into the archives in testdata")

// TestAgainstHelmfile compares whole pod templates with those that the real helmfile renders. It takes the
// archives in testdata, and the end-to-end cases whose render line runs helmfile. It needs helmfile, helm and
// kustomize on the PATH.
func TestAgainstHelmfile(t *testing.T) {
	for _, path := range slices.Concat(glob(t, "testdata/*.txtar"), glob(t, "../../../fixtures/cases/helmfile/*.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, dir := unpack(t, path)
			isCase := filepath.Dir(path) != "testdata"
			if isCase && !bytes.Contains(archive.Comment, []byte("\nrender: ")) {
				t.Skip("helmfile cannot render it offline")
			}
			state := archive.Files[0].Name
			if isCase {
				state = "."
			}
			helmfiles := render.FindHelmfiles(newRequest(t, dir, state))
			if len(helmfiles) != 1 {
				t.Fatalf("found the helmfiles %+v", helmfiles)
			}
			var want []pod
			for _, environment := range helmfiles[0].Environments {
				isOldStyle := bytes.Contains(archive.Comment, []byte("HELMFILE_RENDER_YAML=true"))
				want = append(want, realPods(t, helmfiles[0].Path, environment, isOldStyle)...)
			}
			if *update && !isCase {
				archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == "want" })
				archive.Files = append(archive.Files, txtar.File{Name: "want", Data: []byte(summarize(want))})
				must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
			}
			if got := inFull(t, renderPods(t, dir, state)); got != inFull(t, want) || len(want) == 0 {
				t.Errorf("got:\n%s\nhelmfile gives:\n%s", got, inFull(t, want))
			}
		})
	}
}

func realPods(t *testing.T, state, environment string, isOldStyle bool) []pod {
	t.Helper()
	command := exec.CommandContext(t.Context(), "helmfile", "--quiet", "--file", state, "--environment", environment,
		"template", "--skip-deps")
	command.Dir = filepath.Dir(state)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}
	for name, value := range testVariables {
		command.Env = append(command.Env, name+"="+value)
	}
	if isOldStyle {
		command.Env = append(command.Env, "HELMFILE_RENDER_YAML=true")
	}
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("helmfile: %v\n%s", err, &stderr)
	}
	var pods []pod
	for _, document := range yamldoc.Split(&yamldoc.File{Text: string(output)}) {
		root, err := document.Parse()
		must(t, err)
		for _, object := range model.Objects(document, root, "default") {
			if found, ok := podOf(environment, object); ok {
				pods = append(pods, found)
			}
		}
	}
	return pods
}

// inFull gives each pod a line with all of its template.
func inFull(t *testing.T, pods []pod) string {
	t.Helper()
	var lines []string
	for _, p := range pods {
		text, err := json.Marshal(p.template)
		must(t, err)
		lines = append(lines, p.owner+" "+string(text))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
