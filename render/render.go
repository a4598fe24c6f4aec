// Package render turns charts, kustomizations, GitOps releases and manifests into pod templates that
// remember where they came from. It knows no rule. It is a stage of lint.Run, which is the way to use it.
//
// Run asks package discover for the roots, and opens each with one of the tools in tools.go. It builds them,
// and the releases that they declare, into a tree of units. The units then become targets.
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
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/memo"
	"github.com/schedlint/schedlint/render/internal/resolve"
	"github.com/schedlint/schedlint/render/internal/workloads"
)

// Stdin is the path that stands for standard input.
const Stdin = discover.Stdin

// A Request says what to render for one cluster.
type Request struct {
	Files  *files.FS
	Inputs []Input
	// Stdin gives the same text each time that it is called.
	Stdin func() (*yamldoc.File, error)

	// VersionsFor gives what a chart sees of the cluster that it goes to: the one that its release is addressed
	// to, else Cluster. It is called only when a chart is rendered, and may wait.
	VersionsFor func(cluster string) (kubeVersion string, apiVersions []string)
	// ChartDirs hold copies of remote charts.
	ChartDirs []string
	Remotes   Remotes
	// Excluded says which absolute paths of a tree to pass over.
	Excluded func(path string) bool
	// Kinds is the configuration's list of workload kinds.
	Kinds *yamldoc.Node
	// Clusters are those of the configuration, and Cluster is the name of the one to render for.
	Clusters []model.Cluster
	Cluster  string

	// Changes, if set, are the changed files from which each target gets its ChangedInputs.
	Changes *files.Changes

	// Memo keeps the renders of charts and kustomizations. If it is nil, they are kept in memory for this request only.
	Memo *Memo
	// Started, if set, is told when work on a target begins, and returns what to call when it ends. It may
	// call abandon to have the target listed as unchecked, though its work cannot be stopped.
	Started func(target string, abandon func(cause error)) (finished func())
	// NoShortcuts does without every shortcut, so that a test can show that they change nothing.
	NoShortcuts bool
}

// Remotes say where the copies of remote sources lie.
type Remotes = resolve.Remotes

// A Memo keeps renders under all that decides them.
type Memo = memo.Memo

// NewMemo returns a memo that keeps renders in memory, and also in a folder unless dir is "".
func NewMemo(dir string) *Memo { return memo.New(dir) }

// An Input is a path to lint, in the field Path. Its fields Values, Flags, Release and Namespace are those
// of helm template, and apply if the path is a chart.
type Input = discover.Input

// Run renders the inputs. What is wrong with one target is listed in that target as unchecked; an
// error means that the request itself cannot be met.
func Run(ctx context.Context, request Request) ([]*model.Target, error) {
	kinds, err := workloads.NewTable(request.Kinds)
	if err != nil {
		return nil, err
	}
	// The charts in ChartDirs stand in for remote ones, and are not themselves linted.
	excluded := func(path string) bool { return slices.Contains(request.ChartDirs, path) || request.Excluded(path) }
	roots := discover.Finder{Files: request.Files, Excluded: excluded}.Roots(request.Inputs)
	if slices.ContainsFunc(roots, func(root discover.Root) bool { return root.Kind != discover.Manifest }) {
		workloads.Preload()
	}
	var units []*unit
	for _, root := range roots {
		units = append(units, &unit{name: root.Name, source: openRoot(request.Files, root), root: &root})
	}
	r := newRenderer(request, kinds, roots)
	units = buildTree(ctx, r, units)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	makeValuesFilesNonFatal(units)
	markUncertainRoots(units)
	makeUndeployedChartsNonFatal(roots, units)
	r.usage = findUsage(request.Files, units)
	r.workflows = newWorkflowIndex(units)
	return r.targets(units), nil
}

// CheckKubeVersion refuses a text that Helm cannot use as a Kubernetes version.
func CheckKubeVersion(version string) error { return helm.CheckKubeVersion(version) }

// IsChart reports whether a path names a chart: its folder or archive, or a file that is part of it.
func IsChart(fs *files.FS, path string) bool { return discover.ChartAt(fs, fs.Abs(path)) != "" }

// OnceStdin makes a Request's Stdin that several requests can share.
func OnceStdin(from io.Reader) func() (*yamldoc.File, error) {
	return sync.OnceValues(func() (*yamldoc.File, error) {
		if from == nil {
			return nil, errors.New("there is no standard input to read")
		}
		return files.ReadText("<stdin>", from)
	})
}
