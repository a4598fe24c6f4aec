package placement

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/model"
)

// A VolumeConflict is some claims of one pod that compete for the same static volumes. Each needs its own.
type VolumeConflict struct {
	Claims []string
	// perReplica is the number of them that each pod has for itself.
	perReplica int
}

// findConflicts finds, for each claim, the other claims whose candidates are all among its own.
func (s *storage) findConflicts(t *model.Template, replicas int, bindings []ClaimBinding) {
	if len(bindings) < 2 || !s.complete && !s.partial {
		return
	}
	var competitors []*ClaimBinding
	for i := range bindings {
		binding := &bindings[i]
		// One claim may be mounted twice, and which of an operator's claims is which is a guess.
		repeated := slices.ContainsFunc(competitors, func(other *ClaimBinding) bool { return other.Name == binding.Name })
		guessed := binding.Path == nil && !claimNamesKnown(t) && len(s.ownClaims(t, replicas, binding.Name)) > 0
		if binding.onlyStaticVolumes() && binding.Unbound == nil && !repeated && !guessed {
			competitors = append(competitors, binding)
		}
	}
	for _, binding := range competitors {
		conflict := conflictOver(binding.Candidates, competitors)
		if len(conflict.Claims) < 2 {
			continue
		}
		binding.Conflict = conflict
		if len(binding.Candidates) < len(conflict.Claims) {
			*binding = s.markUnbound(*binding, &Unbound{Cause: ConflictingClaims})
		}
	}
}

func conflictOver(candidates []CandidateVolume, competitors []*ClaimBinding) *VolumeConflict {
	volumes := sets.New[string]()
	for _, candidate := range candidates {
		volumes.Insert(candidate.Name)
	}
	conflict := &VolumeConflict{}
	for _, competitor := range competitors {
		if slices.ContainsFunc(competitor.Candidates, func(o CandidateVolume) bool { return !volumes.Has(o.Name) }) {
			continue
		}
		conflict.Claims = append(conflict.Claims, competitor.Name)
		if competitor.perReplica {
			conflict.perReplica++
		}
	}
	return conflict
}

// volumesTaken returns how many candidates each pod takes for itself, and how many all pods share.
func (n ClaimBinding) volumesTaken() (each, shared int) {
	switch {
	case n.Conflict != nil:
		return n.Conflict.perReplica, len(n.Conflict.Claims) - n.Conflict.perReplica
	case n.perReplica:
		return 1, 0
	}
	return 0, 1
}

// podsServed returns how many pods the usable candidates are enough for.
func (n ClaimBinding) podsServed(usable func(CandidateVolume) bool) int {
	each, shared := n.volumesTaken()
	return max(0, len(filtered(n.Candidates, usable))-shared) / each
}

// ignoreVolumeConflicts lets each claim have any volume that suits it, whatever the others take.
func (p *Placement) ignoreVolumeConflicts() {
	p.Bindings = slices.Clone(p.Bindings)
	for i := range p.Bindings {
		p.Bindings[i].Conflict = nil
	}
}

// splitByVolume is for pods that share a claim. It replaces each choice of nodes with one choice for each volume
// that the claim may get.
func splitByVolume(choices [][]*nodeBatch, binding ClaimBinding) [][]*nodeBatch {
	var divided [][]*nodeBatch
	for _, batches := range choices {
		seen := sets.New[string]()
		for _, candidate := range binding.Candidates {
			var reached []*nodeBatch
			pattern := make([]byte, len(batches))
			for i, c := range batches {
				if candidate.reaches(c.variant) {
					reached = append(reached, c)
					pattern[i] = 1
				}
			}
			if len(reached) > 0 && !seen.Has(string(pattern)) {
				seen.Insert(string(pattern))
				divided = append(divided, reached)
			}
		}
	}
	return divided
}
