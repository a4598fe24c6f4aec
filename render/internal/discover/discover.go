// Package discover turns the paths that the user gave into a list of what to render. It builds nothing.
package discover

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// An Input is a path to lint, with what applies to it if it is a chart.
type Input struct {
	Path               string
	Values             []string
	Flags              []model.Flag
	Release, Namespace string
	// InlineValues are applied among the files of Values.
	InlineValues []model.InlineValues
	// Chart, if it has a name, is rendered in place of Path, which is then the file that names it.
	Chart model.NamedChart
	// Name, if set, is the path that a chart's target is named after.
	Name string

	// Environment and Env apply to helmfiles: the one environment to check, and the variables that templates see.
	Environment string
	Env         map[string]string
	// OnlyEnvironment leaves out the other environments. Unlike Environment, a helmfile need not have it.
	OnlyEnvironment string
}

// HasValues reports whether the input gives a chart any values.
func (i Input) HasValues() bool { return len(i.Values)+len(i.InlineValues)+len(i.Flags) > 0 }

// A Kind says what is at a root's path.
type Kind int

// The kinds of root.
const (
	Manifest Kind = iota
	StandardInput
	Chart
	Kustomization
	// ValuesFile is a file that was found beside the chart at Root.ChartDir, and holds further values for it.
	ValuesFile
	// Unchecked is a path that cannot be rendered. Root.Entry says why.
	Unchecked
)

// A Root is something that the inputs name or hold, and that no kustomization among them builds on.
type Root struct {
	Kind Kind
	// Name is the name of its target. The manifests of one folder share it.
	Name string
	// Path is the absolute path of the file, the chart or the kustomization file, and Repository that of
	// the repository that holds it.
	Path, Repository string
	Input            Input
	// ChartDir is the absolute path of the chart that a ValuesFile is for.
	ChartDir string
	// Named says that the user named it, and not only a folder above it.
	Named bool
	// AmongOverlays says that the inputs hold a kustomization, so that a partial object may be a patch.
	AmongOverlays bool
	// Uncertainties each say, as a clause, why it may not be deployed as it stands.
	Uncertainties []string
	Entry         model.Unchecked
}

// A Finder finds what there is to render.
type Finder struct {
	Files *files.FS
	// Excluded reports whether to pass over an absolute path that was found in a tree.
	Excluded func(path string) bool
}

// Roots lists what the inputs name or hold, less what a kustomization among them builds on.
func (f Finder) Roots(inputs []Input) []Root {
	type identity struct{ path, release, namespace, environment, env string }
	var roots []Root
	indexOf := map[identity]int{}
	for _, input := range inputs {
		for _, root := range f.rootsOf(input) {
			// One chart may be given twice with different values. Anything else is checked once.
			if !root.Input.HasValues() && root.Input.Chart.Name == "" {
				id := identity{root.Path, input.Release, input.Namespace, input.Environment, fmt.Sprint(input.Env)}
				if first, seen := indexOf[id]; seen {
					roots[first].Named = roots[first].Named || root.Named
					continue
				}
				indexOf[id] = len(roots)
			}
			roots = append(roots, root)
		}
	}
	roots = withoutParts(f.Files, roots)
	markValuesFiles(f.Files, roots)
	return roots
}

// Charts lists the charts and archives of a repository, vendored subcharts included.
func (f Finder) Charts(repository string) []string {
	w := f.newWalker(repository)
	w.intoCharts = true
	found := w.walk(repository)
	return append(found.charts, found.archives...)
}

// ChartAt returns the chart that an absolute path names or is a part of, or "".
func ChartAt(view *files.FS, path string) string {
	switch {
	case filepath.Base(path) == "Chart.yaml":
		return filepath.Dir(path)
	case helm.IsArchive(path) || helm.IsChart(view, path):
		return path
	case filepath.Base(path) == "values.yaml" && helm.IsChart(view, filepath.Dir(path)):
		return filepath.Dir(path)
	}
	// A template means nothing without its chart.
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "templates" && helm.IsChart(view, filepath.Dir(dir)) {
			return filepath.Dir(dir)
		}
	}
	return ""
}

func (f Finder) rootsOf(input Input) []Root {
	if input.Path == Stdin {
		root := Root{Kind: StandardInput, Name: "<stdin>", Path: Stdin, Repository: f.Files.Root(), Input: input}
		root.Named = true
		return []Root{root}
	}
	path := f.Files.Abs(input.Path)
	f.Files.AllowInput(path)
	repository := f.Files.RootOf(path)
	// Values are for the chart that is named, not for those found on the way.
	withoutValues := Input{
		Namespace: input.Namespace, Release: input.Release,
		Environment: input.Environment, Env: input.Env, OnlyEnvironment: input.OnlyEnvironment,
	}
	named := func(kind Kind, path string, input Input) []Root {
		root := f.newRoot(kind, path, repository, input)
		root.Named = true
		return []Root{root}
	}
	info, err := f.Files.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s does not exist", f.Files.Name(path))
	}
	// A repository that is itself a chart or a kustomization may hold more, so it is walked.
	isRepository := path == repository
	switch chartPath := ChartAt(f.Files, path); {
	case err != nil:
		return []Root{unreadableRoot(f.Files, path, err)}
	case input.Chart.Name != "":
		return named(Chart, path, input)
	case chartPath != "" && (!isRepository || input.HasValues()):
		return named(Chart, chartPath, input)
	case slices.Contains(kustomize.FileNames, info.Name()):
		return named(Kustomization, path, withoutValues)
	case !info.IsDir():
		return named(Manifest, path, withoutValues)
	case kustomize.File(f.Files, path) != "" && !isRepository:
		return named(Kustomization, kustomize.File(f.Files, path), withoutValues)
	}
	return f.rootsBelow(path, repository, withoutValues)
}

func (f Finder) rootsBelow(dir, repository string, input Input) []Root {
	found := f.newWalker(repository).walk(dir)
	roots := found.unreadable
	for _, path := range found.charts {
		if !helm.IsLibrary(f.Files, path) {
			roots = append(roots, f.newRoot(Chart, path, repository, input))
		}
	}
	for _, path := range found.kustomizations {
		roots = append(roots, f.newRoot(Kustomization, path, repository, input))
	}
	for _, path := range found.manifests {
		roots = append(roots, f.newRoot(Manifest, path, repository, input))
	}
	slices.SortStableFunc(roots, func(a, b Root) int { return cmp.Compare(a.Name, b.Name) })
	return roots
}

func (f Finder) newRoot(kind Kind, path, repository string, input Input) Root {
	name := f.Files.Name(cmp.Or(input.Name, path))
	root := Root{Kind: kind, Name: name, Path: path, Repository: repository, Input: input}
	if kind != Chart {
		root.Name = f.Files.Name(filepath.Dir(path))
	}
	return root
}

func unreadableRoot(view *files.FS, path string, err error) Root {
	return Root{Kind: Unchecked, Name: view.Name(path), Path: path, Entry: Unreadable(view, path, err)}
}

// Unreadable makes the fatal entry for a path that cannot be read.
func Unreadable(view *files.FS, path string, err error) model.Unchecked {
	entry := model.Broken(model.Unreadable, err)
	entry.Help = "repair the path, or exclude it"
	if errors.Is(err, files.ErrTooLarge) {
		entry.Code = model.LimitExceeded
		entry.Help = "split the file, or exclude it"
	}
	if entry.Pos.File == nil {
		entry.Pos.File = &yamldoc.File{Name: view.Name(path)}
	}
	return entry
}
