package files

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/schedlint/schedlint/internal/git"
)

// A node is a file, folder or link of a Revision. Its functions read from git when they are first called.
type node struct {
	// path has no link on the way.
	path string
	mode fs.FileMode
	// onDisk is set for what comes from the disk. children and content are then nil.
	onDisk   fs.FileInfo
	children func() (map[string]*node, error)
	content  func() (string, error)
	target   func() (string, error)
}

func (r *Revision) fromDisk(path string) (*node, error) {
	if path == r.top.path {
		return r.top, nil
	}
	info, err := r.disk().Lstat(path)
	if err != nil {
		return nil, err
	}
	target := func() (string, error) { return os.Readlink(path) }
	return &node{path: path, mode: info.Mode(), onDisk: info, target: target}, nil
}

func (r *Revision) isOnDiskAs(path string, file fs.FileInfo) bool {
	info, err := r.disk().Lstat(path)
	return err == nil && os.SameFile(info, file)
}

// ignoreRules are the patterns that hold in a folder of the work tree.
type ignoreRules struct {
	patterns []gitignore.Pattern
	// all says that the folder itself is ignored. No pattern can then bring back a file in it.
	all bool
}

func (r *Revision) excludedByRepository() ignoreRules {
	text, _ := os.ReadFile(r.repository.ExcludeFile()) // It need not exist.
	return ignoreRules{patterns: IgnorePatterns(string(text), nil)}
}

func (rules ignoreRules) ignores(name string, isDir bool) bool {
	return rules.all || gitignore.NewMatcher(rules.patterns).Match(strings.Split(name, "/"), isDir)
}

// within returns the rules for a folder, given those for the folder above it.
func (r *Revision) within(dir string, above ignoreRules) ignoreRules {
	var domain []string
	if dir != r.now.root {
		if above.ignores(r.gitName(dir), true) {
			return ignoreRules{all: true}
		}
		domain = strings.Split(r.gitName(dir), "/")
	}
	file, err := r.now.Text(filepath.Join(dir, ".gitignore"))
	if err != nil {
		return above
	}
	return ignoreRules{patterns: slices.Concat(above.patterns, IgnorePatterns(file.Text, domain))}
}

// gitName is what git calls a path that lies in the work tree.
func (r *Revision) gitName(path string) string {
	return strings.TrimPrefix(filepath.ToSlash(path[len(r.now.root):]), "/")
}

// newFolder takes the zero hash for a folder that the commit does not have.
func (r *Revision) newFolder(path string, tree git.Hash, above ignoreRules) *node {
	list := func() (map[string]*node, error) { return r.list(path, tree, r.within(path, above)) }
	return &node{path: path, mode: fs.ModeDir | 0o755, children: sync.OnceValues(list)}
}

// list joins what the commit has in a folder with what lies there on disk and is not for git to keep.
func (r *Revision) list(dir string, tree git.Hash, rules ignoreRules) (map[string]*node, error) {
	committed, err := r.repository.Tree(tree)
	if err != nil {
		return nil, r.fail(dir, err)
	}
	onDisk := map[string]fs.DirEntry{}
	// A link that has taken the folder's place leads to the files of another folder.
	if resolved, _ := r.disk().EvalSymlinks(dir); resolved == dir {
		entries, _ := r.disk().ReadDir(dir) // It may have been deleted.
		for _, entry := range entries {
			onDisk[entry.Name()] = entry
		}
	}
	children := map[string]*node{}
	for _, entry := range committed {
		path := filepath.Join(dir, entry.Name)
		isOutOfCheckout := onDisk[entry.Name] == nil && r.repository.LeavesOut(r.gitName(path))
		if filepath.Dir(path) == dir && !isOutOfCheckout {
			children[entry.Name] = r.committedNode(path, entry, rules)
		}
	}
	for name, entry := range onDisk {
		if _, isCommitted := children[name]; !isCommitted {
			children[name] = r.uncommittedNode(filepath.Join(dir, name), entry.IsDir(), rules)
		}
	}
	maps.DeleteFunc(children, func(_ string, child *node) bool { return child == nil })
	return children, nil
}

