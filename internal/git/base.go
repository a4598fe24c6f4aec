package git

import (
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// A Base is the commit with which the work tree is compared.
type Base struct {
	// Commit and Tree are zero if nothing has been committed yet.
	Commit, Tree Hash
	// LacksHistory says that the clone is too shallow to hold a merge base, so that Commit is the revision itself.
	LacksHistory bool
}

// Base returns the merge base of HEAD and a revision. An error says which command helps.
func (r *Repository) Base(revision string) (Base, error) {
	named, err := r.resolve(revision)
	if errors.Is(err, errNoCommitYet) {
		return Base{}, nil
	}
	if err != nil {
		return Base{}, err
	}
	heads, err := r.heads()
	if err != nil {
		return Base{}, err
	}
	search := baseSearch{repository: r, marks: map[Hash]mark{}}
	common, err := search.run(heads, named)
	switch {
	case err != nil:
		return Base{}, err
	case common != nil:
		return Base{Commit: common.Hash, Tree: common.TreeHash}, nil
	case len(heads) == 0 || r.isShallow():
		return Base{Commit: named.Hash, Tree: named.TreeHash, LacksHistory: len(heads) > 0}, nil
	}
	return Base{}, errors.New("it has no commit in common with HEAD; `git log --oneline --graph --all` shows the history")
}

// heads returns the commits that the work tree builds on: HEAD, and during a merge the commit that is merged in.
func (r *Repository) heads() ([]*object.Commit, error) {
	var heads []*object.Commit
	for _, name := range []string{"HEAD", "MERGE_HEAD"} {
		hash, found := r.readRef(name)
		if !found {
			continue
		}
		commit, err := r.commit(hash)
		if errors.Is(err, plumbing.ErrObjectNotFound) {
			err = damaged(err)
		}
		if err != nil {
			return nil, err
		}
		heads = append(heads, commit)
	}
	return heads, nil
}

// Head returns the commit that is checked out, or zero.
func (r *Repository) Head() Hash {
	hash, _ := r.readRef("HEAD")
	return hash
}

// A mark says from where a commit has been reached.
type mark uint8

const (
	fromHead mark = 1 << iota
	fromRevision
	// fromCommon marks the ancestors of a common ancestor, which cannot be the best one.
	fromCommon
)

// A baseSearch walks back from both sides, the newest commit first, and stops soon after they have met.
type baseSearch struct {
	repository *Repository
	marks      map[Hash]mark
	// queue is sorted by time, with the newest commit last.
	queue []*object.Commit
}

// run returns nil if the history at hand holds no common ancestor.
func (s *baseSearch) run(heads []*object.Commit, revision *object.Commit) (*object.Commit, error) {
	for _, head := range heads {
		s.reach(head, fromHead)
	}
	s.reach(revision, fromRevision)
	var common []*object.Commit
	for s.mayFindBetter(common) {
		commit := s.queue[len(s.queue)-1]
		s.queue = s.queue[:len(s.queue)-1]
		marks := s.marks[commit.Hash]
		if marks == fromHead|fromRevision {
			common = append(common, commit)
			marks |= fromCommon
		}
		if err := s.reachParents(commit, marks); err != nil {
			return nil, err
		}
	}
	if index := slices.IndexFunc(common, s.isCandidate); index >= 0 {
		return common[index], nil
	}
	return nil, nil
}

func (s *baseSearch) isCandidate(commit *object.Commit) bool {
	return s.marks[commit.Hash]&fromCommon == 0
}

// mayFindBetter reports whether to go on. Commits that were made in the same second come in any order, so one
// common ancestor may yet turn out to be an ancestor of another.
func (s *baseSearch) mayFindBetter(common []*object.Commit) bool {
	if slices.ContainsFunc(s.queue, s.isCandidate) {
		return true
	}
	if len(s.queue) == 0 || len(common) < 2 {
		return false
	}
	next := s.queue[len(s.queue)-1]
	return slices.ContainsFunc(common, func(c *object.Commit) bool { return compareTimes(next, c) >= 0 })
}

func (s *baseSearch) reachParents(commit *object.Commit, marks mark) error {
	for _, hash := range commit.ParentHashes {
		if s.marks[hash]&marks == marks {
			continue
		}
		parent, err := s.repository.commit(hash)
		switch {
		case err == nil:
			s.reach(parent, marks)
		case !errors.Is(err, plumbing.ErrObjectNotFound):
			return err
		case !s.repository.isShallow():
			return damaged(err)
		}
	}
	return nil
}

func (s *baseSearch) reach(commit *object.Commit, marks mark) {
	s.marks[commit.Hash] |= marks
	at, _ := slices.BinarySearchFunc(s.queue, commit, compareTimes)
	s.queue = slices.Insert(s.queue, at, commit)
}

func compareTimes(a, b *object.Commit) int { return a.Committer.When.Compare(b.Committer.When) }
