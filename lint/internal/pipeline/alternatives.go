package pipeline

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render"
)

// alternatives knows the targets of which a cluster runs only one: the environments of a helmfile, the overlays of
// one base, and the values files that nothing deploys.
type alternatives struct {
	// environments holds the environment of each target that is an alternative to those of another environment.
	environments map[*model.Target]string
	// bases holds, for each overlay that shares a base with another, the files of that base.
	bases map[*model.Target][]string
}

// A variant is the same for the targets that are deployed together. It is zero for those that have no alternative.
type variant struct {
	environment string
	target      *model.Target
}

func findAlternatives(view *files.FS, cluster *Cluster, inventory *model.Inventory) alternatives {
	found := alternatives{environments: competingEnvironments(cluster.Targets)}
	if inventory.Complete {
		found.bases = sharedBases(view, slices.DeleteFunc(slices.Clone(cluster.Targets), func(t *model.Target) bool {
			return t.OverlayDir == "" || isSurelyDeployed(view, cluster, t)
		}))
	}
	return found
}

// competingEnvironments returns nil unless the targets have several environments. A helmfile that has only the default
// one is deployed with any of them.
func competingEnvironments(targets []*model.Target) map[*model.Target]string {
	hasNamedOne := map[string]bool{}
	for _, t := range targets {
		hasNamedOne[t.Name] = hasNamedOne[t.Name] || t.Environment != "" && t.Environment != "default"
	}
	environments := map[*model.Target]string{}
	distinct := map[string]bool{}
	for _, t := range targets {
		if t.Environment != "" && hasNamedOne[t.Name] {
			environments[t] = t.Environment
			distinct[t.Environment] = true
		}
	}
	if len(distinct) < 2 {
		return nil
	}
	return environments
}

// isSurelyDeployed reports whether a GitOps object or the configuration names an overlay.
func isSurelyDeployed(view *files.FS, cluster *Cluster, overlay *model.Target) bool {
	namesIt := func(input render.Input) bool { return view.Abs(input.Path) == overlay.OverlayDir }
	return overlay.Release != nil || cluster.Name != "" && slices.ContainsFunc(cluster.Inputs, namesIt)
}

func sharedBases(view *files.FS, overlays []*model.Target) map[*model.Target][]string {
	readers := map[string][]*model.Target{}
	for _, overlay := range overlays {
		for _, path := range overlay.Inputs() {
			readers[path] = append(readers[path], overlay)
		}
	}
	bases := map[*model.Target][]string{}
	for path, sharers := range readers {
		if len(sharers) < 2 {
			continue
		}
		file, err := view.Text(path)
		if err != nil {
			continue // The build has listed it.
		}
		documents, _ := yamldoc.ParseAll(file) // A generator's file need not be YAML.
		sharers = slices.DeleteFunc(sharers, func(t *model.Target) bool { return !isBaseOf(documents, t) })
		if len(sharers) < 2 {
			continue
		}
		for _, overlay := range sharers {
			bases[overlay] = append(bases[overlay], path)
		}
	}
	return bases
}

// isBaseOf reports whether some documents declare one of an overlay's workloads, or any of its objects if it has no
// workload. Different applications often share a component or a Namespace, and are no alternatives for that.
func isBaseOf(documents []*yamldoc.Node, overlay *model.Target) bool {
	isDeclared := func(object *model.Object) bool {
		return slices.ContainsFunc(documents, func(document *yamldoc.Node) bool {
			// An overlay may add a prefix and a suffix.
			name := document.Get("metadata", "name").Str()
			return document.Get("kind").Str() == object.Kind && strings.Contains(object.Name, name)
		})
	}
	if len(overlay.Templates) == 0 {
		return slices.ContainsFunc(overlay.Objects, isDeclared)
	}
	return slices.ContainsFunc(overlay.Templates, func(t *model.Template) bool { return isDeclared(t.Object) })
}

func (a alternatives) variantOf(t *model.Target) variant {
	if t.UndeployedValues != "" || a.bases[t] != nil {
		return variant{target: t}
	}
	return variant{environment: a.environments[t]}
}

// existFor reports whether a target has an alternative.
func (a alternatives) existFor(t *model.Target) bool { return a.variantOf(t) != variant{} }

// neverTogether reports whether two targets are never deployed together.
func (a alternatives) neverTogether(t, other *model.Target) bool {
	if t == other {
		return false
	}
	own := a.environments[t]
	theirs := a.environments[other]
	inOtherEnvironment := own != "" && theirs != "" && own != theirs
	isOwnBase := func(path string) bool { return slices.Contains(a.bases[t], path) }
	areBothUndeployed := t.UndeployedValues != "" && other.UndeployedValues != ""
	return inOtherEnvironment || areBothUndeployed || slices.ContainsFunc(a.bases[other], isOwnBase)
}
