package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
)

// Changes are files and folders that were edited, added or deleted. They tell which recorded reads may have had
// other answers before. Links are followed on both sides. Changes are safe for concurrent use.
type Changes struct {
	view *FS
	// Paths are absolute and sorted, and the links in their folders are resolved.
	Paths []string
	// Deleted are those of them that do not exist.
	Deleted []string
	// known gives the Paths that a path is another name for, and deletedIn those that a folder has lost.
	known, deletedIn map[string][]string

	mu   sync.Mutex
	hits map[*Reads]func() []Hit
}

// A Hit is a recorded use of a path that a change bears on.
type Hit struct {
	// Used is the path in the record, and Changed is one of Changes.Paths.
	Used, Changed string
}

// NewChanges takes a name that does not exist for a deleted file.
func NewChanges(view *FS, names []string) *Changes {
	view = view.Recording(nil)
	c := &Changes{
		view: view, known: map[string][]string{}, deletedIn: map[string][]string{}, hits: map[*Reads]func() []Hit{},
	}
	for _, name := range names {
		path := view.Abs(name)
		c.Paths = append(c.Paths, filepath.Join(view.followLinks(filepath.Dir(path)), filepath.Base(path)))
	}
	slices.Sort(c.Paths)
	c.Paths = slices.Compact(c.Paths)
	for _, path := range c.Paths {
		for _, name := range slices.Compact([]string{path, view.followLinks(path)}) {
			c.known[name] = append(c.known[name], path)
		}
		if !view.Exists(path) {
			c.Deleted = append(c.Deleted, path)
			folder := view.nearestExisting(path)
			c.deletedIn[folder] = append(c.deletedIn[folder], path)
		}
	}
	return c
}

// At returns the changes to a file, to a folder that holds it, or to what it links to.
func (c *Changes) At(name string) []string {
	path := c.view.Abs(name)
	var found []string
	for _, path := range slices.Compact([]string{path, c.view.followLinks(path)}) {
		for below := ""; path != below; path = filepath.Dir(path) {
			found = append(found, c.known[path]...)
			below = path
		}
	}
	if len(c.Deleted) > 0 && c.view.isDangling(path) {
		found = append(found, c.Deleted...)
	}
	return found
}

// In returns the uses in a record that the changes bear on. The record must not grow afterwards.
func (c *Changes) In(reads *Reads) []Hit {
	c.mu.Lock()
	hits := c.hits[reads]
	if hits == nil {
		hits = sync.OnceValue(func() []Hit { return c.findHits(reads) })
		c.hits[reads] = hits
	}
	c.mu.Unlock()
	return hits()
}

func (c *Changes) findHits(reads *Reads) []Hit {
	var hits []Hit
	for _, use := range reads.All() {
		changed := c.At(use.Path)
		if use.How&listed != 0 {
			changed = append(changed, c.deletedIn[c.view.followLinks(use.Path)]...)
		}
		for _, path := range changed {
			hits = append(hits, Hit{Used: use.Path, Changed: path})
		}
	}
	return hits
}

// followLinks resolves the links in as much of an absolute path as exists.
func (f *FS) followLinks(path string) string {
	resolved, err := f.store().EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(f.followLinks(dir), filepath.Base(path))
	}
	return path
}

// isDangling reports whether a path is a link to nothing.
func (f *FS) isDangling(path string) bool {
	_, err := f.store().Stat(path)
	return errors.Is(err, fs.ErrNotExist) && f.Exists(path)
}

// nearestExisting returns the path if it exists, and else the nearest folder above it that does.
func (f *FS) nearestExisting(path string) string {
	for !f.Exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path
}
