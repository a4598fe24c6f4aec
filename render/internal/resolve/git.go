package resolve

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/remote"
)

// A GitPath is a folder or file of a git repository.
type GitPath struct {
	// URL is the repository's, or "" if that is not known.
	URL string
	// Path starts at the repository's root.
	Path string
	// DeclaredIn is the file or folder that names it, or "".
	DeclaredIn string
}

// GitPath looks for a path in the folder that stands for its repository, or else under each of the Bases. It
// returns the first place that fits. The fetched copy is for the caller to try, once it knows that the repository
// is not this one.
func (r *Resolver) GitPath(wanted GitPath, fits func(path string) bool) Match {
	if base := r.StandIn(wanted.URL); base != "" {
		if path, inside := r.Join(base, wanted.Path); inside && fits(path) {
			return Match{Path: path, Base: base, Confidence: Sure, IsCopy: base != r.root}
		}
		return Match{}
	}
	for _, base := range r.Bases(wanted.DeclaredIn) {
		path, inside := r.Join(base, wanted.Path)
		if !inside || !fits(path) {
			continue
		}
		match := Match{Path: path, Base: base, Confidence: Guess}
		switch r.MatchRepository(wanted.URL) {
		case ThisRepository:
			match.Confidence = Sure
		case OtherRepository:
			match.Confidence = Unlikely
		case UnknownRepository:
		}
		return match
	}
	return Match{}
}

// StandIn returns the folder that the configuration gives for a repository, or "".
func (r *Resolver) StandIn(url string) string { return r.standIn(remote.Address(url)) }

// Bases lists the folders that may stand for a repository's root: the checkout, then each folder on the way
// down to the declaring file. A source is often an artifact or a copy of one part of a repository.
func (r *Resolver) Bases(declaredIn string) []string {
	var bases []string
	if declaredIn != "" && !r.files.IsFetched(declaredIn) {
		dir := r.files.Abs(declaredIn)
		if !r.files.IsDir(dir) {
			dir = filepath.Dir(dir)
		}
		for ; dir != r.root && files.Within(r.root, dir); dir = filepath.Dir(dir) {
			bases = append(bases, dir)
		}
	}
	bases = append(bases, r.root)
	slices.Reverse(bases)
	return bases
}

// Join follows a relative path from a folder, and reports whether it stays in the checkout, or in the copy of
// another repository that the folder belongs to.
func (r *Resolver) Join(dir, relative string) (path string, inside bool) {
	path = filepath.Join(dir, filepath.FromSlash(relative))
	if root := r.files.FetchedRoot(dir); root != "" {
		return path, files.Within(root, path)
	}
	holdsBoth := func(s remote.StandIn) bool { return files.Within(s.Dir, dir) && files.Within(s.Dir, path) }
	return path, files.Within(r.root, path) || slices.ContainsFunc(r.copies.StandIns, holdsBoth)
}

// A RepositoryMatch is what is known of whether a repository is this checkout.
type RepositoryMatch uint8

// The answers.
const (
	UnknownRepository RepositoryMatch = iota
	ThisRepository
	OtherRepository
)

// MatchRepository compares a URL with the checkout's git remotes. A mirror may have another name, so use it
// only where a path proves nothing, such as the root, which every repository has.
func (r *Resolver) MatchRepository(url string) RepositoryMatch {
	hasSameName := func(own string) bool { return RepositoryName(own) == RepositoryName(url) }
	switch {
	case r.StandIn(url) == r.root:
		return ThisRepository
	case url == "" || len(r.remotes()) == 0:
		return UnknownRepository
	case slices.ContainsFunc(r.remotes(), hasSameName):
		return ThisRepository
	}
	return OtherRepository
}

// RepositoryName is the part of a git URL that forks, mirrors and protocols have in common.
func RepositoryName(url string) string {
	url = strings.TrimSuffix(strings.TrimRight(strings.ToLower(url), "/"), ".git")
	return url[strings.LastIndexAny(url, "/:")+1:]
}

var hostedRemote = regexp.MustCompile(`(?m)^\s*url\s*=\s*(\S*(?:@|https?://|ssh://|git://)\S+)`)

// gitConfig returns the text of the checkout's git configuration, or "". In a worktree or a submodule, .git is a file
// that names a folder outside the checkout. That folder is read directly, so that no chart gains access to it.
func (r *Resolver) gitConfig() string {
	if config, err := r.files.Text(filepath.Join(r.root, ".git", "config")); err == nil {
		return config.Text
	}
	link, err := r.files.Text(filepath.Join(r.root, ".git"))
	if err != nil {
		return ""
	}
	follow := func(dir, written string) string {
		if path := strings.TrimSpace(written); filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, strings.TrimSpace(written))
	}
	dir := follow(r.root, strings.TrimPrefix(link.Text, "gitdir:"))
	common, _ := os.ReadFile(filepath.Join(dir, "commondir")) // Only a worktree has one.
	config, _ := os.ReadFile(filepath.Join(follow(dir, string(common)), "config"))
	return string(config)
}

func (r *Resolver) readRemotes() []string {
	var urls []string
	for _, match := range hostedRemote.FindAllStringSubmatch(r.gitConfig(), -1) {
		urls = append(urls, match[1])
	}
	return urls
}
