package git

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

var (
	// revisionForm splits a revision into its name and the steps from there, such as ~2 or ^.
	revisionForm = regexp.MustCompile(`^([^~^:{\s]+)((?:\^\{(?:commit)?\}|[~^]\d*)*)$`)
	stepForm     = regexp.MustCompile(`\^\{\w*\}|[~^]\d*`)
	hashForm     = regexp.MustCompile(`^[0-9a-fA-F]{4,40}$`)
	// plainWord matches what a shell takes as it is, so that it may stand in a command that is suggested.
	plainWord = regexp.MustCompile(`^\w[\w./-]*$`)
)

const hashDigits = 40

// refPatterns are the places where git looks for a name, in its order. The last is for CI, whose checkouts have
// the target branch only as origin's.
var refPatterns = []string{
	"%s", "refs/%s", "refs/tags/%s", "refs/heads/%s", "refs/remotes/%s", "refs/remotes/%s/HEAD",
	"refs/remotes/origin/%s",
}

// errNoCommitYet says that a revision is the branch that is checked out, and that nothing is committed on it.
var errNoCommitYet = errors.New("there is no commit yet")

// resolve finds the commit that a branch, tag or hash names, with any steps of ~ and ^ after it.
func (r *Repository) resolve(revision string) (*object.Commit, error) {
	parts := revisionForm.FindStringSubmatch(revision)
	if parts == nil || strings.Contains(revision, "..") {
		return nil, errors.New("this is no branch, tag or hash, with or without ~N and ^N; " +
			"for another form, pass what `git rev-parse` prints for it")
	}
	name := parts[1]
	if name == "@" {
		name = "HEAD"
	}
	hash, err := r.lookUp(name)
	if errors.Is(err, errNoCommitYet) && parts[2] != "" {
		return nil, errors.New("there is no commit yet, and so none before it; use HEAD")
	}
	if err != nil {
		return nil, err
	}
	commit, err := r.commit(hash)
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil, notFound(name)
	}
	for _, step := range stepForm.FindAllString(parts[2], -1) {
		if err == nil {
			commit, err = r.takeStep(commit, step)
		}
	}
	return commit, err
}

// lookUp prefers a branch or tag to an abbreviated hash, as git does.
func (r *Repository) lookUp(name string) (Hash, error) {
	isHash := hashForm.MatchString(name)
	if isHash && len(name) == hashDigits {
		return plumbing.NewHash(name), nil
	}
	for _, pattern := range refPatterns {
		if hash, found := r.readRef(fmt.Sprintf(pattern, name)); found {
			return hash, nil
		}
	}
	if head, err := r.refs.Ref(plumbing.HEAD); err == nil && (name == "HEAD" || name == head.Target().Short()) {
		return Hash{}, errNoCommitYet
	}
	if isHash {
		return r.expand(name)
	}
	return Hash{}, notFound(name)
}

func (r *Repository) readRef(name string) (Hash, bool) {
	const maxSymbolicRefs = 5
	for range maxSymbolicRefs {
		ref, err := r.refs.Ref(plumbing.ReferenceName(name))
		if err != nil {
			break
		}
		if ref.Type() == plumbing.HashReference {
			return ref.Hash(), !ref.Hash().IsZero()
		}
		name = ref.Target().String()
	}
	return Hash{}, false
}

// expand finds the one commit that an abbreviated hash stands for.
func (r *Repository) expand(prefix string) (Hash, error) {
	hashes, err := r.objects.withPrefix(strings.ToLower(prefix))
	if err != nil {
		return Hash{}, damaged(err)
	}
	var commits []Hash
	for _, hash := range hashes {
		if _, err := r.commit(hash); err == nil {
			commits = append(commits, hash)
		}
	}
	switch len(commits) {
	case 0:
		return Hash{}, notFound(prefix)
	case 1:
		return commits[0], nil
	}
	return Hash{}, fmt.Errorf("the hashes of %d commits start so; give more digits", len(commits))
}

func notFound(name string) error {
	switch branch := strings.TrimPrefix(name, "origin/"); {
	case hashForm.MatchString(name) && len(name) == hashDigits:
		return fmt.Errorf("the repository does not have this commit; run `git fetch origin %s`", name)
	case hashForm.MatchString(name) || !plainWord.MatchString(branch):
		return errors.New("the repository has no such branch, tag or commit; `git log --all --oneline` lists them")
	default:
		return fmt.Errorf("the repository has no such branch, tag or commit; if it is a branch of origin, "+
			"run `git fetch origin %[1]s:refs/remotes/origin/%[1]s`", branch)
	}
}

func damaged(err error) error {
	return fmt.Errorf("the git repository cannot be read: %w; `git fsck` says more", err)
}

// commit reads a commit, or the commit that a tag leads to. It returns plumbing.ErrObjectNotFound as it is.
func (r *Repository) commit(hash Hash) (*object.Commit, error) {
	encoded, err := r.objects.get(hash)
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil, err
	}
	if err != nil {
		return nil, damaged(err)
	}
	switch encoded.Type() {
	case plumbing.TagObject:
		var tag object.Tag
		if err := tag.Decode(encoded); err != nil {
			return nil, damaged(err)
		}
		return r.commit(tag.Target)
	case plumbing.CommitObject:
		var commit object.Commit
		if err := commit.Decode(encoded); err != nil {
			return nil, damaged(err)
		}
		return &commit, nil
	}
	return nil, fmt.Errorf("%s is a %s, not a commit; `git log --oneline` lists the commits", Short(hash), encoded.Type())
}

// takeStep follows ~N to the Nth ancestor, or ^N to the Nth parent.
func (r *Repository) takeStep(commit *object.Commit, step string) (*object.Commit, error) {
	if strings.HasPrefix(step, "^{") {
		return commit, nil
	}
	number, err := strconv.Atoi(cmp.Or(step[1:], "1"))
	if err != nil {
		return nil, fmt.Errorf("%s is too far", step)
	}
	if step[0] == '^' && number > 0 {
		return r.parent(commit, number)
	}
	for ; number > 0 && err == nil; number-- {
		commit, err = r.parent(commit, 1)
	}
	return commit, err
}

// parent counts from 1.
func (r *Repository) parent(commit *object.Commit, number int) (*object.Commit, error) {
	if number > len(commit.ParentHashes) {
		return nil, fmt.Errorf("the commit %s has no such parent; `git log --oneline --graph` shows the history",
			Short(commit.Hash))
	}
	parent, err := r.commit(commit.ParentHashes[number-1])
	if !errors.Is(err, plumbing.ErrObjectNotFound) {
		return parent, err
	}
	if r.isShallow() {
		return nil, fmt.Errorf("this shallow clone ends at %s; run `git fetch --deepen=50`, "+
			"or raise fetch-depth in actions/checkout", Short(commit.Hash))
	}
	return nil, damaged(err)
}
