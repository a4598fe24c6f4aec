package placement

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/instancetype"
	"github.com/schedlint/schedlint/internal/model"
)

// A variant is one concrete node that a group may stand for. It has only the labels that the pod tests.
type variant struct {
	name   string
	labels map[string]string
	// anyValueKeys lists the keys whose value here stands for many possible values.
	anyValueKeys []string
	// matchesAll says that there were too many variants to list, so this one must match every selector.
	matchesAll bool
	// machine bounds the resources of a node that states no capacity.
	machine instancetype.Limits
}

// maxVariants bounds the work for a pod that tests many open labels in many ways.
const maxVariants = 4096

// A labelOption is one value that an open label can have, or its absence.
type labelOption struct {
	value            string
	absent, anyValue bool
}

// withVariants returns a copy of the group with the concrete nodes that are worth trying. Passing one more test
// never makes a selector fail. So a value is dropped if another value passes all the tests that it passes.
func (l *nodeGroup) withVariants(tests labelTests) *nodeGroup {
	open := maps.Clone(l.open)
	if l.nodeType.node.Pool && len(tests.forKey(nameKey)) > 0 {
		open = map[string]model.LabelChoice{nameKey: {Any: true}}
		maps.Copy(open, l.open)
	}
	expanded := *l
	testsMachine := false
	for _, key := range slices.Sorted(maps.Keys(open)) {
		tests := tests.forKey(key)
		expanded.certain = expanded.certain && !slices.ContainsFunc(tests, func(t labelTest) bool {
			return !t.warningsOnly
		})
		options := l.cluster.labelOptions(key, open[key], tests)
		// Of two values that pass the same tests, one may describe no machine or a smaller one, so both are kept.
		if l.nodeType.node.Pool && l.nodeType.hasMachine && instancetype.Describes(key) {
			testsMachine = true
		} else if !tests.useOperator(everyValue) {
			options = bestOptions(key, options, tests)
		}
		if len(expanded.variants)*len(options) > maxVariants {
			options = []labelOption{{value: otherValue, anyValue: true}}
			expanded.variants = slices.Clone(expanded.variants)
			for i := range expanded.variants {
				expanded.variants[i].matchesAll = true
			}
		}
		expanded.variants = combine(expanded.variants, key, options)
	}
	if testsMachine {
		expanded.variants = possibleMachines(l.nodeType.node, expanded.variants)
	}
	return &expanded
}

// combine returns each variant with each option for one label.
func combine(variants []variant, key string, options []labelOption) []variant {
	product := make([]variant, 0, len(variants)*len(options))
	for _, base := range variants {
		for _, c := range options {
			v := base
			if key == nameKey {
				v.name = c.value
			} else if !c.absent {
				v.labels = maps.Clone(base.labels)
				v.labels[key] = c.value
			}
			if c.anyValue {
				v.anyValueKeys = append(slices.Clip(base.anyValueKeys), key)
			}
			product = append(product, v)
		}
	}
	return product
}

// labelOptions lists values that between them pass and fail the tests in every way that the choice allows.
func (c *Cluster) labelOptions(key string, choice model.LabelChoice, tests labelTests) []labelOption {
	var options []labelOption
	tested := tests.values()
	values := choice.Values
	if choice.Any {
		values = slices.Concat(tested, otherValues(choice, tests))
	}
	for _, value := range values {
		// A new node cannot have the name or hostname of a declared one.
		_, nameTaken := c.byName[value]
		hostnameTaken := key == corev1.LabelHostname && len(c.byHostname[value]) > 0
		taken := choice.Any && (key == nameKey && nameTaken || hostnameTaken)
		next := labelOption{value: value, anyValue: choice.Any && !slices.Contains(tested, value)}
		if choice.Allows(value) && !taken && !slices.Contains(options, next) {
			options = append(options, next)
		}
	}
	if choice.Optional {
		options = append(options, labelOption{absent: true})
	}
	return options
}

// otherValues returns values that the pod does not name: some text, and the nearest such number on each side of
// every numeric limit.
func otherValues(choice model.LabelChoice, tests labelTests) []string {
	var bounds []int64
	for _, limit := range []*int64{choice.Above, choice.Below} {
		if limit != nil {
			bounds = append(bounds, *limit)
		}
	}
	tested := tests.values()
	for _, test := range tests {
		if test.Operator == corev1.NodeSelectorOpGt || test.Operator == corev1.NodeSelectorOpLt {
			if number, err := strconv.ParseInt(test.Values[0], 10, 64); err == nil {
				bounds = append(bounds, number)
			}
		}
	}
	values := []string{otherValue}
	for _, limit := range bounds {
		for _, direction := range []int64{1, -1} {
			number := limit + direction
			for slices.Contains(tested, strconv.FormatInt(number, 10)) ||
				slices.Contains(choice.Except, strconv.FormatInt(number, 10)) {
				number += direction
			}
			if number >= 0 { // A label value cannot start with a minus sign.
				values = append(values, strconv.FormatInt(number, 10))
			}
		}
	}
	return values
}

// bestOptions drops each option for which another one passes at least the same tests.
func bestOptions(key string, options []labelOption, tests labelTests) []labelOption {
	passes := make([][]bool, len(options))
	for _, test := range tests {
		matches := requirementMatcher(test.NodeSelectorRequirement)
		for i, v := range combine([]variant{{labels: map[string]string{}}}, key, options) {
			passes[i] = append(passes[i], matches(v))
		}
	}
	passesAllOf := func(a, b int) bool {
		for test, passed := range passes[b] {
			if passed && !passes[a][test] {
				return false
			}
		}
		return true
	}
	var kept []int
	for i := range options {
		if !slices.ContainsFunc(kept, func(k int) bool { return passesAllOf(k, i) }) {
			kept = append(slices.DeleteFunc(kept, func(k int) bool { return passesAllOf(i, k) }), i)
		}
	}
	best := make([]labelOption, len(kept))
	for i, k := range kept {
		best[i] = options[k]
	}
	return best
}
