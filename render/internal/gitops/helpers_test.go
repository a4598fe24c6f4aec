package gitops_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/argocd"
	"github.com/schedlint/schedlint/render/internal/chart"
	"github.com/schedlint/schedlint/render/internal/flux"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/k3s"
	"github.com/schedlint/schedlint/render/internal/manifests"
	"github.com/schedlint/schedlint/render/internal/overlay"
	"github.com/schedlint/schedlint/render/internal/resolve"
	"github.com/schedlint/schedlint/render/internal/source"
)

// A scenario is a declaration in a checkout, and the outline of what it deploys.
type scenario struct {
	name string
	// yaml holds the declaration, then the objects beside it.
	yaml string
	// at is the file that holds them, app.yaml by default.
	at string
	// files is a txtar archive of the rest.
	files    string
	clusters []model.Cluster
	cluster  string
	want     string
}

const (
	manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}}\n"
	chartWeb = "-- charts/web/Chart.yaml --\nname: web\n"
)

func run(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			releases, fs := s.releases(t)
			want := strings.TrimSpace(s.want)
			if got := outline(releases, fs); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func (s scenario) releases(t *testing.T) ([]source.Release, *files.FS) {
	t.Helper()
	if s.at == "" {
		s.at = "app.yaml"
	}
	// The checkout has a neighbour, which nothing may reach.
	dir := filepath.Join(t.TempDir(), "checkout")
	for _, file := range append(txtar.Parse([]byte(s.files)).Files, txtar.File{Name: s.at, Data: []byte(s.yaml)}) {
		path := filepath.Join(dir, file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o750))
		must(t, os.WriteFile(path, file.Data, 0o600))
	}
	fs, err := files.New(dir)
	must(t, err)
	file, err := fs.Text(s.at)
	must(t, err)
	objects := objectsIn(t, file)
	env := source.DeclarationEnv{Files: fs, Resolver: resolverFor(fs), Clusters: s.clusters, Cluster: s.cluster}
	env.Lookup = func(key source.ObjectKey) *model.Object {
		for _, o := range objects {
			if source.KeyOf(o) == key {
				return o
			}
		}
		return nil
	}
	releases := releasesOf(objects[0], env)
	first := outline(releases, fs)
	if again := outline(releasesOf(objects[0], env), fs); first != again {
		t.Errorf("a second call gives:\n%s\nand the first:\n%s", again, first)
	}
	return releases, fs
}

func objectsIn(t *testing.T, file *yamldoc.File) []*model.Object {
	t.Helper()
	var objects []*model.Object
	for _, document := range yamldoc.Split(file) {
		root, err := document.Parse()
		must(t, err)
		objects = append(objects, model.Objects(document, root, "default")...)
	}
	return objects
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// outline writes releases a line for each part. Paths are from the checkout.
func outline(releases []source.Release, fs *files.FS) string {
	var lines []string
	add := func(words ...string) {
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	for _, release := range releases {
		if len(releases) > 1 || release.Cluster != "" {
			add("release", release.Name, labelled("on ", release.Cluster))
		}
		for _, part := range release.Sources {
			outlineSource(part, add)
		}
		for _, entry := range release.Unchecked {
			add(map[bool]string{true: "fatal", false: "unchecked"}[entry.Fatal], string(entry.Code)+":", entry.Reason)
		}
		if len(release.Uncertainties) > 0 {
			add("uncertain")
		}
	}
	return strings.NewReplacer(fs.Dir()+string(filepath.Separator), "", fs.Dir(), ".").Replace(strings.Join(lines, "\n"))
}

func outlineLayer(layer helm.Layer) string {
	switch {
	case layer.Tree != nil:
		return fmt.Sprintf("values %s at %s", asJSON(layer.Tree.Value()), layer.Tree.Pos)
	case layer.ChartFile != "":
		return "chart's " + layer.ChartFile
	}
	return fmt.Sprintf("%s %s", layer.Syntax, layer.Set)
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

// asJSON leaves out the quotes, which only make a table harder to read.
func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return strings.NewReplacer(`\"`, "", `"`, "").Replace(string(text))
}

// object writes the head of an object in four lines, so that its spec starts on line 5.
func object(apiVersion, kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\nspec:\n%s\n---\n", apiVersion, kind, name,
		indent(spec))
}

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimPrefix(text, "\n"), "\n", "\n  ")
}

func stored(kind, name, data string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata: {name: %s}\n%s\n---\n", kind, name, data)
}

func outlineSource(part source.Source, add func(...string)) {
	switch part := part.(type) {
	case chart.Source:
		release := part.Release
		ref := release.Chart
		add("helm", release.Namespace+"/"+release.Name, ref.Path, string(ref.Archive), ref.Repository, ref.Name, ref.Version)
		if release.Defaults != nil {
			add("defaults", asJSON(release.Defaults.Value()))
		}
		for _, layer := range release.Values {
			add(outlineLayer(layer))
		}
		for _, step := range part.PostRenderers {
			add("then", asJSON(step))
		}
	case overlay.Source:
		generated := labelled("of ", strings.Join(part.Overlay.Generated, " "))
		add("kustomize", part.Overlay.Dir, generated, strings.TrimPrefix(asJSON(part.Overlay.Edits), "{}"))
	case manifests.Files:
		add("files", strings.Join(part.Paths, " "))
	}
}

func resolverFor(fs *files.FS) *resolve.Resolver {
	return resolve.New(resolve.Settings{Files: fs, Root: fs.Dir()})
}

func declarationOf(o *model.Object) *source.Declaration {
	return cmp.Or(argocd.Tool.Declaration(o), flux.Tool.Declaration(o), k3s.Tool.Declaration(o))
}

func releasesOf(o *model.Object, env source.DeclarationEnv) []source.Release {
	if declaration := declarationOf(o); declaration != nil {
		return declaration.Releases(env)
	}
	return nil
}
