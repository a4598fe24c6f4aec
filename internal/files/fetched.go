package files

import (
	"path/filepath"
	"strings"
)

// fetchedPrefix stands in reports for the folder of fetched copies, whose real path differs between machines.
const fetchedPrefix = "<fetched>/"

// WithFetched returns a view that may also read the copies in a folder of the cache. Nobody edits those files, so
// their text counts as rendered, and their lines are never shown. Call it before any of them is read.
func (f *FS) WithFetched(dir string) *FS {
	view := *f
	view.fetched = f.Abs(dir)
	if resolved, err := f.store().EvalSymlinks(view.fetched); err == nil {
		view.fetched = resolved
	}
	view.allowed.add(view.fetched)
	return &view
}

// FetchedPath returns the absolute path of the fetched copy with this name.
func (f *FS) FetchedPath(name string) string { return filepath.Join(f.fetched, name) }

// IsFetched reports whether a path or a name leads into a fetched copy.
func (f *FS) IsFetched(path string) bool { return f.fetched != "" && Within(f.fetched, f.Abs(path)) }

// FetchedRoot returns the fetched copy that a path leads into, or "".
func (f *FS) FetchedRoot(path string) string {
	below, ok := strings.CutPrefix(f.Name(path), fetchedPrefix)
	if !ok {
		return ""
	}
	name, _, _ := strings.Cut(below, "/")
	return f.FetchedPath(name)
}
