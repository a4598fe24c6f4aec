package admission

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// mergeSelector adds entries to the node selector, and refuses a pod that has another value for one.
func (r *review) mergeSelector(source *Source, selector map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		switch own, has := r.pod.NodeSelector[key]; {
		case !has:
			r.selectLabel(source, key, selector[key])
		case own != selector[key] && !model.Unfilled(selector[key]):
			r.refuseFor(source, nodeSelectorPath.Key(key),
				fmt.Sprintf("is %q, which conflicts with %q from %s", own, selector[key], source),
				"remove the entry, or give it the value "+Quote(selector[key]))
		}
	}
}

func (r *review) selectLabel(source *Source, key, value string) {
	r.pod.NodeSelector = labels.Merge(r.pod.NodeSelector, labels.Set{key: value})
	r.pod.Additions = append(r.pod.Additions, Addition{Source: source, Label: &Label{key, value}})
	if model.Unfilled(key) || model.Unfilled(value) {
		r.addPossibleChange(describePlaceholder("the selector of "+source.String(),
			strings.TrimSuffix(key+"="+value, "=")), nil, key)
	}
}

func (r *review) applyRuntimeClass() {
	overheadPath := func() yamldoc.Path { return yamldoc.Keys("overhead") }
	if r.spec.RuntimeClassName == nil || *r.spec.RuntimeClassName == "" {
		if len(r.spec.Overhead) > 0 && IsWholePod(r.template) {
			r.refuse(overheadPath(), "is set without a RuntimeClass",
				"remove it: only a RuntimeClass may set a pod's overhead")
		}
		return
	}
	declared, found := r.runtimeClasses[*r.spec.RuntimeClassName]
	if !found {
		r.pod.UndeclaredRuntimeClass = *r.spec.RuntimeClassName
		return
	}
	class := declared.Value
	source := func(keys ...string) *Source {
		at := declared.Tree.Nearest(yamldoc.Keys(keys...))
		if at == nil {
			at = declared.Tree
		}
		return &Source{Kind: RuntimeClass, Name: class.Name, Pos: at.Position()}
	}
	sameOverhead := class.Overhead != nil && equality.Semantic.DeepEqual(r.spec.Overhead, class.Overhead.PodFixed)
	switch {
	case len(r.spec.Overhead) > 0 && !sameOverhead:
		r.refuseFor(source("overhead"), overheadPath(), "differs from that of RuntimeClass "+class.Name,
			"remove it: the RuntimeClass sets it")
	case len(r.spec.Overhead) == 0 && class.Overhead != nil:
		r.spec.Overhead = class.Overhead.PodFixed
		for _, name := range sortedNames(r.spec.Overhead) {
			r.noteResource(source("overhead"), Overhead, "", name, r.spec.Overhead[name])
		}
	}
	if class.Scheduling != nil {
		r.mergeSelector(source("scheduling", "nodeSelector"), class.Scheduling.NodeSelector)
		r.addTolerations(source("scheduling", "tolerations"), class.Scheduling.Tolerations...)
		r.merged = true
	}
}
