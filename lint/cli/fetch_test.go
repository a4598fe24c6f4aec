package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/fetch/fetchtest"
	"github.com/schedlint/schedlint/lint/internal/report"
)

const twoNodes = `
-- nodes.yaml --
nodes:
  - {name: web-1, labels: {pool: web}}
  - {name: db-1, labels: {pool: db}, taints: [dedicated=db:NoSchedule]}
`

// remoteRepository names a remote source in each way that there is. WEB and REGISTRY stand for the servers.
const remoteRepository = twoNodes + `
-- shop/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
dependencies:
  - {name: locked, version: ^1.0.0, repository: WEB, alias: cache}
  - {name: unused, version: 1.0.0, repository: WEB/private, condition: unused.enabled}
  - {name: oci-dependency, version: 1.0.0, repository: oci://REGISTRY/charts}
-- shop/Chart.lock --
dependencies: [{name: locked, version: 1.0.0, repository: WEB}]
-- shop/values.yaml --
unused: {enabled: false}
cache: {nodeSelector: {pool: db}}
oci-dependency: {nodeSelector: {pool: db}}
-- overlay/kustomization.yaml --
resources:
  - WEB/team/store//base?ref=v1.0.0
  - WEB/files/pod.yaml
patches: [{path: WEB/files/patch.yaml}]
transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: "WEB/files/patch.yaml"}']
helmCharts: [{name: inflated, repo: WEB, version: 1.0.0, valuesFile: WEB/files/values.yaml}]
-- argo.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: many}
spec:
  sources:
    - {repoURL: WEB, chart: argo-chart, targetRevision: 1.x, helm: {valueFiles: [$team/values.yaml]}}
    - {repoURL: REGISTRY/charts, chart: argo-oci, targetRevision: 1.0.0, helm: {valueFiles: [WEB/files/values.yaml]}}
    - {repoURL: WEB/team/store, path: plain, targetRevision: 1.x}
    - {repoURL: WEB/team/store, ref: team}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: tenants}
spec:
  generators: [{git: {repoURL: WEB/team/store, revision: main, directories: [{path: tenants/*}]}}]
  template:
    metadata: {name: '{{path.basename}}'}
    spec: {source: {repoURL: WEB/team/store, targetRevision: main, path: '{{path}}'}}
-- flux.yaml --
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: store},
  spec: {url: "WEB/team/store", ref: {tag: v1.0.0}}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: oci},
  spec: {url: "oci://REGISTRY/charts/flux-oci", ref: {semver: "1.x"}}}
---
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: releases},
  spec: {path: ./releases, sourceRef: {kind: GitRepository, name: store}}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: oci},
  spec: {chartRef: {kind: OCIRepository, name: oci}, values: {nodeSelector: {pool: db}}}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: from-git},
  spec: {chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: store}}}}}
-- k3s.yaml --
{apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {name: by-name},
  spec: {repo: "WEB", chart: k3s-chart, set: {nodeSelector.pool: db}}}
---
{apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {name: by-url},
  spec: {chart: "WEB/archives/k3s-archive-1.0.0.tgz", set: {nodeSelector.pool: db}}}
`

// pinnedPod cannot run on twoNodes.
func pinnedPod(name string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + "}\n" +
		"spec:\n  nodeSelector: {pool: db}\n  containers: [{name: app, image: app}]\n"
}

