package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A probe says which values keys of a chart reach which templates' tolerations.
type probe struct {
	keys    []yamldoc.Path
	reached [][]int
	// complete says that every likely key was tried.
	complete bool
}

// A ValuesKey is a path in a chart's values that a render has shown to reach a pod's tolerations.
type ValuesKey struct {
	Chart *model.Chart
	Path  yamldoc.Path
}

// Keys lists the values keys that reach a template, those that reach the fewest others first. If there
// is none, certain says whether that has been shown.
func (d *Doctor) Keys(t *model.Template) (keys []ValuesKey, certain bool) {
	breadth := map[string]int{}
	// What is built over charts may also have pods that come from none of them.
	certain = len(d.target.Charts) > 0 && d.target.OverlayDir == ""
	for _, chart := range d.target.Charts {
		p := d.probe(chart)
		certain = certain && p.complete
		for i, key := range p.keys {
			if slices.Contains(p.reached[i], d.ordinals[t]) {
				keys = append(keys, ValuesKey{chart, key})
				breadth[key.String()] = len(p.reached[i])
			}
		}
	}
	slices.SortStableFunc(keys, func(a, b ValuesKey) int { return cmp.Compare(breadth[a.Path.String()], breadth[b.Path.String()]) })
	return keys, certain
}

// probe gives each likely key a toleration of its own, and looks where each ends up.
func (d *Doctor) probe(chart *model.Chart) *probe {
	if p := d.probes[chart]; p != nil {
		return p
	}
	p := &probe{keys: likelyKeys(chart)}
	p.reached, d.probes[chart] = make([][]int, len(p.keys)), p
	// A pod's own key often overrides one for all pods, which shows only when it is tried without it.
	const rounds = 3
	p.complete = true
	for range rounds {
		before := p.unreached()
		d.tryKeys(chart, p, before)
		if len(p.unreached()) == len(before) {
			break
		}
	}
	return p
}

func (p *probe) unreached() (ids []int) {
	for id, templates := range p.reached {
		if len(templates) == 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

func (d *Doctor) tryKeys(chart *model.Chart, p *probe, ids []int) {
	budget := traceBudget
	refused := false
	bisect(ids, &budget, func(ids []int) bool {
		var trial model.Trial
		for _, id := range ids {
			value := yamldoc.FromValue([]any{map[string]any{"key": markWord(id), "operator": "Exists"}}, yamldoc.Pos{})
			if chart.Effective().At(p.keys[id]).Is(yamldoc.String) { // Such a chart passes the text to tpl.
				value = scalar(asText(value.Content))
			}
			trial.Values = append(trial.Values, model.ValueChange{Chart: chart, Path: p.keys[id], Value: value})
		}
		again := d.retry(trial)
		if again != nil {
			p.record(again)
		}
		refused = refused || again == nil && len(ids) == 1
		return again == nil
	})
	p.complete = p.complete && budget > 0 && !refused
}

func (p *probe) record(again *model.Target) {
	for ordinal, t := range again.AllTemplates() {
		for _, toleration := range t.Spec.Tolerations {
			if id, ok := markIn(toleration.Key); ok && id < len(p.keys) {
				p.reached[id] = append(p.reached[id], ordinal)
			}
		}
	}
}

func likelyKeys(chart *model.Chart) []yamldoc.Path {
	values := chart.Effective()
	var keys []yamldoc.Path
	seen := map[string]bool{}
	offer := func(path yamldoc.Path) {
		value := values.At(path)
		parent := values.At(path[:len(path)-1])
		if !seen[path.String()] && (value.IsEmpty() || value.Is(yamldoc.List) || value.Is(yamldoc.String) && strings.Contains(value.Text, ":")) && (parent.IsNull() || parent.Is(yamldoc.Map)) {
			seen[path.String()] = true
			keys = append(keys, slices.Clone(path))
		}
	}
	offer(yamldoc.Keys("tolerations"))
	offer(yamldoc.Keys("global", "tolerations"))
	values.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
		switch name := key.Str(); {
		case name == "global" && len(path) > 1: // Helm's copy for a subchart.
		case isToleranceWord(name):
			offer(path)
			for inner, list := range value.Entries() { // Such as {enabled: true, items: []}.
				if list.Is(yamldoc.List) {
					offer(path.Key(inner.Text))
				}
			}
		case name == "nodeSelector" || name == "affinity" || name == "nodeName":
			offer(path[:len(path)-1].Key("tolerations"))
		default:
			return true
		}
		return false
	})
	for _, mention := range chart.Mentions() {
		last := mention.Path[len(mention.Path)-1].Key
		switch value := values.At(mention.Path); {
		case isToleranceWord(last) || mention.OnTolerations && (value.IsNull() || value.Is(yamldoc.List)):
			offer(mention.Path)
		case value.Is(yamldoc.Map) && mention.NearTolerations && !isSchedulingWord(last) && !value.IsEmpty():
			offer(mention.Path.Key("tolerations"))
		}
	}
	return keys
}

func isToleranceWord(name string) bool { return strings.Contains(strings.ToLower(name), "tolerat") }
