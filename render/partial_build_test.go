package render

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
)

const podChart = `apiVersion: v1
kind: Pod
metadata: {name: {{ .Release.Name }}}
spec:
  nodeSelector: {pool: {{ .Values.pool }}}
  containers: [{name: app, image: app}]
`

const helmRelease = `---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: NAME, namespace: shop}
spec:
  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}
`

const (
	inlineValues = "  values: {pool: pool-NAME}\n"
	valuesPatch  = "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n" +
		"metadata: {name: NAME, namespace: shop}\nspec:\n  values: {pool: patched-NAME}\n"
	fluxKustomization = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\n" +
		"spec: {path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}}\n"
	applicationSpec = "{destination: {namespace: shop}, source: {repoURL: 'https://git.example/r', path: chart, " +
		"helm: {valuesObject: {pool: 'POOL'}}}}\n"
)

// The second name holds the first, so that a search of the text finds both.
var releaseNames = []string{"web", "webhook", "db", "queue"}

// forEachRelease repeats a text with each release's name in place of NAME.
func forEachRelease(text string) (all string) {
	for _, name := range releaseNames {
		all += strings.ReplaceAll(text, "NAME", name)
	}
	return all
}

func renderFolder(t *testing.T, dir string, plain bool) (*files.FS, []*model.Target) {
	t.Helper()
	view, err := files.New(dir)
	if err != nil {
		t.Fatal(err)
	}
	targets, err := Run(t.Context(), Request{
		Files: view, Inputs: []Input{{Path: "."}}, NoShortcuts: plain, Excluded: func(string) bool { return false },
		VersionsFor: func(string) (string, []string) { return "", nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	return view, slices.DeleteFunc(targets, func(target *model.Target) bool { return len(target.Templates) == 0 })
}

func TestTrialOfAPartEqualsTrialOfTheWhole(t *testing.T) {
	for name, test := range map[string]struct {
		// A file whose path holds NAME is written once for each release.
		files map[string]string
		// onlyForDB is a file that must not be among the own inputs of the release web.
		onlyForDB string
	}{
		"Flux lists a folder's files": {onlyForDB: "apps/db.yaml", files: map[string]string{
			"cluster/apps.yaml": fluxKustomization,
			"apps/NAME.yaml":    helmRelease + inlineValues,
		}},
		"an overlay patches each release of its bases": {onlyForDB: "prod/db.yaml", files: map[string]string{
			"base/NAME/kustomization.yaml": "resources: [release.yaml]\n",
			"base/NAME/release.yaml":       helmRelease + inlineValues,
			"prod/NAME.yaml":               valuesPatch,
			"prod/kustomization.yaml": "namePrefix: prod-\nresources:\n" + forEachRelease("- ../base/NAME\n") +
				"patches:\n" + forEachRelease("- path: NAME.yaml\n"),
		}},
		"one file holds all releases and one all patches": {files: map[string]string{
			"apps/all.yaml":           forEachRelease(helmRelease + inlineValues),
			"apps/patches.yaml":       forEachRelease(valuesPatch),
			"apps/kustomization.yaml": "resources: [all.yaml]\npatchesStrategicMerge: [patches.yaml]\n",
		}},
		"a component's patch hides the written value with an equal one": {files: map[string]string{
			"apps/NAME.yaml":          helmRelease + "  values: {pool: pool-db}\n",
			"apps/kustomization.yaml": "components: [../all]\nresources:\n" + forEachRelease("- NAME.yaml\n"),
			"all/kustomization.yaml": "kind: Component\npatches:\n- target: {kind: HelmRelease}\n" +
				"  patch: '[{op: replace, path: /spec/values/pool, value: pool-db}]'\n",
		}},
		"values come from generated ConfigMaps": {onlyForDB: "apps/db.values", files: map[string]string{
			"apps/NAME.yaml":   helmRelease + "  valuesFrom: [{kind: ConfigMap, name: values-NAME}]\n",
			"apps/NAME.values": "pool: pool-NAME\n",
			"apps/names.yaml": "nameReference:\n- kind: ConfigMap\n" +
				"  fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]\n",
			"apps/kustomization.yaml": "namespace: shop\nconfigurations: [names.yaml]\nresources:\n" +
				forEachRelease("- NAME.yaml\n") + "configMapGenerator:\n" +
				forEachRelease("- {name: values-NAME, files: [values.yaml=NAME.values]}\n"),
		}},
		"a replacement copies one release's value to the others": {files: map[string]string{
			"apps/NAME.yaml": helmRelease + inlineValues,
			"apps/kustomization.yaml": "resources:\n" + forEachRelease("- NAME.yaml\n") + "replacements:\n" +
				"- source: {name: db, fieldPath: spec.values.pool}\n" +
				"  targets: [{select: {kind: HelmRelease}, fieldPaths: [spec.values.pool]}]\n",
		}},
		"an app of apps deploys a folder": {onlyForDB: "apps/db.yaml", files: map[string]string{
			"root.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: root}\n" +
				"spec: {source: {repoURL: 'https://git.example/r', path: apps}}\n",
			"apps/NAME.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: NAME}\nspec: " +
				strings.ReplaceAll(applicationSpec, "POOL", "pool-NAME"),
		}},
		"an ApplicationSet lists them": {files: map[string]string{
			"set.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: all}\nspec:\n" +
				"  generators:\n  - list:\n      elements:\n" + forEachRelease("      - {name: NAME, pool: pool-NAME}\n") +
				"  template:\n    metadata: {name: '{{name}}'}\n    spec: " +
				strings.ReplaceAll(applicationSpec, "POOL", "{{pool}}"),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			texts := map[string]string{"chart/Chart.yaml": "name: app\nversion: 1.0.0\n", "chart/templates/pod.yaml": podChart}
			for path, text := range test.files {
				for _, release := range releaseNames {
					texts[strings.ReplaceAll(path, "NAME", release)] = strings.ReplaceAll(text, "NAME", release)
				}
			}
			dir := writeFolder(t, texts)
			view, quick := renderFolder(t, dir, false)
			_, plain := renderFolder(t, dir, true)
			if len(quick) != len(releaseNames) {
				t.Fatalf("there are %d targets with pods, want one for each release", len(quick))
			}
			changedPods := 0
			for _, path := range slices.Sorted(maps.Keys(texts)) {
				edit := strings.NewReplacer("pool-", "edited-", "patched-", "repatched-").Replace(texts[path])
				trial := model.Trial{Texts: map[string]string{path: edit}}
				for i, target := range quick {
					got := describePods(target.RenderTrial(trial))
					if want := describePods(plain[i].RenderTrial(trial)); got != want {
						t.Errorf("an edit of %s gives %s, want %s", path, got, want)
					}
					if got != describePods(target) {
						changedPods++
					}
				}
			}
			if changedPods != len(releaseNames) {
				t.Errorf("the edits changed %d pods, want each release's once", changedPods)
			}
			isWeb := func(target *model.Target) bool { return strings.HasSuffix(target.Templates[0].Object.Name, "web") }
			web := quick[slices.IndexFunc(quick, isWeb)]
			if other := view.Abs(test.onlyForDB); test.onlyForDB != "" && slices.Contains(web.OwnInputs(), other) {
				t.Errorf("%s is among the own inputs of web", test.onlyForDB)
			}
		})
	}
}

func describePods(target *model.Target) (text string) {
	for _, template := range target.Templates {
		text += fmt.Sprint(template.Object.Name, template.Spec.NodeSelector)
	}
	return fmt.Sprint(text, len(target.Unchecked))
}

func writeFolder(t *testing.T, texts map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range texts {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
