// Package render turns charts, kustomizations, GitOps releases and manifests into pod templates that
// remember where they came from. It knows no rule. It is a stage of lint.Run, which is the way to use it.
package render

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/workloads"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A Request says what to render for one cluster.
type Request struct {
	Files  *files.FS
	Inputs []Input
	// Stdin gives the same text each time that it is called.
	Stdin func() (*yamldoc.File, error)
	// Changed, if not nil, holds the absolute paths of changed files, and marks or leaves out the targets
	// that read none of them.
	Changed []string
	// Together says that the targets will see each other's objects, so that none may be left out.
	Together bool

	// Versions gives what charts see of the cluster. It is asked only when a chart is met, and may wait.
	Versions func() (kubeVersion string, apiVersions []string)
	// VersionsFor replaces Versions. It is given the cluster that a chart goes to: the one that its release
	// is addressed to, else Cluster.
	VersionsFor func(cluster string) (kubeVersion string, apiVersions []string)
	ChartDirs   []string
	// Excluded says which absolute paths of a tree to pass over.
	Excluded func(path string) bool
	// Kinds is the configuration's list of workload kinds.
	Kinds *yamldoc.Node
	// Clusters are those of the configuration, and Cluster is the name of the one to render for.
	Clusters []model.Cluster
	Cluster  string

	// Started, if set, is told when work on a target begins, and returns what to call when it ends. It may
	// call abandon to have the target listed as unchecked, though its work cannot be stopped.
	Started func(target string, abandon func(cause error)) (finished func())
	// Plain does without every shortcut, so that a test can show that they change nothing.
	Plain bool
}

// An Input is a path to lint, with what applies to it if it is a chart.
type Input struct {
	Path               string
	Values             []string
	Flags              []model.Flag
	Release, Namespace string
}

// A run is the work on one Request.
type run struct {
	Request
	kinds *workloads.Table

	mu sync.Mutex
	// finders are kept by repository root.
	finders map[string]*helm.Finder
	// seeds are the jobs that the inputs name or hold. All others descend from them.
	seeds    []*job
	releases int
	// hasOverlays says that the inputs hold a kustomization.
	hasOverlays bool
}

// Run renders the inputs. What is wrong with one target is listed in that target as unchecked; an
// error means that the request itself cannot be met.
func Run(ctx context.Context, request Request) ([]*model.Target, error) {
	kinds, err := workloads.NewTable(request.Kinds)
	if err != nil {
		return nil, err
	}
	r := &run{Request: request, kinds: kinds, finders: map[string]*helm.Finder{}}
	seeds := r.discover()
	// A chart is judged with its defaults only if no release deploys it, so charts come last.
	charts := slices.DeleteFunc(slices.Clone(seeds), func(j *job) bool { return j.kind != chartJob })
	r.seeds = slices.DeleteFunc(slices.Clone(seeds), func(j *job) bool { return j.kind == chartJob })
	r.buildAll(ctx, r.seeds)
	r.expand(ctx)
	r.seeds = seeds
	r.sweep()
	r.buildAll(ctx, slices.DeleteFunc(charts, func(j *job) bool { return j.dropped }))
	r.expand(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return r.targets(), nil
}

// CheckKubeVersion refuses a version that charts could not be shown.
func CheckKubeVersion(version string) error { return helm.CheckKubeVersion(version) }

// IsChart reports whether a path names a chart: its folder or archive, or a file that is part of it.
func IsChart(fs *files.FS, path string) bool { return chartAt(fs, fs.Abs(path)) != "" }

// OnceStdin makes a Request's Stdin that several requests can share.
func OnceStdin(from io.Reader) func() (*yamldoc.File, error) {
	return sync.OnceValues(func() (*yamldoc.File, error) {
		if from == nil {
			return nil, errors.New("there is no standard input to read")
		}
		return files.ReadText("<stdin>", from)
	})
}

func (r *run) finder(root string) *helm.Finder {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finders[root] == nil {
		r.finders[root] = helm.NewFinder(r.Files, r.ChartDirs, func() []string { return r.chartsIn(root) })
	}
	return r.finders[root]
}
