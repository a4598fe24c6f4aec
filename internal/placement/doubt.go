package placement

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
)

// A doubt is something known to be missing, with the most that it could do for the pod.
type doubt struct {
	text string
	// relax changes a copy of the placement, which shares its lists and maps with the original.
	relax func(*Placement)
}

// leniency holds the hopeful readings that cannot be written into the pod.
type leniency struct {
	// devices lets a node have any resource that no entry states.
	devices bool
	// spread stops it from limiting replicas. Another selector or toleration changes which domains count.
	spread bool
	// replicas leaves them uncounted.
	replicas bool
}

// weighDoubts decides whether a failure is a proof, by judging again with every doubt in the pod's favour.
func (p *Placement) weighDoubts() *Placement {
	p.Uncertainties = p.sweepingDoubts()
	if len(p.Uncertainties) > 0 {
		return p
	}
	doubts := p.doubts()
	if len(doubts) == 0 {
		return p
	}
	hopeful := p.relaxed(doubts...)
	if hopeful.FailsAt == p.FailsAt {
		return hopeful
	}
	decisive := filtered(doubts, func(d doubt) bool { return p.relaxed(d).FailsAt != p.FailsAt })
	if len(decisive) == 0 {
		decisive = doubts
	}
	for _, d := range decisive {
		if !slices.Contains(p.Uncertainties, d.text) {
			p.Uncertainties = append(p.Uncertainties, d.text)
		}
	}
	if hopeful.FailsAt == None {
		return p
	}
	hopeful.AsWritten = p
	return hopeful
}

// sweepingDoubts are those under which nothing at all is proved.
func (p *Placement) sweepingDoubts() []string {
	doubts := slices.Clip(p.Template.Uncertainties)
	if name := p.Template.Spec.SchedulerName; name != "" && name != corev1.DefaultSchedulerName && p.Pod.NodeName == "" {
		doubts = append(doubts, fmt.Sprintf("the pod is placed by %s, which may judge otherwise than the default scheduler", name))
	}
	return doubts
}

func (p *Placement) relaxed(doubts ...doubt) *Placement {
	hopeful := &Placement{Cluster: p.Cluster, Template: p.Template, Pod: new(*p.Pod), Bindings: p.Bindings, scope: p.scope}
	hopeful.Pod.Affinity = p.Pod.Affinity.DeepCopy()
	hopeful.Pod.NodeSelector = maps.Clone(p.Pod.NodeSelector)
	hopeful.Pod.Tolerations = slices.Clone(p.Pod.Tolerations)
	hopeful.Pod.Spread = slices.Clone(p.Pod.Spread)
	for _, d := range doubts {
		d.relax(hopeful)
	}
	hopeful.judge()
	return hopeful
}

func (p *Placement) doubts() []doubt {
	var doubts []doubt
	for _, placeholder := range p.Template.Placeholders {
		text := fmt.Sprintf("%s holds %s, which is filled in later", placeholder.Path, placeholder.At.Str())
		doubts = append(doubts, doubt{text, func(h *Placement) { h.relaxField(placeholder.Path) }})
	}
	if p.Template.ReplicasUnfilled() {
		text := fmt.Sprintf("the number of replicas is %s, which is filled in later", p.Template.ReplicasAt.Str())
		doubts = append(doubts, doubt{text, func(h *Placement) { h.lenient.replicas = true }})
	}
	for _, chance := range p.Pod.PossibleChanges {
		doubts = append(doubts, doubt{chance.Why, func(h *Placement) { h.take(chance) }})
	}
	if name := p.Pod.UndeclaredRuntimeClass; name != "" && p.Template.Controller != model.DaemonSet {
		doubts = append(doubts, doubt{"RuntimeClass " + name + " is not declared, and may add tolerations and a selector", (*Placement).tolerateAll})
	}
	if gates := p.Template.Spec.SchedulingGates; len(gates) > 0 && p.Template.Controller != model.DaemonSet {
		doubts = append(doubts, doubt{"whatever lifts the scheduling gate " + gates[0].Name + " may add tolerations", (*Placement).tolerateAll})
	}
	for _, request := range p.Pod.Requests {
		if slices.ContainsFunc(p.Groups, func(g Group) bool { return p.Cluster.unstated(g.kind, request.Name) }) {
			text := fmt.Sprintf("no entry of the inventory states %s, so it may just have been left out", request.Name)
			doubts = append(doubts, doubt{text, func(h *Placement) { h.lenient.devices = true }})
		}
	}
	return append(doubts, p.storageDoubts()...)
}

func (p *Placement) storageDoubts() []doubt {
	var doubts []doubt
	if !p.scope.storage.complete && slices.ContainsFunc(p.Bindings, func(n ClaimBinding) bool { return n.VolumeConflict != nil }) {
		doubts = append(doubts, doubt{incompleteStorage, (*Placement).endContests})
	}
	for _, need := range p.Bindings {
		if need.doubt != "" {
			doubts = append(doubts, doubt{need.doubt, func(h *Placement) {
				h.Bindings = filtered(h.Bindings, func(other ClaimBinding) bool { return other.Name != need.Name })
			}})
		}
	}
	return doubts
}

// take gives the pod the best of both outcomes of a chance.
func (p *Placement) take(chance admission.PossibleChange) {
	p.lenient.spread = true
	p.Pod.Tolerations = append(p.Pod.Tolerations, chance.Tolerations...)
	for _, key := range chance.SelectorKeys {
		delete(p.Pod.NodeSelector, key)
	}
}

func (p *Placement) tolerateAll() {
	p.lenient.spread = true
	p.Pod.Tolerations = append(p.Pod.Tolerations, corev1.Toleration{Operator: corev1.TolerationOpExists})
}

func (p *Placement) dropRequests(test func(admission.Amount) bool) {
	p.Pod.Requests = slices.DeleteFunc(slices.Clone(p.Pod.Requests), test)
}
