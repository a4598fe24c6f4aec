package model

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Declared is a typed object with the tree that it was decoded from.
type Declared[T any] struct {
	Value *T
	Tree  *yamldoc.Node
	// Object is nil for a template of a claim.
	Object *Object
}

// A Claim is a PersistentVolumeClaim or a template for one.
type Claim = Declared[corev1.PersistentVolumeClaim]

// Resources are the objects that place no pod but bear on where pods go. Namespaced ones have their
// namespace filled in. Of two with one name, the later counts, but a Namespace, StorageClass or
// PersistentVolume keeps the metadata that the later does not mention.
//
// To add a kind, give it a field here and a line in resourceKinds. Manifests and inventories then both take it.
type Resources struct {
	RuntimeClasses         []Declared[nodev1.RuntimeClass]
	Namespaces             []Declared[corev1.Namespace]
	LimitRanges            []Declared[corev1.LimitRange]
	StorageClasses         []Declared[storagev1.StorageClass]
	Volumes                []Declared[corev1.PersistentVolume]
	Claims                 []Claim
	CSIDrivers             []Declared[storagev1.CSIDriver]
	PriorityClasses        []Declared[schedulingv1.PriorityClass]
	Quotas                 []Declared[corev1.ResourceQuota]
	DeviceClasses          []Declared[metav1.PartialObjectMetadata]
	ResourceClaims         []Declared[metav1.PartialObjectMetadata]
	ResourceClaimTemplates []Declared[metav1.PartialObjectMetadata]
	// Autoscalers are read from their trees, by ReadAutoscaler.
	Autoscalers []Declared[metav1.PartialObjectMetadata]
	// Policies may mutate pods. They and their bindings are read from their trees too.
	Policies          []Declared[metav1.PartialObjectMetadata]
	DisruptionBudgets []Declared[policyv1.PodDisruptionBudget]
}

// resourceKinds lists the kinds of object that Resources holds, each with its field.
func (r *Resources) resourceKinds() []resourceKind {
	return []resourceKind{
		clusterScoped("node.k8s.io", "RuntimeClass", &r.RuntimeClasses),
		clusterScoped("", "Namespace", &r.Namespaces),
		namespaced("", "LimitRange", &r.LimitRanges),
		clusterScoped("storage.k8s.io", "StorageClass", &r.StorageClasses),
		clusterScoped("", "PersistentVolume", &r.Volumes),
		namespaced("", "PersistentVolumeClaim", &r.Claims),
		clusterScoped("storage.k8s.io", "CSIDriver", &r.CSIDrivers),
		clusterScoped("scheduling.k8s.io", "PriorityClass", &r.PriorityClasses),
		namespaced("", "ResourceQuota", &r.Quotas),
		clusterScoped("resource.k8s.io", "DeviceClass", &r.DeviceClasses),
		namespaced("resource.k8s.io", "ResourceClaim", &r.ResourceClaims),
		namespaced("resource.k8s.io", "ResourceClaimTemplate", &r.ResourceClaimTemplates),
		namespaced("autoscaling", "HorizontalPodAutoscaler", &r.Autoscalers),
		namespaced("keda.sh", "ScaledObject", &r.Autoscalers),
		namespaced("policy", "PodDisruptionBudget", &r.DisruptionBudgets),
		clusterScoped("admissionregistration.k8s.io", "MutatingAdmissionPolicy", &r.Policies),
		clusterScoped("admissionregistration.k8s.io", "MutatingAdmissionPolicyBinding", &r.Policies),
		clusterScoped("kyverno.io", "ClusterPolicy", &r.Policies),
		namespaced("kyverno.io", "Policy", &r.Policies),
		clusterScoped("policies.kyverno.io", "MutatingPolicy", &r.Policies),
		namespaced("policies.kyverno.io", "NamespacedMutatingPolicy", &r.Policies),
		clusterScoped("mutations.gatekeeper.sh", "Assign", &r.Policies),
		clusterScoped("mutations.gatekeeper.sh", "ModifySet", &r.Policies),
	}
}

// allResourceKinds serves to recognise a kind without building the list for each object.
var allResourceKinds = new(Resources).resourceKinds()

// ResourceKinds names the kinds of object that Resources holds.
func ResourceKinds() []string {
	var names []string
	for _, kind := range allResourceKinds {
		if !slices.Contains(names, kind.name) {
			names = append(names, kind.name)
		}
	}
	return names
}

// Add keeps the object if it is of one of these kinds, and reports whether it is. One that does not
// decode is not kept.
func (r *Resources) Add(object *Object) (bool, error) {
	i := slices.IndexFunc(allResourceKinds, func(kind resourceKind) bool { return object.Is(kind.group, kind.name) })
	if i < 0 {
		return false, nil
	}
	kind := r.resourceKinds()[i]
	if kind.isNamespaced {
		return true, kind.list.add(object, object.Namespace)
	}
	return true, kind.list.add(object, "")
}

// Append adds another set's objects after these.
func (r *Resources) Append(other *Resources) {
	own := r.resourceKinds()
	for i, kind := range other.resourceKinds() {
		// Several kinds may share one field.
		isSameField := func(earlier resourceKind) bool { return earlier.list == own[i].list }
		if !kind.list.isEmpty() && !slices.ContainsFunc(own[:i], isSameField) {
			own[i].list.extend(kind.list)
		}
	}
}

// IsEmpty reports whether there is no object.
func (r *Resources) IsEmpty() bool {
	return !slices.ContainsFunc(r.resourceKinds(), func(kind resourceKind) bool { return !kind.list.isEmpty() })
}

// Find returns an object that passes a test, or nil.
func (r *Resources) Find(test func(*Object) bool) *Object {
	for _, kind := range r.resourceKinds() {
		if object := kind.list.find(test); object != nil {
			return object
		}
	}
	return nil
}

// Without returns a copy that lacks the objects which pass a test.
func (r *Resources) Without(test func(*Object) bool) *Resources {
	rest := &Resources{}
	rest.Append(r)
	for _, kind := range rest.resourceKinds() {
		kind.list.remove(test)
	}
	return rest
}
