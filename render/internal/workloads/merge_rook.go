package workloads

import (
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// mergeCephDaemon adds the tolerations of placement.all to a daemon's own. The other fields of placement.all apply
// only if the daemon lacks them, which the table already says.
func mergeCephDaemon(b *templateBuilder) []*templateBuilder {
	if shared := b.fallbackBlock().child(tolerations); b.spec.get(tolerations) != shared.value {
		b.spec.join(tolerations, shared)
	}
	return []*templateBuilder{b}
}

// mergeCephMonitors does what mergeCephDaemon does, and counts the monitors. Monitors on the host's network never
// share a node. The arbiter of a stretch cluster is not counted if it has a placement of its own.
func mergeCephMonitors(b *templateBuilder) []*templateBuilder {
	const defaultCount = 3
	spec := b.root().Get("spec")
	if spec.Get("mon", "count").IsNull() {
		b.template.Replicas = defaultCount
	}
	network := spec.Get("network")
	onHostNetwork := network.Get("provider").Str() == "host" || network.Get("hostNetwork").IsTrue()
	if onHostNetwork && spec.Get("mon", "allowMultiplePerNode").IsTrue() {
		b.requireAntiAffinity(nil, network.Pos, "leave the host's network")
	} else if onHostNetwork && b.template.Separation != nil {
		b.template.Separation.Undo += " and leave the host's network"
	}
	if !spec.Get("mon", "stretchCluster").IsEmpty() && !spec.Get("placement", "arbiter").IsEmpty() {
		b.template.Replicas = max(b.template.Replicas-1, 0)
	}
	return mergeCephDaemon(b)
}

// mergeCephOSD does what mergeCephDaemon does, and also requires the node affinity of placement.all, unless
// onlyApplyOSDPlacement is set. Rook combines the first term of each affinity. It keeps the OSD's other terms, and
// drops the other terms of placement.all.
func mergeCephOSD(b *templateBuilder) []*templateBuilder {
	storage := b.root().Get("spec", "storage")
	// The layout for OSDs on the hosts' disks has no `at`, unlike the layout for device sets.
	usesHostDisks := len(b.scope.base.path) == 0
	namesHosts := storage.Get("useAllNodes").IsTrue() || !storage.Get("nodes").IsEmpty()
	if usesHostDisks && !namesHosts {
		return nil
	}
	if storage.Get("onlyApplyOSDPlacement").IsTrue() {
		for _, field := range slices.Concat(affinityFields, []string{tolerations, spread}) {
			if b.root().At(b.location.pathOf(field)).IsNull() {
				b.spec.remove(field)
			}
		}
		return []*templateBuilder{b}
	}
	shared := b.fallbackBlock().child(nodeAffinity).value
	sharedTerms := shared.Get(required, nodeSelectorTerms).Items()
	terms := slices.Clone(b.spec.nodeTerms())
	switch {
	case b.spec.get(nodeAffinity) == shared || len(sharedTerms) == 0:
	case len(terms) == 0:
		b.spec.setNodeTerms(sharedTerms)
	default:
		b.spec.setNodeTerms(append([]*yamldoc.Node{bothTerms(terms[0], sharedTerms[0])}, terms[1:]...))
	}
	return mergeCephDaemon(b)
}
