package workloads

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// mergeZoneAwareness adds what ECK adds to a zone-aware node set: a hard spread constraint, and node affinity that
// requires the zone label. The other node sets of the cluster require that label too.
func mergeZoneAwareness(b *templateBuilder) []*templateBuilder {
	own := b.scope.base.child("zoneAwareness")
	if own.value.IsNull() {
		for _, sibling := range b.scope.root.child("spec", "nodeSets").items() {
			if awareness := sibling.child("zoneAwareness"); !awareness.value.IsNull() {
				b.spec.requireLabel(zoneKey(awareness), nil)
				break
			}
		}
		return []*templateBuilder{b}
	}
	key := zoneKey(own)
	b.spec.requireLabel(key, own.value.Get("zones"))
	spreadsByZone := func(c *yamldoc.Node) bool { return c.Get("topologyKey").Str() == key.Text }
	if !slices.ContainsFunc(b.spec.get(spread).Items(), spreadsByZone) {
		constraint := yamldoc.FromValue(map[string]any{
			"maxSkew": 1, "whenUnsatisfiable": string(corev1.DoNotSchedule), "labelSelector": b.ownPodSelector(),
		}, own.key.Pos)
		constraint = put(constraint, key, key, "topologyKey")
		b.spec.join(spread, place{key: own.key, value: list(own.key.Pos, constraint)})
	}
	return []*templateBuilder{b}
}

func zoneKey(awareness place) *yamldoc.Node {
	if key := awareness.value.Get("topologyKey"); !key.IsEmpty() {
		return key
	}
	return text(corev1.LabelTopologyZone, awareness.key.Pos)
}