// serveRemoteRepository starts the servers of remoteRepository, and returns a workspace that holds it.
func serveRemoteRepository(t *testing.T) (w *workspace, web, registry *fetchtest.Server) {
	t.Helper()
	fetchtest.Isolate(t)
	web = fetchtest.NewServer(t)
	registry = fetchtest.NewServer(t)
	for _, name := range []string{"locked", "inflated", "argo-chart", "nested", "k3s-chart", "k3s-archive", "below"} {
		web.AddChart(name, "1.0.0", fetchtest.Chart(name, "1.0.0"))
	}
	web.AddChart("locked", "1.1.0", []byte("The lock file keeps this one out."))
	registry.AddOCIChart("charts/oci-dependency", "1.0.0", fetchtest.Chart("oci-dependency", "1.0.0"))
	registry.AddOCIChart("charts/argo-oci", "1.0.0", fetchtest.Chart("argo-oci", "1.0.0"))
	registry.AddOCIChart("charts/flux-oci", "v1.2.0", fetchtest.Chart("flux-oci", "1.2.0"))
	const values = "nodeSelector: {pool: db}\n"
	web.AddFile("/files/values.yaml", []byte(values))
	web.AddFile("/files/pod.yaml", []byte(strings.Replace(pinnedPod("file"), "pool: db", "pool: web", 1)))
	web.AddFile("/files/patch.yaml", []byte(pinnedPod("file")))

	store := web.AddRepository("/team/store")
	store.Commit(map[string]string{
		"base/kustomization.yaml": "resources: [../shared/pod.yaml]\n",
		"shared/pod.yaml":         pinnedPod("base"),
		"plain/pod.yaml":          pinnedPod("plain"),
		"tenants/a/pod.yaml":      pinnedPod("tenant"),
		"values.yaml":             values,
		"chart/values.yaml":       "below: {" + strings.TrimSpace(values) + "}\n",
		"chart/Chart.yaml": "apiVersion: v2\nname: chart\nversion: 1.0.0\n" +
			"dependencies: [{name: below, version: 1.0.0, repository: '" + web.URL + "'}]\n",
		"releases/all.yaml": "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: web}\n" +
			"spec: {url: '" + web.URL + "'}\n---\n" +
			"apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: nested}\nspec:\n" +
			"  chart: {spec: {chart: nested, sourceRef: {kind: HelmRepository, name: web}}}\n" +
			"  values:\n    " + values,
	})
	store.Git("tag", "v1.0.0")
	archive := strings.NewReplacer("WEB", web.URL, "REGISTRY", registry.Host()).Replace(remoteRepository)
	return newCachedWorkspace(t, archive), web, registry
}

func newCachedWorkspace(t *testing.T, archive string) *workspace {
	t.Helper()
	w := newWorkspace(t, archive)
	w.env = map[string]string{cacheVariable: t.TempDir()}
	return w
}

func (w *workspace) report(line string) report.Report {
	w.Helper()
	var decoded report.Report
	if got := w.run(line, "--format=json"); json.Unmarshal([]byte(got.stdout), &decoded) != nil {
		w.Fatalf("schedlint %s: %+v", line, got)
	}
	return decoded
}

func TestAfterAFetchAStrictLintChecksEverythingOffline(t *testing.T) {
	w, web, registry := serveRemoteRepository(t)
	before := w.report("check")
	for _, entry := range before.Unchecked {
		if !strings.Contains(entry.Help, "`schedlint fetch`") {
			t.Errorf("%s: the help is %q", entry.Reason, entry.Help)
		}
	}
	requests := func() int { return len(web.Requests("")) + len(registry.Requests("")) }
	if len(before.Unchecked) == 0 || requests() > 0 {
		t.Fatalf("a lint lists %d entries and makes %d requests", len(before.Unchecked), requests())
	}

	w.expect("fetch --plain-http", 0, "fetched argo-chart 1.x from "+web.URL+" (1.0.0)", "0 failed", "!note")
	if reads := len(web.Requests("index.yaml")); reads != 1 {
		t.Errorf("the index was read %d times", reads)
	}
	first := requests()
	w.expect("fetch --plain-http", 0, ": 0 fetched", "0 failed")
	if requests() != first {
		t.Errorf("a second fetch made %d requests", requests()-first)
	}

	web.Close()
	registry.Close()
	after := w.report("--strict")
	var got []string
	for _, f := range after.Findings {
		got = append(got, fmt.Sprintf("%s %s at %s", f.Severity, f.Workload.Name, f.Location.File))
	}
	slices.Sort(got)
	want := []string{
		"error argo-chart at argo.yaml", "error argo-oci at argo.yaml", "error base at overlay/kustomization.yaml",
		"error below at flux.yaml", "error cache at shop/values.yaml", "error file at overlay/kustomization.yaml",
		"error flux-oci at flux.yaml", "error inflated at overlay/kustomization.yaml", "error k3s-archive at k3s.yaml",
		"error k3s-chart at k3s.yaml", "error nested at flux.yaml", "error oci-dependency at shop/values.yaml",
		"error plain at argo.yaml", "error tenant at argo.yaml",
	}
	if !slices.Equal(got, want) || len(after.Unchecked) > 0 {
		t.Errorf("got\n%s\nand the unchecked entries %+v", strings.Join(got, "\n"), after.Unchecked)
	}
	w.expect("--strict", 1, "!"+filepath.Base(filepath.Dir(w.env[cacheVariable])), "!<fetched>")
	w.expect("--diff", 1, "+++ b/overlay/kustomization.yaml", "!b/<fetched>", "!sources/content")
}

