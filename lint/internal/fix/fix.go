// Package fix finds the edits that give pods the tolerations that they lack. It proposes edits, renders with
// them, and keeps those that work and change no pod that was passing. It writes no file.
//
// The edits of many findings are tried in one trial, so that the work grows with their number and not with its square.
package fix

import (
	"context"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/trace"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// A Fix replaces a part of one file.
type Fix struct {
	// File is no link, and lies behind none.
	File string
	// Old is the text at Offset that New replaces.
	Offset   int
	Old, New string
	// Key is the values key that the edit sets, or nil.
	Key *trial.ValuesKey
	// InManifest says that File is a plain manifest.
	InManifest bool
}

// Fixable reports whether a finding may get a fix. The pod must have chosen the tainted nodes itself, and
// nothing about it may be uncertain.
func Fixable(f model.Finding) bool { return f.Tolerations != nil && obstacleIn(f).Kind == NoObstacle }

// A Request asks for the fix of one finding that tolerations would help. The Fixer fills in the answer.
type Request struct {
	Finding trace.Finding
	// Runner and Keys are those of the finding's target.
	Runner *trial.Runner
	Keys   *trial.KeyFinder

	// Fix is an edit that was shown to work, or nil.
	Fix *Fix
	// Obstacle says why there is no fix.
	Obstacle Obstacle
}

// A Fixer finds fixes for the findings of a run. It is not safe for concurrent use.
type Fixer struct {
	// files shows the edits, which are the files that earlier fixes have changed in memory.
	files  *files.FS
	edits  map[string]string
	peers  *peerIndex
	budget *trial.Budget
	parsed *parsedFiles
	// skipsReadOnly says that the edits are to be written.
	skipsReadOnly bool
	// isSpent says that the budget has refused something.
	isSpent bool
}

// New returns a fixer for targets that were rendered with the edits, which map file names to texts. The peers are
// all the targets that an edit could reach, including those of the findings.
func New(fs *files.FS, edits map[string]string, peers []Peer, budget *trial.Budget) *Fixer {
	fs = fs.Edited(edits)
	return &Fixer{files: fs, edits: edits, peers: newPeerIndex(fs, peers), budget: budget, parsed: newParsedFiles(fs)}
}

// Together finds edits that can all be made, and returns the new text of each file under every name that it is read
// by. Where two edits need the same place it makes only one, so call it again on the result.
func (x *Fixer) Together(ctx context.Context, requests []*Request) map[string]string {
	x.skipsReadOnly = true
	return x.newBatch().run(ctx, x.newSearches(requests)).texts
}

// Each finds a fix for each request, as far as the budget goes. The earlier requests are served first. Every fix
// is for the files as they are now, so two of them may conflict.
func (x *Fixer) Each(ctx context.Context, requests []*Request) {
	// The budget pays for a batch whole or not at all, so the batches start small.
	const growth = 4
	pending := x.newSearches(requests)
	for size := firstBatchSize(pending); len(pending) > 0 && !x.isSpent && ctx.Err() == nil; size *= growth {
		size = min(size, len(pending))
		b := x.newBatch()
		b.run(ctx, pending[:size])
		for _, s := range pending {
			b.adoptFix(s)
		}
		pending = slices.DeleteFunc(pending, func(s *search) bool { return s.Fix != nil || s.isOver })
	}
	for _, s := range pending {
		s.Obstacle = Obstacle{Kind: PastBudget}
	}
}

// firstBatchSize counts the first few searches that are in one target, and so share their trials.
func firstBatchSize(searches []*search) int {
	const most = 8
	size := 1
	for size < min(most, len(searches)) && searches[size].Runner == searches[0].Runner {
		size++
	}
	return size
}

// spend takes work from the budget. After the first refusal it refuses everything.
func (x *Fixer) spend(work trial.Work) bool {
	x.isSpent = x.isSpent || !x.budget.Spend(work)
	return !x.isSpent
}
