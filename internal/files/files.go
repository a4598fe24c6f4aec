// Package files is the one way to read files. A view reads each file once, keeps reads inside the
// repository, remembers who read what, and lets a trial see edits that were never written.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// MaxSize is the largest file or stream that is read.
const MaxSize = 128 << 20

// The reasons for which a file that exists is not read.
var (
	ErrOutside    = errors.New("lies outside the repository, so it is not read")
	ErrTooLarge   = fmt.Errorf("is larger than the limit of %d MiB", MaxSize>>20)
	ErrNotRegular = errors.New("is not a regular file")
)

// An FS is a view of a Store. Paths given to it are absolute, or relative to its working directory.
// It does not see what changes in the store after it first looked. It is safe for concurrent use.
type FS struct {
	dir, root string
	// fetched is the folder of fetched copies, or "".
	fetched string
	// allowed, tracked and stored are shared with the views that are made from this one.
	allowed *allowedPaths
	tracked *trackedPaths
	stored  *storedFiles
	// edits holds the files that differ from the stored ones, and nil for a deleted file.
	edits map[string]*yamldoc.File
	reads *Reads
}

// New returns a view of the disk from a working directory; "" is the process's own.
func New(dir string) (*FS, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = Disk.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("finding the working directory: %w", err)
	}
	view := &FS{dir: dir, root: dir, tracked: newTrackedPaths(), stored: newStoredFiles(Disk)}
	if root, ok := view.workTree(dir); ok {
		view.root = root
	}
	view.allowed = &allowedPaths{paths: []string{view.root}}
	return view, nil
}

// Over returns a view of another store, such as a git revision. It has the same working directory and
// the same allowed paths, and no edits.
func (f *FS) Over(store Store) *FS {
	view := *f
	view.stored = newStoredFiles(store)
	view.edits = nil
	view.reads = nil
	return &view
}

// Dir is the working directory.
func (f *FS) Dir() string { return f.dir }

// Abs makes a path absolute and clean.
func (f *FS) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	if below, ok := strings.CutPrefix(path, fetchedPrefix); ok && f.fetched != "" {
		return f.FetchedPath(below)
	}
	return filepath.Join(f.dir, path)
}

// Name gives a path as reports show it.
func (f *FS) Name(path string) string {
	if f.IsFetched(path) {
		below, _ := filepath.Rel(f.fetched, f.Abs(path)) // It lies there.
		return fetchedPrefix + filepath.ToSlash(below)
	}
	name, err := filepath.Rel(f.dir, f.Abs(path))
	if err != nil {
		name = path
	}
	return filepath.ToSlash(name)
}

// Text reads a text file, which is UTF-8 unless a byte order mark says otherwise.
func (f *FS) Text(path string) (*yamldoc.File, error) {
	path = f.Abs(path)
	f.reads.add(path, read)
	c := f.load(path)
	if c.err != nil {
		return nil, c.err
	}
	return c.text()
}

// Bytes reads a file without decoding it.
func (f *FS) Bytes(path string) ([]byte, error) {
	path = f.Abs(path)
	f.reads.add(path, read)
	c := f.load(path)
	return []byte(c.raw), c.err
}

// Stat describes a file or folder, following links.
func (f *FS) Stat(path string) (fs.FileInfo, error) {
	if _, err := f.Resolve(path); err != nil {
		return nil, err
	}
	info, err := f.store().Stat(f.Abs(path))
	return info, f.named(path, err)
}

// IsDir reports whether the path is a folder that may be read.
func (f *FS) IsDir(path string) bool {
	info, err := f.Stat(path)
	return err == nil && info.IsDir()
}

// Exists reports whether there is anything at the path, readable or not.
func (f *FS) Exists(path string) bool {
	path = f.Abs(path)
	f.reads.add(path, probed)
	_, err := f.store().Lstat(path)
	return err == nil
}

// ReadDir lists a folder, sorted by name.
func (f *FS) ReadDir(path string) ([]fs.DirEntry, error) {
	f.reads.add(f.Abs(path), listed)
	if info, err := f.Stat(path); err != nil {
		return nil, err
	} else if !info.IsDir() { // Opening a named pipe would wait for a writer.
		return nil, fmt.Errorf("%s is not a folder", f.Name(path))
	}
	entries, err := f.store().ReadDir(f.Abs(path))
	return entries, f.named(path, err)
}

// named rewrites a system error so that it names the file as reports do.
func (f *FS) named(path string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("%s: %w", f.Name(path), err)
}
