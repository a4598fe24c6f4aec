package discover

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/files"
)

func view(t *testing.T, texts map[string]string) *files.FS {
	t.Helper()
	empty, err := files.New(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return empty.Edited(texts)
}

// outline gives a root's kind and path, and what else sets it apart.
func outline(view *files.FS, root Root) string {
	kinds := map[Kind]string{
		Manifest: "manifest", StandardInput: "stdin", Chart: "chart", Kustomization: "overlay", Unchecked: "unchecked",
	}
	words := []string{kinds[root.Kind], view.Name(root.Path)}
	if root.Named {
		words = append(words, "named")
	}
	if len(root.Uncertainties) > 0 {
		words = append(words, "uncertain")
	}
	if root.Kind == Unchecked {
		words = append(words, string(root.Entry.Code))
	}
	return strings.Join(words, " ")
}

func TestRoots(t *testing.T) {
	type tree = map[string]string
	web := tree{"web/Chart.yaml": "name: web", "web/values.yaml": "", "web/templates/pod.yaml": ""}
	layered := tree{
		"base/kustomization.yaml": "resources: [pod.yaml]", "base/pod.yaml": "",
		"prod/kustomization.yaml": "resources: [../base]",
	}
	here := []Input{{Path: "."}}
	for _, c := range []struct {
		name   string
		files  tree
		inputs []Input
		want   string
	}{
		{"the parts of a chart are not roots", web, here, "chart web"},
		{"a template stands for its chart", web, []Input{{Path: "web/templates/pod.yaml"}}, "chart web named"},
		{"what is both found and named is listed once", web, []Input{{Path: "."}, {Path: "web"}}, "chart web named"},
		{
			"a chart is listed for each set of values", web,
			[]Input{{Path: "web", Values: []string{"a"}}, {Path: "web", Values: []string{"b"}}},
			"chart web named, chart web named",
		},
		{"a library chart is no root", tree{"lib/Chart.yaml": "type: library"}, here, ""},
		{"a base and its files are parts of the overlay", layered, here, "overlay prod/kustomization.yaml"},
		{
			"a base that is named is a root too", layered, []Input{{Path: "base"}, {Path: "prod"}},
			"overlay base/kustomization.yaml named, overlay prod/kustomization.yaml named",
		},
		{
			"one member of a cycle is kept, so that it can fail",
			tree{"a/kustomization.yaml": "resources: [../b]", "b/kustomization.yaml": "resources: [../a]"},
			here, "overlay a/kustomization.yaml",
		},
		{
			"a file that its kustomization does not list is uncertain", tree{"a/kustomization.yaml": "", "a/x.yaml": ""},
			here, "overlay a/kustomization.yaml, manifest a/x.yaml uncertain",
		},
		{
			"an unused component is listed only if it has pods",
			tree{
				"a/kustomization.yaml": "{kind: Component, resources: [pod.yaml]}", "a/pod.yaml": "containers: []",
				"b/kustomization.yaml": "kind: Component",
			},
			here, "unchecked a/kustomization.yaml fragment",
		},
		{
			"ignored, excluded and other files are passed over",
			tree{".gitignore": "out/", "out/a.yaml": "", "excluded/a.yaml": "", "a.txt": "", "a.json": ""},
			here, "manifest a.json",
		},
		{
			"an ignored folder that is named is walked", tree{".gitignore": "out/", "out/a.yaml": ""},
			[]Input{{Path: "out"}}, "manifest out/a.yaml",
		},
		{"a missing path is listed", nil, []Input{{Path: "gone"}}, "unchecked gone unreadable"},
		{"a dash is standard input", nil, []Input{{Path: Stdin}}, "stdin - named"},
	} {
		t.Run(c.name, func(t *testing.T) {
			finder := Finder{Files: view(t, c.files)}
			finder.Excluded = func(path string) bool { return filepath.Base(path) == "excluded" }
			var lines []string
			for _, root := range finder.Roots(c.inputs) {
				lines = append(lines, outline(finder.Files, root))
			}
			if got := strings.Join(lines, ", "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestChartsIncludeVendoredOnes(t *testing.T) {
	tree := view(t, map[string]string{"a/Chart.yaml": "", "a/charts/b/Chart.yaml": "", "a/charts/c.tgz": ""})
	got := Finder{Files: tree, Excluded: func(string) bool { return false }}.Charts(tree.Root())
	if want := []string{tree.Abs("a"), tree.Abs("a/charts/b"), tree.Abs("a/charts/c.tgz")}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
