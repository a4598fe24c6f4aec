package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// A tree is what lies below a folder, as absolute paths in the order walked.
type tree struct {
	charts, archives, kustomizations, manifests []string
	// terraformDirs are the folders that hold Terraform source.
	terraformDirs []string
	// unreadable are the places that could not be entered.
	unreadable []Root
}

// chartParts belong to a chart, and so are not checked on their own.
var chartParts = []string{"values.yaml", "templates", "crds", "ci", "files", "tests", "unittests"}

// A walker fills a tree, less what git ignores and what the configuration excludes.
type walker struct {
	found    tree
	files    *files.FS
	excluded func(string) bool
	root     string
	// entered holds the real paths of the folders walked, so that a link adds none twice.
	entered map[string]bool
	// intoCharts also lists the subcharts that charts have vendored.
	intoCharts bool
	// links are the linked folders that are still to be walked.
	links []func()
}

// Contents is what lies below a folder, as absolute paths. Unlike Roots, it has the parts of kustomizations too.
type Contents struct {
	Charts, Manifests, TerraformDirs []string
}

// Walk lists what lies below a folder, less what git ignores and what is excluded.
func (f Finder) Walk(dir string) Contents {
	found := f.newWalker(f.Files.RootOf(dir)).walk(dir)
	return Contents{Charts: found.charts, Manifests: found.manifests, TerraformDirs: found.terraformDirs}
}

func (f Finder) newWalker(repository string) *walker {
	return &walker{files: f.Files, excluded: f.Excluded, root: repository, entered: map[string]bool{}}
}

func (w *walker) walk(top string) tree {
	var patterns []gitignore.Pattern
	if files.Within(w.root, top) {
		patterns = w.patterns(w.root, filepath.Join(".git", "info", "exclude"))
		dir := w.root
		for _, name := range w.parts(top) {
			patterns = append(patterns, w.patterns(dir, ".gitignore")...)
			dir = filepath.Join(dir, name)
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
	return w.found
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
		w.listUnreadable(dir, err, true)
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
		if name == ".git" || name == ".terraform" || isChart && w.skipsChartPart(name) {
			continue
		}
		isIgnored := ignored.Match(append(parts, name), entry.IsDir()) && !w.files.IsTracked(w.root, path)
		if !isIgnored && !w.excluded(path) {
			w.entry(path, entry, patterns)
		}
	}
}

func (w *walker) skipsChartPart(name string) bool {
	if name == "charts" {
		return !w.intoCharts
	}
	return slices.Contains(chartParts, name)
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
		w.found.charts = append(w.found.charts, filepath.Dir(path))
	case slices.Contains(kustomize.FileNames, name):
		w.found.kustomizations = append(w.found.kustomizations, path)
	case terraform.IsSourceFile(name) && !slices.Contains(w.found.terraformDirs, filepath.Dir(path)):
		w.found.terraformDirs = append(w.found.terraformDirs, filepath.Dir(path))
	case helm.IsArchive(name):
		w.found.archives = append(w.found.archives, path)
	case IsManifestName(name) || IsTemplateName(name):
		w.found.manifests = append(w.found.manifests, path)
	}
}

func (w *walker) brokenLink(path string, err error) {
	dangling := errors.Is(err, fs.ErrNotExist)
	switch isManifest := IsManifestName(path) || filepath.Base(path) == "Kustomization"; {
	case dangling && isManifest:
		w.listUnreadable(path, fmt.Errorf("%s is a link to nothing", w.files.Name(path)), false)
	case errors.Is(err, files.ErrOutside):
		w.listUnreadable(path, err, isManifest)
	case !dangling:
		w.listUnreadable(path, err, true)
	}
}

func (w *walker) listUnreadable(path string, err error, fatal bool) {
	root := unreadableRoot(w.files, path, err)
	root.Entry.Fatal = fatal
	w.found.unreadable = append(w.found.unreadable, root)
}

// IsManifestName reports whether a file is named as YAML or JSON is.
func IsManifestName(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}
