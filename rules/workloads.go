package rules

import (
	"sync"

	"github.com/schedlint/schedlint/internal/affinity"
	"github.com/schedlint/schedlint/internal/capacity"
	"github.com/schedlint/schedlint/internal/catalog"
	"github.com/schedlint/schedlint/internal/placement"
)

// workloads holds indexes over the templates that are checked together. Each index is built when a rule first
// asks for it, and then serves all passes, so that no rule has to compare every pair of templates.
type workloads struct {
	// daemonSets lists the schedulable DaemonSets, and running all workloads that get pods. Both are sorted by name.
	daemonSets func() []capacity.DaemonSet
	running    func() []*placement.Placement
	// byNamespace leaves out the Pods and ReplicaSets that a controller owns.
	byNamespace func() map[string][]*placement.Placement
	// byClaim holds the running workloads by the declared claims that their pods share.
	byClaim func() map[catalog.Ref][]*placement.Placement
	// shortages has the workloads that do not fit beside the others.
	shortages func() capacity.Shortages
	quotas    *capacity.Quotas

	affinities     func() *affinity.Affinities
	antiAffinities func() *affinity.AntiAffinities
	// overHostPorts and overDomains have the workloads that exclude each other from more nodes than there are.
	overHostPorts, overDomains func() *capacity.Contentions
}

func newWorkloads(placements []*placement.Placement, declared catalog.View) *workloads {
	w := &workloads{}
	lacksClass := func(p *placement.Placement) bool {
		absent := priorityClassAbsence(p, declared)
		return absent != nil && absent.uncertainty == ""
	}
	isRefused := func(p *placement.Placement) bool {
		excess := w.quotas.Alone(p)
		// An unstated amount may yet get a default.
		exceedsQuota := excess != nil && excess.Unstated == nil && excess.PodsThatFit == 0
		surelyExceedsQuota := exceedsQuota && len(quotaUncertainties(p)) == 0
		return len(p.Template.Uncertainties) == 0 && (lacksClass(p) || surelyExceedsQuota)
	}
	w.daemonSets = sync.OnceValue(func() []capacity.DaemonSet { return capacity.DaemonSets(placements) })
	w.running = sync.OnceValue(func() []*placement.Placement { return capacity.Running(placements) })
	w.byNamespace = sync.OnceValue(func() map[string][]*placement.Placement { return groupByNamespace(placements) })
	w.byClaim = sync.OnceValue(func() map[catalog.Ref][]*placement.Placement { return groupByClaim(w.running()) })
	w.shortages = sync.OnceValue(func() capacity.Shortages {
		return capacity.FindShortages(placements, w.daemonSets())
	})
	w.quotas = capacity.NewQuotas(w.byNamespace, lacksClass)
	w.affinities = sync.OnceValue(func() *affinity.Affinities {
		return affinity.FindAffinities(placements, declared, isRefused)
	})
	w.antiAffinities = sync.OnceValue(func() *affinity.AntiAffinities {
		return affinity.FindAntiAffinities(placements, w.running, declared)
	})
	w.overHostPorts = sync.OnceValue(func() *capacity.Contentions {
		return capacity.FindContentions(w.running(), capacity.NewHostPorts(w.running()).Exclusions)
	})
	w.overDomains = sync.OnceValue(func() *capacity.Contentions {
		return capacity.FindContentions(w.antiAffinities().Workloads(), w.antiAffinities().Exclusions)
	})
	return w
}

func groupByNamespace(placements []*placement.Placement) map[string][]*placement.Placement {
	groups := map[string][]*placement.Placement{}
	for _, p := range placements {
		if !p.HasOwner() {
			namespace := p.Template.Object.Namespace
			groups[namespace] = append(groups[namespace], p)
		}
	}
	return groups
}

func groupByClaim(placements []*placement.Placement) map[catalog.Ref][]*placement.Placement {
	groups := map[catalog.Ref][]*placement.Placement{}
	for _, p := range placements {
		for _, binding := range p.SharedClaims() {
			ref := claimRef(p, binding)
			groups[ref] = append(groups[ref], p)
		}
	}
	return groups
}

func claimRef(p *placement.Placement, binding placement.ClaimBinding) catalog.Ref {
	return catalog.Ref{Kind: claimKind, Namespace: p.Template.Object.Namespace, Name: binding.Name}
}