const mainArguments = "SCHEDLINT_TEST_ARGUMENTS"

// The test program starts itself again to run Main, which empties PATH and refuses connections.
func TestOnlyFetchGetsPastTheGuardsOfTheProcess(t *testing.T) {
	if arguments := os.Getenv(mainArguments); arguments != "" {
		os.Args = strings.Fields(arguments)
		Main()
	}
	w, web, registry := serveRemoteRepository(t)
	programs := t.TempDir()
	git, _ := exec.LookPath("git")
	trace := filepath.Join(programs, "started")
	script := fmt.Sprintf("#!/bin/sh\necho >> %s\nexec %s \"$@\"\n", trace, git)
	if err := os.WriteFile(filepath.Join(programs, "git"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	// The cache lies inside the checkout, as GitLab needs it to.
	run := func(line string, wantExit int) (requests int, startedGit bool) {
		t.Helper()
		before := len(web.Requests("")) + len(registry.Requests(""))
		self, _ := os.Executable()
		command := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
		command.Dir = w.dir
		command.Env = append(os.Environ(), mainArguments+"=schedlint "+line, cacheVariable+"=cache",
			"PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"))
		output, _ := command.CombinedOutput()
		if exit := command.ProcessState.ExitCode(); exit != wantExit || strings.Contains(string(output), "cache/") {
			t.Fatalf("schedlint %s: exit %d, want %d:\n%s", line, exit, wantExit, output)
		}
		return len(web.Requests("")) + len(registry.Requests("")) - before, os.Remove(trace) == nil
	}
	if requests, startedGit := run("--strict", 2); requests > 0 || startedGit {
		t.Errorf("a lint made %d requests; it started git: %t", requests, startedGit)
	}
	if _, startedGit := run("fetch --plain-http", 0); !startedGit {
		t.Error("fetch did not use the git on the PATH")
	}
	if requests, startedGit := run("--strict", 1); requests > 0 || startedGit {
		t.Errorf("after a fetch, a lint made %d requests; it started git: %t", requests, startedGit)
	}
	if info, err := os.Stat(filepath.Join(w.dir, "cache")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the cache is not its owner's alone: %v, %v", info, err)
	}
}

func application(name, source string) string {
	return "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: " + name + "}\n" +
		"spec:\n  source: {" + source + "}\n"
}

func TestEachFailureGetsALineAndStopsNoOther(t *testing.T) {
	home := fetchtest.Isolate(t)
	server := fetchtest.NewServer(t)
	other := fetchtest.NewServer(t)
	add := func(name string) string { return server.AddChart(name, "1.0.0", fetchtest.Chart(name, "1.0.0")) }
	add("good")
	server.AddFile(add("digest"), fetchtest.Chart("digest", "6.6.6"))
	for name, size := range map[string]int{"cut": 1000, "oversized": 1 << 30} {
		server.Handle(add(name), func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(size))
			_, _ = w.Write([]byte("start"))
		})
	}
	server.Handle(add("busy"), func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) })
	server.AddChart("climbing", "1.0.0", fetchtest.Archive(map[string]string{"climbing/../../escaped": ""}))
	server.Redirect(add("moved"), other)
	server.RequirePassword("/index.yaml", "me", "s3cr3t")
	fetchtest.WriteFile(t, filepath.Join(home, "repositories.yaml"),
		"repositories: [{url: '"+server.URL+"', username: me, password: s3cr3t}]")

	messages := map[string]string{
		"digest": "the archive has the digest", "cut": "the download was cut off", "busy": server.Host() + " answers 429",
		"oversized": "it is larger than the limit of 50 MiB", "moved": server.Host() + " redirects, but the host",
		"climbing": `it is not a usable chart archive: the entry "climbing/../../escaped" leaves its folder`,
	}
	w := newCachedWorkspace(t, "")
	want := []string{"fetched good", "7 remote sources: 1 fetched, 0 already in the cache, 6 failed", "!s3cr3t"}
	w.write("good.yaml", application("good", "chart: good, repoURL: '"+server.URL+"'"))
	for name, message := range messages {
		w.write(name+".yaml", application(name, "chart: "+name+", repoURL: '"+server.URL+"'"))
		want = append(want, fmt.Sprintf("cannot fetch %s from %s for %[1]s.yaml:2: %[3]s", name, server.URL, message))
	}
	w.expect("fetch --plain-http --allow-host "+server.Host(), 2, want...)
	entries, err := filepath.Glob(filepath.Join(w.env[cacheVariable], "sources", "*", "*"))
	if len(entries) != 2 || len(other.Requests("")) > 0 {
		t.Errorf("want one record and one copy, and no request elsewhere; got %q, %v, %v", entries, err, other.Requests(""))
	}
}

