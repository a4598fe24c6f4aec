//go:build unix

package pipeline

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/lint/internal/report"
)

func wantFatal(t *testing.T, r report.Report, culprit, cause string) {
	t.Helper()
	if !slices.ContainsFunc(r.Unchecked, func(u report.Unchecked) bool {
		namesCulprit := strings.Contains(u.Target+u.Location.File+u.Reason, culprit)
		return u.Fatal && namesCulprit && strings.Contains(u.Reason, cause)
	}) {
		t.Errorf("no fatal entry names %q and %q:\n%s", culprit, cause, written(t, "text", r))
	}
}

func TestNothingOutsideTheRepositoryIsRead(t *testing.T) {
	const secret = "hunter2"
	secretPod := strings.Replace(pinnedPod, "name: p", "name: "+secret, 1)
	outside := tree{
		"pod.yaml":                 secretPod,
		"base/kustomization.yaml":  "resources: [../pod.yaml]",
		"chart/Chart.yaml":         chartFile,
		"chart/templates/pod.yaml": secretPod,
	}
	for name, files := range map[string]tree{
		"a linked manifest": {"app/pod.yaml": "-> ../../outside/pod.yaml"},
		"a linked template": {
			"app/Chart.yaml":         chartFile,
			"app/templates/pod.yaml": "-> ../../../outside/pod.yaml",
		},
		"a linked file of a chart": {
			"app/Chart.yaml":       chartFile,
			"app/f":                "-> ../../outside/pod.yaml",
			"app/templates/t.yaml": `{{ fail (.Files.Get "f") }}`,
		},
		"a file:// dependency": {
			"app/Chart.yaml": chartFile +
				"dependencies: [{name: web, version: 1.0.0, repository: 'file://../../outside/chart'}]",
		},
		"a resource": {"app/kustomization.yaml": "resources: [../../outside/pod.yaml]"},
		"a base":     {"app/kustomization.yaml": "resources: [../../outside/base]"},
		"a generator's file": {
			"app/kustomization.yaml": "configMapGenerator: [{name: c, envs: [../../outside/pod.yaml]}]",
		},
		"the home of helmCharts": {
			"app/kustomization.yaml": "helmGlobals: {chartHome: ../../outside}\nhelmCharts: [{name: chart}]",
		},
		"a link that is named":      {"app": "-> ../outside/chart"},
		"a kustomization by a link": {"app/kustomization.yaml": "-> ../../outside/base/kustomization.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			outside.Write(t, filepath.Join(top, "outside"))
			dir := files.Write(t, tree{"nodes.yaml": twoNodes}.Write(t, filepath.Join(top, "repo")))
			r := reportOf(t, mustLoad(t, Options{Dir: dir, Paths: []string{"app"}}))
			wantFatal(t, r, "app", "outside the repository")
			if strings.Contains(written(t, "json", r), secret) {
				t.Error("the report holds the outside file's content")
			}
		})
	}
}

func TestAFixIsNotWrittenThroughALinkThatLeavesTheRepository(t *testing.T) {
	const values = "nodeSelector: {pool: db}\n"
	top := tree{
		"values.yaml": values, "repo/nodes.yaml": twoNodes, "repo/prod.yaml": "-> ../values.yaml",
		"repo/chart/Chart.yaml": chartFile, "repo/chart/templates/pod.yaml": podTemplate,
	}.Write(t, t.TempDir())
	options := Options{Dir: filepath.Join(top, "repo"), Paths: []string{"chart"}, Values: []string{"prod.yaml"}}
	changed := writeFixes(t, options)
	if changed != 0 || read(t, top, "values.yaml") != values {
		t.Error("a file was changed")
	}
}

func archive(t *testing.T, members tree) string {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	tarred := tar.NewWriter(zipped)
	for name, content := range members {
		err := tarred.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o600})
		if _, writeErr := tarred.Write([]byte(content)); err != nil || writeErr != nil {
			t.Fatal(err, writeErr)
		}
	}
	if tarred.Close() != nil || zipped.Close() != nil {
		t.Fatal("the archive cannot be closed")
	}
	return packed.String()
}

