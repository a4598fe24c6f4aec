package trace

import (
	"regexp"
	"slices"

	"github.com/schedlint/schedlint/lint/internal/trial"
)

// A tracer runs the trials that find the sources of one target's values.
type tracer struct {
	runner *trial.Runner
	inputs []input
	values []*renderedValue
	lastID int
}

// newTracer locates the rendered values that the findings point at.
func newTracer(request Request) *tracer {
	t := &tracer{runner: request.Runner}
	for _, f := range request.Findings {
		file := f.At.Position().File
		if file == nil || !file.Rendered || f.Source.Flag != "" {
			continue
		}
		if value := locate(t.runner, f.Template, f.At); value != nil {
			value.finding = f
			t.values = append(t.values, value)
		}
	}
	if len(t.values) > 0 {
		t.inputs = inputsOf(t.runner)
		t.setCauses()
	}
	return t
}

// A pass tries one class of the places where a value may have been written.
type pass struct {
	role    role
	accepts func(v *renderedValue, m mark) bool
}

// namingKey matches the start of a line whose value names an object. A mark there often breaks the build.
var namingKey = regexp.MustCompile(`(?i)(name|namespace|kind|app|instance|component|path|chart)["']?:\s*["']?$`)

// passes has the likeliest places first.
var passes = []pass{
	{asValue, func(v *renderedValue, m mark) bool { return m.isFlag() || v.key != "" && m.follows(v.key) }},
	{asValue, func(_ *renderedValue, m mark) bool { return !namingKey.MatchString(m.lineBefore()) }},
	{asValue, func(_ *renderedValue, m mark) bool { return namingKey.MatchString(m.lineBefore()) }},
	// A value that a template computes is written nowhere, but its key is.
	{asKey, func(_ *renderedValue, m mark) bool { return !m.isFlag() }},
}

// trace sets the source of each value for which it finds one.
func (t *tracer) trace(values []*renderedValue) {
	refusals := t.runner.Refusals
	for _, p := range passes {
		wanted := slices.DeleteFunc(untraced(values), func(v *renderedValue) bool { return v.spellings(p.role) == nil })
		trial.Bisect(t.marksFor(wanted, p), func(marks []mark) bool { return t.try(untraced(wanted), marks) })
		if t.runner.Refusals > refusals {
			break
		}
	}
	for _, v := range untraced(values) {
		v.pastBudget = t.runner.Refusals > refusals
	}
}

func untraced(values []*renderedValue) []*renderedValue {
	return slices.DeleteFunc(slices.Clone(values), func(v *renderedValue) bool { return v.source != nil })
}

// marksFor finds and numbers the places that a pass tries.
func (t *tracer) marksFor(values []*renderedValue, p pass) []mark {
	type search struct{ key, word string }
	searched := map[search]bool{}
	marked := map[mark]bool{}
	var marks []mark
	for _, v := range values {
		words := v.spellings(p.role)
		if searched[search{v.key, words[0]}] {
			continue
		}
		searched[search{v.key, words[0]}] = true
		// Empty strings are everywhere, so only those behind the value's key are tried.
		needsKey := v.isEmptyString && p.role == asValue
		for _, m := range findWords(t.inputs, words, p.role) {
			if marked[m] || !p.accepts(v, m) || needsKey && !m.follows(v.key) {
				continue
			}
			marked[m] = true
			t.lastID++
			m.id = t.lastID
			marks = append(marks, m)
		}
	}
	return marks
}

// try renders with the marks, and sets the source of each value that shows one. It reports whether the
// marks spoiled the trial for another value, in which case fewer marks should be tried.
func (t *tracer) try(values []*renderedValue, marks []mark) (spoiled bool) {
	if len(values) == 0 {
		return false
	}
	shown, spoiled := t.observe(values, marks)
	if len(shown) == 0 {
		return spoiled
	}
	// Another mark may have changed which source wins. So the marks that showed must also show alone.
	var winners []mark
	for _, v := range values {
		if m, found := shown[v]; found && !slices.Contains(winners, m) {
			winners = append(winners, m)
		}
	}
	confirmed := shown
	if len(winners) < len(marks) {
		confirmed, _ = t.observe(values, winners)
	}
	for v, m := range shown {
		if confirmed[v] == m {
			v.source = &m
		} else {
			spoiled = true
		}
	}
	return spoiled
}

// observe renders once with the marks, and returns the mark that each value shows. The trial is spoiled
// if it fails, or if it removes or changes a value without showing a mark there.
func (t *tracer) observe(values []*renderedValue, marks []mark) (shown map[*renderedValue]mark, spoiled bool) {
	refusals := t.runner.Refusals
	rendered := t.runner.Render(withMarks(marks))
	if rendered == nil {
		return nil, t.runner.Refusals == refusals // Fewer marks would cost no less.
	}
	role := marks[0].role
	marksByID := map[int]mark{}
	for _, m := range marks {
		marksByID[m.id] = m
	}
	shown = map[*renderedValue]mark{}
	for _, v := range values {
		tree := v.treeIn(rendered)
		if tree == nil {
			spoiled = true
			continue
		}
		switch found := v.marksIn(tree, marksByID, role); {
		case len(found) == 1, len(found) > 1 && v.anySource:
			shown[v] = found[0]
		case role == asValue && tree.At(v.path).Str() != v.text:
			spoiled = true
		}
	}
	return shown, spoiled
}
