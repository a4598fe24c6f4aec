package fetch

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"strings"
)

const maxSubmodules = 100

// A submodule is a revision, and the folder of the whole tree in which its files lie.
type submodule struct {
	revision
	path string
}

var submoduleEntry = regexp.MustCompile(`^160000 commit ([0-9a-f]{40})\t(.+)$`)

// listSubmodules reads the submodules of a commit that has been fetched. git is not left to fetch them, because
// their URLs must pass the policy too.
func listSubmodules(ctx context.Context, scratch scratchRepository, parent submodule) ([]submodule, error) {
	entries, err := scratch.output(ctx, "ls-tree", "-r", "-z", parent.commit)
	if err != nil || !strings.Contains(entries, "\t.gitmodules\x00") {
		return nil, err
	}
	config, err := scratch.output(ctx, "config", "--no-includes", "--list", "-z", "--blob", parent.commit+":.gitmodules")
	if err != nil {
		return nil, fmt.Errorf("reading .gitmodules: %w", err)
	}
	urls := submoduleURLs(config)
	var found []submodule
	for entry := range strings.SplitSeq(entries, "\x00") {
		parts := submoduleEntry.FindStringSubmatch(entry)
		if parts == nil || urls[parts[2]] == "" {
			continue
		}
		wanted := revision{url: absoluteGitURL(parent.url, urls[parts[2]]), commit: parts[1]}
		found = append(found, submodule{revision: wanted, path: path.Join(parent.path, parts[2])})
	}
	return found, nil
}

// submoduleURLs maps the path of each submodule to its URL, from the output of `git config --list -z`.
func submoduleURLs(config string) map[string]string {
	settings := map[string]string{}
	for setting := range strings.SplitSeq(config, "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		settings[key] = value
	}
	urls := map[string]string{}
	for key, value := range settings {
		if section, ok := strings.CutSuffix(key, ".path"); ok {
			urls[value] = settings[section+".url"]
		}
	}
	return urls
}

// absoluteGitURL resolves a submodule's URL, which may be relative to that of its parent.
func absoluteGitURL(parent, url string) string {
	if !strings.HasPrefix(url, "../") && !strings.HasPrefix(url, "./") {
		return url
	}
	start := strings.Index(parent, ":") + 1
	if scheme, rest, ok := strings.Cut(parent, "://"); ok {
		start = len(scheme+"://") + strings.Index(rest, "/")
	}
	return parent[:start] + path.Join(parent[start:], url)
}
