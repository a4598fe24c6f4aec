package model

import (
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Declared is a typed object with the tree that it was decoded from.
type Declared[T any] struct {
	Value *T
	Tree  *yamldoc.Node
}

// A Claim is a PersistentVolumeClaim or a template for one.
type Claim = Declared[corev1.PersistentVolumeClaim]

// Resources are the objects that place no pod but bear on where pods go. Namespaced ones have their
// namespace filled in. Of two with one name, the later counts, but a Namespace, StorageClass or
// PersistentVolume keeps the metadata that the later does not mention.
type Resources struct {
	RuntimeClasses []Declared[nodev1.RuntimeClass]
	Namespaces     []Declared[corev1.Namespace]
	LimitRanges    []Declared[corev1.LimitRange]
	StorageClasses []Declared[storagev1.StorageClass]
	Volumes        []Declared[corev1.PersistentVolume]
	Claims         []Claim
}

// Add keeps the object if it is of one of these kinds, and reports whether it is. One that does not
// decode is not kept.
func (r *Resources) Add(object *Object) (bool, error) {
	switch {
	case object.Is("node.k8s.io", "RuntimeClass"):
		return true, declare(&r.RuntimeClasses, object, "")
	case object.Is("", "Namespace"):
		return true, declare(&r.Namespaces, object, "")
	case object.Is("", "LimitRange"):
		return true, declare(&r.LimitRanges, object, object.Namespace)
	case object.Is("storage.k8s.io", "StorageClass"):
		return true, declare(&r.StorageClasses, object, "")
	case object.Is("", "PersistentVolume"):
		return true, declare(&r.Volumes, object, "")
	case object.Is("", "PersistentVolumeClaim"):
		return true, declare(&r.Claims, object, object.Namespace)
	}
	return false, nil
}

func declare[T any, P interface {
	*T
	metav1.Object
}](list *[]Declared[T], object *Object, namespace string) error {
	value := new(T)
	if err := object.Root().Decode(value); err != nil {
		return err
	}
	P(value).SetNamespace(namespace)
	*list = append(*list, Declared[T]{value, object.Root()})
	return nil
}

// Append adds another set's objects after these.
func (r *Resources) Append(other *Resources) {
	r.RuntimeClasses = append(r.RuntimeClasses, other.RuntimeClasses...)
	r.Namespaces = append(r.Namespaces, other.Namespaces...)
	r.LimitRanges = append(r.LimitRanges, other.LimitRanges...)
	r.StorageClasses = append(r.StorageClasses, other.StorageClasses...)
	r.Volumes = append(r.Volumes, other.Volumes...)
	r.Claims = append(r.Claims, other.Claims...)
}

// IsEmpty reports whether there is no object.
func (r *Resources) IsEmpty() bool {
	return len(r.RuntimeClasses)+len(r.Namespaces)+len(r.LimitRanges)+
		len(r.StorageClasses)+len(r.Volumes)+len(r.Claims) == 0
}
