package fix

import (
	"context"
	"slices"
)

// A batch collects edits that have been shown to work together.
type batch struct {
	*Fixer
	accepted []*proposal
	// taken holds the slots of the accepted edits.
	taken map[slot]bool
	// result is what the last trial of the accepted edits showed.
	result result
}

// A candidate is a proposal with all the searches that made it.
type candidate struct {
	*proposal
	searches []*search
}

func (c *candidate) reject(obstacle Obstacle) {
	obstacle.File = c.fix.File
	for _, s := range c.searches {
		s.reject(obstacle)
	}
}

func (x *Fixer) newBatch() *batch { return &batch{Fixer: x, taken: map[slot]bool{}} }

// run tries the searches' proposals until each has a fix, has no proposal left, or needs a slot that is taken.
func (b *batch) run(ctx context.Context, searches []*search) result {
	b.findKeys(searches)
	for !b.isSpent && ctx.Err() == nil {
		candidates := b.nextCandidates(searches)
		if len(candidates) == 0 {
			break
		}
		b.try(ctx, candidates)
	}
	return b.result
}

// nextCandidates takes the next proposal of each search. Of different proposals for one slot it takes the first.
func (b *batch) nextCandidates(searches []*search) []*candidate {
	var candidates []*candidate
	bySlot := map[slot]*candidate{}
	for _, s := range searches {
		if b.result.mended[s.pod()] || !b.advance(s) {
			continue
		}
		id := s.current.id()
		switch other := bySlot[id.slot]; {
		case b.taken[id.slot]:
		case other == nil:
			bySlot[id.slot] = &candidate{proposal: s.current, searches: []*search{s}}
			candidates = append(candidates, bySlot[id.slot])
		case other.fix.New == id.text:
			other.searches = append(other.searches, s)
		}
	}
	return candidates
}

// try renders with the candidates on top of the accepted edits. It drops candidates until the rest do no harm and
// all help, and accepts those. It always accepts or rejects at least one, unless the budget is spent.
func (b *batch) try(ctx context.Context, candidates []*candidate) {
	for len(candidates) > 0 && ctx.Err() == nil {
		proposals := slices.Clone(b.accepted)
		for _, c := range candidates {
			proposals = append(proposals, c.proposal)
		}
		shown, ok := b.verify(proposals, repairsOf(candidates), b.result)
		if !ok {
			return
		}
		count := len(candidates)
		if len(shown.harms) > 0 {
			candidates = b.withoutHarmful(candidates, shown.harms)
		} else {
			candidates = withoutUseless(candidates, shown)
		}
		if len(candidates) == count {
			b.accept(candidates, shown)
			return
		}
	}
}

// withoutHarmful rejects each candidate that alone can have done a harm. Where several can have, it puts off the
// later half of them, which their searches will propose again.
func (b *batch) withoutHarmful(candidates []*candidate, harms []Obstacle) []*candidate {
	dropped := map[*candidate]bool{}
	for _, harm := range harms {
		suspects := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool {
			return !b.mayReach(c.proposal, harm.Peer)
		})
		if len(suspects) == 0 {
			suspects = candidates
		}
		if len(suspects) == 1 {
			suspects[0].reject(harm)
			dropped[suspects[0]] = true
		}
		for _, c := range suspects[(len(suspects)+1)/2:] {
			dropped[c] = true
		}
	}
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return dropped[c] })
}

func (b *batch) mayReach(p *proposal, peer *Peer) bool {
	if peer == nil || !b.peers.reads(peer, p.fix.File) {
		return false
	}
	return p.release.File == nil || peer.Target.Release == nil || peer.Target.Release.Pos == p.release
}

// withoutUseless rejects the candidates that mend none of their pods.
func withoutUseless(candidates []*candidate, shown result) []*candidate {
	return slices.DeleteFunc(candidates, func(c *candidate) bool {
		if slices.ContainsFunc(c.searches, func(s *search) bool { return shown.mended[s.pod()] }) {
			return false
		}
		for _, s := range c.searches {
			s.reject(shown.obstacleFor(s))
		}
		return true
	})
}

func (b *batch) accept(candidates []*candidate, shown result) {
	b.result = shown
	for _, c := range candidates {
		b.accepted = append(b.accepted, c.proposal)
		b.taken[c.id().slot] = true
		for _, s := range c.searches {
			if shown.mended[s.pod()] {
				s.Fix = &c.fix
				s.Obstacle = Obstacle{}
			} else {
				s.reject(shown.obstacleFor(s))
			}
		}
	}
}

// adoptFix gives a search the fix of another finding, if that is the edit that has mended its pod too.
func (b *batch) adoptFix(s *search) {
	if s.Fix != nil || !b.result.mended[s.pod()] {
		return
	}
	peer := b.peers.byTarget[s.Runner.Target]
	read := slices.DeleteFunc(slices.Clone(b.accepted), func(p *proposal) bool { return !b.peers.reads(peer, p.fix.File) })
	if len(read) == 1 {
		s.Fix = &read[0].fix
		s.Obstacle = Obstacle{}
	}
}
