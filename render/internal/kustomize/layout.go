package kustomize

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
)

// A Layout is a tree that a tool puts together from several places before it builds. A later copy wins.
type Layout []Copy

// A Copy is a file or folder of a Layout.
type Copy struct {
	// To is its clean path in the tree, which starts with a slash.
	To string
	// From is its absolute path on disk. If that is "", Missing says why it is not there.
	From    string
	Missing model.Unchecked
	// Exclude holds patterns of the paths below From that are not copied.
	Exclude []string
}

// CutFolder gives what follows a folder in a path of the tree, and reports whether the path leads through it.
func CutFolder(wanted, folder string) (string, bool) {
	rest, inside := strings.CutPrefix(wanted+"/", strings.TrimSuffix(folder, "/")+"/")
	return strings.TrimSuffix(rest, "/"), inside
}

// PathOf gives the path in the tree of a file or folder at or below From.
func (c Copy) PathOf(onDisk string) string {
	return path.Join(c.To, filepath.ToSlash(strings.TrimPrefix(onDisk, c.From)))
}

func (c Copy) excludes(rest string) bool {
	return slices.ContainsFunc(c.Exclude, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, rest) || doublestar.MatchUnvalidated(pattern+"/**", rest)
	})
}

// Find returns the last copy that has something fitting at a path of the tree, narrowed to that path. If there is
// none, it returns a missing copy that may have it.
func (layout Layout) Find(wanted string, fits func(path string) bool) (Copy, bool) {
	var missing Copy
	for _, c := range slices.Backward(layout) {
		rest, inside := CutFolder(wanted, c.To)
		onDisk := filepath.Join(c.From, filepath.FromSlash(rest))
		switch {
		case !inside || c.excludes(rest):
		case c.From == "":
			missing = c
		case fits(onDisk):
			return Copy{To: wanted, From: onDisk}, true
		}
	}
	return missing, missing.To != ""
}

// KustomizationDir returns the folder on disk that holds the kustomization of a folder of the tree, or "".
func (layout Layout) KustomizationDir(view *files.FS, folder string) string {
	for _, name := range FileNames {
		if found, _ := layout.Find(path.Join(folder, name), view.Exists); found.From != "" {
			return filepath.Dir(found.From)
		}
	}
	return ""
}

// pathOf gives the path in the tree of a file on disk, or "". The narrowest copy that holds it decides.
func (layout Layout) pathOf(onDisk string) string {
	var narrowest Copy
	for _, c := range layout {
		if c.From != "" && files.Within(c.From, onDisk) && len(c.From) >= len(narrowest.From) {
			narrowest = c
		}
	}
	if narrowest.From == "" {
		return ""
	}
	return narrowest.PathOf(onDisk)
}

// relocate replaces a name that a kustomization lists with the path to where the layout takes it from. It reports
// false, and lists the name as left out, if that place is not on disk.
func (l *layer) relocate(name *string, changesPods bool) bool {
	// A generated kustomization lists paths on disk, and an inline patch is no name.
	if l.layout == nil || l.tree == nil || *name == "" || strings.Contains(*name, "\n") {
		return true
	}
	kustomization := l.layout.pathOf(File(l.files, l.dir))
	if kustomization == "" {
		return true
	}
	wanted := path.Join(path.Dir(kustomization), filepath.ToSlash(*name))
	found, ok := l.layout.Find(wanted, l.files.Exists)
	if dir := l.layout.KustomizationDir(l.files, wanted); dir != "" {
		found.From = dir
		ok = true
	}
	switch {
	case !ok:
	case found.From == "":
		found.Missing.Pos = l.pos(*name)
		l.leaveOut(found.Missing, changesPods)
		return false
	case found.From != join(l.dir, *name):
		*name = l.relative(found.From)
	}
	return true
}
