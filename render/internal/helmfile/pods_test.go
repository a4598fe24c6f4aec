package helmfile_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render"
)

// TestPods compares what the archives in testdata render with their file named want. The real helmfile writes
// that file: see TestAgainstHelmfile.
func TestPods(t *testing.T) {
	for _, path := range glob(t, "testdata/*.txtar") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, dir := unpack(t, path)
			got := summarize(renderPods(t, dir, archive.Files[0].Name))
			if want := string(archive.Files[len(archive.Files)-1].Data); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unpack writes an archive to a new folder. One from testdata gets the chart that lies there.
func unpack(t *testing.T, path string) (*txtar.Archive, string) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	must(t, err)
	dir := t.TempDir()
	must(t, txtar.Write(archive, dir))
	if filepath.Dir(path) == "testdata" {
		must(t, os.CopyFS(filepath.Join(dir, "chart"), os.DirFS("testdata/chart")))
	}
	return archive, dir
}

// A pod is a pod template and what it belongs to.
type pod struct {
	owner    string
	template any
}

// podOf returns the pod template of an object, and reports whether it has one.
func podOf(environment string, object *model.Object) (pod, bool) {
	owner := environment + " " + object.Kind + " " + object.Namespace + "/" + object.Name
	if object.Kind == "Pod" {
		return pod{owner, map[string]any{"spec": object.Root().Get("spec").Value()}}, true
	}
	template := object.Root().Get("spec", "template")
	return pod{owner, template.Value()}, template != nil
}

// testVariables are set for both schedlint and helmfile.
var testVariables = map[string]string{"SCHEDLINT_CASE_TAG": "1"}

func newRequest(t *testing.T, dir, path string) render.Request {
	t.Helper()
	view, err := files.New(dir)
	must(t, err)
	return render.Request{
		Files: view, Inputs: []render.Input{{Path: path, Env: testVariables}},
		Excluded:    func(string) bool { return false },
		VersionsFor: func(string) (string, []string) { return "", nil },
	}
}

// renderPods returns the pods of all environments of a helmfile.
func renderPods(t *testing.T, dir, state string) []pod {
	t.Helper()
	targets, err := render.Run(t.Context(), newRequest(t, dir, state))
	must(t, err)
	var pods []pod
	for _, target := range targets {
		for _, entry := range target.Unchecked {
			t.Errorf("unchecked: %s", entry.Reason)
		}
		for _, object := range target.Objects {
			if found, ok := podOf(target.Environment, object); ok {
				pods = append(pods, found)
			}
		}
	}
	return pods
}

// summarize gives each pod a line, with the values that the test chart shows and the pod's node selector.
func summarize(pods []pod) string {
	var lines []string
	for _, p := range pods {
		template := yamldoc.FromValue(p.template, yamldoc.Pos{})
		words := []string{p.owner}
		for _, annotation := range template.Get("metadata", "annotations").Entries() {
			words = append(words, annotation.Text)
		}
		for key, value := range template.Get("spec", "nodeSelector").Entries() {
			words = append(words, key.Text+"="+value.Text)
		}
		lines = append(lines, strings.Join(words, " ")+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func TestFindHelmfilesLeavesOutThoseThatAreIncluded(t *testing.T) {
	_, dir := unpack(t, "testdata/releases.txtar")
	found := render.FindHelmfiles(newRequest(t, dir, "."))
	if len(found) != 1 || filepath.Base(found[0].Path) != "helmfile.yaml" {
		t.Fatalf("found %+v", found)
	}
	if !slices.Equal(found[0].Environments, []string{"default"}) {
		t.Errorf("its environments are %q", found[0].Environments)
	}
}
