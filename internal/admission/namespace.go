package admission

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	selectorAnnotation    = "scheduler.alpha.kubernetes.io/node-selector"
	tolerationsAnnotation = "scheduler.alpha.kubernetes.io/defaultTolerations"
	whitelistAnnotation   = "scheduler.alpha.kubernetes.io/tolerationsWhitelist"
)

// A namespace holds the annotations that the two optional plugins read.
type namespace struct {
	labels                 map[string]string
	selector               annotation[labels.Set]
	tolerations, whitelist annotation[[]corev1.Toleration]
}

type annotation[T any] struct {
	key    string
	value  T
	err    error
	source *Source
}

// apply merges a declaration into the earlier ones. As with kubectl apply, what it does not mention stays.
func (n *namespace) apply(ns model.Declared[corev1.Namespace]) {
	n.labels = labels.Merge(n.labels, ns.Value.Labels)
	n.selector.read(ns, selectorAnnotation, parseSelector)
	n.tolerations.read(ns, tolerationsAnnotation, parseTolerations)
	n.whitelist.read(ns, whitelistAnnotation, parseTolerations)
}

func (a *annotation[T]) read(ns model.Declared[corev1.Namespace], key string, parse func(string) (T, error)) {
	text, written := ns.Value.Annotations[key]
	if !written {
		return
	}
	*a = (annotation[T]{key: key})
	if text != "" {
		a.value, a.err = parse(text)
		a.source = &Source{Kind: Namespace, Name: ns.Value.Name,
			Pos: ns.Tree.Get("metadata", "annotations", key).Position()}
	}
}

func parseSelector(text string) (labels.Set, error) {
	if model.Unfilled(text) {
		return unfilledSelector(text), nil
	}
	return labels.ConvertSelectorToLabelsMap(text)
}

func parseTolerations(text string) (tolerations []corev1.Toleration, err error) {
	// JSON has braces of its own.
	err = json.Unmarshal([]byte(text), &tolerations)
	if err != nil && (strings.ContainsAny(text, "$<") || strings.Contains(text, "{{")) {
		return []corev1.Toleration{{Key: text, Operator: corev1.TolerationOpExists}}, nil
	}
	return tolerations, err
}

// usable reports whether the annotation parses. If it does not, the pod is refused, as the plugins do.
func (a *annotation[T]) usable(r *review) bool {
	if a.err != nil {
		r.refuseFor(a.source, nil, fmt.Sprintf("is in %s, whose annotation %s does not parse: %v", a.source, a.key,
			a.err), "correct the annotation")
	}
	return a.err == nil
}

// NamespaceLabels returns the labels that a namespace is known to have.
func (c *Chain) NamespaceLabels(name string) labels.Set {
	known := labels.Set{corev1.LabelMetadataName: name}
	if ns := c.namespaces[name]; ns != nil {
		return labels.Merge(ns.labels, known)
	}
	return known
}

// namespaceIfEnabled returns the pod's namespace if it is declared and the plugin that reads it is on.
func (r *review) namespaceIfEnabled(pluginOn bool) *namespace {
	if !pluginOn {
		return nil
	}
	return r.namespaces[r.template.Object.Namespace]
}

func (r *review) applyNamespaceSelector() {
	if ns := r.namespaceIfEnabled(r.plugins.PodNodeSelector); ns != nil && ns.selector.usable(r) {
		r.mergeSelector(ns.selector.source, ns.selector.value)
	}
}

func (r *review) addNamespaceTolerations() {
	if !r.plugins.PodTolerationRestriction {
		return
	}
	if ns := r.namespaceIfEnabled(true); ns != nil && ns.tolerations.usable(r) && len(ns.tolerations.value) > 0 {
		r.addTolerations(ns.tolerations.source, ns.tolerations.value...)
		r.merged = true
	}
	r.addPossibleNamespaceTolerations()
	if !IsWholePod(r.template) || !isBestEffort(&r.spec) {
		r.addTolerations(byRestriction, existsToleration(corev1.TaintNodeMemoryPressure, corev1.TaintEffectNoSchedule))
		r.merged = true
	}
}

// addPossibleNamespaceTolerations notes the declared namespaces that may turn out to be the pod's, once a
// name is filled in.
func (r *review) addPossibleNamespaceTolerations() {
	own := r.template.Object.Namespace
	if r.namespaces[own] != nil {
		return
	}
	for _, name := range r.withDefaultTolerations {
		defaults := &r.namespaces[name].tolerations
		if model.Unfilled(own) {
			r.addPossibleChange(describeDependency(describePlaceholder("metadata.namespace", own), defaults.source),
				defaults.value)
		} else if model.Unfilled(name) {
			r.addPossibleChange(describeDependency(describePlaceholder("a Namespace's name", name), defaults.source),
				defaults.value)
		}
	}
}

func (r *review) checkWhitelist() {
	ns := r.namespaceIfEnabled(r.plugins.PodTolerationRestriction)
	if ns == nil || !ns.whitelist.usable(r) || len(ns.whitelist.value) == 0 {
		return
	}
	for i, t := range r.tolerations {
		listed := slices.ContainsFunc(ns.whitelist.value, func(allowed corev1.Toleration) bool {
			_, open := widestToleration(allowed)
			return open != "" || includesToleration(allowed, t)
		})
		_, open := widestToleration(t)
		// An operator's pod may be BestEffort, and would then not get the toleration of memory pressure.
		mayBeAbsent := !IsWholePod(r.template) && t.Key == corev1.TaintNodeMemoryPressure
		addsIt := func(c PossibleChange) bool { return slices.Contains(c.Tolerations, t) }
		onlyPossible := i >= len(r.spec.Tolerations) && slices.ContainsFunc(r.pod.PossibleChanges, addsIt)
		if listed || open != "" || mayBeAbsent || onlyPossible || r.redundant(i) {
			continue
		}
		path := yamldoc.Keys("tolerations").Index(i)
		problem := "is not on the whitelist of " + ns.whitelist.source.String()
		if i >= len(r.spec.Tolerations) {
			path = nil
			problem = "is given the toleration " + FormatToleration(t) + ", which " + problem
		}
		r.refuseFor(ns.whitelist.source, path, problem, "add the toleration to the annotation "+whitelistAnnotation)
	}
}
