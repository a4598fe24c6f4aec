package kustomize

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

func write(t *testing.T, contents map[string]string) *files.FS {
	t.Helper()
	dir := t.TempDir()
	for name, text := range contents {
		if err := os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	fs, err := files.New(dir)
	if err != nil {
		t.Fatal(err)
	}
	return fs
}

// Run with -race, this shows that Kustomize's global schema is never read while it is written.
func TestBuildsAtTheSameTimeDoNotDisturbEachOther(t *testing.T) {
	pod := "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: %s}]}\n"
	merging := "resources: [../base]\nnamespace: apps\npatches: [{path: ../side.yaml}]\n"
	fs := write(t, map[string]string{
		"base/kustomization.yaml":   "resources: [pod.yaml, queue.yaml]",
		"base/pod.yaml":             fmt.Sprintf(pod, "app"),
		"base/queue.yaml":           "apiVersion: example.com/v1\nkind: Queue\nmetadata: {name: q}",
		"side.yaml":                 fmt.Sprintf(pod, "side"),
		"merges/kustomization.yaml": merging,
		"own/kustomization.yaml":    merging + "openapi: {path: schema.json}",
		"own/schema.json":           `{"definitions": {}}`,
	})
	// The built-in schema merges containers by name; an empty one replaces the list.
	containers := map[string]int{"base": 1, "merges": 2, "own": 1}
	var builds sync.WaitGroup
	for range 3 {
		for dir, want := range containers {
			builds.Go(func() {
				result := (&Builder{Files: fs}).Build(Overlay{Dir: fs.Abs(dir)})
				if len(result.Unchecked) > 0 {
					t.Errorf("%s: %v", dir, result.Unchecked)
					return
				}
				root, err := result.Documents[0].Parse()
				if got := len(root.Get("spec", "containers").Items()); err != nil || got != want {
					t.Errorf("%s has %d containers, not %d: %v", dir, got, want, err)
				}
			})
		}
	}
	builds.Wait()
}

func TestOnlyTheSchemasOfDefinitionsAreCut(t *testing.T) {
	definition := "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  versions:\n" +
		"  - schema:\n      openAPIV3Schema:%s\n    served: true\n"
	schema := "\n        description: |\n          a\n\n          b\n# note\n        type: object"
	other := "---\napiVersion: v1\nkind: ConfigMap\ndata:\n  openAPIV3Schema:\n    text\n"
	short, cut := withoutSchemas(&yamldoc.File{Text: fmt.Sprintf(definition, schema) + other})
	if want := fmt.Sprintf(definition, " {}") + other; !cut || short.Text != want {
		t.Errorf("got:\n%s", short.Text)
	}
}

func TestWhatKustomizeWouldFetchIsRemote(t *testing.T) {
	for path := range strings.FieldsSeq("github.com/a/b GitHub.com:a/b git@host:a/b git::host/a ssh://host/a file:///a " +
		"http:/a HTTPS://host/a") {
		if !isRemote(path) {
			t.Errorf("%s is taken for local", path)
		}
	}
	for path := range strings.FieldsSeq("../base ./github.com/a/b http-routes.yaml apps/a@b.yaml /abs") {
		if isRemote(path) {
			t.Errorf("%s is taken for remote", path)
		}
	}
}
