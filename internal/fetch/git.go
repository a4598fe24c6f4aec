package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/remote"
)

// A gitClient downloads commits with the user's git, which knows the user's credentials.
type gitClient struct {
	web    *webClient
	store  store
	policy policy
	limits limits
	// refs is by URL, and trees is by the name of the copy.
	refs  memo[map[string]string]
	trees memo[struct{}]
}

// A revision is a commit of a repository.
type revision struct {
	url string
	// commit may be abbreviated. refName is the ref that leads to it, or "" if the commit was named itself.
	commit, refName string
	pinned          bool
}

func (g *gitClient) download(ctx context.Context, ref remote.Ref) (remote.Record, error) {
	wanted, err := g.resolve(ctx, ref)
	if err != nil {
		return remote.Record{}, err
	}
	tree := remote.Ref{Kind: remote.Git, URL: ref.URL, Version: wanted.commit, Submodules: ref.Submodules}
	name := contentName(path.Base(remote.Address(ref.URL)), tree.Key())
	_, err = g.trees.get(name, func() (struct{}, error) {
		return struct{}{}, g.store.addFolder(name, func(dir string) error {
			return g.writeTree(ctx, dir, wanted, ref.Submodules)
		})
	})
	return remote.Record{Content: name, Resolved: wanted.commit, Pinned: wanted.pinned}, err
}

var (
	fullCommit  = regexp.MustCompile(`^[0-9a-f]{40}$`)
	shortCommit = regexp.MustCompile(`^[0-9a-f]{7,39}$`)
)

// resolve finds the commit that a Ref asks for. The Ref's text is only looked up in the server's list, and is never
// passed to git, so it cannot become an option.
func (g *gitClient) resolve(ctx context.Context, ref remote.Ref) (revision, error) {
	if fullCommit.MatchString(ref.Version) {
		return revision{url: ref.URL, commit: ref.Version, pinned: true}, nil
	}
	refs, err := g.refs.get(ref.URL, func() (map[string]string, error) { return g.listRefs(ctx, ref.URL) })
	if err != nil {
		return revision{}, err
	}
	if ref.TagRange != "" {
		if name := highestGitTag(refs, ref.TagRange); name != "" {
			return revision{url: ref.URL, commit: refs[name], refName: name}, nil
		}
	}
	names := []string{ref.Version, "refs/" + ref.Version, "refs/tags/" + ref.Version, "refs/heads/" + ref.Version}
	if ref.Wanted() == "" {
		names = []string{"HEAD"}
	}
	for _, name := range names {
		if commit, ok := refs[name]; ok {
			// A tag such as "stable" or "v1" is moved as a branch is.
			tag, isTag := strings.CutPrefix(name, "refs/tags/")
			pinned := isTag && remote.NamesRelease(tag)
			return revision{url: ref.URL, commit: commit, refName: name, pinned: pinned}, nil
		}
	}
	if shortCommit.MatchString(ref.Version) {
		return revision{url: ref.URL, commit: ref.Version, pinned: true}, nil
	}
	return revision{}, errors.New("the repository has no such branch or tag")
}

func highestGitTag(refs map[string]string, versionRange string) string {
	var tags []string
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		if tag, ok := strings.CutPrefix(name, "refs/tags/"); ok {
			tags = append(tags, tag)
		}
	}
	if tag := highestInRange(tags, versionRange, parseVersionTag); tag != "" {
		return "refs/tags/" + tag
	}
	return ""
}

var refLine = regexp.MustCompile(`(?m)^([0-9a-f]{40})\t(HEAD|refs/[^\s:^*]+)(?:\^\{\})?$`)

// listRefs maps each ref of a repository to its commit.
func (g *gitClient) listRefs(ctx context.Context, url string) (map[string]string, error) {
	refs := map[string]string{}
	err := g.withRemote(ctx, url, func(ctx context.Context, scratch scratchRepository, url string) error {
		list, err := scratch.output(ctx, "ls-remote", "--", url)
		// An annotated tag comes twice, the second time with its commit.
		for _, line := range refLine.FindAllStringSubmatch(list, -1) {
			refs[line[2]] = line[1]
		}
		return err
	})
	return refs, err
}

var redirectMessage = regexp.MustCompile(`returned error: 30\d`)

// withRemote lets use contact a URL that the policy allows, from an empty repository and with retries. git would
// follow a redirect to any host, with the first host's headers, so redirects are followed here instead.
func (g *gitClient) withRemote(
	ctx context.Context, url string, use func(context.Context, scratchRepository, string) error,
) error {
	try := func(url string) error {
		if err := g.checkURL(url); err != nil {
			return err
		}
		_, err := retry(ctx, g.limits, func(ctx context.Context) (struct{}, error) {
			return struct{}{}, g.store.withTempDir(func(dir string) error {
				scratch, err := newScratchRepository(ctx, dir, g.policy.plainHTTP)
				if err != nil {
					return err
				}
				return use(ctx, scratch, url)
			})
		})
		return err
	}
	err := try(url)
	if err == nil || !redirectMessage.MatchString(err.Error()) {
		return err
	}
	moved, err := retry(ctx, g.limits, func(ctx context.Context) (string, error) { return g.followRedirects(ctx, url) })
	if err != nil {
		return err
	}
	return try(moved)
}