func TestANamesakeIsListedOnceUntilTheChartIsFetchedOrSupplied(t *testing.T) {
	fetchtest.Isolate(t)
	server := fetchtest.NewServer(t)
	server.AddChart("redis", "1.0.0", fetchtest.Chart("redis", "1.0.0"))
	source := "chart: redis, targetRevision: ^1, repoURL: 'http://me:s3cr3t@" + server.Host() + "'"
	w := newCachedWorkspace(t, twoNodes+"-- apps.yaml --\n"+application("a", source)+application("b", source))
	for _, dir := range []string{"ours", "supplied", "mapped"} {
		w.write(dir+"/redis/Chart.yaml", "{apiVersion: v2, name: redis, version: 1.0.0}")
		w.write(dir+"/redis/templates/pod.yaml", pinnedPod(dir))
	}
	w.write(".gitignore", "supplied\nmapped\n")
	w.expect("apps.yaml", 1, "Pod default/ours", "1 unchecked", "`schedlint fetch`", "!s3cr3t")
	w.expect("fetch", 2, "pass --plain-http", "!s3cr3t")
	w.expect("fetch --plain-http", 0, "1 fetched", "!s3cr3t")
	w.expect("--strict apps.yaml", 0)

	server.AddChart("redis", "1.1.0", fetchtest.Chart("redis", "1.1.0"))
	w.expect("fetch --plain-http", 0, "0 fetched, 1 already")
	w.expect("fetch --plain-http --update", 0, "(1.1.0)")

	w.expect("--strict apps.yaml --chart-dir supplied", 1, "Pod default/supplied")
	w.write(".schedlint.yaml", "sources: {'"+server.URL+"': mapped}")
	w.expect("--strict apps.yaml --chart-dir supplied", 1, "Pod default/mapped")
}

func TestThisCheckoutIsNeverFetched(t *testing.T) {
	fetchtest.Isolate(t)
	server := fetchtest.NewServer(t)
	url := server.URL + "/team/fleet"
	w := newCachedWorkspace(t, twoNodes)
	w.write(".git/config", "[remote \"origin\"]\n\turl = "+url+".git\n")
	w.write("base/kustomization.yaml", "resources: [pod.yaml]")
	w.write("base/pod.yaml", pinnedPod("own"))
	w.write("overlay/kustomization.yaml", "resources: ['"+url+"//base?ref=main']")
	w.write("apps.yaml", application("gone", "path: deleted, repoURL: '"+url+"'"))
	w.expect("fetch --plain-http", 0, "0 remote sources", "nothing to download for 1 unchecked source")
	w.expect("--strict overlay", 1, "Pod default/own")
	if requests := server.Requests(""); len(requests) > 0 {
		t.Errorf("got the requests %v", requests)
	}
}

func TestAFolderStandsForAGitRepositoryAndIsNotEdited(t *testing.T) {
	w := newWorkspace(t, twoNodes)
	w.write("apps.yaml", application("store", "path: deploy, repoURL: 'git@git.invalid:a/store'"))
	w.write("copy/deploy/pod.yaml", pinnedPod("store"))
	w.write(".schedlint.yaml", "sources: {'https://git.invalid/a/store.git': copy}")
	w.expect("--strict --fix apps.yaml", 1, "Pod default/store", "copy/deploy/pod.yaml:5", "!fixed copy")
	w.write(".schedlint.yaml", "sources: {store: copy}")
	w.expect("apps.yaml", 2, "a key of sources must be a URL")
	w.write(".schedlint.yaml", "sources: {'https://git.invalid/a/store': ..}")
	w.expect("apps.yaml", 2, "sources: .. lies outside the repository")
}

func TestAFetchedKustomizationStaysInItsRepository(t *testing.T) {
	fetchtest.Isolate(t)
	repository := fetchtest.NewServer(t).AddRepository("/team/store")
	w := newCachedWorkspace(t, twoNodes)
	w.write("pod.yaml", pinnedPod("local"))
	repository.Commit(map[string]string{"kustomization.yaml": "resources: ['" + filepath.Join(w.dir, "pod.yaml") + "']"})
	w.write("overlay/kustomization.yaml", "resources: ['"+repository.URL+"']")
	w.expect("fetch --plain-http overlay", 0, "1 fetched", "more sources may lie behind 1 rendering failure")
	w.expect("overlay", 2, "leads out of the repository", "!Pod default/local")
}

