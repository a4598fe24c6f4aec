package render

import (
	"cmp"
	"context"
	"sync"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/kustomize"
	"github.com/schedlint/schedlint/render/internal/part"
	"github.com/schedlint/schedlint/render/internal/resolve"
	"github.com/schedlint/schedlint/render/internal/source"
	"github.com/schedlint/schedlint/render/internal/workloads"
)

// A renderer builds sources with the settings of one request. It is safe for concurrent use.
type renderer struct {
	request Request
	parser  source.Parser
	// resolvers holds one for each repository that has a root.
	resolvers map[string]*resolve.Resolver
	// usage and workflows are set once all units are built.
	usage     usage
	workflows workflowIndex
}

func newRenderer(request Request, kinds *workloads.Table, roots []discover.Root) *renderer {
	if request.Memo == nil && !request.NoShortcuts {
		request.Memo = NewMemo("")
	}
	r := &renderer{
		request:   request,
		parser:    source.Parser{Kinds: kinds, Declaration: declarationOf, NoShortcuts: request.NoShortcuts},
		resolvers: map[string]*resolve.Resolver{},
	}
	finder := discover.Finder{Files: request.Files, Excluded: request.Excluded}
	for _, root := range roots {
		if repository := root.Repository; r.resolvers[repository] == nil {
			r.resolvers[repository] = resolve.New(resolve.Settings{
				Files: request.Files, Root: repository, ChartDirs: request.ChartDirs, Remotes: request.Remotes,
				ChartsInRepository: func() []string { return finder.Charts(repository) },
			})
		}
	}
	return r
}

// buildAll builds units on all cores, and stores their outputs in them.
func (r *renderer) buildAll(ctx context.Context, units []*unit) {
	view := r.request.Files
	overlays := 0
	for _, u := range units {
		if u.source.Summary(view).UsesKustomize {
			overlays++
		}
	}
	if overlays > 1 {
		kustomize.ExpectManyBuilds()
	}
	parallel.Map(units, func(u *unit) struct{} {
		u.reads = &files.Reads{}
		u.output = &source.Output{}
		if ctx.Err() == nil {
			u.output = r.build(u, u.source, view.Recording(u.reads), buildOptions{})
		}
		u.origins = sync.OnceValues(func() ([]part.Origin, bool) { return originsOf(u.output) })
		u.declaredAt = sync.OnceValue(func() declarationIndex { return indexDeclarations(view, u.output) })
		return struct{}{}
	})
}

// buildOptions are empty for a real build.
type buildOptions struct {
	changes model.Trial
	only    *part.Part
}

// build builds a unit's source, or the source that a trial puts in its place.
func (r *renderer) build(u *unit, from source.Source, view *files.FS, options buildOptions) *source.Output {
	request := r.request
	cluster := cmp.Or(u.destination(), request.Cluster)
	env := source.Env{
		Files: view, Resolver: r.resolvers[u.root.Repository], Parser: r.parser, Memo: request.Memo,
		Stdin: request.Stdin, Excluded: request.Excluded, NoShortcuts: request.NoShortcuts, Trial: options.changes,
		Versions: func() (string, []string) { return request.VersionsFor(cluster) },
		Target:   u.name, Namespace: cmp.Or(u.root.Input.Namespace, "default"),
	}
	env.Parser.Only = options.only
	env.Parser.Installation.Name = u.name
	name := u.name
	if u.isRoot(discover.Manifest) {
		name = view.Name(u.root.Path)
	}
	output, failure := guarded(request.Started, name, func() *source.Output { return from.Build(env) })
	if failure != nil {
		// What failed here would fail again on its own, so it still counts as deployed.
		return &source.Output{Unchecked: failure, Deploys: from.Summary(view).Deploys}
	}
	return output
}

// releasesOf says what a declaration in a unit's output deploys. It fills in what the request adds to env.
func (r *renderer) releasesOf(u *unit, declaration *source.Declaration, env source.DeclarationEnv) []source.Release {
	env.Resolver = r.resolvers[u.root.Repository]
	env.Clusters = r.request.Clusters
	env.Cluster = r.request.Cluster
	name := declaration.Object.Pos.File.Name
	releases, failure := guarded(r.request.Started, name, func() []source.Release { return declaration.Releases(env) })
	if failure != nil {
		return []source.Release{{Declaration: declaration.Object, Unchecked: failure}}
	}
	return releases
}
