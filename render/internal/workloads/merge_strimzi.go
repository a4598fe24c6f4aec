package workloads

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
)

const (
	strimziGroup = "kafka.strimzi.io"
	// strimziCluster is the label that names the Kafka of a pool or a pod.
	strimziCluster = "strimzi.io/cluster"
)

func kafkaOf(pool *model.Object) string {
	return pool.Root().Get("metadata", "labels", strimziCluster).Str()
}

// mergeBrokers keeps a Kafka's own broker template only if no node pool takes its place.
func mergeBrokers(b *templateBuilder) []*templateBuilder {
	poolsEnabled := b.root().Get("metadata", "annotations", "strimzi.io/node-pools").Str() == "enabled"
	statesReplicas := b.template.ReplicasAt != nil
	if statesReplicas && !poolsEnabled {
		return []*templateBuilder{b}
	}
	kafka := b.reader.object
	isOwnPool := func(o *model.Object) bool {
		return o.Is(strimziGroup, "KafkaNodePool") && o.Namespace == kafka.Namespace && kafkaOf(o) == kafka.Name
	}
	if slices.ContainsFunc(b.reader.peers, isOwnPool) {
		return nil
	}
	b.template.Replicas = 1
	b.template.ReplicasAt = nil
	b.addUncertainty("its KafkaNodePools are not among the same manifests, and a pool's template.pod replaces this one")
	return []*templateBuilder{b}
}

// mergeNodePool gives a pool its Kafka's rack, and its Kafka's template.pod unless it has its own.
func mergeNodePool(b *templateBuilder) []*templateBuilder {
	name := kafkaOf(b.reader.object)
	spec := b.root().Get("spec")
	inherits := spec.Get("template", "pod").IsNull()
	peer := b.reader.peer(strimziGroup, "Kafka", b.reader.object.Namespace, name)
	var kafka place
	if peer != nil {
		kafka = rootPlace(peer.Root()).child("spec", "kafka")
	} else if inherits {
		b.addUncertainty(fmt.Sprintf("it inherits the template.pod of %s, which is not among the same manifests",
			cmp.Or(name, "its Kafka")))
	}
	if pod := kafka.child("template", "pod"); inherits && !pod.value.IsEmpty() {
		inheritKafkaPod(b, pod)
		if !spec.Get("template").IsEmpty() {
			b.addUncertainty("in Strimzi 0.45, a pool with any template of its own inherits no template.pod")
		}
	}
	key := kafka.value.Get("rack", "topologyKey")
	if !key.IsEmpty() && slices.Contains(spec.Get("roles").Strings(), "broker") {
		b.spec.requireLabel(key, nil)
	}
	if name != "" {
		b.setLabel(strimziCluster, name)
		b.setLabel("strimzi.io/name", name+"-kafka")
	}
	return []*templateBuilder{b}
}

func inheritKafkaPod(b *templateBuilder, pod place) {
	for _, field := range placementFields {
		if b.layout.blockHolds(field) {
			b.spec.inherit(field, pod.child(field))
		}
	}
	for key, value := range pod.value.Get("metadata", "labels").StringMap() {
		b.setLabel(key, value)
	}
	// No fix may write tolerations into the pool, because it would then stop inheriting the other fields.
	b.location.setPath(tolerations, nil)
}