func TestAPathNamedFetchIsStillLinted(t *testing.T) {
	w := newCachedWorkspace(t, twoNodes+"-- fetch/pod.yaml --\n"+pinnedPod("p"))
	w.expect("fetch", 1, "Pod default/p", "note: fetch is a path here")
	w.expect("--strict fetch --fail-on never", 0, "Pod default/p")
	w.expect("fetch --update=false", 0, "0 remote sources", "!note")
	w.expect("fetch --update nothing", 2, "nothing")
	w.expect("fetch --allow-host https://charts.invalid", 2, "with no scheme or path")
	if _, err := os.Stat(filepath.Join(w.dir, "sources")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("something was written to the checkout: %v", err)
	}
}

func TestAWorktreeKnowsItsOwnRepository(t *testing.T) {
	fetchtest.Isolate(t)
	server := fetchtest.NewServer(t)
	repository := server.AddRepository("/team/fleet")
	repository.Commit(map[string]string{"apps.yaml": application("gone", "path: gone, repoURL: '"+repository.URL+"'")})
	repository.Git("remote", "add", "origin", repository.URL)
	w := newCachedWorkspace(t, "")
	repository.Git("worktree", "add", "--detach", w.dir)
	w.expect("fetch --plain-http", 0, "0 remote sources")
}

func TestAnEmptyFolderStandsForNothing(t *testing.T) {
	w := newWorkspace(t, twoNodes+`
-- .schedlint.yaml --
sources: {'https://git.invalid/a/store': submodule}
-- flux.yaml --
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: store},
  spec: {url: "https://git.invalid/a/store"}}
---
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: store},
  spec: {sourceRef: {kind: GitRepository, name: store}}}
`)
	if err := os.Mkdir(filepath.Join(w.dir, "submodule"), 0o700); err != nil {
		t.Fatal(err)
	}
	w.expect("--strict", 2, "remote-source")
}

func TestAHelmfilesBasesValuesAndChartsAreFetched(t *testing.T) {
	fetchtest.Isolate(t)
	server := fetchtest.NewServer(t)
	server.AddChart("app", "1.0.0", fetchtest.Chart("app", "1.0.0"))
	server.AddChart("app", "1.1.0", []byte("The lock file keeps this one out."))
	server.AddFile("/values.yaml", []byte("nodeSelector: {pool: db}\n"))
	shared := server.AddRepository("/team/shared")
	shared.Commit(map[string]string{"base.yaml": "repositories: [{name: team, url: '" + server.URL + "'}]\n"})
	w := newCachedWorkspace(t, twoNodes)
	w.write("helmfile.yaml", "bases: ['git::"+shared.URL+"@base.yaml?ref=main']\n"+
		"releases: [{name: a, chart: team/app, version: ^1, values: ['"+server.URL+"/values.yaml']}]\n")
	w.write("helmfile.lock", "dependencies: [{name: app, version: 1.0.0}]\n")
	w.expect("fetch --plain-http", 0, "3 remote sources: 3 fetched")
	server.Close()
	w.expect("--strict", 1, "Pod default/app", "--> helmfile.yaml", "0 unchecked", "!<fetched>")
}

func TestAFolderStandsForAChartOrARepositoryOfCharts(t *testing.T) {
	w := newWorkspace(t, twoNodes+`
-- .schedlint.yaml --
sources: {'@team': copies, 'oci://registry.invalid/one': copies/one, 'oci://registry.invalid/all': copies}
-- shop/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
dependencies:
  - {name: one, version: 2.0.0, repository: 'oci://registry.invalid'}
  - {name: two, version: 1.0.0, repository: 'oci://registry.invalid/all'}
  - {name: three, version: 1.0.0, repository: 'alias:team'}
`)
	for _, name := range []string{"one", "two", "three"} {
		w.write("copies/"+name+"/Chart.yaml", "{apiVersion: v2, version: 1.0.0, name: "+name+"}")
		w.write("copies/"+name+"/templates/pod.yaml", pinnedPod(name))
	}
	w.expect("--strict shop", 1, "3 errors", "0 unchecked")
}
