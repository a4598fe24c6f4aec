package helm

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/helmpath"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Finder finds a remote chart on disk by its name and version. It looks at a place only when the
// ones before it have failed, and at each only once.
type Finder struct {
	files  *files.FS
	places []func() []candidate
}

// A candidate is a folder or archive that may be the chart. Its identity is read on demand.
type candidate struct {
	path     string
	identity func() identity
}

type identity struct {
	name, version string
	// wrapper says that the chart depends on another of its own name, so it is not that chart.
	wrapper bool
}

// NewFinder looks in chartDirs, then among the charts that inTree lists, then in Helm's caches.
func NewFinder(fs *files.FS, chartDirs []string, inTree func() []string) *Finder {
	f := &Finder{files: fs}
	for _, dir := range chartDirs {
		f.add(func() []string { return f.chartsBelow(dir, 4) })
	}
	f.add(inTree)
	f.add(func() []string {
		return f.inCache(cmp.Or(os.Getenv("HELM_REPOSITORY_CACHE"), helmpath.CachePath("repository")))
	})
	f.add(func() []string {
		return f.inCache(cmp.Or(os.Getenv("HELM_CONTENT_CACHE"), helmpath.CachePath("content")))
	})
	return f
}

func (f *Finder) add(list func() []string) {
	f.places = append(f.places, sync.OnceValue(func() []candidate {
		var candidates []candidate
		for _, path := range list() {
			candidates = append(candidates, candidate{path, sync.OnceValue(func() identity { return f.identify(path) })})
		}
		return candidates
	}))
}

func (f *Finder) inCache(dir string) []string {
	f.files.Allow(dir)
	return f.chartsBelow(dir, 1)
}

func (f *Finder) chartsBelow(dir string, depth int) []string {
	if IsChart(f.files, dir) {
		return []string{dir}
	}
	entries, _ := f.files.ReadDir(dir) // A place that cannot be read holds no chart.
	var paths []string
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case IsArchive(path) || filepath.Ext(path) == ".chart":
			paths = append(paths, path)
		case depth > 0 && !entry.Type().IsRegular() && entry.Name() != ".git":
			paths = append(paths, f.chartsBelow(path, depth-1)...)
		}
	}
	return paths
}

// Find returns the path of the highest fitting version in the first place that has one, or "".
// The charts at the paths in except are passed over.
func (f *Finder) Find(name, version string, except []string) string {
	for _, place := range f.places {
		var best string
		var highest *semver.Version
		for _, c := range place() {
			// helm names an archive after its chart, which saves opening all the others.
			if IsArchive(c.path) && !strings.Contains(filepath.Base(c.path), name) || slices.Contains(except, c.path) {
				continue
			}
			id := c.identity()
			if id.name != name || id.wrapper || !fits(version, id.version) {
				continue
			}
			if found, err := semver.NewVersion(id.version); err == nil && (highest == nil || found.GreaterThan(highest)) {
				best = c.path
				highest = found
			}
		}
		if best != "" {
			return best
		}
	}
	return ""
}

func fits(wanted, version string) bool {
	if wanted == "" || wanted == version {
		return true
	}
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return false
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && constraint.Check(parsed)
}

func (f *Finder) identify(path string) identity {
	root := yamldoc.First(f.metadata(path))
	id := identity{name: root.Get("name").Str(), version: root.Get("version").Str()}
	id.wrapper = slices.ContainsFunc(root.Get("dependencies").Items(), func(dependency *yamldoc.Node) bool {
		return dependency.Get("name").Str() == id.name
	})
	return id
}

// metadata returns a chart's Chart.yaml, or an empty file if it has none to read.
func (f *Finder) metadata(path string) *yamldoc.File {
	if file, err := f.files.Text(filepath.Join(path, "Chart.yaml")); err == nil {
		return file
	}
	data, _ := f.files.Bytes(path)
	members, _ := loader.LoadArchiveFiles(bytes.NewReader(data))
	for _, member := range members {
		if member.Name == "Chart.yaml" {
			return &yamldoc.File{Text: string(member.Data)}
		}
	}
	return &yamldoc.File{}
}
