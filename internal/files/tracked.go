package files

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// trackedPaths holds the files that git tracks, and the folders on the way to them.
type trackedPaths struct {
	mu    sync.Mutex
	paths map[string]bool
	// isRead holds the work trees whose index is in paths.
	isRead map[string]bool
}

func newTrackedPaths() *trackedPaths {
	return &trackedPaths{paths: map[string]bool{}, isRead: map[string]bool{}}
}

func (t *trackedPaths) add(path string) {
	for ; !t.paths[path]; path = filepath.Dir(path) {
		t.paths[path] = true
	}
}

// Track has a file count as tracked, whatever git's index says.
func (f *FS) Track(path string) {
	f.tracked.mu.Lock()
	defer f.tracked.mu.Unlock()
	f.tracked.add(f.Abs(path))
}

// IsTracked reports whether git tracks a file of a work tree, or any file below a folder. No .gitignore applies
// to such a file.
func (f *FS) IsTracked(workTree, path string) bool {
	t := f.tracked
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.isRead[workTree] {
		t.isRead[workTree] = true
		for _, entry := range readIndex(workTree) {
			t.add(filepath.Join(workTree, entry.Name))
		}
	}
	return t.paths[f.Abs(path)]
}

// readIndex reads from the disk, since the index of a linked work tree lies outside it. It returns nothing for a
// folder that is no work tree.
func readIndex(workTree string) []*index.Entry {
	gitDir := filepath.Join(workTree, ".git")
	if link, err := os.ReadFile(gitDir); err == nil {
		gitDir = strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(workTree, gitDir)
		}
	}
	file, err := os.Open(filepath.Join(gitDir, "index"))
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	var decoded index.Index
	// The entries come first, so they are whole even if the library does not know an extension after them.
	_ = index.NewDecoder(bufio.NewReader(file)).Decode(&decoded)
	return decoded.Entries
}
