package resolve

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

	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
)

// chartDirDepth is how many folders deep a chart may lie in one of the ChartDirs.
const chartDirDepth = 4

// A chartPlace is one place to look for charts. It is listed once, and only if the places before it have failed.
type chartPlace func() []candidate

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

// Chart finds a remote chart: by the configuration's sources, in the ChartDirs, as fetched, and last as a namesake.
// It passes over the charts at the paths in except.
func (r *Resolver) Chart(ref helm.ChartRef, except []string) helm.FoundChart {
	if path := r.standInChart(ref, except); path != "" {
		return helm.FoundChart{Path: path}
	}
	if path := firstFit(r.chartDirs, ref, except); path != "" {
		return helm.FoundChart{Path: path}
	}
	if path, _ := r.fetched(ref.Source()); path != "" {
		return helm.FoundChart{Path: path}
	}
	path := firstFit(r.namesakes, ref, except)
	return helm.FoundChart{Path: path, Namesake: path != ""}
}

// standInChart takes a chart that stands for its own URL at any version. Otherwise it searches the folder that
// stands for the chart's repository.
func (r *Resolver) standInChart(ref helm.ChartRef, except []string) string {
	source := ref.Source()
	repository := remote.Address(source.URL)
	if source.Kind != remote.HelmChart {
		place := r.standIn(repository)
		isMapped := slices.ContainsFunc(r.copies.StandIns, func(s remote.StandIn) bool { return s.Dir == place })
		if isMapped && helm.IsChart(r.files, place) || source.Kind == remote.File {
			return place
		}
		repository = remote.Address(ref.Repository)
	}
	dir := r.standIn(repository)
	if dir == "" {
		return ""
	}
	place, _ := r.standInCharts.LoadOrStore(dir, r.chartsIn(dir))
	return highestVersion(place.(chartPlace)(), ref, except)
}

// firstFit returns the highest fitting version in the first place that has one.
func firstFit(places []chartPlace, ref helm.ChartRef, except []string) string {
	for _, place := range places {
		if path := highestVersion(place(), ref, except); path != "" {
			return path
		}
	}
	return ""
}

func highestVersion(candidates []candidate, ref helm.ChartRef, except []string) string {
	var best string
	var highest *semver.Version
	for _, c := range candidates {
		// Helm names an archive after its chart, which saves opening all the others.
		isOtherArchive := helm.IsArchive(c.path) && !strings.Contains(filepath.Base(c.path), ref.Name)
		if isOtherArchive || slices.Contains(except, c.path) {
			continue
		}
		id := c.identity()
		if id.name != ref.Name || id.wrapper || !helm.VersionFits(ref.Version, id.version) {
			continue
		}
		version, err := semver.NewVersion(id.version)
		if err == nil && (highest == nil || version.GreaterThan(highest)) {
			best = c.path
			highest = version
		}
	}
	return best
}

func (r *Resolver) chartsIn(dir string) chartPlace {
	return r.newChartPlace(func() []string { return r.chartsBelow(dir, chartDirDepth) })
}

func (r *Resolver) newChartPlace(list func() []string) chartPlace {
	return sync.OnceValue(func() []candidate {
		var all []candidate
		for _, path := range list() {
			all = append(all, candidate{path, sync.OnceValue(func() identity { return r.identify(path) })})
		}
		return all
	})
}

// inHelmCache lists one of Helm's caches, which an environment variable may move.
func (r *Resolver) inHelmCache(variable, name string) []string {
	dir := cmp.Or(os.Getenv(variable), helmpath.CachePath(name))
	r.files.Allow(dir)
	return r.chartsBelow(dir, 1)
}

func (r *Resolver) chartsBelow(dir string, depth int) []string {
	if helm.IsChart(r.files, dir) {
		return []string{dir}
	}
	entries, _ := r.files.ReadDir(dir) // A place that cannot be read holds no chart.
	var paths []string
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case helm.IsArchive(path) || filepath.Ext(path) == ".chart":
			paths = append(paths, path)
		case depth > 0 && !entry.Type().IsRegular() && entry.Name() != ".git":
			paths = append(paths, r.chartsBelow(path, depth-1)...)
		}
	}
	return paths
}

func (r *Resolver) identify(path string) identity {
	root := yamldoc.First(r.metadata(path))
	id := identity{name: root.Get("name").Str(), version: root.Get("version").Str()}
	id.wrapper = slices.ContainsFunc(root.Get("dependencies").Items(), func(dependency *yamldoc.Node) bool {
		return dependency.Get("name").Str() == id.name
	})
	return id
}

// metadata returns a chart's Chart.yaml, or an empty file if it has none to read.
func (r *Resolver) metadata(path string) *yamldoc.File {
	if file, err := r.files.Text(filepath.Join(path, "Chart.yaml")); err == nil {
		return file
	}
	data, _ := r.files.Bytes(path)
	members, _ := loader.LoadArchiveFiles(bytes.NewReader(data))
	for _, member := range members {
		if member.Name == "Chart.yaml" {
			return &yamldoc.File{Text: string(member.Data)}
		}
	}
	return &yamldoc.File{}
}
