// Package git reads the commits, trees and files of a repository in process. It writes nothing.
//
// It is built from go-git's readers of git's formats. go-git's Repository is not used: it links in the network
// transports, refuses the extensions that sparse checkouts set, and fails at the edge of a shallow clone.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// A Hash names a commit, a tree or a file's content.
type Hash = plumbing.Hash

// ErrNoRepository says that a folder is not the top of a git work tree.
var ErrNoRepository = errors.New("there is no git repository")

// A Repository is the git repository of one work tree. It is safe for concurrent use.
type Repository struct {
	// gitDir holds what belongs to this work tree, and commonDir what all its work trees share.
	gitDir, commonDir string
	refs              *dotgit.DotGit
	objects           *objects
	index             func() index
}

// Open opens the repository whose work tree has its top at a folder. The caller must close it.
func Open(workTree string) (*Repository, error) {
	gitDir, err := findGitDir(workTree)
	if err != nil {
		return nil, err
	}
	commonDir := gitDir
	if text, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil {
		commonDir = pathFrom(gitDir, string(text))
	}
	if err := checkFormat(commonDir); err != nil {
		return nil, err
	}
	r := &Repository{
		gitDir:    gitDir,
		commonDir: commonDir,
		refs:      dotgit.New(dotgit.NewRepositoryFilesystem(osfs.New(gitDir), osfs.New(commonDir))),
		objects:   newObjects(filepath.Join(commonDir, "objects")),
	}
	r.index = sync.OnceValue(r.readIndex)
	return r, nil
}

// Close closes the files that are open. A later read opens them again.
func (r *Repository) Close() { r.objects.close() }

// findGitDir follows the file that stands for .git in a linked work tree or a submodule.
func findGitDir(workTree string) (string, error) {
	path := filepath.Join(workTree, ".git")
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", ErrNoRepository
	}
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		text, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		path = pathFrom(workTree, strings.TrimPrefix(string(text), "gitdir:"))
	}
	if _, err := os.Stat(filepath.Join(path, "HEAD")); err != nil {
		return "", fmt.Errorf("the git repository cannot be read: %w; `git status` says more, "+
			"and in a container that folder must be mounted too", err)
	}
	return path, nil
}

// pathFrom reads a path that git has written in a file, and that may be relative to a folder.
func pathFrom(dir, written string) string {
	path := filepath.FromSlash(strings.TrimSpace(written))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// checkFormat refuses the repositories whose objects or references go-git cannot read.
func checkFormat(commonDir string) error {
	text, _ := os.ReadFile(filepath.Join(commonDir, "config")) // With no file, the defaults hold.
	settings := config.New()
	_ = config.NewDecoder(bytes.NewReader(text)).Decode(settings) // What it has read up to a fault will do.
	extensions := settings.Section("extensions")
	if extensions.Option("objectFormat") == "sha256" {
		return errors.New("the git repository uses SHA-256, which cannot be read; use --baseline instead")
	}
	if extensions.Option("refStorage") == "reftable" {
		return errors.New("the git repository keeps its branches in a reftable, which cannot be read; " +
			"run `git refs migrate --ref-format=files`")
	}
	return nil
}

// isShallow reports whether the clone lacks the older part of its history.
func (r *Repository) isShallow() bool {
	info, err := os.Stat(filepath.Join(r.commonDir, "shallow"))
	return err == nil && info.Size() > 0
}

// ExcludeFile is the path of the repository's own list of ignored files, which need not exist.
func (r *Repository) ExcludeFile() string { return filepath.Join(r.commonDir, "info", "exclude") }

// Short abbreviates a hash as git does.
func Short(hash Hash) string { return hash.String()[:7] }
