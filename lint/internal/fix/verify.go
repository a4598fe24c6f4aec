package fix

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// A result is what a trial has shown about some edits. Its templates are those from before the edits.
type result struct {
	// texts holds the edited files.
	texts map[string]string
	// changed holds the templates that have gained a toleration, and mended those of them that have no error left.
	changed, mended map[*model.Template]bool
	// repaired are the tolerations that the edits replace.
	repaired []corev1.Toleration
	// harms holds at most one obstacle for each peer.
	harms []Obstacle
}

// obstacleFor says why the search's proposal has not mended its pod.
func (r result) obstacleFor(s *search) Obstacle {
	if r.changed[s.pod()] {
		return Obstacle{Kind: StillFails, File: s.current.fix.File}
	}
	return Obstacle{Kind: NoEffect, File: s.current.fix.File}
}

// repairsOf lists the tolerations that the candidates replace.
func repairsOf(candidates []*candidate) []corev1.Toleration {
	var repaired []corev1.Toleration
	for _, c := range candidates {
		for _, s := range c.searches {
			for i := range s.Finding.Tolerations.Repair {
				if old := s.pod().Spec.Tolerations[i]; indexOf(repaired, old) < 0 {
					repaired = append(repaired, old)
				}
			}
		}
	}
	return repaired
}

// verify renders every peer that reads an edited file. Earlier is the result for those of the proposals that have
// been accepted. It reports false if the budget does not pay for all the renders.
func (x *Fixer) verify(proposals []*proposal, repaired []corev1.Toleration, earlier result) (result, bool) {
	shown := result{
		changed: map[*model.Template]bool{}, mended: map[*model.Template]bool{},
		repaired: slices.Concat(earlier.repaired, repaired),
	}
	peers := x.peers.reachedBy(proposals)
	var work trial.Work
	for _, peer := range peers {
		work += trial.WorkOf(x.files, peer.Target)
	}
	if !x.spend(work) {
		return shown, false
	}
	var err error
	shown.texts, err = x.combine(proposals)
	if err != nil {
		shown.harms = []Obstacle{{Kind: CannotEdit, Err: err}}
		return shown, true
	}
	changes := model.Trial{Texts: map[string]string{}}
	maps.Copy(changes.Texts, x.edits)
	maps.Copy(changes.Texts, shown.texts)
	effects := parallel.Map(peers, func(peer *Peer) effect { return effectOn(peer, changes, shown.repaired) })
	for i, e := range effects {
		for _, pod := range peers[i].Target.AllTemplates() {
			passes, isChanged := e.passes[pod]
			shown.changed[pod] = isChanged
			shown.mended[pod] = passes
			if earlier.mended[pod] && !passes && e.harm.Kind == NoObstacle {
				e.harm = Obstacle{Kind: ChangesMore, Peer: peers[i]}
			}
		}
		if e.harm.Kind != NoObstacle {
			shown.harms = append(shown.harms, e.harm)
		}
	}
	return shown, true
}

// An effect is what some edits do to one peer.
type effect struct {
	// passes has a key for each template that they change, and says whether it then has no error.
	passes map[*model.Template]bool
	harm   Obstacle
}

func effectOn(peer *Peer, changes model.Trial, repaired []corev1.Toleration) effect {
	rendered := trial.RenderWith(peer.Target, changes)
	if rendered == nil || rendered.ObjectCount != peer.Target.ObjectCount {
		return effect{harm: Obstacle{Kind: ChangesMore, Peer: peer}}
	}
	e := effect{passes: map[*model.Template]bool{}}
	var changed []*model.Template
	originalOf := map[*model.Template]*model.Template{}
	all := rendered.AllTemplates()
	for i, before := range peer.Target.AllTemplates() {
		after := all[i]
		switch {
		case before == after, reflect.DeepEqual(before.Spec, after.Spec):
			continue
		case !peer.LackedToleration(i):
			return effect{harm: Obstacle{Kind: ReachesPassingPod, Peer: peer, Pod: before}}
		case !onlyGainsTolerations(before, after, repaired):
			return effect{harm: Obstacle{Kind: ChangesMore, Peer: peer}}
		}
		changed = append(changed, after)
		originalOf[after] = before
		e.passes[before] = true
	}
	for _, f := range peer.Check(rendered, changed) {
		if f.IsError() {
			e.passes[originalOf[f.Template]] = false
		}
	}
	return e
}

// onlyGainsTolerations reports whether a template has kept its tolerations, except for the repaired ones, has
// gained none twice, and is the same in everything else.
func onlyGainsTolerations(before, after *model.Template, repaired []corev1.Toleration) bool {
	for _, old := range before.Spec.Tolerations {
		if indexOf(after.Spec.Tolerations, old) < 0 && indexOf(repaired, old) < 0 {
			return false
		}
	}
	for i, toleration := range after.Spec.Tolerations {
		if indexOf(after.Spec.Tolerations, toleration) < i && indexOf(before.Spec.Tolerations, toleration) < 0 {
			return false
		}
	}
	if before.Replicas != after.Replicas || len(after.Mismatches) > len(before.Mismatches) {
		return false
	}
	rest := after.Spec
	rest.Tolerations = before.Spec.Tolerations
	return reflect.DeepEqual(before.Spec, rest)
}
