package placement

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/model"
)

// A VolumeConflict is some claims of one pod that must each get another of the same static volumes.
type VolumeConflict struct {
	Claims []string
	// perReplica is the number of them that each pod has for itself.
	perReplica int
}

// findContests gives each need the claims that can get no volume but those that it could get too.
func (s *storage) findContests(t *model.Template, needs []ClaimBinding) {
	if len(needs) < 2 || !s.complete && !s.partial {
		return
	}
	var rivals []*ClaimBinding
	for i := range needs {
		need := &needs[i]
		// One claim may be mounted twice, and which of an operator's claims is which is a guess.
		repeated := slices.ContainsFunc(rivals, func(other *ClaimBinding) bool { return other.Name == need.Name })
		guessed := need.Path == nil && !namesAreSure(t) && len(s.ownClaims(t, need.Name)) > 0
		if need.static() && need.Unbound == nil && !repeated && !guessed {
			rivals = append(rivals, need)
		}
	}
	for _, need := range rivals {
		contest := contestFor(need.Candidates, rivals)
		if len(contest.Claims) < 2 {
			continue
		}
		need.VolumeConflict = contest
		if len(need.Candidates) < len(contest.Claims) {
			*need = s.unbound(*need, &Unbound{Cause: ConflictingClaims})
		}
	}
}

func contestFor(offers []CandidateVolume, rivals []*ClaimBinding) *VolumeConflict {
	volumes := sets.New[string]()
	for _, offer := range offers {
		volumes.Insert(offer.Name)
	}
	contest := &VolumeConflict{}
	for _, rival := range rivals {
		if slices.ContainsFunc(rival.Candidates, func(o CandidateVolume) bool { return !volumes.Has(o.Name) }) {
			continue
		}
		contest.Claims = append(contest.Claims, rival.Name)
		if rival.perReplica {
			contest.perReplica++
		}
	}
	return contest
}

// volumesTaken returns how many of the offers each pod takes, and how many all pods take between them.
func (n ClaimBinding) volumesTaken() (each, shared int) {
	switch {
	case n.VolumeConflict != nil:
		return n.VolumeConflict.perReplica, len(n.VolumeConflict.Claims) - n.VolumeConflict.perReplica
	case n.perReplica:
		return 1, 0
	}
	return 0, 1
}

// podsServed returns how many pods can have their own volumes of the offers that pass a test.
func (n ClaimBinding) podsServed(usable func(CandidateVolume) bool) int {
	each, shared := n.volumesTaken()
	return max(0, len(filtered(n.Candidates, usable))-shared) / each
}

// endContests lets each claim have any volume that suits it, whatever the others take.
func (p *Placement) endContests() {
	p.Bindings = slices.Clone(p.Bindings)
	for i := range p.Bindings {
		p.Bindings[i].VolumeConflict = nil
	}
}

// aroundVolumes divides each choice of cells by the volume that a claim gets, for pods that share the claim.
func aroundVolumes(choices [][]*cell, need ClaimBinding) [][]*cell {
	var divided [][]*cell
	for _, cells := range choices {
		seen := sets.New[string]()
		for _, offer := range need.Candidates {
			var reached []*cell
			pattern := make([]byte, len(cells))
			for i, c := range cells {
				if offer.reaches(c.variant) {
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
