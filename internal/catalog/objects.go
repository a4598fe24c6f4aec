package catalog

import (
	"iter"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
)

// A Ref names an object of one of the kinds in model.Resources. The namespace is "" for a kind that has none.
type Ref struct{ Kind, Namespace, Name string }

type objectIndex struct {
	// byRef has each object under its own name, and under no name.
	byRef map[Ref][]entry[*model.Object]
	// unfilled holds, by kind, the objects with a placeholder in their name or namespace.
	unfilled map[string][]entry[*model.Object]
	// operated holds the objects for which an operator may make pods and claims.
	operated []entry[*model.Object]
}

func newObjectIndex(inventory *model.Inventory, targets []*model.Target) *objectIndex {
	index := &objectIndex{byRef: map[Ref][]entry[*model.Object]{}, unfilled: map[string][]entry[*model.Object]{}}
	// Find visits every object, since this test passes none.
	inventory.Resources.Find(func(object *model.Object) bool {
		index.add(object, nil)
		return false
	})
	for _, target := range targets {
		for _, object := range target.Objects {
			index.add(object, target)
		}
		for _, t := range target.Templates {
			if t.Object.Is("", "ConfigMap") || t.Object.Is("", "Secret") {
				index.operated = append(index.operated, entry[*model.Object]{t.Object, target})
			}
		}
	}
	return index
}

func (index *objectIndex) add(object *model.Object, target *model.Target) {
	e := entry[*model.Object]{object, target}
	namespace, isResource := model.ScopeOf(object)
	switch {
	case !isResource && mayBeOperated(object):
		index.operated = append(index.operated, e)
	case !isResource:
	case model.Unfilled(namespace + object.Name):
		index.unfilled[object.Kind] = append(index.unfilled[object.Kind], e)
	default:
		for _, ref := range []Ref{{object.Kind, namespace, object.Name}, {object.Kind, namespace, ""}} {
			index.byRef[ref] = append(index.byRef[ref], e)
		}
	}
}

// The common custom resources that make no pod and no claim, or only those that are rendered as targets.
var (
	passiveGroups = []string{
		".k8s.io", ".fluxcd.io", "cert-manager.io", "external-secrets.io", "networking.istio.io", "security.istio.io",
		"traefik.io", "bitnami.com", "cilium.io",
	}
	passiveKinds = []string{
		"ServiceMonitor", "PodMonitor", "PrometheusRule", "Application", "ApplicationSet", "AppProject",
	}
)

func mayBeOperated(object *model.Object) bool {
	group := object.Group()
	isPassive := slices.ContainsFunc(passiveGroups, func(suffix string) bool { return strings.HasSuffix(group, suffix) })
	if isPassive {
		return object.Is("gateway.networking.k8s.io", "Gateway")
	}
	return strings.Contains(group, ".") && !slices.Contains(passiveKinds, object.Kind)
}

// Find yields the objects that a reference may stand for. With no name, it stands for all of the kind and namespace.
func (v View) Find(ref Ref) iter.Seq[*model.Object] {
	index := v.catalog.objects()
	return visible(v, index.byRef[ref], index.unfilled[ref.Kind])
}

// OperatedIn returns one of the objects of Operated that lies in a namespace, or nil.
func (v View) OperatedIn(namespace string) *model.Object {
	for object := range v.Operated() {
		if object.Namespace == namespace {
			return object
		}
	}
	return nil
}

// Operated yields the objects for which an operator may make pods and claims that no manifest shows.
func (v View) Operated() iter.Seq[*model.Object] { return visible(v, v.catalog.objects().operated) }
