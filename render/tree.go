package render

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// A tree is what lies below some folders, as absolute paths in the order walked.
type tree struct {
	charts, archives, kustomizations, manifests []string
	// obstacles are the places that could not be entered.
	obstacles []obstacle
}

type obstacle struct {
	path  string
	entry model.Unchecked
}

// chartParts belong to a chart, and so hold nothing to judge by itself.
var chartParts = []string{"values.yaml", "templates", "charts", "crds", "ci", "files", "tests", "unittests"}

// A walker fills a tree, honouring .gitignore and the configuration's exclusions.
type walker struct {
	*tree
	files    *files.FS
	excluded func(string) bool
	root     string
	// entered holds the real paths of the folders walked, so that a link adds none twice.
	entered map[string]bool
	// intoCharts also lists the subcharts that charts have vendored.
	intoCharts bool
	links      []func()
}

func (r *run) newWalker(into *tree, root string) *walker {
	return &walker{tree: into, files: r.Files, excluded: r.Excluded, root: root, entered: map[string]bool{}}
}

// chartsIn lists the charts of a repository, which may stand in for remote ones.
func (r *run) chartsIn(root string) []string {
	w := r.newWalker(&tree{}, root)
	w.intoCharts = true
	w.walk(root)
	return append(w.charts, w.archives...)
}

func (w *walker) walk(top string) {
	var patterns []gitignore.Pattern
	if files.Within(w.root, top) {
		patterns = w.patterns(w.root, filepath.Join(".git", "info", "exclude"))
		for dir, parts := w.root, w.parts(top); len(parts) > 0; dir, parts = filepath.Join(dir, parts[0]), parts[1:] {
			patterns = append(patterns, w.patterns(dir, ".gitignore")...)
		}
		// Whoever names an ignored folder wants it linted.
		if gitignore.NewMatcher(patterns).Match(w.parts(top), true) {
			patterns = nil
		}
	}
	w.folder(top, patterns)
	// Links come last, so that a folder is known by its own name where it has one.
	for len(w.links) > 0 {
		follow := w.links[0]
		w.links = w.links[1:]
		follow()
	}
}

func (w *walker) parts(path string) []string {
	relative, err := filepath.Rel(w.root, path)
	if err != nil || relative == "." {
		return nil
	}
	return strings.Split(filepath.ToSlash(relative), "/")
}

func (w *walker) patterns(dir, name string) []gitignore.Pattern {
	file, err := w.files.Text(filepath.Join(dir, name))
	if err != nil {
		return nil
	}
	return files.IgnorePatterns(file.Text, w.parts(dir))
}

func (w *walker) folder(dir string, patterns []gitignore.Pattern) {
	resolved, _ := w.files.Resolve(dir) // ReadDir meets the same fault.
	entries, err := w.files.ReadDir(dir)
	if err != nil {
		w.obstruct(dir, err, true)
	}
	if err != nil || w.entered[resolved] {
		return
	}
	w.entered[resolved] = true
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	if has(".gitignore") {
		patterns = slices.Concat(patterns, w.patterns(dir, ".gitignore"))
	}
	isChart := has("Chart.yaml")
	ignored := gitignore.NewMatcher(patterns)
	parts := slices.Clip(w.parts(dir))
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(dir, name)
		isPart := isChart && slices.Contains(chartParts, name) && (!w.intoCharts || name != "charts")
		if name != ".git" && !isPart && !ignored.Match(append(parts, name), entry.IsDir()) && !w.excluded(path) {
			w.entry(path, entry, patterns)
		}
	}
}

func (w *walker) entry(path string, entry fs.DirEntry, patterns []gitignore.Pattern) {
	if entry.Type()&fs.ModeSymlink != 0 {
		info, err := w.files.Stat(path)
		if err != nil {
			w.brokenLink(path, err)
			return
		}
		if info.IsDir() {
			w.links = append(w.links, func() { w.folder(path, patterns) })
			return
		}
	}
	switch name := entry.Name(); {
	case entry.IsDir():
		w.folder(path, patterns)
	case name == "Chart.yaml":
		w.charts = append(w.charts, filepath.Dir(path))
	case slices.Contains(kustomize.FileNames, name):
		w.kustomizations = append(w.kustomizations, path)
	case helm.IsArchive(name):
		w.archives = append(w.archives, path)
	case isManifestName(name) || isHelmfile(path):
		w.manifests = append(w.manifests, path)
	}
}

func (w *walker) brokenLink(path string, err error) {
	dangling := errors.Is(err, fs.ErrNotExist)
	switch isManifest := isManifestName(path) || filepath.Base(path) == "Kustomization"; {
	case dangling && isManifest:
		w.obstruct(path, fmt.Errorf("%s is a link to nothing", w.files.Name(path)), false)
	case errors.Is(err, files.ErrOutside):
		w.obstruct(path, err, isManifest)
	case !dangling:
		w.obstruct(path, err, true)
	}
}

func (w *walker) obstruct(path string, err error, fatal bool) {
	entry := unreadable(w.files, path, err)
	entry.Fatal = fatal
	w.obstacles = append(w.obstacles, obstacle{path, entry})
}

func isManifestName(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}
