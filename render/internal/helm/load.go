package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// maxCharts bounds the charts in one release, which dependencies could otherwise multiply without end.
const maxCharts = 1000

// A chartLoader reads a chart and its dependencies. Helm's own would follow links out of the
// repository, and cannot be shown a trial's edits.
type chartLoader struct {
	files     *files.FS
	findChart ChartFinder
	// sources names the file on disk that each template came from.
	sources map[*chart.File]string
	// localDependencies are the folders of file:// dependencies.
	localDependencies  []string
	remoteDependencies map[dependencyKey]remoteDependency
	// allDocuments keeps every document of a values.yaml.
	allDocuments bool
	// locked names the templates and values.yaml files that were left out because they are encrypted.
	locked []string
	// open are the charts being loaded, outermost first.
	open   []string
	charts int
	size   int64
}

// IsArchive reports whether a file is named as a packaged chart is.
func IsArchive(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
}

// IsChart reports whether a folder holds a chart.
func IsChart(fs *files.FS, dir string) bool { return fs.Exists(filepath.Join(dir, "Chart.yaml")) }

// IsLibrary reports whether a folder holds a library chart, which renders nothing by itself.
func IsLibrary(fs *files.FS, dir string) bool {
	file, _ := fs.Text(filepath.Join(dir, "Chart.yaml")) // A fault is reported when the chart is loaded.
	return strings.EqualFold(yamldoc.First(file).Get("type").Str(), "library")
}

func (l *chartLoader) load(location string) (*chart.Chart, error) {
	resolved, err := l.files.Resolve(location)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(l.open, resolved):
		return nil, fmt.Errorf("the chart %s depends on itself", l.files.Name(location))
	case l.charts >= maxCharts:
		return nil, fmt.Errorf("it has more subcharts than the limit of %d", maxCharts)
	}
	l.charts++
	l.open = append(l.open, resolved)
	defer func() { l.open = l.open[:len(l.open)-1] }()

	if l.files.IsDir(location) {
		return l.loadFolder(location)
	}
	data, err := l.files.Bytes(location)
	if err != nil {
		return nil, err
	}
	return l.loadArchive(data, l.files.Name(location))
}

func (l *chartLoader) loadArchive(data []byte, name string) (*chart.Chart, error) {
	loaded, err := loader.LoadArchive(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable chart archive: %w", name, err)
	}
	eachChart(loaded, nil, func(c *chart.Chart, _ yamldoc.Path) {
		for _, template := range c.Templates {
			l.sources[template] = name
		}
	})
	return loaded, l.addDependencies(loaded, "")
}

func (l *chartLoader) loadFolder(dir string) (*chart.Chart, error) {
	rules, err := l.ignoreRules(dir)
	if err != nil {
		return nil, err
	}
	w := folderReader{chartLoader: l, top: dir, rules: rules, names: map[string]string{}}
	if err := w.read("", nil); err != nil {
		return nil, err
	}
	loaded, err := loader.LoadFiles(w.found)
	if err != nil {
		return nil, l.explain(dir, err)
	}
	for _, template := range loaded.Templates {
		l.sources[template] = w.names[template.Name]
	}
	for _, vendored := range w.vendored {
		subchart, err := l.load(vendored)
		if err != nil {
			return nil, err
		}
		loaded.AddDependency(subchart)
	}
	return loaded, l.addDependencies(loaded, dir)
}