func TestArchivesAreChartsWhereverTheyLie(t *testing.T) {
	packed := archive(t, tree{"web/Chart.yaml": chartFile, "web/templates/pod.yaml": pinnedPod})
	umbrella := "apiVersion: v2\nname: all\nversion: 1.0.0\n" +
		"dependencies: [{name: web, version: ^1, repository: 'https://charts.invalid'}]"
	cache := tree{"web-1.0.0.tgz": packed}.Write(t, t.TempDir())
	for name, c := range map[string]struct {
		files           tree
		path, dir, home string
		guesses         int
	}{
		"named":             {files: tree{"web-1.0.0.tgz": packed}, path: "web-1.0.0.tgz"},
		"vendored":          {files: tree{"all/Chart.yaml": umbrella, "all/charts/web-1.0.0.tgz": packed}, path: "all"},
		"in a chart folder": {files: tree{"all/Chart.yaml": umbrella}, path: "all", dir: cache},
		"in the same tree": {
			files: tree{"all/Chart.yaml": umbrella, "dist/web-1.0.0.tgz": packed}, path: "all", guesses: 1,
		},
		"in Helm's own cache": {files: tree{"all/Chart.yaml": umbrella}, path: "all", home: cache, guesses: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("HELM_REPOSITORY_CACHE", c.home)
			options := Options{Dir: c.files.Repository(t), Paths: []string{c.path}, ChartDirs: strings.Fields(c.dir)}
			r := reportOf(t, mustLoad(t, options))
			if len(r.Findings) != 1 || len(r.Unchecked) != c.guesses ||
				!strings.HasSuffix(r.Findings[0].Location.File, ".tgz") || r.Findings[0].Location.Line != 0 {
				t.Errorf("want one finding in the archive, with no line:\n%s", written(t, "text", r))
			}
		})
	}
}

func TestInputOverALimitIsRefusedByName(t *testing.T) {
	bomb := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\na0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for name, c := range map[string]struct {
		files          tree
		culprit, cause string
	}{
		"an alias bomb": {tree{"app/bomb.yaml": bomb}, "bomb.yaml", "aliases expand"},
		"an alias bomb in a build": {
			tree{"app/bomb.yaml": bomb, "app/kustomization.yaml": "resources: [bomb.yaml]"},
			"bomb.yaml", "aliases expand",
		},
		"an alias bomb in a patch": {
			tree{"app/kustomization.yaml": "patches:\n  - patch: |\n      " + strings.ReplaceAll(bomb, "\n", "\n      ")},
			"kustomization.yaml", "aliases expand",
		},
		"an alias bomb in values": {
			tree{"app/Chart.yaml": chartFile, "app/values.yaml": bomb},
			"values.yaml", "aliases expand",
		},
		"deep nesting": {
			tree{"app/deep.yaml": "apiVersion: v1\nkind: Pod\nspec: " + strings.Repeat("[", 20_000)},
			"deep.yaml", "nesting",
		},
		"a link to itself":           {tree{"app/loop.yaml": "-> loop.yaml"}, "loop.yaml", "loop"},
		"a chart's link to its root": {tree{"app/Chart.yaml": chartFile, "app/templates/up": "-> .."}, "app", "loop"},
		"a template that includes itself": {
			tree{
				"app/Chart.yaml":       chartFile,
				"app/templates/t.yaml": `{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`,
			},
			"t.yaml", "nested",
		},
		"an archive that unpacks too far": {
			tree{"app/Chart.yaml": chartFile, "app/charts/big.tgz": archive(t, tree{"big/x": strings.Repeat(" ", 6<<20)})},
			"big.tgz", "maximum",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := reportOf(t, mustLoad(t, Options{Dir: c.files.Repository(t), Paths: []string{"app"}}))
			wantFatal(t, r, c.culprit, c.cause)
		})
	}
}

