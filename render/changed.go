package render

import (
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/render/internal/discover"
)

// inputsOf lists the absolute paths of the files in the records of a target's units, except fetched ones.
func inputsOf(view *files.FS, group []*unit, recordsOf func(*unit) []record) []string {
	var paths []string
	for _, u := range group {
		for _, r := range recordsOf(u) {
			paths = append(paths, slices.DeleteFunc(r.reads.Files(), r.only.Omits)...)
		}
	}
	paths = slices.DeleteFunc(paths, view.IsFetched)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// dependsOn reports whether a change to one of the absolute paths can change a target's units.
func dependsOn(view *files.FS, group []*unit, changed []string) bool {
	var records []record
	for _, u := range group {
		records = append(records, u.allRecords()...)
	}
	for _, path := range changed {
		if isDeletedSibling(view, group[0], path) {
			return true
		}
		if slices.ContainsFunc(records, func(r record) bool { return wasRead(view, r.reads, path) }) {
			return true
		}
	}
	return false
}

// isDeletedSibling reports whether the path was a manifest of the same folder, and so of the same target.
func isDeletedSibling(view *files.FS, u *unit, path string) bool {
	sameFolder := u.isRoot(discover.Manifest) && filepath.Dir(path) == filepath.Dir(u.root.Path)
	return sameFolder && discover.IsManifestName(path) && !view.Exists(path)
}

// wasRead reports whether the record holds a changed file, a file of a changed folder, or the folder that
// a deleted file was in.
func wasRead(view *files.FS, reads *files.Reads, path string) bool {
	switch {
	case reads.HasFile(path):
		return true
	case view.IsDir(path):
		return slices.ContainsFunc(reads.Files(), func(read string) bool { return files.Within(path, read) })
	}
	return !view.Exists(path) && reads.HasListed(nearestExisting(view, path))
}

// nearestExisting returns the path if it exists, and else the nearest folder above it that does.
func nearestExisting(view *files.FS, path string) string {
	for !view.Exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path
}
