package diagnose

import (
	"cmp"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
)

// inValues sets a key that is known to reach the pod, in each place that gives the chart values.
func (d *Doctor) inValues(c Case) []Fix {
	keys, _ := d.Keys(c.Template)
	var beside, others, carrying []Fix
	for _, key := range keys {
		inForce, isText, ok := key.tolerations()
		if !ok {
			continue
		}
		cure := c.cureList
		if isText {
			cure = c.cureText
		}
		for _, root := range d.valuesPlaces(c, key) {
			fix := cure(root.below(key.Path), inForce)
			fix.Key = &key
			if len(key.Path) > 1 && root.below(key.Path[:len(key.Path)-1]).holds(c.Source.Pos) {
				beside = append(beside, fix)
			} else {
				others = append(others, fix)
			}
			// The key may override another that the pod's tolerations come from now.
			if len(inForce) == 0 && len(c.Template.Spec.Tolerations) > 0 {
				fix.Apply = cure(root.below(key.Path), c.Template.Spec.Tolerations).Apply
				carrying = append(carrying, fix)
			}
		}
	}
	return slices.Concat(beside, others, carrying)
}

// tolerations returns what the key holds now, and whether it holds it as a string.
func (key ValuesKey) tolerations() (inForce []corev1.Toleration, isText, ok bool) {
	list := key.Chart.Effective().At(key.Path)
	if documents, err := list.Embedded(); list.Is(yamldoc.String) && err == nil {
		list = cmp.Or(documents...)
		isText = true
	}
	err := list.Decode(&inForce)
	return inForce, isText, err == nil
}

// cureText is cureList for a chart that takes its tolerations as a string of YAML.
func (c Case) cureText(at place, carry []corev1.Toleration) Fix {
	if inner, ok := at.inside(); ok {
		return c.cureList(inner, nil)
	}
	return Fix{File: at.file, Apply: func(text string) (string, error) {
		return yamledit.Set(text, at.Target, scalar(asText(tolerationNodes(c.cured(carry)))))
	}}
}

// valuesPlaces lists where values can be written: where the key is set now, beside the selector, in
// the user's other values, in the release, and last in the chart's own defaults.
func (d *Doctor) valuesPlaces(c Case, key ValuesKey) []place {
	var setting, others []yamldoc.Pos
	for _, layer := range slices.Backward(key.Chart.Values) {
		others = append(others, layer.Pos)
		if layer.At(key.Path) != nil && setting == nil {
			setting = append(setting, layer.Pos)
		}
	}
	if d.target.Release != nil {
		others = append(others, d.target.Release.Pos)
	}
	defaults := filepath.Join(key.Chart.Path, "values.yaml")
	var places []place
	for _, pos := range slices.Concat(setting, []yamldoc.Pos{c.Source.Pos}, others) {
		if pos.File == nil || pos.File.Rendered {
			continue
		}
		if path := d.files.Abs(pos.File.Name); path != defaults && !files.Within(filepath.Join(key.Chart.Path, "templates"), path) {
			places = append(places, d.valuesAround(pos)...)
		}
	}
	if d.mayChangeChart(key.Chart, c) {
		places = append(places, d.valuesAround(yamldoc.Pos{File: &yamldoc.File{Name: d.files.Name(defaults)}})...)
	}
	return places
}

// valuesAround finds the values in the document at a position: all of a values file, or the fields of
// an object that hold some.
func (d *Doctor) valuesAround(pos yamldoc.Pos) []place {
	documents := d.documents(pos.File.Name)
	if len(documents) == 0 {
		return []place{{file: pos.File.Name, Target: yamledit.Target{Paths: []yamldoc.Path{nil}}}}
	}
	document := documents[max(0, slices.IndexFunc(documents, func(p place) bool { return p.holds(pos) }))]
	root := document.node
	isObject := root.Get("apiVersion") != nil && root.Get("kind") != nil && root.Get("metadata") != nil
	if root.Get("kind").Str() == "Secret" || root.Get("sops") != nil {
		return nil
	} else if !isObject && root.Get("helmCharts") == nil {
		return []place{document}
	}
	var around, rest []place
	for _, field := range valuesFields(document) {
		if field.holds(pos) {
			around = append(around, field)
		} else {
			rest = append(rest, field)
		}
	}
	return append(around, rest...)
}

// valuesFields lists the fields of a release, a kustomization or a ConfigMap that hold or could hold values.
func valuesFields(document place) []place {
	var fields []place
	offer := func(field place) {
		if inner, ok := field.inside(); ok && inner.node.Is(yamldoc.Map) {
			fields = append(fields, inner)
		} else if field.node.IsNull() || field.node.Is(yamldoc.Map) {
			fields = append(fields, field)
		}
	}
	// The first of the names that is written, else the last.
	offerOne := func(owner place, names ...string) {
		i := slices.IndexFunc(names, func(name string) bool { return !owner.node.Get(name).IsEmpty() })
		if i < 0 {
			i = len(names) - 1
		}
		offer(owner.below(yamldoc.Keys(names[i])))
	}
	root := document.node
	for _, spec := range []yamldoc.Path{yamldoc.Keys("spec"), yamldoc.Keys("spec", "template", "spec")} {
		sources := []yamldoc.Path{spec.Key("source")}
		for i := range root.At(spec.Key("sources")).Items() {
			sources = append(sources, spec.Key("sources").Index(i))
		}
		for _, source := range sources {
			if root.At(source).Get("chart") != nil || root.At(source).Get("path") != nil {
				offerOne(document.below(source.Key("helm")), "valuesObject", "values", "valuesObject")
			}
		}
	}
	for i := range root.Get("helmCharts").Items() {
		offerOne(document.below(yamldoc.Keys("helmCharts").Index(i)), "valuesInline")
	}
	switch root.Get("kind").Str() {
	case "HelmRelease", "HelmChart", "HelmChartConfig":
		offerOne(document.below(yamldoc.Keys("spec")), "valuesContent", "values")
	case "ConfigMap":
		for key := range root.Get("data").Entries() {
			offer(document.below(yamldoc.Keys("data", key.Text)))
		}
	}
	return fields
}