// committedNode returns nil for a submodule that is not on disk.
func (r *Revision) committedNode(path string, entry git.Entry, rules ignoreRules) *node {
	switch entry.Type {
	case git.Folder:
		return r.newFolder(path, entry.Hash, rules)
	case git.Submodule:
		return r.submodule(path, entry.Hash)
	case git.Link:
		target := func() (string, error) { return r.blob(path, entry.Hash) }
		return &node{path: path, mode: fs.ModeSymlink | 0o777, target: sync.OnceValues(target)}
	}
	content := func() (string, error) { return r.committedContent(path, entry.Hash) }
	return &node{path: path, mode: 0o644, content: sync.OnceValues(content)}
}

// uncommittedNode returns nil for what has been added since the commit, whether or not git tracks it yet.
func (r *Revision) uncommittedNode(path string, isDir bool, rules ignoreRules) *node {
	name := r.gitName(path)
	if name == ".git" || rules.ignores(name, isDir) && !r.repository.Tracks(name) {
		n, _ := r.fromDisk(path) // It was just listed.
		return n
	}
	if !isDir {
		return nil
	}
	if r.now.Exists(filepath.Join(path, ".git")) {
		return r.submodule(path, git.Hash{})
	}
	// A folder that git has no file in is there for the ignored files below it, as charts/ is for its archives.
	folder := r.newFolder(path, git.Hash{}, rules)
	if children, _ := folder.children(); len(children) == 0 {
		return nil
	}
	return folder
}

func (r *Revision) submodule(path string, commit git.Hash) *node {
	if repository, err := git.Open(path); err == nil {
		defer repository.Close()
		if repository.Head() != commit && r.repository.Tracks(r.gitName(path)) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.changedSubmodules = append(r.changedSubmodules, path)
		}
	}
	n, _ := r.fromDisk(path)
	return n
}

// committedContent gives the bytes on disk if the file has not changed. They may differ from git's in their line
// ends or through a filter, and the two sides share a render only if they read the very same bytes.
func (r *Revision) committedContent(path string, hash git.Hash) (string, error) {
	info, err := r.disk().Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return r.blob(path, hash)
	}
	onDisk := r.now.loadStored(path)
	if onDisk.err != nil && !errors.Is(onDisk.err, ErrTooLarge) {
		return r.blob(path, hash)
	}
	isUnchanged := git.HashOf(onDisk.raw) == hash ||
		git.HashOf(strings.ReplaceAll(onDisk.raw, "\r\n", "\n")) == hash ||
		r.repository.IsCheckoutOf(r.gitName(path), hash, info)
	if isUnchanged {
		return onDisk.raw, onDisk.err
	}
	return r.blob(path, hash)
}

func (r *Revision) blob(path string, hash git.Hash) (string, error) {
	content, err := r.repository.Blob(hash)
	if err != nil {
		return "", r.fail(path, err)
	}
	return content, nil
}

func (n *node) describe(name string) fs.FileInfo {
	if n.onDisk != nil {
		return n.onDisk
	}
	return nodeInfo{node: n, name: name}
}

// A nodeInfo describes what a commit holds.
type nodeInfo struct {
	node *node
	name string
}

func (i nodeInfo) Name() string       { return i.name }
func (i nodeInfo) Mode() fs.FileMode  { return i.node.mode }
func (i nodeInfo) IsDir() bool        { return i.node.mode.IsDir() }
func (i nodeInfo) ModTime() time.Time { return time.Time{} }
func (i nodeInfo) Sys() any           { return nil }

// Size reads the file, since a tree does not hold sizes.
func (i nodeInfo) Size() int64 {
	if i.node.content == nil {
		return 0
	}
	content, _ := i.node.content() // Opening the file gives the error.
	return int64(len(content))
}
