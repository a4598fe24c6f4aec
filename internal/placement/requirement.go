package placement

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Requirement is one test in a pod's nodeName, node selector or required node affinity.
type Requirement struct {
	// NodeSelectorRequirement has no Key if the test is of the node's name.
	corev1.NodeSelectorRequirement
	// Path leads from the pod spec to the value. It is nil if admission added the test.
	Path   yamldoc.Path
	Source *admission.Source
	// Term is the index of its term of node affinity, or EveryTerm.
	Term int
	// Matches are the groups that pass this test, whatever they make of the others.
	Matches []Group
}

// EveryTerm is the Term of a requirement that stands outside node affinity.
const EveryTerm = -1

// String gives "pool=db", "zone In (a, b)" or "the name db-1".
func (r Requirement) String() string {
	values := strings.Join(r.Values, ", ")
	switch {
	case r.Key == "" && r.Operator == corev1.NodeSelectorOpIn:
		return "the name " + values
	case r.Key == "":
		return "a name other than " + values
	case r.Operator == corev1.NodeSelectorOpIn && values == "":
		return r.Key + `=""`
	case r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1:
		return r.Key + "=" + values
	case len(r.Values) == 0:
		return r.Key + " " + string(r.Operator)
	}
	return r.Key + " " + string(r.Operator) + " (" + values + ")"
}

// Requirements takes the pod's selection apart, to explain it.
func (p *Placement) Requirements() []Requirement {
	var all []Requirement
	add := func(r Requirement, matches matcher) {
		r.Matches = p.matching(matches)
		all = append(all, r)
	}
	equals := func(key, value string) corev1.NodeSelectorRequirement {
		return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}
	}
	if name := p.Pod.NodeName; name != "" {
		add(Requirement{NodeSelectorRequirement: equals("", name), Path: yamldoc.Keys("nodeName"), Term: EveryTerm},
			requirementMatcher(equals(nameKey, name)))
	}
	for _, key := range slices.Sorted(maps.Keys(p.Pod.NodeSelector)) {
		r := Requirement{NodeSelectorRequirement: equals(key, p.Pod.NodeSelector[key]), Source: p.selectorSource(key),
			Term: EveryTerm}
		if r.Source == nil {
			r.Path = yamldoc.Keys("nodeSelector", key)
		}
		add(r, requirementMatcher(r.NodeSelectorRequirement))
	}
	for term, t := range p.Pod.RequiredTerms() {
		for i, e := range t.MatchExpressions {
			add(Requirement{NodeSelectorRequirement: e, Path: expressionPath(term, "matchExpressions", i, e),
				Term: term}, requirementMatcher(e))
		}
		for i, e := range t.MatchFields {
			e.Key = nameKey
			matches := requirementMatcher(e)
			e.Key = ""
			add(Requirement{NodeSelectorRequirement: e, Path: expressionPath(term, "matchFields", i, e), Term: term},
				matches)
		}
	}
	return all
}

func (p *Placement) selectorSource(key string) *admission.Source {
	for _, a := range slices.Backward(p.Pod.Additions) {
		if a.Label != nil && a.Label.Key == key {
			return a.Source
		}
	}
	return nil
}

func expressionPath(term int, list string, index int, e corev1.NodeSelectorRequirement) yamldoc.Path {
	path := admission.RequiredTermsPath.Index(term).Key(list).Index(index)
	if len(e.Values) == 0 {
		return path.Key("key")
	}
	return path.Key("values").Index(0)
}
