package remote

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Resource names a remote entry among a kustomization's resources. Like Kustomize, fetch tries an HTTP URL as a
// file first, and then as a folder of a git repository.
func Resource(text string) Ref {
	lower := strings.ToLower(text)
	if strings.HasPrefix(lower, "https://") || strings.HasPrefix(lower, "http://") {
		return Ref{Kind: FileOrGit, URL: text}
	}
	if repository, _, ok := SplitGitURL(text); ok {
		return repository
	}
	return Ref{Kind: Git, URL: text} // fetch says what is wrong with it.
}

// gitURL splits a URL into all up to the host's end, and the path. Kustomize needs no scheme for SSH and GitHub.
var gitURL = regexp.MustCompile(
	`(?i)^(?:git::)?((?:https?|ssh)://[^/]+/|[a-z][a-z0-9-]*@[^/:]+[/:]|github\.com[/:])(.+)$`)

// SplitGitURL reads Kustomize's way to name a folder of a git repository. The folder is a clean, relative path.
func SplitGitURL(text string) (repository Ref, folder string, ok bool) {
	text, query, _ := strings.Cut(text, "?")
	parts := gitURL.FindStringSubmatch(text)
	if parts == nil {
		return Ref{}, "", false
	}
	name, folder := splitRepositoryPath(parts[2])
	folder = path.Clean(strings.TrimLeft(folder, "/"))
	if name == "" || folder == ".." || strings.HasPrefix(folder, "../") {
		return Ref{}, "", false
	}
	parameters, _ := url.ParseQuery(query) // Kustomize too goes on without a query that it cannot read.
	submodules, err := strconv.ParseBool(parameters.Get("submodules"))
	repository = Ref{
		Kind: Git, URL: cloneHost(parts[1]) + name, Submodules: submodules || err != nil,
		Version: cmp.Or(parameters.Get("ref"), parameters.Get("version")),
	}
	return repository, folder, true
}

// cloneHost spells the start of a URL as git needs it.
func cloneHost(written string) string {
	switch lower := strings.ToLower(written); {
	case strings.HasPrefix(lower, "github.com"):
		return "https://github.com/"
	case strings.HasPrefix(lower, "ssh://") && strings.HasSuffix(lower, ":/"):
		return strings.TrimSuffix(written, ":/") + "/"
	case strings.Contains(lower, "://"):
		return written
	}
	return written[:len(written)-1] + ":"
}

// splitRepositoryPath finds where the repository's name ends. The name is "" if the path is too short to hold one.
func splitRepositoryPath(whole string) (name, folder string) {
	if before, after, found := strings.Cut(whole, "_git/"); found {
		name, folder, _ = strings.Cut(after, "/")
		return before + "_git/" + name, folder
	}
	if name, folder, found := strings.Cut(whole, "//"); found {
		return name, folder
	}
	if name, folder, found := strings.Cut(whole, ".git"); found {
		return name + ".git", folder
	}
	owner, rest, found := strings.Cut(whole, "/")
	if !found {
		return "", ""
	}
	name, folder, _ = strings.Cut(rest, "/")
	return owner + "/" + name, folder
}
