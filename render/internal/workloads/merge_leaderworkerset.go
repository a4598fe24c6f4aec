package workloads

import (
	"cmp"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// mergeWorkers counts the workers of a LeaderWorkerSet. The leader is one of them unless it has a
// template of its own.
func mergeWorkers(b *templateBuilder) []*templateBuilder {
	group := b.root().Get("spec", "leaderWorkerTemplate")
	size, stated := podCount(group.Get("size"))
	if !stated {
		size = 1
	}
	if !group.Get("leaderTemplate").IsEmpty() {
		size = max(size-1, 0)
	}
	b.multiplyReplicas(yamldoc.FromValue(size, cmp.Or(group.Get("size"), b.template.At).Pos))
	return []*templateBuilder{b}
}
