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

// mergeBrokers judges a Kafka's own broker template only where no node pool takes its place.
func mergeBrokers(d *draft) []*draft {
	usesPools := d.scope.root.value.Get("metadata", "annotations", "strimzi.io/node-pools").Str() == "enabled" || d.ReplicasAt == nil
	if !usesPools {
		return []*draft{d}
	}
	if slices.ContainsFunc(d.peers, func(o *model.Object) bool {
		return o.Is(strimziGroup, "KafkaNodePool") && o.Namespace == d.object.Namespace && kafkaOf(o) == d.object.Name
	}) {
		return nil
	}
	d.Replicas = 1
	d.ReplicasAt = nil
	d.addDoubt("its KafkaNodePools are not among the same manifests, and a pool's template.pod replaces this one")
	return []*draft{d}
}

// mergeNodePool gives a pool its Kafka's rack, and its Kafka's template.pod unless it has its own.
func mergeNodePool(d *draft) []*draft {
	name := kafkaOf(d.object)
	spec := d.scope.root.value.Get("spec")
	inherits := spec.Get("template", "pod").IsNull()
	peer := d.peer(strimziGroup, "Kafka", d.object.Namespace, name)
	var kafka place
	if peer != nil {
		kafka = rootPlace(peer.Root()).child("spec", "kafka")
	} else if inherits {
		d.addDoubt(fmt.Sprintf("it inherits the template.pod of %s, which is not among the same manifests", cmp.Or(name, "its Kafka")))
	}
	if pod := kafka.child("template", "pod"); inherits && !pod.value.IsEmpty() {
		d.inheritPod(pod)
		if !spec.Get("template").IsEmpty() {
			d.addDoubt("in Strimzi 0.45, a pool with any template of its own inherits no template.pod")
		}
	}
	if key := kafka.value.Get("rack", "topologyKey"); !key.IsEmpty() && slices.Contains(spec.Get("roles").Strings(), "broker") {
		d.requireLabel(key, nil)
	}
	if name != "" {
		d.label(strimziCluster, name)
		d.label("strimzi.io/name", name+"-kafka")
	}
	return []*draft{d}
}

func (d *draft) inheritPod(pod place) {
	for _, field := range placementFields {
		if d.layout.blockHolds(field) {
			d.inherit(field, pod.child(field))
		}
	}
	for key, value := range pod.value.Get("metadata", "labels").StringMap() {
		d.label(key, value)
	}
	// Tolerations written in the pool would cut it off from all that it inherits.
	d.setHome(tolerations, nil)
}
