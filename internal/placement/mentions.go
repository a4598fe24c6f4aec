package placement

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/admission"
)

// nameKey stands for a node's name among the label keys. No label can have it.
const nameKey = " " + metav1.ObjectNameField

// A mention is one test that a pod makes of a node's labels or name. Nodes that no mention tells
// apart are alike to the pod.
type mention struct {
	corev1.NodeSelectorRequirement
	// soft says that the test only matters to warnings.
	soft bool
}

// everyValue is the operator of a mention that tells all values apart, as a topology key does.
const everyValue corev1.NodeSelectorOperator = "*"

// mentions are sorted by key.
type mentions []mention

func (c *Cluster) mentionsOf(pod *admission.Pod, needs []ClaimBinding) mentions {
	var m mentions
	for key, value := range pod.NodeSelector {
		m.add(key, corev1.NodeSelectorOpIn, false, value)
	}
	if pod.NodeName != "" {
		m.add(nameKey, corev1.NodeSelectorOpIn, false, pod.NodeName)
	}
	m.addTerms(pod.RequiredTerms(), false)
	for _, preferred := range pod.PreferredTerms() {
		m.addTerms([]corev1.NodeSelectorTerm{preferred.Preference}, true)
	}
	for _, need := range needs {
		for _, offer := range need.Candidates {
			m.addTerms(offer.Terms, false)
		}
	}
	for _, key := range TopologyKeys(pod) {
		m.add(key.Key, everyValue, false)
	}
	for _, term := range pod.AntiAffinityTerms() {
		m.add(term.TopologyKey, everyValue, false)
	}
	if c.mixedOS {
		m.add(corev1.LabelOSStable, everyValue, true)
	}
	slices.SortStableFunc(m, func(a, b mention) int { return cmp.Compare(a.Key, b.Key) })
	return m
}

func (m *mentions) add(key string, operator corev1.NodeSelectorOperator, soft bool, values ...string) {
	*m = append(*m, mention{corev1.NodeSelectorRequirement{Key: key, Operator: operator, Values: values}, soft})
}

func (m *mentions) addTerms(terms []corev1.NodeSelectorTerm, soft bool) {
	for _, term := range terms {
		for _, e := range term.MatchExpressions {
			m.add(e.Key, e.Operator, soft, e.Values...)
		}
		for _, e := range term.MatchFields {
			m.add(nameKey, e.Operator, soft, e.Values...)
		}
	}
}

func (m mentions) of(key string) mentions {
	return slices.DeleteFunc(slices.Clone(m), func(other mention) bool { return other.Key != key })
}

func (m mentions) labelKeys() []string {
	var keys []string
	for _, one := range m {
		if one.Key != nameKey {
			keys = append(keys, one.Key)
		}
	}
	return slices.Compact(keys)
}

func (m mentions) values() []string {
	var values []string
	for _, one := range m {
		values = append(values, one.Values...)
	}
	return values
}

func (m mentions) use(operators ...corev1.NodeSelectorOperator) bool {
	return slices.ContainsFunc(m, func(one mention) bool { return slices.Contains(operators, one.Operator) })
}

func (m mentions) signature() string {
	var b strings.Builder
	b.Grow(64 * len(m))
	for _, one := range m {
		if one.soft {
			b.WriteByte('?')
		}
		b.WriteString(one.Key + separator)
		b.WriteString(string(one.Operator))
		for _, value := range one.Values {
			b.WriteString(separator)
			b.WriteString(value)
		}
		b.WriteByte('\n')
	}
	return b.String()
}
