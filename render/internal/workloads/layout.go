package workloads

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An entry is one item of the table. It says where some kinds of one API group keep their pod templates.
type entry struct {
	group string
	kinds []string
	// layouts is empty for a kind that places no pod.
	layouts []*layout
	// declared says that the entry comes from the configuration, and so may mention only some of the kind's fields.
	declared bool
	// extend says that the entry adds to the built-in one for its kind, and does not replace it.
	extend bool
	// documentKeys and valuesKeys are set, in place of group, for YAML that is no Kubernetes object.
	documentKeys, valuesKeys []string
	// optional says that an object may have no pod at all.
	optional bool
	// shapeNames says that a pod spec which could be found by its shape is named as it would be then.
	shapeNames bool
	// otherFields lead to scheduling fields that the kind really has and that no layout reads. ignoredFields
	// lead to those that a merge reads, or that place no pod.
	otherFields, ignoredFields []*pattern
}

// describesObjects reports whether the entry is for a kind of Kubernetes object.
func (e *entry) describesObjects() bool { return len(e.documentKeys)+len(e.valuesKeys) == 0 }

// mayHaveNoPod reports whether it is normal that none of the entry's layouts finds anything in an object.
func (e *entry) mayHaveNoPod() bool {
	decodes := func(l *layout) bool { return l.decode != nil }
	return e.optional || len(e.layouts) == 0 || !e.describesObjects() || slices.ContainsFunc(e.layouts, decodes)
}

// knowsAllFields reports whether a scheduling field that the entry does not mention is one that the kind lacks.
func (e *entry) knowsAllFields() bool { return e != nil && !e.declared && e.describesObjects() }

// A layout is one item of an entry's `templates`. Its fields are named after the keys in docs/kinds.md.
type layout struct {
	at, nameFrom   *pattern
	name, itemName string
	condition      condition
	// declared says that the layout comes from the configuration.
	declared bool

	decode *pattern
	isTOML bool

	podTemplate, podSpec, override *pattern
	partial                        bool
	// The paths in placement, and in each list in fields, run from the most specific place to the least.
	placement    []*pattern
	lacks        []string
	bareAffinity bool
	// fields holds the paths of those separateFields that the layout names.
	fields           map[string][]*pattern
	labelSelector    *pattern
	addedTolerations *yamldoc.Node

	resources        []containerResources
	containers       *pattern
	operatorRequests []string

	controller    model.Controller
	daemonSetWhen condition
	replicas      []*pattern
	maxReplicas   *pattern

	metadata      *pattern
	labels        map[string]string
	onePerNode    *onePerNode
	requiredLabel *pattern

	claims       []*claimLayout
	defaultClaim string

	uncertainty   string
	uncertainties []conditionalUncertainty
	merge         *merge
}

// containerResources lists the places that may hold one container's resources. The first that is set counts.
type containerResources struct {
	name  string
	paths []*pattern
}

// onePerNode describes the required anti-affinity that an operator adds.
type onePerNode struct {
	condition   condition
	topologyKey *pattern
}

// A claimLayout is one item of a layout's `claims`.
type claimLayout struct {
	condition                              condition
	at, template, spec, storageClass, size *pattern
}

// A conditionalUncertainty applies to a template only if its path is set.
type conditionalUncertainty struct {
	path   *pattern
	clause string
}

// separateFields are the pod spec's fields that a layout may give a path of their own.
var separateFields = slices.Concat(placementFields, affinityFields, []string{volumes})

// sources lists the paths that the pod spec is read from.
func (l *layout) sources() []*pattern {
	sources := slices.Concat([]*pattern{l.podTemplate, l.podSpec}, l.placement)
	for _, field := range separateFields {
		sources = append(sources, l.fields[field]...)
	}
	for _, container := range l.resources {
		sources = append(sources, container.paths...)
	}
	return slices.DeleteFunc(append(sources, l.override, l.labelSelector), func(p *pattern) bool { return p == nil })
}

// blockHolds reports whether the maps under the layout's `placement` may hold the field.
func (l *layout) blockHolds(field string) bool {
	switch {
	case slices.Contains(affinityFields, field):
		return l.bareAffinity
	case field == affinity && l.bareAffinity:
		return false
	}
	return slices.Contains(placementFields, field) && !slices.Contains(l.lacks, field)
}

// bases returns the places that the layout's `at` leads to. Each is the base of one template.
func (l *layout) bases(root place) []place {
	if l.at == nil {
		return []place{root}
	}
	return scope{root, root}.all(l.at)
}

// hasFieldAt reports whether the path is, or leads to, a scheduling field that the kind really has.
func (e *entry) hasFieldAt(path yamldoc.Path) bool {
	return slices.ContainsFunc(e.layouts, func(l *layout) bool { return l.hasFieldAt(path) })
}

func (l *layout) hasFieldAt(path yamldoc.Path) bool {
	if l.decode != nil {
		return false
	}
	for _, source := range l.sources() {
		if leadsThrough(l.stepsFromRoot(source), path) {
			return true
		}
	}
	field := path[len(path)-1].Key
	if !l.blockHolds(field) {
		return false
	}
	return slices.ContainsFunc(l.placement, func(block *pattern) bool {
		return leadsThrough(slices.Concat(l.stepsFromRoot(block), []string{field}), path)
	})
}

func (l *layout) stepsFromRoot(p *pattern) []string {
	if p.relative && l.at != nil {
		return slices.Concat(l.at.steps, p.steps)
	}
	return p.steps
}
