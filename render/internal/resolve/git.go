package resolve

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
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

// GitPath looks for a path under each of the Bases, and returns the first place that fits.
func (r *Resolver) GitPath(wanted GitPath, fits func(path string) bool) Match {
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

// Bases lists the folders that may stand for a repository's root: the checkout, then each folder on the way
// down to the declaring file. A source is often an artifact or a copy of one part of a repository.
func (r *Resolver) Bases(declaredIn string) []string {
	var bases []string
	if declaredIn != "" {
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

// Join follows a relative path from a folder, and reports whether it stays in the checkout.
func (r *Resolver) Join(dir, relative string) (path string, inside bool) {
	path = filepath.Join(dir, filepath.FromSlash(relative))
	return path, files.Within(r.root, path)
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
	switch {
	case url == "" || len(r.remotes()) == 0:
		return UnknownRepository
	case slices.Contains(r.remotes(), RepositoryName(url)):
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

func (r *Resolver) readRemotes() []string {
	config, err := r.files.Text(filepath.Join(r.root, ".git", "config"))
	if err != nil {
		return nil
	}
	var names []string
	for _, remote := range hostedRemote.FindAllStringSubmatch(config.Text, -1) {
		names = append(names, RepositoryName(remote[1]))
	}
	return names
}
