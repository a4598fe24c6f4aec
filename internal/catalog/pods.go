package catalog

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/model"
)

// A Label is one label that a pod must have. The zero value stands for any pod.
type Label struct{ Key, Value string }

// AnyNamespace stands for all namespaces.
const AnyNamespace = "*"

type podKey struct {
	namespace string
	label     Label
}

type podIndex struct {
	// The index over all namespaces is apart, because few selectors need it.
	inNamespace, inAny func() map[podKey][]entry[*model.Template]
	// unfilled holds the templates with a placeholder in their namespace or labels.
	unfilled []entry[*model.Template]
	// claims holds the templates by the claims that they name, and by the prefix of those that they make.
	claims func() map[Ref][]entry[*model.Template]
}

func newPodIndex(targets []*model.Target) *podIndex {
	index := &podIndex{}
	var filled []entry[*model.Template]
	for _, target := range targets {
		templates := slices.Clip(target.Templates)
		for _, upgraded := range target.Upgraded {
			if upgraded.Installed == nil {
				templates = append(templates, upgraded.Template)
			}
		}
		for _, t := range templates {
			if hasPlaceholder(t) {
				index.unfilled = append(index.unfilled, entry[*model.Template]{t, target})
			} else {
				filled = append(filled, entry[*model.Template]{t, target})
			}
		}
	}
	index.inNamespace = indexByLabel(filled, func(t *model.Template) string { return t.Object.Namespace })
	index.inAny = indexByLabel(filled, func(*model.Template) string { return AnyNamespace })
	index.claims = sync.OnceValue(func() map[Ref][]entry[*model.Template] {
		return indexByClaim(slices.Concat(filled, index.unfilled))
	})
	return index
}

func hasPlaceholder(t *model.Template) bool {
	for _, value := range t.Labels {
		if model.Unfilled(value) {
			return true
		}
	}
	return model.Unfilled(t.Object.Namespace)
}

func indexByLabel(templates []entry[*model.Template], namespaceOf func(*model.Template) string,
) func() map[podKey][]entry[*model.Template] {
	return sync.OnceValue(func() map[podKey][]entry[*model.Template] {
		index := make(map[podKey][]entry[*model.Template], len(templates))
		for _, e := range templates {
			key := podKey{namespace: namespaceOf(e.value)}
			index[key] = append(index[key], e)
			for name, value := range e.value.Labels {
				key.label = Label{name, value}
				index[key] = append(index[key], e)
			}
		}
		return index
	})
}

func (index *podIndex) lookUp(namespace string, label Label) []entry[*model.Template] {
	if namespace == AnyNamespace {
		return index.inAny()[podKey{namespace, label}]
	}
	return index.inNamespace()[podKey{namespace, label}]
}

// Pods yields the templates that may be in one of the namespaces and may have one of the labels.
func (v View) Pods(namespaces []string, labels []Label) iter.Seq[*model.Template] {
	index := v.catalog.pods()
	lists := [][]entry[*model.Template]{index.unfilled}
	for _, namespace := range namespaces {
		for _, label := range labels {
			lists = append(lists, index.lookUp(namespace, label))
		}
	}
	return visible(v, lists...)
}

// CountPods says how many templates Pods would look at. It serves to choose the rarest of a selector's labels.
func (v View) CountPods(namespaces []string, labels []Label) int {
	count := 0
	for _, namespace := range namespaces {
		for _, label := range labels {
			count += len(v.catalog.pods().lookUp(namespace, label))
		}
	}
	return count
}

func indexByClaim(templates []entry[*model.Template]) map[Ref][]entry[*model.Template] {
	index := map[Ref][]entry[*model.Template]{}
	for _, e := range templates {
		add := func(name string) {
			ref := Ref{Namespace: e.value.Object.Namespace, Name: name}
			index[ref] = append(index[ref], e)
		}
		for _, volume := range e.value.Spec.Volumes {
			if source := volume.PersistentVolumeClaim; source != nil {
				add(source.ClaimName)
			}
		}
		for _, claim := range e.value.Claims {
			add(claim.Value.Name + "-" + e.value.Object.Name + "-")
		}
	}
	return index
}

// MountsClaim reports whether some pod names a PersistentVolumeClaim among its volumes.
func (v View) MountsClaim(namespace, name string) bool {
	for range visible(v, v.catalog.pods().claims()[Ref{Namespace: namespace, Name: name}]) {
		return true
	}
	return false
}

// MakesClaim reports whether a claim template gives a PersistentVolumeClaim of this name to some replica.
func (v View) MakesClaim(namespace, name string) bool {
	prefix := strings.TrimRight(name, "0123456789")
	return prefix != name && v.MountsClaim(namespace, prefix)
}