func (l *chartLoader) ignoreRules(dir string) (*ignore.Rules, error) {
	var text string
	if file, err := l.files.Text(filepath.Join(dir, ignore.HelmIgnore)); err == nil {
		text = file.Text
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := ignore.Parse(strings.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s/%s: %w", l.files.Name(dir), ignore.HelmIgnore, err)
	}
	rules.AddDefaults()
	return rules, nil
}

// explain looks for the file and line of a fault, which Helm's loader does not give.
func (l *chartLoader) explain(dir string, cause error) error {
	for _, name := range []string{"Chart.yaml", "values.yaml", "requirements.yaml", "Chart.lock"} {
		file, err := l.files.Text(filepath.Join(dir, name))
		if err != nil || !strings.Contains(cause.Error(), name) {
			continue
		}
		if _, err := yamldoc.ParseAll(file); err != nil {
			return err
		}
		return yamldoc.Pos{File: file}.Errorf("%v", cause)
	}
	return fmt.Errorf("%s: %w", l.files.Name(filepath.Join(dir, "Chart.yaml")), cause)
}

// addDependencies supplies what `helm dependency build` would have fetched, where it is on disk.
func (l *chartLoader) addDependencies(c *chart.Chart, dir string) error {
	for _, wanted := range c.Metadata.Dependencies {
		if isVendored(c, wanted) {
			continue
		}
		location := l.locate(c, wanted, dir)
		if location == "" {
			continue
		}
		subchart, err := l.load(location)
		if err != nil {
			return err
		}
		c.AddDependency(subchart)
	}
	return nil
}

// isVendored matches by name, as helm does. For an alias, Helm needs a fitting version too.
func isVendored(c *chart.Chart, wanted *chart.Dependency) bool {
	return slices.ContainsFunc(c.Dependencies(), func(have *chart.Chart) bool {
		return have.Name() == wanted.Name && (wanted.Alias == "" || VersionFits(wanted.Version, have.Metadata.Version))
	})
}

func (l *chartLoader) locate(c *chart.Chart, wanted *chart.Dependency, dir string) string {
	if relative, ok := strings.CutPrefix(wanted.Repository, "file://"); ok && dir != "" {
		location := filepath.Clean(relative)
		if !filepath.IsAbs(location) {
			location = filepath.Join(dir, location)
		}
		if IsChart(l.files, location) {
			l.localDependencies = append(l.localDependencies, location)
			return location
		}
	}
	ref := lockedChart(c, wanted)
	found := l.findChart(ref, l.open)
	if found.Path == "" && ref.Version != wanted.Version {
		// A repository of charts holds only the latest version of each, while their lock files name older ones.
		inRange := ChartRef{Name: ref.Name, Version: wanted.Version, Repository: ref.Repository}
		if guess := l.findChart(inRange, l.open); guess.Namesake {
			found = guess
		}
	}
	l.remoteDependencies[keyOf(wanted)] = remoteDependency{ref: ref, found: found}
	return found.Path
}

// A folderReader gathers the files of one chart folder.
type folderReader struct {
	*chartLoader
	top   string
	rules *ignore.Rules

	found []*loader.BufferedFile
	// names maps a file's name in the chart to its name in reports.
	names    map[string]string
	vendored []string
}

func (w *folderReader) read(folder string, parents []string) error {
	dir := filepath.Join(w.top, folder)
	resolved, err := w.files.Resolve(dir)
	if err != nil {
		return err
	}
	if slices.Contains(parents, resolved) {
		return fmt.Errorf("%s is a loop of symbolic links", w.files.Name(dir))
	}
	entries, err := w.files.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := w.readEntry(path.Join(folder, entry.Name()), entry, append(parents, resolved)); err != nil {
			return err
		}
	}
	return nil
}

func (w *folderReader) readEntry(name string, entry fs.DirEntry, parents []string) error {
	location := filepath.Join(w.top, name)
	info, err := entry.Info()
	if err != nil || entry.Name() == ".git" || w.rules.Ignore(name, info) {
		return err
	}
	if entry.Type()&fs.ModeSymlink != 0 {
		location, err = w.files.Resolve(location)
		if err != nil {
			return err
		}
	}
	isDir := entry.IsDir() || !entry.Type().IsRegular() && w.files.IsDir(location)
	switch {
	case path.Dir(name) == "charts":
		isHidden := strings.ContainsAny(entry.Name()[:1], "_.")
		isChart := IsArchive(name) || isDir && IsChart(w.files, location)
		if isChart && !isHidden {
			w.vendored = append(w.vendored, location)
		}
		return nil
	case isDir:
		return w.read(name, parents)
	}
	return w.readFile(name, location)
}

func (w *folderReader) readFile(name, location string) error {
	data, err := w.contents(name, location)
	if err != nil {
		return err
	}
	w.size += int64(len(data))
	if w.size > loader.MaxDecompressedChartSize {
		return fmt.Errorf("with %s it is larger than Helm's limit of %d MiB", w.files.Name(location),
			loader.MaxDecompressedChartSize>>20)
	}
	w.found = append(w.found, &loader.BufferedFile{Name: name, Data: data})
	w.names[name] = w.files.Name(location)
	return nil
}

// contents decodes what Helm will read as text, and leaves alone what .Files may hand out as bytes.
func (w *folderReader) contents(name, location string) ([]byte, error) {
	if !strings.HasPrefix(name, "templates/") && !strings.HasSuffix(name, ".yaml") {
		return w.files.Bytes(location)
	}
	file, err := w.files.Text(location)
	if err != nil {
		return nil, err
	}
	if files.IsLocked(file.Text) && (name == "values.yaml" || strings.HasPrefix(name, "templates/")) {
		w.locked = append(w.locked, file.Name)
		return nil, nil
	}
	// Helm reads only a file's first document, which may be an empty one.
	if name == "Chart.yaml" || name == "requirements.yaml" || name == "values.yaml" && !w.allDocuments {
		if documents := yamldoc.Split(file); len(documents) > 0 {
			return []byte(documents[0].Text), nil
		}
	}
	return []byte(file.Text), nil
}

// eachChart visits a chart and its subcharts, each with the key of its values.
func eachChart(c *chart.Chart, key yamldoc.Path, visit func(*chart.Chart, yamldoc.Path)) {
	visit(c, key)
	for _, subchart := range c.Dependencies() {
		eachChart(subchart, key.Key(subchart.Name()), visit)
	}
}

// VersionFits reports whether a chart's version is the wanted one or lies in its range. Any version fits "".
func VersionFits(wanted, version string) bool {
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
