package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/schedlint/schedlint/internal/git"
)

// A Revision is the Store of the files as they were at a git commit, at the paths that they have in the work tree.
// What git does not keep comes from the disk: ignored files, submodules, and all that lies outside the repository.
type Revision struct {
	git.Base
	repository *git.Repository
	// now is the view of the work tree. All that comes from the disk is read through it, so both see the same.
	now *FS
	top *node

	mu                sync.Mutex
	fault             error
	changedSubmodules []string
}

// OpenRevision returns the merge base of HEAD and a revision, in the view's repository. The caller must close it.
func (f *FS) OpenRevision(revision string) (*Revision, error) {
	repository, err := git.Open(f.root)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, fmt.Errorf("%w at or above %s; run schedlint in a checkout made by `git clone`", err, f.dir)
	}
	if err != nil {
		return nil, err
	}
	base, err := repository.Base(revision)
	if err != nil {
		repository.Close()
		return nil, err
	}
	r := &Revision{Base: base, repository: repository, now: f.Recording(nil)}
	r.top = r.newFolder(f.root, base.Tree, r.excludedByRepository())
	return r, nil
}

// Close closes the repository's files.
func (r *Revision) Close() { r.repository.Close() }

// Err returns the first failure to read from git. After one, the revision has seemed to hold less than it does.
func (r *Revision) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.fault
}

// ChangedSubmodules lists the paths of the submodules that were seen to be at another commit now, or to be new.
func (r *Revision) ChangedSubmodules() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(slices.Values(r.changedSubmodules))
}

// IsFromDisk reports whether a path leads to something that git does not keep, and that is the same on both sides.
func (r *Revision) IsFromDisk(path string) bool {
	n, err := r.follow(path, 0)
	return err == nil && n.onDisk != nil && !Within(n.path, r.top.path)
}

// fail records that git could not give what lay at a path.
func (r *Revision) fail(path string, err error) error {
	if errors.Is(err, git.ErrMissingObject) {
		commit := git.Short(r.Commit)
		err = fmt.Errorf("%s of the commit %s %w; in a partial clone, `git diff --stat %s` downloads it",
			r.now.Name(path), commit, err, commit)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fault == nil {
		r.fault = err
	}
	return err
}

func (r *Revision) disk() Store { return r.now.stored.store }

// Stat describes what lay at a path, following links.
func (r *Revision) Stat(path string) (fs.FileInfo, error) {
	n, err := r.follow(path, 0)
	if err != nil {
		return nil, err
	}
	return n.describe(filepath.Base(path)), nil
}

// Lstat describes what lay at a path.
func (r *Revision) Lstat(path string) (fs.FileInfo, error) {
	n, err := r.find(path, 0)
	if err != nil {
		return nil, err
	}
	return n.describe(filepath.Base(path)), nil
}

// EvalSymlinks follows the links as they were.
func (r *Revision) EvalSymlinks(path string) (string, error) {
	n, err := r.follow(path, 0)
	if err != nil {
		return "", err
	}
	return n.path, nil
}

// ReadDir lists a folder, sorted by name.
func (r *Revision) ReadDir(path string) ([]fs.DirEntry, error) {
	n, err := r.follow(path, 0)
	if err != nil {
		return nil, err
	}
	if n.children == nil {
		return r.disk().ReadDir(n.path)
	}
	children, err := n.children()
	var entries []fs.DirEntry
	for _, name := range slices.Sorted(maps.Keys(children)) {
		entries = append(entries, fs.FileInfoToDirEntry(children[name].describe(name)))
	}
	return entries, err
}

// Open reads a file.
func (r *Revision) Open(path string) (io.ReadCloser, error) {
	text, err := r.content(path)
	return io.NopCloser(strings.NewReader(text)), err
}

func (r *Revision) content(path string) (string, error) {
	if !IsDescriptor(path) {
		n, err := r.follow(path, 0)
		if err != nil {
			return "", err
		}
		if n.content != nil {
			return n.content()
		}
		path = n.path
	}
	onDisk := r.now.loadStored(path)
	return onDisk.raw, onDisk.err
}

// find returns what lay at a path. It follows the links on the way there, but not one at the end.
func (r *Revision) find(path string, linksFollowed int) (*node, error) {
	dir := filepath.Dir(path)
	if path == r.top.path {
		return r.top, nil
	}
	if dir == path || IsDescriptor(path) {
		return r.fromDisk(path)
	}
	parent, err := r.follow(dir, linksFollowed)
	if err != nil {
		return nil, err
	}
	if !parent.mode.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: syscall.ENOTDIR}
	}
	if parent.children == nil {
		return r.fromDisk(filepath.Join(parent.path, filepath.Base(path)))
	}
	children, err := parent.children()
	if err != nil {
		return nil, err
	}
	if child := children[filepath.Base(path)]; child != nil {
		return child, nil
	}
	return r.findByOtherSpelling(parent, children, path)
}

// findByOtherSpelling finds Values.yaml as values.yaml where the disk does, as it does on macOS and Windows.
func (r *Revision) findByOtherSpelling(parent *node, children map[string]*node, path string) (*node, error) {
	asked, err := r.disk().Lstat(filepath.Join(parent.path, filepath.Base(path)))
	if err != nil {
		return nil, notExist(path)
	}
	for name, child := range children {
		if strings.EqualFold(name, filepath.Base(path)) && r.isOnDiskAs(child.path, asked) {
			return child, nil
		}
	}
	return nil, notExist(path)
}

// follow is find, and follows a link at the end too.
func (r *Revision) follow(path string, linksFollowed int) (*node, error) {
	n, err := r.find(path, linksFollowed)
	if err != nil || n.mode&fs.ModeSymlink == 0 {
		return n, err
	}
	const maxLinks = 40
	if linksFollowed == maxLinks {
		return nil, errors.New("too many links")
	}
	target, err := n.target()
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(n.path), target)
	}
	return r.follow(filepath.Clean(target), linksFollowed+1)
}
