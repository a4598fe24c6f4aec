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

// A labelTest is one test that a pod makes of a node's labels or name.
type labelTest struct {
	corev1.NodeSelectorRequirement
	// warningsOnly says that the test cannot rule a node out.
	warningsOnly bool
}

// everyValue is the operator of a test that tells all values apart, as a topology key does.
const everyValue corev1.NodeSelectorOperator = "*"

// labelTests are sorted by key.
type labelTests []labelTest

func (c *Cluster) labelTestsOf(pod *admission.Pod, bindings []ClaimBinding) labelTests {
	var tests labelTests
	for key, value := range pod.NodeSelector {
		tests.add(key, corev1.NodeSelectorOpIn, false, value)
	}
	if pod.NodeName != "" {
		tests.add(nameKey, corev1.NodeSelectorOpIn, false, pod.NodeName)
	}
	tests.addTerms(pod.RequiredTerms(), false)
	for _, preferred := range pod.PreferredTerms() {
		tests.addTerms([]corev1.NodeSelectorTerm{preferred.Preference}, true)
	}
	for _, binding := range bindings {
		for _, candidate := range binding.Candidates {
			tests.addTerms(candidate.Terms, false)
		}
	}
	for _, key := range TopologyKeys(pod) {
		tests.add(key.Key, everyValue, false)
	}
	for _, term := range pod.AntiAffinityTerms() {
		tests.add(term.TopologyKey, everyValue, false)
	}
	if c.mixedOS {
		tests.add(corev1.LabelOSStable, everyValue, true)
	}
	slices.SortStableFunc(tests, func(a, b labelTest) int { return cmp.Compare(a.Key, b.Key) })
	return tests
}

func (tests *labelTests) add(key string, operator corev1.NodeSelectorOperator, soft bool, values ...string) {
	*tests = append(*tests, labelTest{corev1.NodeSelectorRequirement{Key: key, Operator: operator, Values: values}, soft})
}

func (tests *labelTests) addTerms(terms []corev1.NodeSelectorTerm, soft bool) {
	for _, term := range terms {
		for _, e := range term.MatchExpressions {
			tests.add(e.Key, e.Operator, soft, e.Values...)
		}
		for _, e := range term.MatchFields {
			tests.add(nameKey, e.Operator, soft, e.Values...)
		}
	}
}

func (tests labelTests) forKey(key string) labelTests {
	return slices.DeleteFunc(slices.Clone(tests), func(other labelTest) bool { return other.Key != key })
}

func (tests labelTests) labelKeys() []string {
	var keys []string
	for _, one := range tests {
		if one.Key != nameKey {
			keys = append(keys, one.Key)
		}
	}
	return slices.Compact(keys)
}

func (tests labelTests) values() []string {
	var values []string
	for _, one := range tests {
		values = append(values, one.Values...)
	}
	return values
}

func (tests labelTests) useOperator(operators ...corev1.NodeSelectorOperator) bool {
	return slices.ContainsFunc(tests, func(one labelTest) bool { return slices.Contains(operators, one.Operator) })
}

func (tests labelTests) signature() string {
	var b strings.Builder
	b.Grow(64 * len(tests))
	for _, one := range tests {
		if one.warningsOnly {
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
