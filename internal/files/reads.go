package files

import (
	"slices"
	"sync"
)

// Reads records all that was asked of a view, whether or not it was found. Work that reads only through
// the view gives the same result for as long as these paths give the same answers. A nil Reads records nothing.
type Reads struct {
	mu    sync.Mutex
	paths map[string]access
}

// An access is a set of the ways in which a path was used.
type access uint8

const (
	read access = 1 << iota
	listed
	probed
)

// Recording returns a view that notes in reads what is asked of it.
func (f *FS) Recording(reads *Reads) *FS {
	view := *f
	view.reads = reads
	return &view
}

func (r *Reads) add(path string, how access) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.paths == nil {
		r.paths = map[string]access{}
	}
	r.paths[path] |= how
}

func (r *Reads) has(path string, how access) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.paths[path]&how != 0
}

func (r *Reads) sorted(how access) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var paths []string
	for path, used := range r.paths {
		if used&how != 0 {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Files returns the sorted absolute paths of the files whose content was asked for.
func (r *Reads) Files() []string { return r.sorted(read) }

// Listings returns the sorted absolute paths of the folders whose entries were asked for.
func (r *Reads) Listings() []string { return r.sorted(listed) }

// Probes returns the sorted absolute paths whose existence, type or link target was asked for.
func (r *Reads) Probes() []string { return r.sorted(probed) }

// HasFile reports whether an absolute path is among Files.
func (r *Reads) HasFile(path string) bool { return r.has(path, read) }

// HasListed reports whether an absolute path is among Listings.
func (r *Reads) HasListed(path string) bool { return r.has(path, listed) }

// HasProbed reports whether an absolute path is among Probes.
func (r *Reads) HasProbed(path string) bool { return r.has(path, probed) }
