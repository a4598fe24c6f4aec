package model

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A resourceKind is a kind of object together with the field of a Resources that holds it.
type resourceKind struct {
	group, name  string
	isNamespaced bool
	list         resourceList
}

// A resourceList is a field of Resources, whatever the type of its objects.
type resourceList interface {
	add(object *Object, namespace string) error
	// extend takes the same field of another Resources.
	extend(other resourceList)
	isEmpty() bool
	find(test func(*Object) bool) *Object
	remove(test func(*Object) bool)
}

// pointerToObject is satisfied by *T if T embeds metav1.ObjectMeta.
type pointerToObject[T any] interface {
	*T
	metav1.Object
}

func clusterScoped[T any, P pointerToObject[T]](group, name string, field *[]Declared[T]) resourceKind {
	return resourceKind{group: group, name: name, list: typedList[T, P]{field}}
}

func namespaced[T any, P pointerToObject[T]](group, name string, field *[]Declared[T]) resourceKind {
	return resourceKind{group: group, name: name, isNamespaced: true, list: typedList[T, P]{field}}
}

type typedList[T any, P pointerToObject[T]] struct{ field *[]Declared[T] }

func (l typedList[T, P]) add(object *Object, namespace string) error {
	value := new(T)
	if err := object.Root().Decode(value); err != nil {
		return err
	}
	P(value).SetNamespace(namespace)
	*l.field = append(*l.field, Declared[T]{Value: value, Tree: object.Root(), Object: object})
	return nil
}

func (l typedList[T, P]) extend(other resourceList) {
	same, _ := other.(typedList[T, P])
	*l.field = append(*l.field, *same.field...)
}

func (l typedList[T, P]) isEmpty() bool { return len(*l.field) == 0 }

func (l typedList[T, P]) find(test func(*Object) bool) *Object {
	for _, declared := range *l.field {
		if test(declared.Object) {
			return declared.Object
		}
	}
	return nil
}

func (l typedList[T, P]) remove(test func(*Object) bool) {
	*l.field = slices.DeleteFunc(*l.field, func(declared Declared[T]) bool { return test(declared.Object) })
}
