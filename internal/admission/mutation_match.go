package admission

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A mutatingRule is one rule of a policy, whichever engine runs it. What cannot be decided offline, such as a
// condition or the user who makes the request, is left out, so that the rule matches more and never less.
type mutatingRule struct {
	source *Source
	fields sets.Set[Field]
	// anyOf holds the filters of which an object must pass one, and allOf those that it must all pass.
	anyOf, allOf []objectFilter
	// excludedNamespaces are patterns.
	excludedNamespaces []string
	// podControllers are patterns of the kinds to which the engine extends a rule that is written for pods.
	podControllers []string
}

// An objectFilter chooses objects. Its lists hold patterns, and an empty one matches all.
type objectFilter struct {
	// kinds are in lower case, and may be plural.
	kinds, names, namespaces    []string
	selector, namespaceSelector labels.Requirements
}

// matchedBy reports whether the rule may match the template's pods, and whether it may match what makes them.
func (r *review) matchedBy(rule *mutatingRule) (pod, workload bool) {
	o := r.template.Object
	isExcluded := func(pattern string) bool { return model.MatchPattern(pattern, o.Namespace) }
	if slices.ContainsFunc(rule.excludedNamespaces, isExcluded) {
		return false, false
	}
	matches := func(kind string) bool {
		passes := func(filter objectFilter) bool { return r.mayPass(filter, kind) }
		fails := func(filter objectFilter) bool { return !passes(filter) }
		return (len(rule.anyOf) == 0 || slices.ContainsFunc(rule.anyOf, passes)) && !slices.ContainsFunc(rule.allOf, fails)
	}
	pod = matches("Pod")
	workload = slices.ContainsFunc(r.workloadKinds(), func(kind string) bool {
		return matches(kind) || pod && len(rule.podControllers) > 0 && mayMatchKind(rule.podControllers, kind)
	})
	return pod, workload
}

// workloadKinds lists the template's own kind, and those that may stand between it and its pods.
func (r *review) workloadKinds() []string {
	kind := r.template.Object.Kind
	switch {
	case r.template.Controller == model.DaemonSet:
		return []string{kind, "DaemonSet"}
	case r.template.Controller == model.Job:
		return []string{kind, "Job"}
	case !IsWholePod(r.template):
		return []string{kind, "Deployment", "ReplicaSet", "StatefulSet"}
	case kind == "Deployment":
		return []string{kind, "ReplicaSet"}
	}
	return []string{kind}
}

// mayPass reports whether the template's object of one kind may pass a filter.
func (r *review) mayPass(filter objectFilter, kind string) bool {
	o := r.template.Object
	switch {
	case !mayMatchKind(filter.kinds, kind), !mayMatch(filter.namespaces, o.Namespace):
		return false
	case !r.namespaceMayMatch(filter.namespaceSelector):
		return false
	case kind == o.Kind:
		own := o.Root().Get("metadata", "labels").StringMap()
		return mayMatch(filter.names, o.Name) && labelsMayMatch(filter.selector, own)
	case kind == "Pod":
		return !slices.ContainsFunc(filter.selector, func(requirement labels.Requirement) bool {
			holds, unknown := r.matchesRequirement(&requirement)
			return !holds && unknown == ""
		})
	}
	return true // The name and labels of an object in between are not known.
}

// namespaceMayMatch tests the labels of the pod's namespace. Of one that is not declared, only the name is known.
func (r *review) namespaceMayMatch(selector labels.Requirements) bool {
	name := r.template.Object.Namespace
	if r.namespaces[name] == nil {
		selector = slices.DeleteFunc(slices.Clone(selector), func(requirement labels.Requirement) bool {
			return requirement.Key() != corev1.LabelMetadataName
		})
	}
	return labelsMayMatch(selector, r.NamespaceLabels(name))
}

func labelsMayMatch(selector labels.Requirements, own labels.Set) bool {
	return !slices.ContainsFunc(selector, func(requirement labels.Requirement) bool {
		return !requirement.Matches(own) && !model.Unfilled(own[requirement.Key()])
	})
}

func mayMatch(patterns []string, text string) bool {
	return len(patterns) == 0 || model.Unfilled(text) || slices.ContainsFunc(patterns, func(pattern string) bool {
		return model.Unfilled(pattern) || model.MatchPattern(strings.ReplaceAll(pattern, "?", "*"), text)
	})
}

func mayMatchKind(patterns []string, kind string) bool {
	plural, singular := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	return mayMatch(patterns, singular.Resource) || mayMatch(patterns, plural.Resource)
}

// readSelector returns no requirement for a selector that does not parse, as with a placeholder or a wildcard.
func readSelector(n *yamldoc.Node) labels.Requirements {
	var written metav1.LabelSelector
	if n.Decode(&written) != nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil {
		return nil
	}
	requirements, _ := selector.Requirements()
	return requirements
}