func TestAPipeOrAHugeFileIsNotRead(t *testing.T) {
	huge := func(path string) error {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return err
		}
		return os.Truncate(path, files.MaxSize+1)
	}
	pipe := func(path string) error { return syscall.Mkfifo(path, 0o600) }
	for cause, create := range map[string]func(string) error{"not a regular file": pipe, "larger than the limit": huge} {
		for _, files := range []tree{
			{"app/a.yaml": pinnedPod},
			{"app/Chart.yaml": chartFile},
			{"app/kustomization.yaml": "resources: [odd.yaml]"},
		} {
			dir := files.Repository(t)
			if err := create(filepath.Join(dir, "app", "odd.yaml")); err != nil {
				t.Fatal(err)
			}
			wantFatal(t, reportOf(t, mustLoad(t, Options{Dir: dir, Paths: []string{"app"}})), "odd.yaml", cause)
		}
	}
}

func TestAPanicInKustomizeIsThatTargetsEntry(t *testing.T) {
	r := reportOf(t, mustLoad(t, Options{Dir: tree{
		"app/kustomization.yaml": "openapi: {path: schema.json}\nresources: [pod.yaml]\npatches: [{path: pod.yaml}]",
		"app/schema.json":        `{"definitions": 1}`, "app/pod.yaml": pinnedPod, "sound/pod.yaml": pinnedPod,
	}.Repository(t)}))
	wantFatal(t, r, "app", "crashed")
	if len(r.Findings) != 1 {
		t.Errorf("the other target has %d findings", len(r.Findings))
	}
}

func TestAReportHoldsNoUnrelatedValue(t *testing.T) {
	const secret = "hunter2"
	for name, files := range map[string]tree{
		"beside the selector": {
			"app/Chart.yaml": chartFile, "app/templates/pod.yaml": podTemplate,
			"app/values.yaml": "{password: hunter2, nodeSelector: {pool: db}, token: hunter2} # hunter2\n",
		},
		"in a value given to tpl": {
			"app/Chart.yaml":       chartFile,
			"app/values.yaml":      "x: 'hunter2 {{ nope }}'",
			"app/templates/t.yaml": "{{ tpl .Values.x . }}",
		},
		"in a value of the wrong shape": {
			"app/Chart.yaml":       chartFile,
			"app/values.yaml":      "x: hunter2",
			"app/templates/t.yaml": "{{ range .Values.x }}{{ end }}",
		},
		"in what looks like an alias": {"app/s.yaml": "apiVersion: v1\nkind: Secret\nstringData: {a: *hunter2}"},
		"in a generator's literal": {
			"app/kustomization.yaml": "secretGenerator: [{name: s, literals: [password=hunter2, hunter2]}]",
		},
		"in a patch that fails": {
			"app/kustomization.yaml": "patches: [{patch: 'stringData: {password: hunter2}'}]",
		},
		"in a Secret with no name": {
			"app/kustomization.yaml": "resources: [s.yaml]",
			"app/s.yaml":             "apiVersion: v1\nkind: Secret\nstringData: {a: hunter2}",
		},
		"in a remote base's URL": {
			"app/kustomization.yaml": "resources: ['https://me:hunter2@git.invalid/a/b']",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := reportOf(t, mustLoad(t, Options{Dir: files.Repository(t), Paths: []string{"app"}}))
			for _, format := range report.Formats {
				text := written(t, format, r)
				if strings.Contains(text, secret) || len(r.Findings)+len(r.Unchecked) == 0 {
					t.Fatalf("%s:\n%s", format, text)
				}
			}
		})
	}
}

// impatient abandons one target as soon as it starts.
type impatient string

func (name impatient) Started(target string, abandon func(error)) func() {
	if target == string(name) {
		abandon(fmt.Errorf("rendering %s takes too long", target))
	}
	return func() {}
}

func TestAnAbandonedTargetDoesNotHideTheOthers(t *testing.T) {
	dir := tree{"slow/Chart.yaml": chartFile, "sound/pod.yaml": pinnedPod}.Repository(t)
	p, err := Load(t.Context(), Options{Dir: dir}, impatient("slow"))
	if err != nil {
		t.Fatal(err)
	}
	r := reportOf(t, p)
	wantFatal(t, r, "slow", "too long")
	if len(r.Findings) != 1 {
		t.Errorf("the other target has %d findings", len(r.Findings))
	}
}
