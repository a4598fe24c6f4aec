package files

import (
	"maps"
	"slices"
	"sync"
)

// Reads records all that was asked of a view, whether or not it was found. Work that reads only through
// the view gives the same result for as long as these paths give the same answers. A nil Reads records nothing.
type Reads struct {
	mu    sync.Mutex
	paths map[string]Access
}

// An Access is a set of the ways in which a path was used.
type Access uint8

const (
	read Access = 1 << iota
	listed
	probed
)

// A Use is an absolute path and what was asked about it.
type Use struct {
	Path string
	How  Access
}

// All returns the whole record, sorted by path.
func (r *Reads) All() []Use {
	r.mu.Lock()
	defer r.mu.Unlock()
	var uses []Use
	for _, path := range slices.Sorted(maps.Keys(r.paths)) {
		uses = append(uses, Use{Path: path, How: r.paths[path]})
	}
	return uses
}

// Record notes uses as if they had been asked of this view.
func (f *FS) Record(uses []Use) {
	for _, use := range uses {
		f.reads.add(use.Path, use.How)
	}
}

// Recording returns a view that notes in reads what is asked of it.
func (f *FS) Recording(reads *Reads) *FS {
	view := *f
	view.reads = reads
	return &view
}

func (r *Reads) add(path string, how Access) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.paths == nil {
		r.paths = map[string]Access{}
	}
	r.paths[path] |= how
}

func (r *Reads) has(path string, how Access) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.paths[path]&how != 0
}

func (r *Reads) sorted(how Access) []string {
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
