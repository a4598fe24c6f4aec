package resolve

import (
	"testing"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/render/internal/helm"
)

func newResolver(t *testing.T, texts map[string]string) *Resolver {
	t.Helper()
	t.Setenv("HELM_REPOSITORY_CACHE", t.TempDir())
	t.Setenv("HELM_CONTENT_CACHE", t.TempDir())
	empty, err := files.New(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	view := empty.Edited(texts)
	return New(Settings{
		Files: view, Root: view.Dir(), ChartDirs: []string{view.Abs("supplied")},
		ChartsInRepository: func() []string { return []string{view.Abs("web")} },
	})
}

func TestASuppliedChartIsSureAndANamesakeIsAGuess(t *testing.T) {
	r := newResolver(t, map[string]string{
		"supplied/old/Chart.yaml": "{name: web, version: 1.0.0}",
		"supplied/new/Chart.yaml": "{name: web, version: 1.1.0}",
		"web/Chart.yaml":          "{name: web, version: 2.0.0}",
	})
	for version, want := range map[string]helm.FoundChart{
		"":      {Path: r.files.Abs("supplied/new")},
		"~1.0":  {Path: r.files.Abs("supplied/old")},
		"2.0.0": {Path: r.files.Abs("web"), Namesake: true},
		"3.0.0": {},
	} {
		if got := r.Chart(helm.ChartRef{Name: "web", Version: version}, nil); got != want {
			t.Errorf("version %q gives %+v, want %+v", version, got, want)
		}
	}
}

func TestTheRemotesSayHowSureAGitPathIs(t *testing.T) {
	r := newResolver(t, map[string]string{".git/config": "url = git@git.invalid:me/Fleet.git", "k8s/apps/a.yaml": ""})
	for url, confidence := range map[string]Confidence{
		"https://git.invalid/me/fleet": Sure, "": Guess, "https://git.invalid/me/other": Unlikely,
	} {
		got := r.GitPath(GitPath{URL: url, Path: "apps", DeclaredIn: "k8s/app.yaml"}, r.files.IsDir)
		if want := (Match{Path: r.files.Abs("k8s/apps"), Base: r.files.Abs("k8s"), Confidence: confidence}); got != want {
			t.Errorf("%q gives %+v, want %+v", url, got, want)
		}
	}
	if got := r.GitPath(GitPath{Path: ".."}, func(string) bool { return true }); got.Found() {
		t.Errorf("a path that leaves the checkout gives %+v", got)
	}
}