// plainGitURL holds a URL to characters that Go, git, curl and ssh all read in one way. None of its parts can start
// with a dash, or name a remote helper as "ext::" does.
var plainGitURL = regexp.MustCompile(`^(?:` +
	`https?://(?:[\w.~%:+=-]+@)?(?:\w[\w.-]*|\[[0-9a-fA-F:]+\])(?::\d+)?/|` +
	`ssh://(?:\w[\w.-]*@)?\w[\w.-]*(?::\d+)?/|` +
	`\w[\w.-]*@\w[\w.-]*:/?` +
	`)[\w.~][\w.~%+/-]*$`)

func (g *gitClient) checkURL(url string) error {
	target, err := remote.ParseURL(url)
	if err != nil {
		return err
	}
	if err := g.policy.check(target, "ssh"); err != nil {
		return err
	}
	if !plainGitURL.MatchString(url) || strings.Contains(url, "/../") {
		return errors.New("it is not a plain HTTPS or SSH URL of a git repository, so it is not passed to git")
	}
	return nil
}

// followRedirects returns the URL to which a repository has moved.
func (g *gitClient) followRedirects(ctx context.Context, url string) (string, error) {
	login, target, err := loginInURL(url)
	if err != nil {
		return "", err
	}
	discovery := target.JoinPath("info/refs").String() + "?service=git-upload-pack"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, discovery, nil)
	if err != nil {
		return "", err
	}
	response, err := g.web.client(login).Do(request)
	if err != nil {
		return "", err
	}
	_ = response.Body.Close()
	moved := *response.Request.URL
	folder, ok := strings.CutSuffix(moved.Path, "/info/refs")
	if !ok {
		return "", fmt.Errorf("%s redirects to what is no git repository", target.Host)
	}
	moved.Path = folder
	moved.RawQuery = ""
	if sameOrigin(target, &moved) {
		moved.User = login.user
	}
	return moved.String(), nil
}

// writeTree puts the files of a revision into an empty folder.
func (g *gitClient) writeTree(ctx context.Context, dir string, top revision, withSubmodules bool) error {
	tree, err := newTreeWriter(dir, g.limits)
	if err != nil {
		return err
	}
	defer tree.close()
	queue := []submodule{{path: ".", revision: top}}
	for done := 0; done < len(queue); done++ {
		if done > maxSubmodules {
			return fmt.Errorf("it has more submodules than the limit of %d", maxSubmodules)
		}
		module := queue[done]
		inner, err := g.writeModule(ctx, tree, module, withSubmodules)
		if err != nil && done > 0 {
			return fmt.Errorf("its submodule %q: %w", module.path, err)
		}
		if err != nil {
			return err
		}
		queue = append(queue, inner...)
	}
	tree.addLinks()
	return nil
}

// writeModule adds the files of the repository itself or of one submodule, and returns the submodules in it.
func (g *gitClient) writeModule(
	ctx context.Context, tree *treeWriter, module submodule, withSubmodules bool,
) ([]submodule, error) {
	var inner []submodule
	err := g.withRemote(ctx, module.url, func(ctx context.Context, scratch scratchRepository, url string) error {
		if err := g.fetchCommit(ctx, scratch, url, module.revision); err != nil {
			return err
		}
		unpack := func(archive io.Reader) error { return tree.unpack(archive, module.path) }
		err := scratch.stream(ctx, unpack, "archive", "--format=tar", module.commit)
		if err == nil && withSubmodules {
			inner, err = listSubmodules(ctx, scratch, module)
		}
		return err
	})
	return inner, err
}

var refusedCommitMessage = regexp.MustCompile(`unadvertised object|not our ref|does not support shallow`)

// fetchCommit asks for the one commit. If the server does not hand out commits by name, or the name is
// abbreviated, it takes the ref that leads to the commit, or else the history of all branches and tags.
func (g *gitClient) fetchCommit(ctx context.Context, scratch scratchRepository, url string, wanted revision) error {
	if fullCommit.MatchString(wanted.commit) {
		err := scratch.fetch(ctx, g.limits.gitSize, "--depth=1", "--", url, wanted.commit)
		if err == nil || !refusedCommitMessage.MatchString(err.Error()) {
			return err
		}
	}
	refspecs := []string{"refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"}
	if wanted.refName != "" {
		refspecs = []string{wanted.refName}
	}
	if err := scratch.fetch(ctx, g.limits.gitSize, append([]string{"--", url}, refspecs...)...); err != nil {
		return err
	}
	if _, err := scratch.output(ctx, "cat-file", "-e", wanted.commit+"^{commit}"); err != nil {
		return errors.New("the repository has no such branch, tag or commit")
	}
	return nil
}
