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

// build decodes the pod spec and returns the finished template.
func (b *templateBuilder) build() *model.Template {
	t := b.template
	interned := &b.reader.table.interned
	if !isBuiltIn(b.reader.object) {
		b.pruneNullSelectors()
	}
	finder := b.newMisplacedFinder()
	finder.searchOutsideSpec()
	decoder := yamldoc.Decoder{Skip: isUnused, Unknown: finder.checkUnknownField}
	mismatches := decoder.Decode(b.spec.tree, &t.Spec)
	t.Mismatches = slices.DeleteFunc(mismatches, func(m yamldoc.Mismatch) bool {
		return !isSchedulingValue(m.Path) || isPlaceholder(m.At)
	})
	t.Misplaced = finder.found
	interned.internSpec(b.spec.tree, &t.Spec)
	b.findPlaceholders()
	b.keepClaimVolumes()
	b.dropLimitsThatAreNoRequests()
	if isBuiltIn(b.reader.object) {
		b.findNulls()
	}
	t.Tree = b.treeFunc()
	if !b.isDetached {
		t.TolerationsPath = interned.internPath(b.location.pathOf(tolerations))
	}

	for _, metadata := range [...]*yamldoc.Node{b.reader.root.value.Get("metadata"), b.metadata.value} {
		b.waive(metadata.Get("annotations", ignoreAnnotation).Str())
		if !metadata.Get("labels", kueueQueueLabel).IsEmpty() {
			b.addUncertainty("Kueue admits it, and adds the tolerations and node labels of a ResourceFlavor")
		}
	}
	return t
}

// pruneNullSelectors drops the null values of the node selector, as the API server does in a custom resource.
// In a Pod, a null would become "".
func (b *templateBuilder) pruneNullSelectors() {
	key, selector := b.spec.tree.Entry(nodeSelector)
	if pruned := withoutNulls(selector); pruned != selector {
		b.spec.tree = b.spec.tree.With(key, pruned)
	}
}

// treeFunc returns the template's Tree function. If the pod spec stands unchanged in the object, the function
// looks it up again on each call, so that the object's tree can be freed.
func (b *templateBuilder) treeFunc() func() *yamldoc.Node {
	object := b.reader.object
	path := b.reader.table.interned.internPath(b.location.block)
	spec := b.spec.tree
	if b.location.isPodSpec && !b.isDetached && b.root().At(path) == spec {
		return func() *yamldoc.Node { return object.Root().At(path) }
	}
	return func() *yamldoc.Node { return spec }
}

func (b *templateBuilder) waive(annotation string) {
	for _, rule := range waivedNames(annotation) {
		if !slices.Contains(b.template.Waived, rule) {
			b.template.Waived = append(b.template.Waived, rule)
		}
	}
}

// waivedNames splits the value of the ignore annotation.
func waivedNames(annotation string) []string {
	return strings.Fields(strings.ReplaceAll(annotation, ",", " "))
}

// isUnused reports whether a field has no effect on scheduling. Such a field is not decoded.
func isUnused(owner reflect.Type, field string) bool {
	switch owner {
	case podSpecType:
		alsoUsed := []string{
			volumes, "priorityClassName", "priority", "preemptionPolicy", "resourceClaims", "restartPolicy",
			"activeDeadlineSeconds",
		}
		return !isSchedulingField(field) && !slices.Contains(alsoUsed, field)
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
	inContainer := len(path) > 2 && (path[0].Key == containers || path[0].Key == initContainers)
	if !inContainer {
		return true
	}
	field := path[2].Key
	isHostPort := field == "ports" && path[len(path)-1].Key == "hostPort"
	return field == resources || isHostPort
}

// keepClaimVolumes drops the list of volumes if none of them is a claim. Otherwise the other volumes stay as bare
// names, so that an index means the same in the spec and in its tree.
func (b *templateBuilder) keepClaimVolumes() {
	hasClaim := false
	for i := range b.template.Spec.Volumes {
		volume := &b.template.Spec.Volumes[i]
		// A claim template takes the place of the volume of the same name.
		if slices.ContainsFunc(b.template.Claims, func(c model.Claim) bool { return c.Value.Name == volume.Name }) {
			volume.VolumeSource = corev1.VolumeSource{}
		}
		hasClaim = hasClaim || volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil
	}
	if !hasClaim {
		b.template.Spec.Volumes = nil
	}
}

// dropLimitsThatAreNoRequests handles the resources that the operator requests by default. Kubernetes uses a limit
// as the request only if there is no request, so such a limit must not be counted as one.
func (b *templateBuilder) dropLimitsThatAreNoRequests() {
	if b.layout == nil {
		return
	}
	for _, name := range b.layout.operatorRequests {
		for i := range b.template.Spec.Containers {
			amounts := &b.template.Spec.Containers[i].Resources
			if _, stated := amounts.Requests[corev1.ResourceName(name)]; !stated {
				amounts.Limits = maps.Clone(amounts.Limits) // Other templates may share the list.
				delete(amounts.Limits, corev1.ResourceName(name))
			}
		}
	}
}
