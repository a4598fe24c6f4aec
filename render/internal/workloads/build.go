package workloads

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	ignoreAnnotation = "schedlint/ignore"
	kueueQueueLabel  = "kueue.x-k8s.io/queue-name"
)

var (
	podSpecType   = reflect.TypeFor[corev1.PodSpec]()
	containerType = reflect.TypeFor[corev1.Container]()
	volumeType    = reflect.TypeFor[corev1.Volume]()
	resourcesType = reflect.TypeFor[corev1.ResourceRequirements]()
	portType      = reflect.TypeFor[corev1.ContainerPort]()
)

// finish decodes the draft's tree. What it returns holds no part of the object's tree but leaves,
// unless the pod spec had to be put together.
func (d *draft) finish() *model.Template {
	if !isBuiltIn(d.object) {
		// The API server prunes a null from a custom resource, where it would make it "" in a pod.
		if key, selector := d.spec.Entry(nodeSelector); withoutNulls(selector) != selector {
			d.spec = d.spec.With(key, withoutNulls(selector))
		}
	}
	d.findStrays()
	mismatches := yamldoc.Decoder{Skip: isUnused, Unknown: d.unknownField}.Decode(d.spec, &d.Spec)
	d.Mismatches = slices.DeleteFunc(mismatches, func(m yamldoc.Mismatch) bool {
		return !isSchedulingValue(m.Path) || isPlaceholder(m.At)
	})
	d.table.pools.share(d.spec, &d.Spec)
	d.findPlaceholders()
	d.keepClaimVolumes()
	d.dropStandInLimits()
	d.Tree, d.TolerationsPath = d.tree(), d.table.pools.sharePath(d.home(tolerations))

	for _, metadata := range [...]*yamldoc.Node{d.scope.root.value.Get("metadata"), d.metadata.value} {
		d.waive(metadata.Get("annotations", ignoreAnnotation).Str())
		if !metadata.Get("labels", kueueQueueLabel).IsEmpty() {
			d.addDoubt("Kueue admits it, and adds the tolerations and node labels of a ResourceFlavor")
		}
	}
	return d.Template
}

func (d *draft) tree() func() *yamldoc.Node {
	object := d.object
	path := d.table.pools.sharePath(d.block)
	spec := d.spec
	if d.whole && d.scope.root.value.At(path) == spec {
		return func() *yamldoc.Node { return object.Root().At(path) }
	}
	return func() *yamldoc.Node { return spec }
}

func (d *draft) waive(annotation string) {
	for _, rule := range strings.Fields(strings.ReplaceAll(annotation, ",", " ")) {
		if !slices.Contains(d.Waived, rule) {
			d.Waived = append(d.Waived, rule)
		}
	}
}

// isUnused says which fields have no bearing on scheduling, and so are not decoded.
func isUnused(owner reflect.Type, field string) bool {
	switch owner {
	case podSpecType:
		return !isSchedulingField(field) && field != volumes && field != "priorityClassName" && field != "resourceClaims" && field != "restartPolicy"
	case containerType:
		return field != "name" && field != "ports" && field != resources && field != "restartPolicy"
	case volumeType:
		return field != "name" && field != "persistentVolumeClaim" && field != "ephemeral"
	}
	return false
}

func isSchedulingField(field string) bool {
	switch field {
	case nodeSelector, nodeName, affinity, tolerations, spread, schedulerName, runtimeClassName,
		"schedulingGates", "hostNetwork", "os", "overhead", resources, containers, initContainers:
		return true
	}
	return false
}

// isSchedulingValue reports whether a path in a pod spec leads to a scheduling or resource value, or
// to something that holds one.
func isSchedulingValue(path yamldoc.Path) bool {
	if len(path) == 0 || !isSchedulingField(path[0].Key) {
		return false
	}
	if path[0].Key != containers && path[0].Key != initContainers || len(path) <= 2 {
		return true
	}
	return path[2].Key == resources || path[2].Key == "ports" && path[len(path)-1].Key == "hostPort"
}

// keepClaimVolumes lets go of the volumes if none is a claim. Otherwise the rest stay as bare names,
// so that an index means the same in the spec and in its tree.
func (d *draft) keepClaimVolumes() {
	hasClaim := false
	for i := range d.Spec.Volumes {
		volume := &d.Spec.Volumes[i]
		// A claim template takes the place of the volume of the same name.
		if slices.ContainsFunc(d.Claims, func(c model.Claim) bool { return c.Value.Name == volume.Name }) {
			volume.VolumeSource = corev1.VolumeSource{}
		}
		hasClaim = hasClaim || volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil
	}
	if !hasClaim {
		d.Spec.Volumes = nil
	}
}

// dropStandInLimits removes the limits that would pass for requests, where the operator writes a
// request of its own.
func (d *draft) dropStandInLimits() {
	if d.layout == nil {
		return
	}
	for _, name := range d.layout.operatorRequests {
		for i := range d.Spec.Containers {
			asked := &d.Spec.Containers[i].Resources
			if _, stated := asked.Requests[corev1.ResourceName(name)]; !stated {
				asked.Limits = maps.Clone(asked.Limits) // Other templates may share the list.
				delete(asked.Limits, corev1.ResourceName(name))
			}
		}
	}
}
