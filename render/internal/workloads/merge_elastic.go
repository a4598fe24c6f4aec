package workloads

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// mergeZoneAwareness adds what ECK adds to a zone-aware node set: a hard spread and the need for the
// zone label. Its sibling node sets need the label too.
func mergeZoneAwareness(d *draft) []*draft {
	own := d.base.child("zoneAwareness")
	if own.value.IsNull() {
		for _, sibling := range d.scope.root.child("spec", "nodeSets").items() {
			if awareness := sibling.child("zoneAwareness"); !awareness.value.IsNull() {
				d.requireLabel(zoneKey(awareness), nil)
				break
			}
		}
		return []*draft{d}
	}
	key := zoneKey(own)
	d.requireLabel(key, own.value.Get("zones"))
	if !slices.ContainsFunc(d.get(spread).Items(), func(c *yamldoc.Node) bool { return c.Get("topologyKey").Str() == key.Text }) {
		constraint := yamldoc.FromValue(map[string]any{
			"maxSkew": 1, "whenUnsatisfiable": string(corev1.DoNotSchedule), "labelSelector": d.ownPods(),
		}, own.key.Pos)
		d.join(spread, place{key: own.key, value: list(own.key.Pos, put(constraint, key, key, "topologyKey"))})
	}
	return []*draft{d}
}

func zoneKey(awareness place) *yamldoc.Node {
	if key := awareness.value.Get("topologyKey"); !key.IsEmpty() {
		return key
	}
	return text(corev1.LabelTopologyZone, awareness.key.Pos)
}

// mergeShards counts the pods of all of a Prometheus's shards together, unless the operator spreads
// each shard by itself or gives each a zone.
func mergeShards(d *draft) []*draft {
	spec := d.scope.root.value.Get("spec")
	strategy := spec.Get("shardingStrategy")
	if zones := strategy.Get("topology", "values").Items(); strategy.Get("mode").Str() == "Topology" && len(zones) > 0 {
		shards, _ := count(spec.Get("shards"))
		var drafts []*draft
		for _, zone := range zones[:min(cmp.Or(shards, 1), len(zones))] {
			shard := d.clone()
			shard.Name = zone.Str()
			shard.selectLabel(corev1.LabelTopologyZone, zone)
			drafts = append(drafts, shard)
		}
		return drafts
	}
	if !slices.ContainsFunc(d.get(spread).Items(), func(c *yamldoc.Node) bool { return c.Get("additionalLabelSelectors").Str() == "OnShard" }) {
		d.multiply(spec.Get("shards"))
	}
	return []*draft{d}
}
