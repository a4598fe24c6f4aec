package gitops_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/source"
)

// variants returns the tree with each of its values in turn replaced by another.
func variants(n, replacement *yamldoc.Node) []*yamldoc.Node {
	all := []*yamldoc.Node{replacement}
	for i, child := range n.Content {
		if n.Is(yamldoc.Map) && i%2 == 0 {
			continue
		}
		for _, variant := range variants(child, replacement) {
			changed := *n
			changed.Content = slices.Clone(n.Content)
			changed.Content[i] = variant
			all = append(all, &changed)
		}
	}
	return all
}

func TestAnyValueInAnyFieldGivesAnAnswer(t *testing.T) {
	const patches = "patches: [{patch: x, target: {kind: a}}], patchesJson6902: [{patch: [a]}], patchesStrategicMerge: " +
		"[{a: b}], images: [{name: a}], components: [a]"
	declarations := application(`
sources:
- {repoURL: u, path: chart, helm: {valueFiles: ['*.yaml', $v/a], values: 'a: 1',
   parameters: [{name: a, value: b}], fileParameters: [{name: a, path: Chart.yaml}]}}
- {repoURL: u, path: base, kustomize: {replicas: [{name: a, count: 1}], commonLabels: {a: b}, `+patches+`}}
- {repoURL: u, ref: v, path: ., directory: {recurse: true, include: '*'}}
- {repoURL: 'oci://r/c', chart: c}`) + named("{{ .a }}", `goTemplate: true
templatePatch: 'spec: {}'
generators:
- matrix: {generators: [{list: {elements: [{a: b}], elementsYaml: '[]'}},
    {git: {files: [{path: '*.yaml'}], values: {a: b}}}]}
- merge: {mergeKeys: [a], generators: [{git: {directories: [{path: '*'}]}},
    {clusters: {}, selector: {matchExpressions: [{key: a}]}}]}`) +
		object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "a",
			"{sourceRef: {kind: ExternalArtifact, name: a}, path: base, postBuild: {substitute: {a: b}, substituteFrom: "+
				"[{kind: Secret, name: s}]}, "+patches+"}") +
		helmRelease("chart: {spec: {chart: chart, valuesFiles: [a], "+inGit+"}}\n"+
			"valuesFrom: [{kind: Secret, name: s, targetPath: a}]\npostRenderers: [{kustomize: {"+patches+"}}]") +
		k3sObject("HelmChart", "{chart: 'oci://r/c', set: {a: b}, valuesContent: 'a: b', valuesSecrets: [{name: s, keys: "+
			"[a]}]}")
	dir := t.TempDir()
	for _, name := range []string{"chart/Chart.yaml", "base/kustomization.yaml"} {
		must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o750))
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	fs, err := files.New(dir)
	must(t, err)
	env := source.DeclarationEnv{
		Files: fs, Resolver: resolverFor(fs), Clusters: fleet, Lookup: func(source.ObjectKey) *model.Object { return nil },
	}
	file := &yamldoc.File{Name: "app.yaml", Text: declarations}
	for _, declaration := range objectsIn(t, file) {
		for _, odd := range []any{nil, "", "{[$", "${A}", "../..", true, []any{nil}, map[string]any{"a": nil}} {
			for _, root := range variants(declaration.Root(), yamldoc.FromValue(odd, yamldoc.Pos{File: file, Line: 1})) {
				for _, o := range model.Objects(declaration.Document, root, "default") {
					requireComplete(t, releasesOf(o, env))
				}
			}
		}
	}
}

func requireComplete(t *testing.T, releases []source.Release) {
	t.Helper()
	for _, release := range releases {
		for _, entry := range release.Unchecked {
			if entry.Reason == "" || entry.Help == "" || entry.Pos.File == nil {
				t.Fatalf("an entry lacks its reason, help or file: %+v", entry)
			}
		}
	}
}
