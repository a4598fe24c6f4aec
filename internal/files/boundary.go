package files

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Within reports whether an absolute path is the folder or lies below it.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}

// allowedPaths are the files and folders that may be read.
type allowedPaths struct {
	mu    sync.Mutex
	paths []string
}

func (a *allowedPaths) add(path string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.paths = append(a.paths, path)
}

func (a *allowedPaths) has(matches func(allowed string) bool) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.ContainsFunc(a.paths, matches)
}

// workTree finds the git work tree that holds a folder.
func (f *FS) workTree(dir string) (string, bool) {
	for ; ; dir = filepath.Dir(dir) {
		if f.Exists(filepath.Join(dir, ".git")) {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// Root is the enclosing git work tree, else the working directory.
func (f *FS) Root() string { return f.root }

// RootOf is the root of the repository that a path belongs to: its git work tree, else Root if it
// lies there, else its own folder.
func (f *FS) RootOf(path string) string {
	path = f.Abs(path)
	if tree, ok := f.workTree(path); ok {
		return tree
	}
	if Within(f.root, path) {
		return f.root
	}
	if info, err := f.store().Stat(path); err == nil && info.IsDir() {
		return path
	}
	return filepath.Dir(path)
}

// Allow permits reading a file or folder that the user named, wherever it lies or leads.
func (f *FS) Allow(path string) {
	path = f.Abs(path)
	if resolved, err := f.store().EvalSymlinks(path); err == nil && !IsDescriptor(path) {
		path = resolved
	}
	f.allowed.add(path)
}

// AllowInput permits reading the repository of a path that the user asked to lint. A path inside the root
// permits nothing more, since it may be a link that a pull request added. For a path in no git work tree,
// the nearest folder that holds both it and the working directory stands for the repository.
func (f *FS) AllowInput(path string) {
	path = f.Abs(path)
	if Within(f.root, path) {
		return
	}
	reach, ok := f.workTree(path)
	if IsDescriptor(path) {
		reach = path
	} else if !ok {
		for reach = path; !Within(reach, f.dir) && reach != filepath.Dir(reach); {
			reach = filepath.Dir(reach)
		}
	}
	f.Allow(reach)
}

// Resolve follows the links in a path and refuses one that ends outside all that is allowed.
func (f *FS) Resolve(path string) (string, error) {
	path = f.Abs(path)
	f.reads.add(path, probed)
	if f.isAllowedPipe(path) {
		return path, nil
	}
	resolved, err := f.store().EvalSymlinks(path)
	if err != nil {
		if strings.Contains(err.Error(), "too many links") {
			return "", fmt.Errorf("%s is a loop of symbolic links", f.Name(path))
		}
		return "", f.named(path, err)
	}
	if !f.allowed.has(func(dir string) bool { return Within(dir, resolved) }) {
		return "", fmt.Errorf("%s %w", f.Name(path), ErrOutside)
	}
	return resolved, nil
}

// IsDescriptor recognises what a shell passes for <(command).
func IsDescriptor(path string) bool {
	return path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

func (f *FS) isAllowedPipe(path string) bool {
	return IsDescriptor(path) && f.allowed.has(func(allowed string) bool { return allowed == path })
}
