package workloads

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

func fixtureManifests(tb testing.TB) []string {
	tb.Helper()
	paths, err := filepath.Glob("../../../fixtures/cases/kinds/*.txtar")
	if err != nil {
		tb.Fatal(err)
	}
	var manifests []string
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		files := txtar.Parse(data).Files
		manifests = append(manifests, string(files[len(files)-1].Data))
	}
	return manifests
}

// expectSound reads an object in every way, and checks what the later stages rely on.
func expectSound(t *testing.T, table *Table, o *model.Object, peers []*model.Object) {
	t.Helper()
	IsFragment(o, true)
	templates, _ := table.Templates(o, peers)
	for _, template := range append(templates, new(Table).FromValues(o, o.Root())...) {
		if template.At == nil || template.Locate(yamldoc.Keys(tolerations).Index(0)) == nil || template.Replicas < 0 {
			t.Errorf("%s has no position or a negative count: %v", template, o.Root().Value())
		}
	}
}

// variants returns the tree with each of its values in turn replaced by another.
func variants(n, other *yamldoc.Node) []*yamldoc.Node {
	all := []*yamldoc.Node{other}
	for i, child := range n.Content {
		if n.Kind == yamldoc.Map && i%2 == 0 {
			continue
		}
		for _, changed := range variants(child, other) {
			parent := *n
			parent.Content = slices.Clone(n.Content)
			parent.Content[i] = changed
			all = append(all, &parent)
		}
	}
	return all
}

func TestAValueOfAnyTypeAnywhereIsSurvived(t *testing.T) {
	others := parse(t, "[null, text, {}, [null]]").Items()
	for _, manifest := range fixtureManifests(t) {
		peers := objectsIn(t, manifest)
		for _, o := range peers {
			for _, other := range others {
				for _, root := range variants(o.Root(), other) {
					for _, changed := range model.Objects(o.Document, root, "ns") {
						expectSound(t, &Table{}, changed, peers)
					}
				}
			}
		}
	}
}

func TestAMergeSurvivesAKindThatItWasNotWrittenFor(t *testing.T) {
	var objects []*model.Object
	for _, manifest := range fixtureManifests(t) {
		objects = append(objects, objectsIn(t, manifest)...)
	}
	for name := range merges() {
		for _, o := range objects {
			table, err := NewTable(
				parse(
					t,
					fmt.Sprintf(
						`[{group: %q, kind: "*", templates: [{merge: %s}, {at: "spec.*", merge: %[2]s}]}]`, o.Group(),
						name,
					),
				),
			)
			if err != nil {
				t.Fatal(err)
			}
			expectSound(t, table, o, objects)
		}
	}
}

func FuzzTemplates(f *testing.F) {
	const declared = `[{group: kubevirt.io, kind: "*", templates: [{at: "spec.*", placement: [., spec], ` +
		`resources: ., merge: argo-template}]}]`
	for _, manifest := range fixtureManifests(f) {
		f.Add(declared, manifest)
	}
	f.Fuzz(func(t *testing.T, kinds, manifest string) {
		table := &Table{}
		if roots, _ := yamldoc.ParseAll(&yamldoc.File{Text: kinds}); len(roots) > 0 {
			if valid, err := NewTable(roots[0]); err == nil {
				table = valid
			}
		}
		var objects []*model.Object
		for _, document := range yamldoc.Split(&yamldoc.File{Text: manifest}) {
			if root, err := document.Parse(); err == nil {
				objects = append(objects, model.Objects(document, root, "ns")...)
			}
		}
		for _, o := range objects {
			expectSound(t, table, o, objects)
		}
	})
}
