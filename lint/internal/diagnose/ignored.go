package diagnose

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/rules"
)

// A setting is a scheduling value that the user gave a chart.
type setting struct {
	path       yamldoc.Path
	key, value *yamldoc.Node
	// replacedBy is the key of a later setting that replaces this one whole.
	replacedBy *yamldoc.Node
	// isDefault says that it stands in the chart's own values.yaml.
	isDefault bool
}

func isSchedulingWord(name string) bool {
	return slices.ContainsFunc([]string{"tolerations", "nodeSelector", "affinity", "nodeAffinity", "topologySpreadConstraints"}, func(word string) bool {
		return name == word || spelling.Close(name, word)
	})
}

// IgnoredValues finds the scheduling values that were set and change nothing. It is given the target's
// other findings, to tell which workload a value was meant for.
func (d *Doctor) IgnoredValues(others []model.Finding) []model.Finding {
	var failing []*model.Template
	for _, f := range others {
		if f.NeedsOnlyTolerations() && f.Severity == model.Error {
			failing = append(failing, f.Template)
		}
	}
	var findings []model.Finding
	for _, chart := range d.target.Charts {
		settings := d.settings(chart, len(failing) > 0)
		var suspects []setting
		cures := map[*yamldoc.Node][]*model.Template{}
		for _, s := range settings {
			cures[s.key] = d.wouldCure(s, failing)
			isMeant := len(cures[s.key]) > 0
			if s.replacedBy != nil && isMeant {
				findings = append(findings, d.ignored(chart, s, cures[s.key])...)
			} else if s.replacedBy == nil && (isMeant || !s.isDefault && !d.evidentlyUsed(s, settings)) && !d.mayBeOff(chart, s, cures[s.key]) {
				suspects = append(suspects, s)
			}
		}
		for _, s := range d.unread(chart, suspects) {
			findings = append(findings, d.ignored(chart, s, cures[s.key])...)
		}
	}
	return findings
}

// settings lists a chart's scheduling values. Its defaults matter only to a workload that fails.
func (d *Doctor) settings(chart *model.Chart, withDefaults bool) []setting {
	layers := chart.Values
	var defaults []*yamldoc.Node
	if withDefaults && chart.Own {
		if file, err := d.files.Text(filepath.Join(chart.Path, "values.yaml")); err == nil {
			defaults, _ = yamldoc.ParseAll(file) // Helm has read it.
			layers = slices.Concat(defaults, layers)
		}
	}
	var all []setting
	for i, layer := range layers {
		layer.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
			if !isSchedulingWord(key.Str()) || value.IsScalar() {
				return true
			}
			for j := range all {
				if slices.Equal(all[j].path, path) && !value.Is(yamldoc.Map) {
					all[j].replacedBy = key
				}
			}
			if !value.IsEmpty() && !isDefinition(layer, path) {
				all = append(all, setting{path: slices.Clone(path), key: key, value: value, isDefault: i < len(defaults)})
			}
			return false
		})
	}
	return all
}

// isDefinition recognises a value that stands where it does only to be aliased further down. A build
// has resolved the aliases, and leaves only the customary name to tell by.
func isDefinition(layer *yamldoc.Node, path yamldoc.Path) bool {
	own := map[*yamldoc.Node]bool{}
	aliased := false
	layer.Walk(func(at yamldoc.Path, _, n *yamldoc.Node) bool {
		if at.HasPrefix(path) {
			own[n] = true
		} else if own[n] {
			aliased = true
		}
		return !aliased
	})
	return aliased || strings.HasPrefix(path[0].Key, "x-") || strings.HasPrefix(path[0].Key, ".")
}

func (d *Doctor) wouldCure(s setting, failing []*model.Template) []*model.Template {
	var tolerations []corev1.Toleration
	if len(failing) == 0 || !isToleranceWord(s.key.Text) || s.value.Decode(&tolerations) != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(failing), func(t *model.Template) bool {
		tolerant := *t
		tolerant.Spec.Tolerations = slices.Concat(t.Spec.Tolerations, tolerations)
		return slices.ContainsFunc(d.judge(d.target, []*model.Template{&tolerant}), isError)
	})
}

func isError(f model.Finding) bool { return f.Severity == model.Error }

// evidentlyUsed spares a passing run the trial render: the value shows in as many pods as it is set for.
func (d *Doctor) evidentlyUsed(s setting, all []setting) bool {
	value := s.value.Value()
	wanted := 0
	for _, other := range all {
		if other.replacedBy == nil && reflect.DeepEqual(other.value.Value(), value) {
			wanted++
		}
	}
	for _, t := range d.target.Templates {
		if contains(t.Tree().Get(s.key.Text), s.value) {
			wanted--
			if wanted == 0 {
				return true
			}
		}
	}
	return false
}

