package files

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Edited returns a view in which the files with these names have other text. A file that did not exist
// is added, together with the folders on the way to it.
func (f *FS) Edited(texts map[string]string) *FS {
	edits := map[string]*yamldoc.File{}
	for name, text := range texts {
		edits[f.Abs(name)] = &yamldoc.File{Name: f.Name(name), Text: text}
	}
	return f.withEdits(edits)
}

// Without returns a view in which the files with these names are deleted.
func (f *FS) Without(names ...string) *FS {
	edits := map[string]*yamldoc.File{}
	for _, name := range names {
		edits[f.Abs(name)] = nil
	}
	return f.withEdits(edits)
}

func (f *FS) withEdits(edits map[string]*yamldoc.File) *FS {
	view := *f
	view.edits = map[string]*yamldoc.File{}
	maps.Copy(view.edits, f.edits)
	maps.Copy(view.edits, edits)
	return &view
}

// store returns the files as this view sees them.
func (f *FS) store() Store {
	if len(f.edits) == 0 {
		return f.stored.store
	}
	return editedStore{base: f.stored.store, edits: f.edits}
}

// An editedStore lays edits in memory over another store. An edit applies to the path that it names,
// and not to the links that lead there.
type editedStore struct {
	base Store
	// edits holds nil for a deleted file.
	edits map[string]*yamldoc.File
}

func notExist(path string) error { return &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist} }

func (s editedStore) Stat(path string) (fs.FileInfo, error)  { return s.describe(path, s.base.Stat) }
func (s editedStore) Lstat(path string) (fs.FileInfo, error) { return s.describe(path, s.base.Lstat) }

func (s editedStore) describe(path string, stat func(string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	if file, isEdited := s.edits[path]; isEdited {
		if file == nil {
			return nil, notExist(path)
		}
		return memoryInfo{name: filepath.Base(path), size: int64(len(file.Text))}, nil
	}
	info, err := stat(path)
	if errors.Is(err, fs.ErrNotExist) && len(s.namesIn(path)) > 0 {
		return memoryInfo{name: filepath.Base(path), isDir: true}, nil
	}
	return info, err
}

// namesIn lists the entries of a folder that are edited files, or that lead to one.
func (s editedStore) namesIn(dir string) []string {
	var names []string
	for path, file := range s.edits {
		if file != nil && path != dir && Within(dir, path) {
			relative := strings.TrimPrefix(filepath.ToSlash(path[len(dir):]), "/")
			name, _, _ := strings.Cut(relative, "/")
			names = append(names, name)
		}
	}
	return names
}

func (s editedStore) EvalSymlinks(path string) (string, error) {
	if _, err := s.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if _, err := s.base.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return s.base.EvalSymlinks(path)
	}
	// What an edit added is no link, but its folder may be one.
	dir, err := s.EvalSymlinks(filepath.Dir(path))
	return filepath.Join(dir, filepath.Base(path)), err
}

func (s editedStore) ReadDir(dir string) ([]fs.DirEntry, error) {
	added := s.namesIn(dir)
	stored, err := s.base.ReadDir(dir)
	if err != nil && (len(added) == 0 || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	entries := map[string]fs.DirEntry{}
	for _, name := range added {
		if info, err := s.Lstat(filepath.Join(dir, name)); err == nil {
			entries[name] = fs.FileInfoToDirEntry(info)
		}
	}
	for _, entry := range stored {
		if file, isEdited := s.edits[filepath.Join(dir, entry.Name())]; !isEdited || file != nil {
			entries[entry.Name()] = entry
		}
	}
	byName := func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) }
	return slices.SortedFunc(maps.Values(entries), byName), nil
}

func (s editedStore) Open(path string) (io.ReadCloser, error) {
	switch file, isEdited := s.edits[path]; {
	case !isEdited:
		return s.base.Open(path)
	case file == nil:
		return nil, notExist(path)
	default:
		return io.NopCloser(strings.NewReader(file.Text)), nil
	}
}

// A memoryInfo describes a file or folder that exists only in memory.
type memoryInfo struct {
	name  string
	size  int64
	isDir bool
}

func (i memoryInfo) Name() string       { return i.name }
func (i memoryInfo) Size() int64        { return i.size }
func (i memoryInfo) IsDir() bool        { return i.isDir }
func (i memoryInfo) ModTime() time.Time { return time.Time{} }
func (i memoryInfo) Sys() any           { return nil }

func (i memoryInfo) Mode() fs.FileMode {
	if i.isDir {
		return fs.ModeDir | 0o755
	}
	return 0o644
}
