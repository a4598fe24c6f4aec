package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/placement"
)

// neighbours are the placements that are judged together. Each view is made when first asked for.
type neighbours struct {
	daemons     func() []daemon
	byNamespace func() map[string][]*placement.Placement
	crowding    func() map[*placement.Placement]*crowd
}

// A daemon is a DaemonSet with the nodes on which it surely has a pod.
type daemon struct {
	*placement.Placement
	nodes placement.NodeSet
}

func newNeighbours(placements []*placement.Placement) *neighbours {
	n := &neighbours{}
	n.daemons = sync.OnceValue(func() []daemon {
		var daemons []daemon
		for _, p := range placements {
			if isDaemon(p) && runs(p) {
				sure := p.Where(func(g placement.Group) bool { return g.RuledOutAt() == placement.None && g.Certain() })
				daemons = append(daemons, daemon{p, p.Cluster.Set(sure...)})
			}
		}
		slices.SortStableFunc(daemons, func(a, b daemon) int { return byName(a.Placement, b.Placement) })
		return slices.CompactFunc(daemons, func(a, b daemon) bool { return byName(a.Placement, b.Placement) == 0 })
	})
	n.byNamespace = sync.OnceValue(func() map[string][]*placement.Placement {
		namespaces := map[string][]*placement.Placement{}
		for _, p := range slices.DeleteFunc(slices.Clone(placements), derived) {
			namespaces[p.Template.Object.Namespace] = append(namespaces[p.Template.Object.Namespace], p)
		}
		return namespaces
	})
	n.crowding = sync.OnceValue(func() map[*placement.Placement]*crowd { return findCrowds(placements, n.daemons()) })
	return n
}

// derived reports whether a controller made the object from a template, as in a dump of a cluster.
// The template stands for its pods already.
func derived(p *placement.Placement) bool {
	o := p.Template.Object
	if !o.Is("", "Pod") && !o.Is("apps", "ReplicaSet") {
		return false
	}
	// Only an item of a List keeps its tree, and parsing every other again would be dear.
	mayHaveOwner := len(o.Within) > 0 || strings.Contains(o.Document.Text, "ownerReferences")
	return mayHaveOwner && !o.Root().Get("metadata", "ownerReferences").IsEmpty()
}

// byName orders templates. Two of one name are renderings of the same workload.
func byName(a, b *placement.Placement) int {
	return strings.Compare(a.Template.String(), b.Template.String())
}
