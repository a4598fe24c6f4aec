package admission

import (
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

type policy = model.Declared[metav1.PartialObjectMetadata]

// readMutatingRules returns the rules of all policies that name a scheduling field.
func readMutatingRules(policies []policy) []*mutatingRule {
	var rules []*mutatingRule
	for _, p := range policies {
		var own []*mutatingRule
		switch spec := p.Tree.Get("spec"); p.Object.Kind {
		case "MutatingAdmissionPolicy":
			own = boundRules(p, policies)
		case "MutatingPolicy", "NamespacedMutatingPolicy":
			own = append(own, kyvernoCELRule(spec))
		case "ClusterPolicy", "Policy":
			own = kyvernoRules(p)
		case "Assign", "ModifySet":
			own = append(own, gatekeeperRule(spec))
		}
		for _, rule := range own {
			rule.source = &Source{Kind: SourceKind(p.Object.Kind), Name: p.Object.Name, Pos: p.Object.Pos}
			if namespace := p.Value.Namespace; namespace != "" {
				rule.allOf = append(rule.allOf, objectFilter{namespaces: []string{namespace}})
			}
			if rule.fields.Len() > 0 {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// boundRules returns a rule for each binding of a MutatingAdmissionPolicy. Without one, the policy does nothing.
func boundRules(p policy, policies []policy) []*mutatingRule {
	var rules []*mutatingRule
	for _, binding := range policies {
		spec := binding.Tree.Get("spec")
		bindsIt := mayMatch([]string{spec.Get("policyName").Str()}, p.Object.Name)
		if binding.Object.Kind == "MutatingAdmissionPolicyBinding" && bindsIt {
			rule := celRule(p.Tree.Get("spec"))
			rule.allOf = append(rule.allOf, resourcesFilter(spec.Get("matchResources")))
			rules = append(rules, rule)
		}
	}
	return rules
}

func celRule(spec *yamldoc.Node) *mutatingRule {
	return &mutatingRule{
		fields: fieldsNamedIn(spec.Get("mutations"), spec.Get("variables")),
		allOf:  []objectFilter{resourcesFilter(spec.Get("matchConstraints"))},
	}
}

// resourcesFilter reads Kubernetes' MatchResources.
func resourcesFilter(match *yamldoc.Node) objectFilter {
	filter := objectFilter{
		selector:          readSelector(match.Get("objectSelector")),
		namespaceSelector: readSelector(match.Get("namespaceSelector")),
	}
	for _, rule := range match.Get("resourceRules").Items() {
		for _, resource := range rule.Get("resources").Strings() {
			filter.kinds = append(filter.kinds, strings.TrimSuffix(resource, "/*"))
		}
	}
	return filter
}

func kyvernoCELRule(spec *yamldoc.Node) *mutatingRule {
	rule := celRule(spec)
	rule.podControllers = []string{"*"}
	if listed := spec.Get("autogen", "podControllers", "controllers"); !listed.IsNull() {
		rule.podControllers = listed.Strings()
	}
	return rule
}

func kyvernoRules(p policy) []*mutatingRule {
	var rules []*mutatingRule
	for _, written := range p.Tree.Get("spec", "rules").Items() {
		mutate := written.Get("mutate")
		match := written.Get("match")
		rule := &mutatingRule{
			fields:             fieldsNamedIn(kyvernoPatches(mutate)...),
			anyOf:              kyvernoFilters(match.Get("any").Items()...),
			allOf:              kyvernoFilters(append([]*yamldoc.Node{match}, match.Get("all").Items()...)...),
			excludedNamespaces: kyvernoExclusions(written.Get("exclude")),
		}
		if targets := mutate.Get("targets").Items(); len(targets) > 0 {
			// The match only triggers the rule, which then changes other objects.
			rule = &mutatingRule{fields: rule.fields}
			for _, target := range targets {
				rule.anyOf = append(rule.anyOf, objectFilter{kinds: kindPatterns(target.Get("kind").Str())})
			}
		} else if mutate.Get("patchesJson6902").IsNull() {
			rule.podControllers = kyvernoPodControllers(p, slices.Concat(rule.anyOf, rule.allOf))
		}
		rules = append(rules, rule)
	}
	return rules
}

// kyvernoPatches returns the patches of a rule, without the conditions that only read the object.
func kyvernoPatches(mutate *yamldoc.Node) []*yamldoc.Node {
	patches := []*yamldoc.Node{mutate.Get("patchStrategicMerge"), mutate.Get("patchesJson6902")}
	for _, loop := range mutate.Get("foreach").Items() {
		patches = append(patches, kyvernoPatches(loop)...)
	}
	return patches
}

func kyvernoFilters(entries ...*yamldoc.Node) []objectFilter {
	var filters []objectFilter
	for _, entry := range entries {
		resources := entry.Get("resources")
		filters = append(filters, objectFilter{
			kinds: kindPatterns(resources.Get("kinds").Strings()...), names: resources.Get("names").Strings(),
			namespaces: resources.Get("namespaces").Strings(), selector: readSelector(resources.Get("selector")),
			namespaceSelector: readSelector(resources.Get("namespaceSelector")),
		})
	}
	return filters
}

// kyvernoExclusions returns the namespaces that a rule leaves out, whatever the object.
func kyvernoExclusions(exclude *yamldoc.Node) []string {
	hasOneKey := func(n *yamldoc.Node) bool { return n.Is(yamldoc.Map) && len(n.Content) == 2 }
	var namespaces []string
	for _, entry := range append([]*yamldoc.Node{exclude}, exclude.Get("any").Items()...) {
		if resources := entry.Get("resources"); hasOneKey(entry) && hasOneKey(resources) {
			namespaces = append(namespaces, resources.Get("namespaces").Strings()...)
		}
	}
	return namespaces
}

// kyvernoPodControllers returns the kinds for which Kyverno generates a copy of a rule on pods. It makes none for a
// rule that chooses pods by name or label.
func kyvernoPodControllers(p policy, filters []objectFilter) []string {
	if slices.ContainsFunc(filters, func(f objectFilter) bool { return len(f.names)+len(f.selector) > 0 }) {
		return nil
	}
	listed := p.Value.Annotations["pod-policies.kyverno.io/autogen-controllers"]
	if listed == "" || listed == "all" {
		return []string{"*"}
	}
	return kindPatterns(strings.Split(listed, ",")...)
}

func gatekeeperRule(spec *yamldoc.Node) *mutatingRule {
	kindsIn := func(list *yamldoc.Node) []string {
		var kinds []string
		for _, entry := range list.Items() {
			kinds = append(kinds, entry.Get("kinds").Strings()...)
		}
		return kindPatterns(kinds...)
	}
	match := spec.Get("match")
	return &mutatingRule{
		fields:             fieldsNamedIn(spec.Get("location"), spec.Get("parameters", "assign")),
		excludedNamespaces: match.Get("excludedNamespaces").Strings(),
		allOf: []objectFilter{{kinds: kindsIn(spec.Get("applyTo"))}, {
			kinds: kindsIn(match.Get("kinds")), names: strings.Fields(match.Get("name").Str()),
			namespaces: match.Get("namespaces").Strings(), selector: readSelector(match.Get("labelSelector")),
			namespaceSelector: readSelector(match.Get("namespaceSelector")),
		}},
	}
}

// kindPatterns reduces names such as apps/v1/Deployment to the kind, in lower case.
func kindPatterns(kinds ...string) []string {
	patterns := make([]string, len(kinds))
	for i, kind := range kinds {
		patterns[i] = strings.ToLower(path.Base(strings.TrimSpace(kind)))
	}
	return patterns
}
