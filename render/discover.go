package render

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// discover lists what the inputs name or hold, less what a kustomization among them builds on.
func (r *run) discover() []*job {
	var seeds []*job
	plain := map[[3]string]*job{}
	for _, input := range r.Inputs {
		for _, j := range r.seedsOf(input) {
			// One chart may be given twice with different values; anything else is judged once.
			key := [3]string{j.path, j.input.Release, j.input.Namespace}
			if first := plain[key]; first != nil && !j.configured() {
				first.named = first.named || j.named
				continue
			}
			seeds = append(seeds, j)
			if !j.configured() {
				plain[key] = j
			}
		}
	}
	return r.withoutParts(seeds)
}

func chartAt(fs *files.FS, path string) string {
	switch {
	case filepath.Base(path) == "Chart.yaml":
		return filepath.Dir(path)
	case helm.IsArchive(path) || helm.IsChart(fs, path):
		return path
	case filepath.Base(path) == "values.yaml" && helm.IsChart(fs, filepath.Dir(path)):
		return filepath.Dir(path)
	}
	// A template means nothing without its chart.
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "templates" && helm.IsChart(fs, filepath.Dir(dir)) {
			return filepath.Dir(dir)
		}
	}
	return ""
}

func (r *run) seedsOf(input Input) []*job {
	if input.Path == Stdin {
		return []*job{{kind: stdinJob, name: "<stdin>", path: Stdin, root: r.Files.Root(), input: input, named: true}}
	}
	path := r.Files.Abs(input.Path)
	r.Files.AllowInput(path)
	root := r.Files.RootOf(path)
	// Values are for the chart that is named, not for those found on the way.
	bare := Input{Namespace: input.Namespace, Release: input.Release}
	named := func(kind jobKind, path string, input Input) []*job {
		j := r.seed(kind, path, root, input)
		j.named = true
		return []*job{j}
	}
	info, err := r.Files.Stat(path)
	switch chart := chartAt(r.Files, path); {
	case errors.Is(err, fs.ErrNotExist):
		return []*job{r.obstructed(obstacle{path, unreadable(r.Files, path, fmt.Errorf("%s does not exist", r.Files.Name(path)))})}
	case err != nil:
		return []*job{r.obstructed(obstacle{path, unreadable(r.Files, path, err)})}
	case chart != "" && (path != root || len(input.Values)+len(input.Flags) > 0):
		return named(chartJob, chart, input)
	case slices.Contains(kustomize.FileNames, info.Name()):
		return named(kustomizeJob, path, bare)
	case !info.IsDir():
		return named(fileJob, path, bare)
	case kustomize.File(r.Files, path) != "" && path != root:
		return named(kustomizeJob, kustomize.File(r.Files, path), bare)
	}
	return r.seedsBelow(path, root, bare)
}

func (r *run) seedsBelow(dir, root string, input Input) []*job {
	var found tree
	w := r.newWalker(&found, root)
	w.excluded = func(path string) bool { return slices.Contains(r.ChartDirs, path) || r.Excluded(path) }
	w.walk(dir)
	var seeds []*job
	for _, place := range found.obstacles {
		seeds = append(seeds, r.obstructed(place))
	}
	for _, chart := range found.charts {
		if !helm.IsLibrary(r.Files, chart) {
			seeds = append(seeds, r.seed(chartJob, chart, root, input))
		}
	}
	for _, path := range found.kustomizations {
		seeds = append(seeds, r.seed(kustomizeJob, path, root, input))
	}
	for _, path := range found.manifests {
		seeds = append(seeds, r.seed(fileJob, path, root, input))
	}
	slices.SortStableFunc(seeds, func(a, b *job) int { return cmp.Compare(a.name, b.name) })
	return seeds
}

func (r *run) seed(kind jobKind, path, root string, input Input) *job {
	j := &job{kind: kind, path: path, root: root, input: input, name: r.Files.Name(path)}
	if kind != chartJob {
		j.name = r.Files.Name(filepath.Dir(path))
	}
	return j
}

