package git

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	gitindex "github.com/go-git/go-git/v5/plumbing/format/index"
)

// An index is what git knows of the files in the work tree. Its names have slashes, and start at the top.
type index struct {
	entries map[string]*gitindex.Entry
	// folders holds each folder that has an entry below it, and whether any of those is checked out.
	folders map[string]bool
	written time.Time
}

// readIndex gives what it can. Without the index, a file can only seem to have changed though it has not.
func (r *Repository) readIndex() index {
	read := index{entries: map[string]*gitindex.Entry{}, folders: map[string]bool{}}
	file, err := os.Open(filepath.Join(r.gitDir, "index"))
	if err != nil {
		return read
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil {
		read.written = info.ModTime()
	}
	var decoded gitindex.Index
	_ = gitindex.NewDecoder(file).Decode(&decoded) // The extensions that it refuses come after the entries.
	for _, entry := range decoded.Entries {
		name := strings.TrimSuffix(entry.Name, "/") // A sparse index has entries for whole folders.
		read.entries[name] = entry
		for end := strings.LastIndexByte(name, '/'); end > 0; end = strings.LastIndexByte(name[:end], '/') {
			read.folders[name[:end]] = read.folders[name[:end]] || !entry.SkipWorktree
		}
	}
	return read
}

// Tracks reports whether a file, or any file in a folder, has been added to git.
func (r *Repository) Tracks(name string) bool {
	_, isFolder := r.index().folders[name]
	return isFolder || r.index().entries[name] != nil
}

// LeavesOut reports whether a sparse checkout keeps a file, or all of a folder, out of the work tree.
func (r *Repository) LeavesOut(name string) bool {
	if isCheckedOut, isFolder := r.index().folders[name]; isFolder {
		return !isCheckedOut
	}
	entry := r.index().entries[name]
	return entry != nil && entry.SkipWorktree
}

// IsCheckoutOf reports whether a file on disk is what git made of a blob, and has not been touched since. Their
// contents may differ, because of a filter such as git-crypt or LFS.
func (r *Repository) IsCheckoutOf(name string, blob Hash, onDisk fs.FileInfo) bool {
	entry := r.index().entries[name]
	if entry == nil || entry.Hash != blob {
		return false
	}
	// A file that is as new as the index may have changed again within the same tick of the clock.
	isSettled := entry.ModifiedAt.Before(r.index().written)
	return isSettled && entry.ModifiedAt.Equal(onDisk.ModTime()) && int64(entry.Size) == onDisk.Size()
}
