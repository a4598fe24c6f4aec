package fix

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
	"github.com/schedlint/schedlint/lint/internal/trace"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// inValues sets each key that reaches the pod, in each place that gives the chart its values. Edits beside
// the pod's selector come first.
func (s *search) inValues() []edit {
	f := s.Finding
	keys, _ := s.Keys.Find(f.Template)
	var besideSelector, elsewhere, overriding []edit
	for _, key := range keys {
		current, isText, err := currentTolerations(key)
		if err != nil {
			continue
		}
		editAt := inList
		if isText {
			editAt = inText
		}
		parent := key.Path[:len(key.Path)-1]
		for _, values := range s.valuesPlaces(key) {
			e := editAt(f, values.below(key.Path), current)
			e.key = &key
			if len(parent) > 0 && values.below(parent).holds(f.Source.Pos) {
				besideSelector = append(besideSelector, e)
			} else {
				elsewhere = append(elsewhere, e)
			}
			// Setting this key may override the key that gives the pod its tolerations now. Those must
			// then be repeated.
			if len(current) == 0 && len(f.Template.Spec.Tolerations) > 0 {
				repeating := editAt(f, values.below(key.Path), f.Template.Spec.Tolerations)
				repeating.key = &key
				overriding = append(overriding, repeating)
			}
		}
	}
	return slices.Concat(besideSelector, elsewhere, overriding)
}

// currentTolerations returns what a key holds now, and whether it holds that as a string of YAML.
func currentTolerations(key trial.ValuesKey) (tolerations []corev1.Toleration, isText bool, err error) {
	list := key.Chart.Effective().At(key.Path)
	if documents, err := list.Embedded(); list.Is(yamldoc.String) && err == nil {
		list = cmp.Or(documents...)
		isText = true
	}
	err = list.Decode(&tolerations)
	return tolerations, isText, err
}

// inText is inList for a chart that takes its tolerations as a string of YAML.
func inText(f trace.Finding, at place, inherited []corev1.Toleration) edit {
	if list, ok := at.embedded(); ok {
		return inList(f, list, nil)
	}
	lines := itemLines(0, tolerationNodes(corrected(f, inherited)))
	value := scalar(strings.Join(lines, "\n") + "\n")
	return edit{at: at, apply: func(text string) (string, error) { return yamledit.Set(text, at.Target, value) }}
}

// valuesPlaces lists where values can be written, in this order: where the key is set now, beside the
// selector, in the user's other values, in the release, and in the chart's own defaults.
func (s *search) valuesPlaces(key trial.ValuesKey) []place {
	runner := s.Runner
	f := s.Finding
	chart := key.Chart
	var positions []yamldoc.Pos
	for _, layer := range slices.Backward(chart.Values) {
		if layer.At(key.Path) != nil {
			positions = append(positions, layer.Pos)
			break
		}
	}
	positions = append(positions, f.Source.Pos)
	for _, layer := range slices.Backward(chart.Values) {
		positions = append(positions, layer.Pos)
	}
	if release := runner.Target.Release; release != nil {
		positions = append(positions, release.Pos)
	}
	var places []place
	for _, pos := range positions {
		if pos.File == nil || pos.File.Rendered {
			continue
		}
		path := runner.Files.Abs(pos.File.Name)
		if path != defaultsFile(chart) && !isTemplateOf(chart, path) {
			places = append(places, s.valuesAround(pos)...)
		}
	}
	if mayEditChart(runner, chart, f) {
		defaults := &yamldoc.File{Name: runner.Files.Name(defaultsFile(chart))}
		places = append(places, s.valuesAround(yamldoc.Pos{File: defaults})...)
	}
	return places
}

// valuesAround lists the places for values in the document at a position. One that holds the position
// comes first.
func (s *search) valuesAround(pos yamldoc.Pos) []place {
	documents := s.parsed.roots(pos.File.Name)
	if len(documents) == 0 {
		return []place{documentRoot(pos.File.Name, 0, nil)}
	}
	document, found := s.parsed.rootAt(pos)
	if !found {
		document = documents[0]
	}
	var holding, others []place
	for _, path := range s.Runner.Target.Editable.ValuesPaths(document.node) {
		if len(path) == 0 {
			return []place{document}
		}
		switch values, ok := asValues(document.below(path)); {
		case ok && values.holds(pos):
			holding = append(holding, values)
		case ok:
			others = append(others, values)
		}
	}
	return append(holding, others...)
}

// asValues accepts a field that is absent, a map, or a string that holds a map.
func asValues(field place) (place, bool) {
	if inner, ok := field.embedded(); ok && inner.node.Is(yamldoc.Map) {
		return inner, true
	}
	return field, field.node.IsNull() || field.node.Is(yamldoc.Map)
}

// mayEditChart reports whether the fault lies in one of the user's charts, and not in one use of that chart.
func mayEditChart(runner *trial.Runner, chart *model.Chart, f trace.Finding) bool {
	if !chart.Own {
		return false
	}
	target := runner.Target
	if len(chart.Values) == 0 && target.Release == nil && target.OverlayDir == "" {
		return true // The chart fails with its defaults.
	}
	source := runner.Files.Abs(f.Source.Pos.File.Name)
	if f.Source.Pos.Line == 0 || !files.Within(chart.Path, source) {
		return false
	}
	return filepath.Base(source) == "values.yaml" || isTemplateOf(chart, source)
}

func defaultsFile(chart *model.Chart) string { return filepath.Join(chart.Path, "values.yaml") }

func isTemplateOf(chart *model.Chart, path string) bool {
	return files.Within(filepath.Join(chart.Path, "templates"), path)
}
