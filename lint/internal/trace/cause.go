package trace

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
)

// A cause is the same for values that come from one line, whichever targets they are in. It is set in one of three
// ways: by the only place that holds the value, by the template that holds the key, or by the target.
type cause struct {
	// address names the target's charts, the kind of the object, and the value with its path.
	address string
	// file and offset give the only place in the inputs where the value stands.
	file   string
	offset int
	// template names the chart's template from which a pod spec was rendered.
	template string
	// pod identifies a pod template of one target, which several clusters may share.
	pod string
}

func (t *tracer) setCauses() {
	target := t.runner.Target
	var charts []string
	for _, chart := range target.Charts {
		charts = append(charts, chart.Name, chart.Path)
	}
	identity := identify(target)
	podsIn := countPodsByFile(target)
	placesOf := map[string][]mark{}
	for _, v := range t.values {
		if _, searched := placesOf[v.text]; !searched && v.text != "" {
			placesOf[v.text] = findWords(t.inputs, []string{v.text}, asValue)
		}
		template := v.finding.Template
		file := v.finding.At.File.Name
		v.cause.address = fmt.Sprintln(charts, template.Object.Kind, v.tree, v.path, v.key, v.text, v.anySource)
		switch places := placesOf[v.text]; {
		case len(places) == 1 && !places[0].isFlag():
			v.cause.file = places[0].file.Name
			v.cause.offset = places[0].start
		case v.finding.At == template.At && len(charts) > 0 && target.OverlayDir == "" && podsIn[file] == 1:
			v.cause.template = file
		default:
			v.cause.pod = fmt.Sprintf("%x %d", identity, v.template)
		}
	}
}

// identify returns the same for two targets only if they render the same objects from the same input.
func identify(target *model.Target) []byte {
	sum := sha256.New()
	fmt.Fprintln(sum, target.Name, target.Environment, target.Inputs(), len(target.Flags))
	for _, flag := range target.Flags {
		fmt.Fprintln(sum, flag.Name, flag.Text, flag.Pos.Line)
	}
	if release := target.Release; release != nil {
		fmt.Fprintln(sum, release.Name, release.Pos, release.Declaration.Name, release.Declaration.Namespace)
	}
	for _, chart := range target.Charts {
		for _, layer := range chart.Values {
			fmt.Fprintln(sum, layer.Pos)
		}
	}
	for _, template := range target.AllTemplates() {
		fmt.Fprintln(sum, template, template.Spec.String())
	}
	return sum.Sum(nil)
}

func countPodsByFile(target *model.Target) map[string]int {
	counts := map[string]int{}
	for _, template := range target.Templates {
		if file := template.Object.Pos.File; file != nil {
			counts[file.Name]++
		}
	}
	return counts
}

// adopt gives a value what the trials showed for the first value with its cause. It reports false if that result
// may not hold for this value.
func (v *renderedValue) adopt(first *renderedValue) bool {
	if v != first && !first.pastBudget && !first.cause.leadsTo(first.source) {
		return false
	}
	v.source = first.source
	v.pastBudget = first.pastBudget
	return true
}

// leadsTo reports whether every value with this cause has the source that one of them was shown to have.
func (c cause) leadsTo(source *mark) bool {
	switch {
	case c.pod != "":
		return true
	case source == nil:
		return false
	case c.file != "":
		return source.role == asValue
	}
	// If the template has the key twice at this depth, other values may choose the other one.
	isTwin := func(m mark) bool { return m.start != source.start && len(m.lineBefore()) == len(source.lineBefore()) }
	return source.file.Name == c.template && !slices.ContainsFunc(findWord(source.input, source.word(), asKey), isTwin)
}