// contains reports whether all that is in part is also in whole.
func contains(whole, part *yamldoc.Node) bool {
	for key, value := range part.Entries() {
		if !contains(whole.Get(key.Text), value) {
			return false
		}
	}
	for _, item := range part.Items() {
		if !slices.ContainsFunc(whole.Items(), func(other *yamldoc.Node) bool { return contains(other, item) }) {
			return false
		}
	}
	return whole.Str() == part.Str() && (whole != nil || part.IsEmpty())
}

// mayBeOff reports whether the value belongs to a part of the chart that is switched off.
func (d *Doctor) mayBeOff(chart *model.Chart, s setting, cured []*model.Template) bool {
	if slices.ContainsFunc(chart.Off, s.path.HasPrefix) {
		return true
	}
	for length := 1; length < len(s.path); length++ {
		for _, name := range []string{"enabled", "enable", "create"} {
			if switched := chart.Effective().At(s.path[:length].Key(name)); switched.Is(yamldoc.Bool) && !switched.IsTrue() {
				return true
			}
		}
	}
	// A key for all pods is no part of its own: the pod's more particular key has overridden it.
	for _, t := range cured {
		keys, _ := d.Keys(t)
		if slices.ContainsFunc(keys, func(key ValuesKey) bool {
			return s.path[0].Key == "global" || key.Path.HasPrefix(s.path[:len(s.path)-1])
		}) {
			return false
		}
	}
	// A template that names the key, or takes its whole block, reads it under some condition.
	return slices.ContainsFunc(chart.Mentions(), func(m model.Mention) bool {
		return m.Path.HasPrefix(s.path) || len(cured) == 0 && m.NearTolerations && s.path.HasPrefix(m.Path) && s.path[0].Key != "global"
	})
}

// unread marks each suspect's strings, renders, and returns those whose mark shows nowhere.
func (d *Doctor) unread(chart *model.Chart, suspects []setting) []setting {
	var trial model.Trial
	for id, s := range suspects {
		trial.Values = append(trial.Values, model.ValueChange{Chart: chart, Path: s.path, Value: withMark(s.value, id)})
	}
	if len(suspects) == 0 {
		return nil
	}
	again := d.retry(trial)
	if again == nil {
		return nil
	}
	objects := slices.Clone(again.Objects)
	for _, variant := range again.Upgraded {
		objects = append(objects, variant.Object)
	}
	var unread []setting
	for id, s := range suspects {
		shows := func(object *model.Object) bool { return strings.Contains(object.Document.Text, markWord(id)) }
		if marked := trial.Values[id].Value; !contains(marked, s.value) && !slices.ContainsFunc(objects, shows) {
			unread = append(unread, s)
		}
	}
	return unread
}

func withMark(n *yamldoc.Node, id int) *yamldoc.Node {
	marked := *n
	if n.Is(yamldoc.String) {
		marked.Text += markWord(id)
	}
	marked.Content = slices.Clone(n.Content)
	for i, child := range n.Content {
		if n.Is(yamldoc.List) || i%2 == 1 {
			marked.Content[i] = withMark(child, id)
		}
	}
	return &marked
}

func (d *Doctor) ignored(chart *model.Chart, s setting, cured []*model.Template) []model.Finding {
	f := model.Finding{
		Rule: rules.IgnoredValue, Severity: model.Warning, At: s.key, Label: "changes nothing",
		Headline: fmt.Sprintf("ignores the value %s", s.path),
		Notes:    []string{fmt.Sprintf("the chart %s renders the same whatever %s holds", chart.Name, s.path)},
		Help:     "move it to a key that the chart reads, or remove it",
	}
	if s.replacedBy != nil {
		f.Notes = []string{fmt.Sprintf("a later setting of %s (%s) replaces this list whole", s.path, s.replacedBy.Pos)}
		f.Help = "repeat these entries in the later list"
	}
	if len(cured) == 0 {
		f.Template = chart.Subject
		return []model.Finding{f}
	}
	f.Notes = append(f.Notes, "these tolerations would let the pod in")
	var findings []model.Finding
	for _, t := range cured {
		on := f
		on.Template = t
		on.Headline = fmt.Sprintf("never gets the value %s", s.path)
		if keys, certain := d.Keys(t); s.replacedBy == nil && len(keys) > 0 {
			on.Help = fmt.Sprintf("move it to %s, which reaches this pod", keys[0].Path)
		} else if s.replacedBy == nil && certain {
			on.Help = "the chart has no values key for this pod's tolerations: add one to its template"
		}
		findings = append(findings, on)
	}
	return findings
}
