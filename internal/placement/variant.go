package placement

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
)

// A variant is one concrete node that a like may stand for, with only the mentioned labels.
type variant struct {
	name   string
	labels map[string]string
	// free lists the keys whose value here stands for any number of others.
	free []string
	// wild says that there were too many variants to list, so this one must match every selector.
	wild bool
}

// maxVariants bounds the work for a pod that tests many open labels in many ways.
const maxVariants = 4096

// A candidate is one thing that an open label can be.
type candidate struct {
	value        string
	absent, free bool
}

// withVariants returns a copy of the like with the nodes that it can make. Every selector only gains
// by a test that passes, so of two values the one that passes all the other's tests is enough.
func (l *like) withVariants(m mentions) *like {
	open := maps.Clone(l.open)
	if l.kind.node.Pool && len(m.of(nameKey)) > 0 {
		open = map[string]model.LabelChoice{nameKey: {Any: true}}
		maps.Copy(open, l.open)
	}
	expanded := *l
	for _, key := range slices.Sorted(maps.Keys(open)) {
		tests := m.of(key)
		expanded.certain = expanded.certain && !slices.ContainsFunc(tests, func(t mention) bool { return !t.soft })
		candidates := l.cluster.candidates(key, open[key], tests)
		if !tests.use(everyValue) {
			candidates = undominated(key, candidates, tests)
		}
		if len(expanded.variants)*len(candidates) > maxVariants {
			candidates = []candidate{{value: unmentioned, free: true}}
			expanded.variants = slices.Clone(expanded.variants)
			for i := range expanded.variants {
				expanded.variants[i].wild = true
			}
		}
		expanded.variants = multiply(expanded.variants, key, candidates)
	}
	return &expanded
}

func multiply(variants []variant, key string, candidates []candidate) []variant {
	product := make([]variant, 0, len(variants)*len(candidates))
	for _, base := range variants {
		for _, c := range candidates {
			v := base
			if key == nameKey {
				v.name = c.value
			} else if !c.absent {
				v.labels = maps.Clone(base.labels)
				v.labels[key] = c.value
			}
			if c.free {
				v.free = append(slices.Clip(base.free), key)
			}
			product = append(product, v)
		}
	}
	return product
}

// candidates lists values that between them pass and fail the tests in every way that the choice allows.
func (c *Cluster) candidates(key string, choice model.LabelChoice, tests mentions) []candidate {
	var candidates []candidate
	mentioned := tests.values()
	values := choice.Values
	if choice.Any {
		values = slices.Concat(mentioned, unmentionedValues(choice, tests))
	}
	for _, value := range values {
		// A node that is declared has the name, so no other can take it.
		_, nameTaken := c.byName[value]
		taken := choice.Any && (key == nameKey && nameTaken || key == corev1.LabelHostname && len(c.byHostname[value]) > 0)
		next := candidate{value: value, free: choice.Any && !slices.Contains(mentioned, value)}
		if choice.Allows(value) && !taken && !slices.Contains(candidates, next) {
			candidates = append(candidates, next)
		}
	}
	if choice.Optional {
		candidates = append(candidates, candidate{absent: true})
	}
	return candidates
}

// unmentionedValues returns some text, and the first free number on each side of every numeric bound.
func unmentionedValues(choice model.LabelChoice, tests mentions) []string {
	var bounds []int64
	for _, limit := range []*int64{choice.Above, choice.Below} {
		if limit != nil {
			bounds = append(bounds, *limit)
		}
	}
	mentioned := tests.values()
	for _, test := range tests {
		if test.Operator == corev1.NodeSelectorOpGt || test.Operator == corev1.NodeSelectorOpLt {
			if number, err := strconv.ParseInt(test.Values[0], 10, 64); err == nil {
				bounds = append(bounds, number)
			}
		}
	}
	values := []string{unmentioned}
	for _, limit := range bounds {
		for _, direction := range []int64{1, -1} {
			number := limit + direction
			for slices.Contains(mentioned, strconv.FormatInt(number, 10)) || slices.Contains(choice.Except, strconv.FormatInt(number, 10)) {
				number += direction
			}
			if number >= 0 { // A label value cannot start with a minus sign.
				values = append(values, strconv.FormatInt(number, 10))
			}
		}
	}
	return values
}

func undominated(key string, candidates []candidate, tests mentions) []candidate {
	passes := make([][]bool, len(candidates))
	for _, test := range tests {
		matches := requirementMatcher(test.NodeSelectorRequirement)
		for i, v := range multiply([]variant{{labels: map[string]string{}}}, key, candidates) {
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
	for i := range candidates {
		if !slices.ContainsFunc(kept, func(k int) bool { return passesAllOf(k, i) }) {
			kept = append(slices.DeleteFunc(kept, func(k int) bool { return passesAllOf(i, k) }), i)
		}
	}
	best := make([]candidate, len(kept))
	for i, k := range kept {
		best[i] = candidates[k]
	}
	return best
}