func (r *run) obstructed(place obstacle) *job {
	out := &output{reads: &files.Reads{}, unchecked: []model.Unchecked{place.entry}}
	_, _ = r.Files.Recording(out.reads).Text(place.path) // So that a change to it shows the entry.
	return &job{kind: obstacleJob, name: r.Files.Name(place.path), path: place.path, out: out}
}

// A graph says which files each kustomization names; a folder stands as its kustomization.
type graph map[string][]string

func (g graph) reach(from string, reached map[string]bool) {
	for _, to := range g[from] {
		if !reached[to] {
			reached[to] = true
			g.reach(to, reached)
		}
	}
}

// withoutParts drops bases, components and the files that kustomizations list.
func (r *run) withoutParts(seeds []*job) []*job {
	overlays := slices.DeleteFunc(slices.Clone(seeds), func(j *job) bool { return j.kind != kustomizeJob })
	r.hasOverlays = len(overlays) > 0
	g, components := r.readGraph(overlays)
	referenced := map[string]bool{}
	reached := map[string]bool{}
	for _, paths := range g {
		for _, path := range paths {
			referenced[path] = true
		}
	}
	roots := map[*job]bool{}
	// The members of a cycle are all referenced; one of them must be built, to fail.
	for _, cyclesToo := range []bool{false, true} {
		for _, j := range overlays {
			if j.named || !referenced[j.path] || cyclesToo && !reached[j.path] {
				roots[j] = !components[j.path] || j.named
				g.reach(j.path, reached)
			}
		}
	}
	for _, j := range overlays {
		if components[j.path] && !referenced[j.path] && !j.named {
			roots[j] = r.listUnused(j)
		}
	}
	spare := r.unchangedOverlays(g, overlays)
	return slices.DeleteFunc(seeds, func(j *job) bool {
		if j.kind == fileJob && !j.named && len(overlays) > 0 && r.liesBesideKustomization(j.path) {
			j.caveats = []string{"the kustomization beside " + r.Files.Name(j.path) + " does not list it, so it may be a patch or unused"}
		}
		return j.kind == kustomizeJob && (!roots[j] || spare[j]) || j.kind == fileJob && referenced[j.path]
	})
}

// listUnused turns a component that brings pods of its own into an unchecked entry, and reports whether
// it did. A release that uses the component drops the entry again.
func (r *run) listUnused(j *job) bool {
	bringsPods := slices.ContainsFunc(kustomize.ReadReferences(r.Files, j.path).Resources, func(path string) bool {
		file, err := r.Files.Text(path)
		return err == nil && strings.Contains(file.Text, "containers:")
	})
	if bringsPods {
		j.kind = obstacleJob
		j.out = r.obstructed(obstacle{j.path, model.Unchecked{
			Code: model.Fragment, Pos: yamldoc.Pos{File: &yamldoc.File{Name: r.Files.Name(j.path)}},
			Reason: "the component " + j.name + " has pods, and nothing here uses it", Help: "name its folder to have it judged alone, or exclude it",
		}}).out
	}
	return bringsPods
}

func (r *run) liesBesideKustomization(path string) bool {
	dir := filepath.Dir(path)
	return kustomize.File(r.Files, dir) != "" || strings.Contains(filepath.Base(dir), "patch") && kustomize.File(r.Files, filepath.Dir(dir)) != ""
}

// readGraph reads the kustomizations and all that they lead to, and says which are components.
func (r *run) readGraph(overlays []*job) (graph, map[string]bool) {
	g := graph{}
	components := map[string]bool{}
	var pending []string
	for _, j := range overlays {
		pending = append(pending, j.path)
	}
	for len(pending) > 0 {
		batch := pending
		pending = nil
		for _, path := range batch {
			g[path] = nil
		}
		for i, references := range parallel.Map(batch, func(path string) kustomize.References { return kustomize.ReadReferences(r.Files, path) }) {
			components[batch[i]] = references.Component
			for _, path := range references.Paths {
				if nested := kustomize.File(r.Files, path); nested != "" {
					if _, known := g[nested]; !known && !slices.Contains(pending, nested) {
						pending = append(pending, nested)
					}
					path = nested
				}
				g[batch[i]] = append(g[batch[i]], path)
			}
		}
	}
	return g, components
}
