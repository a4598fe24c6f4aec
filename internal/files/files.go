// Package files is the one way to the disk. It reads each file once, keeps reads inside the
// repository, remembers who read what, and lets a trial see edits that were never written.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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

// An FS is a view of the disk. Paths given to it are absolute, or relative to its working directory.
// It is safe for concurrent use.
type FS struct {
	*disk
	edits map[string]*yamldoc.File
	reads *Reads
}

type disk struct {
	dir, root string

	mu      sync.Mutex
	allowed []string
	cache   map[string]*content
}

// content is a file's bytes, and the same as text.
type content struct {
	once sync.Once
	raw  string
	text func() (*yamldoc.File, error)
	err  error
}

// New returns a view from a working directory; "" is the process's own.
func New(dir string) (*FS, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("finding the working directory: %w", err)
	}
	root, ok := workTree(dir)
	if !ok {
		root = dir
	}
	return &FS{disk: &disk{dir: dir, root: root, allowed: []string{root}, cache: map[string]*content{}}}, nil
}

// Dir is the working directory.
func (f *FS) Dir() string { return f.dir }

// Abs makes a path absolute and clean.
func (f *FS) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(f.dir, path)
}

// Name gives a path as reports show it.
func (f *FS) Name(path string) string {
	name, err := filepath.Rel(f.dir, f.Abs(path))
	if err != nil {
		name = path
	}
	return filepath.ToSlash(name)
}

// Edited returns a view in which the files with these names have other text.
func (f *FS) Edited(texts map[string]string) *FS {
	view := &FS{disk: f.disk, reads: f.reads, edits: map[string]*yamldoc.File{}}
	maps.Copy(view.edits, f.edits)
	for name, text := range texts {
		view.edits[f.Abs(name)] = &yamldoc.File{Name: f.Name(name), Text: text}
	}
	return view
}

// Recording returns a view that notes what is read through it.
func (f *FS) Recording(reads *Reads) *FS { return &FS{disk: f.disk, edits: f.edits, reads: reads} }

// Text reads a text file, which is UTF-8 unless a byte order mark says otherwise.
func (f *FS) Text(path string) (*yamldoc.File, error) {
	path = f.Abs(path)
	f.reads.addFile(path)
	if edited, ok := f.edits[path]; ok {
		return edited, nil
	}
	c := f.load(path)
	if c.err != nil {
		return nil, c.err
	}
	return c.text()
}

// Bytes reads a file as it is on disk.
func (f *FS) Bytes(path string) ([]byte, error) {
	path = f.Abs(path)
	f.reads.addFile(path)
	if edited, ok := f.edits[path]; ok {
		return []byte(edited.Text), nil
	}
	c := f.load(path)
	return []byte(c.raw), c.err
}

// Stat describes a file or folder, following links.
func (f *FS) Stat(path string) (fs.FileInfo, error) {
	resolved, err := f.Resolve(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(resolved)
	return info, f.named(path, err)
}

// IsDir reports whether the path is a folder that may be read.
func (f *FS) IsDir(path string) bool {
	info, err := f.Stat(path)
	return err == nil && info.IsDir()
}

// Exists reports whether there is anything at the path, readable or not.
func (f *FS) Exists(path string) bool {
	_, err := os.Lstat(f.Abs(path))
	return err == nil
}

// ReadDir lists a folder, sorted by name.
func (f *FS) ReadDir(path string) ([]fs.DirEntry, error) {
	f.reads.addListing(f.Abs(path))
	if info, err := f.Stat(path); err != nil {
		return nil, err
	} else if !info.IsDir() { // Opening a named pipe would wait for a writer.
		return nil, fmt.Errorf("%s is not a folder", f.Name(path))
	}
	entries, err := os.ReadDir(f.Abs(path))
	return entries, f.named(path, err)
}

func (f *FS) load(path string) *content {
	f.mu.Lock()
	c := f.cache[path]
	if c == nil {
		c = &content{}
		f.cache[path] = c
	}
	f.mu.Unlock()
	c.once.Do(func() {
		c.raw, c.err = f.read(path)
		c.text = sync.OnceValues(func() (*yamldoc.File, error) { return decode(f.Name(path), c.raw) })
	})
	return c
}

func (f *FS) read(path string) (string, error) {
	var size int64
	if !f.isAllowedPipe(path) {
		info, err := f.Stat(path)
		switch {
		case err != nil:
			return "", err
		case !info.Mode().IsRegular():
			return "", fmt.Errorf("%s %w", f.Name(path), ErrNotRegular)
		case info.Size() > MaxSize:
			return "", fmt.Errorf("%s %w", f.Name(path), ErrTooLarge)
		}
		size = info.Size()
	}
	file, err := os.Open(path)
	if err != nil {
		return "", f.named(path, err)
	}
	defer func() { _ = file.Close() }()
	return readAll(f.Name(path), file, size)
}

func readAll(name string, from io.Reader, size int64) (string, error) {
	var all strings.Builder
	all.Grow(int(size))
	if _, err := io.CopyBuffer(&all, io.LimitReader(from, MaxSize+1), make([]byte, min(size+4096, 1<<16))); err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if all.Len() > MaxSize {
		return "", fmt.Errorf("%s %w", name, ErrTooLarge)
	}
	return all.String(), nil
}

// ReadText reads a stream as Text reads a file.
func ReadText(name string, from io.Reader) (*yamldoc.File, error) {
	raw, err := readAll(name, from, 0)
	if err != nil {
		return nil, err
	}
	return decode(name, raw)
}

func decode(name, raw string) (*yamldoc.File, error) {
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &yamldoc.File{Name: name, Text: text}, nil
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

// Reads is the set of files and folders that something was made from. A nil Reads records nothing.
type Reads struct {
	mu              sync.Mutex
	files, listings map[string]bool
}

func (r *Reads) add(set *map[string]bool, path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if *set == nil {
		*set = map[string]bool{}
	}
	(*set)[path] = true
}

func (r *Reads) addFile(path string) {
	if r != nil {
		r.add(&r.files, path)
	}
}

func (r *Reads) addListing(path string) {
	if r != nil {
		r.add(&r.listings, path)
	}
}

// Files returns the absolute paths of the files that were asked for, found or not, sorted.
func (r *Reads) Files() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.files))
}

// HasFile reports whether the file at an absolute path was asked for.
func (r *Reads) HasFile(path string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.files[path]
}

// HasListed reports whether the folder at an absolute path was listed.
func (r *Reads) HasListed(path string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.listings[path]
}
