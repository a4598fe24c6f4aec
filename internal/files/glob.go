package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob returns the absolute paths below a folder that match a doublestar pattern, sorted. It does not look in .git,
// and "**" follows no link.
func (f *FS) Glob(dir, pattern string) []string {
	dir = f.Abs(dir)
	// A malformed pattern matches nothing, and neither does a folder that cannot be read.
	paths, _ := doublestar.Glob(folder{f, dir}, pattern, doublestar.WithNoFollow())
	for i, path := range paths {
		paths[i] = filepath.Join(dir, filepath.FromSlash(path))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// A folder is as much of an fs.FS as matching a pattern takes.
type folder struct {
	view *FS
	dir  string
}

func (folder) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (f folder) Stat(name string) (fs.FileInfo, error) {
	return f.view.Stat(filepath.Join(f.dir, name))
}

func (f folder) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := f.view.ReadDir(filepath.Join(f.dir, name))
	return slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool { return entry.Name() == ".git" }), err
}
