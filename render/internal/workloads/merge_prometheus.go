package workloads

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// mergeShards counts the pods of all of a Prometheus's shards together, unless the operator spreads
// each shard by itself or gives each a zone.
func mergeShards(b *templateBuilder) []*templateBuilder {
	spec := b.root().Get("spec")
	strategy := spec.Get("shardingStrategy")
	zones := strategy.Get("topology", "values").Items()
	if strategy.Get("mode").Str() == "Topology" && len(zones) > 0 {
		shards, _ := podCount(spec.Get("shards"))
		var builders []*templateBuilder
		for _, zone := range zones[:min(cmp.Or(shards, 1), len(zones))] {
			shard := b.clone()
			shard.template.Name = zone.Str()
			shard.spec.selectLabel(corev1.LabelTopologyZone, zone)
			builders = append(builders, shard)
		}
		return builders
	}
	isPerShard := func(c *yamldoc.Node) bool { return c.Get("additionalLabelSelectors").Str() == "OnShard" }
	if !slices.ContainsFunc(b.spec.get(spread).Items(), isPerShard) {
		b.multiplyReplicas(spec.Get("shards"))
	}
	return []*templateBuilder{b}
}
