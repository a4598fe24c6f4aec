package source

import (
	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/memo"
)

// A RenderEnv is all that Helm or Kustomize may use besides the settings of what they render. Remember makes each
// part of it a part of the key, and passes on nothing else.
type RenderEnv struct {
	Files *files.FS
	RenderOptions
	// PacksDocuments says that all the documents will be parsed, now and in later runs. It changes only the speed, and
	// so is no part of the key.
	PacksDocuments bool

	memo      *memo.Memo
	versions  func(struct{}) clusterVersions
	findChart func(wantedChart) helm.FoundChart
	findURL   func(wantedURL) foundURL
}

// RenderOptions are the settings that do not come from the source.
type RenderOptions struct {
	NoShortcuts bool
	// Changes are the values that a trial sets.
	Changes []model.ValueChange
}

type clusterVersions struct {
	Kubernetes string
	APIs       []string
}

type wantedChart struct {
	Ref    helm.ChartRef
	Except []string
}

type wantedURL struct {
	URL         string
	MayBeFolder bool
}

type foundURL struct {
	Path string
	Ref  remote.Ref
}

// ForRender returns the part of the Env that a render may use.
func (env Env) ForRender() RenderEnv {
	options := RenderOptions{NoShortcuts: env.NoShortcuts}
	for _, change := range env.Trial.Values {
		// These two fields pick the chart. The others hold functions, which cannot be part of a key.
		change.Chart = &model.Chart{Path: change.Chart.Path, Release: change.Chart.Release}
		options.Changes = append(options.Changes, change)
	}
	return RenderEnv{
		Files: env.Files, RenderOptions: options, memo: env.Memo,
		PacksDocuments: !env.NoShortcuts && env.Parser.Only == nil,
		versions: func(struct{}) (versions clusterVersions) {
			versions.Kubernetes, versions.APIs = env.Versions()
			return versions
		},
		findChart: func(wanted wantedChart) helm.FoundChart { return env.Resolver.Chart(wanted.Ref, wanted.Except) },
		findURL: func(wanted wantedURL) (found foundURL) {
			find := env.Resolver.File
			if wanted.MayBeFolder {
				find = env.Resolver.Resource
			}
			found.Path, found.Ref = find(wanted.URL)
			return found
		},
	}
}

// Remember returns render(env, settings), from the memo if nothing that it depends on has changed. Pass a plain
// function, since whatever a closure captures would be no part of the key.
func Remember[S, R any](env RenderEnv, settings S, render func(RenderEnv, S) R) R {
	call := env.memo.NewCall(env.Files)
	recorded := RenderEnv{
		Files: call.Files(), RenderOptions: env.RenderOptions, PacksDocuments: env.PacksDocuments, memo: env.memo,
		versions:  memo.Record(call, "versions", env.versions),
		findChart: memo.Record(call, "chart", env.findChart),
		findURL:   memo.Record(call, "url", env.findURL),
	}
	type key struct {
		Options  RenderOptions
		Settings S
	}
	return memo.Do(call, key{env.RenderOptions, settings}, func() R { return render(recorded, settings) })
}

// Versions gives what charts see of the cluster.
func (env RenderEnv) Versions() (kubeVersion string, apiVersions []string) {
	versions := env.versions(struct{}{})
	return versions.Kubernetes, versions.APIs
}

// FindChart is the resolver's Chart.
func (env RenderEnv) FindChart(ref helm.ChartRef, except []string) helm.FoundChart {
	return env.findChart(wantedChart{Ref: ref, Except: except})
}

// Resource is the resolver's Resource.
func (env RenderEnv) Resource(url string) (string, remote.Ref) {
	found := env.findURL(wantedURL{URL: url, MayBeFolder: true})
	return found.Path, found.Ref
}

// File is the resolver's File.
func (env RenderEnv) File(url string) (string, remote.Ref) {
	found := env.findURL(wantedURL{URL: url})
	return found.Path, found.Ref
}
