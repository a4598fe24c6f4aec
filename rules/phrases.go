package rules

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Findings stay short however large the cluster is.
const (
	maxNames = 3
	maxNotes = 4
)

// joinAnd joins items as a sentence does: "a, b and c".
func joinAnd(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// joinFew is joinAnd for items that may be many: "a, b and 248 more".
func joinFew(items []string) string { return joinFewOf(items, len(items)) }

// joinFewOf is joinFew for a caller that has only the first items and the total.
func joinFewOf(first []string, total int) string {
	if total <= maxNames {
		return joinAnd(first)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(first[:maxNames-1], ", "), total-maxNames+1)
}

func stringsOf[T fmt.Stringer](items []T) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = item.String()
	}
	return all
}

func sortedUnique(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}

// describeAmount gives "500m CPU" or "2Gi of memory".
func describeAmount(a admission.Amount) string {
	switch a.Name {
	case corev1.ResourceCPU:
		return a.Quantity() + " CPU"
	case corev1.ResourcePods:
		return spelling.Count(int(a.Value), "pod slot")
	default:
		return a.Quantity() + " of " + string(a.Name)
	}
}

// nameNodes names the first few nodes of a set.
func nameNodes(set placement.NodeSet) string {
	var first []string
	for node := range set.All() {
		first = append(first, nodeName(node))
		if len(first) == maxNames {
			break
		}
	}
	return joinFewOf(first, set.Len())
}

func nodeName(node *model.Node) string {
	if node.Pool {
		return "pool " + node.Name
	}
	return node.Name
}

// nodesWithVerb names a set of nodes, followed by the verb that agrees: "db-1 has", "db-1 and db-2 have".
func nodesWithVerb(set placement.NodeSet, singular, plural string) string {
	if set.Len() == 1 {
		return nameNodes(set) + " " + singular
	}
	return nameNodes(set) + " " + plural
}

// selectionLabel gives "selects 1 of 5 nodes: store".
func selectionLabel(p *placement.Placement, groups []placement.Group) string {
	set := p.Cluster.Set(groups...)
	return fmt.Sprintf("selects %d of %s: %s", set.Len(), spelling.Count(len(p.Cluster.Inventory.Nodes), "node"),
		nameNodes(set))
}

// withPosition adds a position to a thing's name: "RuntimeClass kata (nodes.yaml:9)".
func withPosition(name string, pos yamldoc.Pos) string {
	if pos.File == nil {
		return name
	}
	return name + " (" + pos.String() + ")"
}

// firstFew returns the first n items, or all if there are fewer.
func firstFew[T any](items []T, n int) []T { return items[:min(len(items), n)] }
