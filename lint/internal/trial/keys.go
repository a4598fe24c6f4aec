package trial

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
)

// A ValuesKey is a path in a chart's values that a trial has shown to reach a pod's tolerations.
type ValuesKey struct {
	Chart *model.Chart
	Path  yamldoc.Path
	// reach is the number of pod templates that the key reaches.
	reach int
}

// A KeyFinder finds the values keys that reach the pods of one target. It tries each chart only once.
type KeyFinder struct {
	runner *Runner
	probes map[*model.Chart]*probe
	// pastBudget says that the budget refused a trial of a probe.
	pastBudget bool
}

// NewKeyFinder returns a finder that makes its trials with the runner.
func NewKeyFinder(runner *Runner) *KeyFinder {
	return &KeyFinder{runner: runner, probes: map[*model.Chart]*probe{}}
}

// Find lists the values keys that reach a template's tolerations. Keys that reach fewer templates come
// first. If complete is true, an empty list means that there is no such key.
func (f *KeyFinder) Find(template *model.Template) (keys []ValuesKey, complete bool) {
	target := f.runner.Target
	// An overlay may have pods that come from none of its charts.
	complete = len(target.Charts) > 0 && target.OverlayDir == ""
	for _, chart := range target.Charts {
		if f.probes[chart] == nil {
			refusals := f.runner.Refusals
			f.probes[chart] = runProbe(f.runner, chart)
			f.pastBudget = f.pastBudget || f.runner.Refusals > refusals
		}
		p := f.probes[chart]
		complete = complete && p.complete
		for id, path := range p.paths {
			if slices.Contains(p.reached[id], f.runner.Index(template)) {
				keys = append(keys, ValuesKey{Chart: chart, Path: path, reach: len(p.reached[id])})
			}
		}
	}
	slices.SortStableFunc(keys, func(a, b ValuesKey) int { return cmp.Compare(a.reach, b.reach) })
	return keys, complete
}

// PastBudget reports whether Find may have missed a key because the budget was spent.
func (f *KeyFinder) PastBudget() bool { return f.pastBudget }

// A probe sets each likely key of a chart to a toleration with a marker, and records where each ends up.
type probe struct {
	chart *model.Chart
	// paths are the likely keys. The index of each is the id of its marker.
	paths []yamldoc.Path
	// reached holds, for each key, the indexes of the templates that got its toleration.
	reached [][]int
	// complete says that every likely key was tried.
	complete bool
}

func runProbe(runner *Runner, chart *model.Chart) *probe {
	// The guesses take work too, which would be wasted if no trial can follow.
	if !runner.canAfford() {
		return &probe{chart: chart}
	}
	paths := likelyKeys(chart)
	p := &probe{chart: chart, paths: paths, reached: make([][]int, len(paths)), complete: true}
	// A key for one pod often overrides a key for all pods. So the keys that reached nothing are tried
	// again, without the keys that may have hidden them.
	const maxRounds = 3
	for range maxRounds {
		before := p.unreached()
		p.try(runner, before)
		if len(p.unreached()) == len(before) {
			break
		}
	}
	return p
}

// unreached returns the ids of the keys that have reached no template so far.
func (p *probe) unreached() []int {
	var ids []int
	for id, templates := range p.reached {
		if len(templates) == 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

func (p *probe) try(runner *Runner, ids []int) {
	triedAll := Bisect(ids, func(group []int) bool {
		var changes model.Trial
		for _, id := range group {
			changes.Values = append(changes.Values, p.change(id))
		}
		rendered := runner.Render(changes)
		if rendered != nil {
			p.record(rendered)
		} else if len(group) == 1 {
			p.complete = false
		}
		return rendered == nil
	})
	p.complete = p.complete && triedAll
}

// change sets a key to a list with one marked toleration.
func (p *probe) change(id int) model.ValueChange {
	toleration := map[string]any{"key": Marker(id), "operator": "Exists"}
	value := yamldoc.FromValue([]any{toleration}, yamldoc.Pos{})
	// A chart that has a string here passes it to tpl, and would fail on a list.
	if p.chart.Effective().At(p.paths[id]).Is(yamldoc.String) {
		value = yamldoc.FromValue("- "+yamledit.Flow(value.Content[0])+"\n", yamldoc.Pos{})
	}
	return model.ValueChange{Chart: p.chart, Path: p.paths[id], Value: value}
}

func (p *probe) record(rendered *model.Target) {
	for index, template := range rendered.AllTemplates() {
		for _, toleration := range template.Spec.Tolerations {
			if id, found := MarkerIn(toleration.Key); found && id < len(p.paths) {
				p.reached[id] = append(p.reached[id], index)
			}
		}
	}
}
