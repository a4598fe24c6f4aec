package workloads

import (
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// mergeCephDaemon joins a daemon's tolerations with those of placement.all, whose other fields it
// only falls back on.
func mergeCephDaemon(d *draft) []*draft {
	if shared := d.fallbackBlock().child(tolerations); d.get(tolerations) != shared.value {
		d.join(tolerations, shared)
	}
	return []*draft{d}
}

// mergeCephMonitors also counts the monitors. They never share a node on the host's network, and the
// arbiter of a stretch cluster is not one of them if it has a placement of its own.
func mergeCephMonitors(d *draft) []*draft {
	const defaultCount = 3
	spec := d.scope.root.value.Get("spec")
	if spec.Get("mon", "count").IsNull() {
		d.Replicas = defaultCount
	}
	network := spec.Get("network")
	onHostNetwork := network.Get("provider").Str() == "host" || network.Get("hostNetwork").IsTrue()
	if onHostNetwork && spec.Get("mon", "allowMultiplePerNode").IsTrue() {
		d.keepApart(nil, network.Pos, "leave the host's network")
	} else if onHostNetwork && d.Separation != nil {
		d.Separation.Undo += " and leave the host's network"
	}
	if !spec.Get("mon", "stretchCluster").IsEmpty() && !spec.Get("placement", "arbiter").IsEmpty() {
		d.Replicas = max(d.Replicas-1, 0)
	}
	return mergeCephDaemon(d)
}

// mergeCephOSD also asks for the node affinity of placement.all, unless that is switched off. Rook
// joins the first term of each, keeps the OSD's further terms and drops the others.
func mergeCephOSD(d *draft) []*draft {
	storage := d.scope.root.value.Get("spec", "storage")
	if onHosts := len(d.base.path) == 0; onHosts && !storage.Get("useAllNodes").IsTrue() && storage.Get("nodes").IsEmpty() {
		return nil
	}
	if storage.Get("onlyApplyOSDPlacement").IsTrue() {
		for _, field := range slices.Concat(affinityFields, []string{tolerations, spread}) {
			if d.scope.root.value.At(d.home(field)).IsNull() {
				d.spec = without(d.spec, inSpec(field)...)
			}
		}
		return []*draft{d}
	}
	shared := d.fallbackBlock().child(nodeAffinity).value
	sharedTerms := shared.Get(required, "nodeSelectorTerms").Items()
	terms := slices.Clone(d.nodeTerms())
	switch {
	case d.get(nodeAffinity) == shared || len(sharedTerms) == 0:
	case len(terms) == 0:
		d.setNodeTerms(sharedTerms)
	default:
		d.setNodeTerms(append([]*yamldoc.Node{bothTerms(terms[0], sharedTerms[0])}, terms[1:]...))
	}
	return mergeCephDaemon(d)
}
