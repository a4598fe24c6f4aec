package workloads

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An entry is one item of the table: where some kinds of a group keep their pod templates.
type entry struct {
	group string
	kinds []string
	// layouts is empty for a kind that places no pod.
	layouts []*layout
	// declared says that the entry is the user's, and so may know only some of the kind's fields.
	declared bool
}

// A layout is one item of an entry's `templates`. docs/kinds.md explains each key.
type layout struct {
	at, nameFrom *pattern
	name         string
	when, unless conditions

	podTemplate, podSpec, override *pattern
	partial                        bool
	// placement and each list in fields run from the most specific place to the least.
	placement    []*pattern
	lacks        []string
	bareAffinity bool
	fields       map[string]*[]*pattern

	resources        []namedPaths
	containers       *pattern
	operatorRequests []string

	controller    model.Controller
	daemonSetWhen conditions
	replicas      []*pattern
	maxReplicas   *pattern

	metadata      *pattern
	labels        map[string]string
	onePerNode    *onePerNode
	requiredLabel *pattern

	claims       []*claimLayout
	defaultClaim string

	doubt  string
	doubts []conditionalDoubt
	merge  *merge
}

// namedPaths gives the places of one container's resources. The first that is set counts.
type namedPaths struct {
	name  string
	paths []*pattern
}

type onePerNode struct {
	when, unless conditions
	topologyKey  *pattern
}

type claimLayout struct {
	when, unless                           conditions
	at, template, spec, storageClass, size *pattern
}

type conditionalDoubt struct {
	path   *pattern
	clause string
}

// separateFields are the pod spec's fields that a layout may give a path of their own.
var separateFields = slices.Concat(placementFields, affinityFields, []string{volumes})

func parseEntries(n *yamldoc.Node, declared bool) ([]*entry, error) {
	var entries []*entry
	err := each(func(item *yamldoc.Node) error {
		e := &entry{declared: declared}
		entries = append(entries, e)
		return e.parse(item)
	})(n)
	return entries, err
}

func (e *entry) form() form {
	return form{
		"group": decodeInto(&e.group),
		"kind":  wordInto(&e.kinds, nil),
		"templates": each(func(n *yamldoc.Node) error {
			l := &layout{}
			e.layouts = append(e.layouts, l)
			return l.parse(n)
		}),
	}
}

func (e *entry) parse(n *yamldoc.Node) error {
	if err := e.form().read(n); err != nil {
		return err
	}
	switch {
	case n.Get("group") == nil:
		return n.Errorf("a kind needs a `group`: its apiVersion without the version")
	case strings.Contains(e.group, "/"):
		group, _, _ := strings.Cut(e.group, "/")
		return n.Get("group").Errorf("a group has no version: write %q", group)
	case len(e.kinds) == 0:
		return n.Errorf("`kind` is missing")
	case n.Get("templates") == nil:
		return n.Errorf("a kind needs `templates`; an empty list says that it places no pod")
	}
	return nil
}

func (l *layout) form(r *pathReader) form {
	f := form{
		"at":               func(n *yamldoc.Node) (err error) { l.at, err = parsePattern(n); return err },
		"name":             decodeInto(&l.name),
		"nameFrom":         r.path(&l.nameFrom),
		"when":             r.conditions(&l.when),
		"unless":           r.conditions(&l.unless),
		"podTemplate":      r.path(&l.podTemplate),
		"podSpec":          r.path(&l.podSpec),
		"override":         r.path(&l.override),
		"partial":          decodeInto(&l.partial),
		"placement":        r.paths(&l.placement, false),
		"lacks":            wordInto(&l.lacks, placementFields),
		"bareAffinity":     decodeInto(&l.bareAffinity),
		"resources":        func(n *yamldoc.Node) error { return l.readResources(r, n) },
		"containers":       r.path(&l.containers),
		"operatorRequests": wordInto(&l.operatorRequests, nil),
		"controller":       choiceInto(&l.controller, controllers),
		"daemonSetWhen":    r.conditions(&l.daemonSetWhen),
		"replicas":         r.paths(&l.replicas, false),
		"maxReplicas":      r.path(&l.maxReplicas),
		"metadata":         r.path(&l.metadata),
		"labels":           decodeInto(&l.labels),
		"onePerNode":       func(n *yamldoc.Node) error { l.onePerNode = &onePerNode{}; return l.onePerNode.form(r).read(n) },
		"requiredLabel":    r.path(&l.requiredLabel),
		"claims":           each(func(n *yamldoc.Node) error { return l.readClaim(r, n) }),
		"defaultClaim":     decodeInto(&l.defaultClaim),
		"doubt":            decodeInto(&l.doubt),
		"doubts":           eachEntryOf(func(key, value *yamldoc.Node) error { return l.readDoubt(r, key, value) }),
		"merge":            choiceInto(&l.merge, merges()),
	}
	for _, field := range separateFields {
		f[field] = func(n *yamldoc.Node) error {
			if l.fields == nil {
				l.fields = map[string]*[]*pattern{}
			}
			l.fields[field] = new([]*pattern)
			return r.paths(l.fields[field], false)(n)
		}
	}
	return f
}

func (o *onePerNode) form(r *pathReader) form {
	return form{"when": r.conditions(&o.when), "unless": r.conditions(&o.unless), "topologyKey": r.path(&o.topologyKey)}
}

func (c *claimLayout) form(r *pathReader) form {
	return form{
		"when": r.conditions(&c.when), "unless": r.conditions(&c.unless),
		"at": r.repeatingPath(&c.at), "template": r.repeatingPath(&c.template),
		"spec": r.path(&c.spec), "storageClass": r.path(&c.storageClass), "size": r.path(&c.size),
	}
}

func (l *layout) readClaim(r *pathReader, n *yamldoc.Node) error {
	claim := &claimLayout{}
	l.claims = append(l.claims, claim)
	return claim.form(r).read(n)
}

func (l *layout) readDoubt(r *pathReader, key, value *yamldoc.Node) error {
	var doubt conditionalDoubt
	if err := r.repeatingPath(&doubt.path)(key); err != nil {
		return err
	}
	err := value.Decode(&doubt.clause)
	l.doubts = append(l.doubts, doubt)
	return err
}

// readResources takes the paths for the first container, or a map of them by container name.
func (l *layout) readResources(r *pathReader, n *yamldoc.Node) error {
	read := func(name, value *yamldoc.Node) error {
		l.resources = append(l.resources, namedPaths{name: name.Str()})
		return r.paths(&l.resources[len(l.resources)-1].paths, true)(value)
	}
	if n.Is(yamldoc.Map) {
		return eachEntryOf(read)(n)
	}
	return read(nil, n)
}

func (l *layout) parse(n *yamldoc.Node) error {
	var r pathReader
	if err := l.form(&r).read(n); err != nil {
		return err
	}
	sources := l.sources()
	switch {
	case len(sources) == 0 && l.merge == nil:
		return n.Errorf("a template needs the path of a podTemplate, a podSpec, a placement block or a field such as nodeSelector")
	case l.podTemplate != nil && l.podSpec != nil:
		return n.Errorf("a template has a podTemplate or a podSpec, not both")
	case l.onePerNode != nil && len(l.labels) == 0:
		return n.Errorf("onePerNode needs `labels`, by which the pods know each other")
	}
	// A list in the path of resources holds the containers of one pod, not several pods.
	repeatsPod := func(p *pattern) bool { return p.repeats() && slices.Contains(r.single, p) }
	if i := slices.IndexFunc(sources, repeatsPod); l.at == nil && i >= 0 {
		l.at = sources[i].throughLastWildcard()
	}
	return r.anchor(l.at)
}

// sources lists the paths that the pod spec is read from.
func (l *layout) sources() []*pattern {
	sources := slices.Concat([]*pattern{l.podTemplate, l.podSpec}, l.placement)
	for _, field := range separateFields {
		sources = append(sources, l.fieldPaths(field)...)
	}
	for _, container := range l.resources {
		sources = append(sources, container.paths...)
	}
	return slices.DeleteFunc(append(sources, l.override), func(p *pattern) bool { return p == nil })
}

func (l *layout) fieldPaths(field string) []*pattern {
	if paths := l.fields[field]; paths != nil {
		return *paths
	}
	return nil
}

// blockHolds reports whether the layout's placement blocks may have the field.
func (l *layout) blockHolds(field string) bool {
	switch {
	case slices.Contains(affinityFields, field):
		return l.bareAffinity
	case field == affinity && l.bareAffinity:
		return false
	}
	return slices.Contains(placementFields, field) && !slices.Contains(l.lacks, field)
}

// reads reports whether a key is, or leads to, a scheduling field that the kind really has.
func (e *entry) reads(path yamldoc.Path) bool {
	return slices.ContainsFunc(e.layouts, func(l *layout) bool { return l.reads(path) })
}

func (l *layout) reads(path yamldoc.Path) bool {
	passes := func(p *pattern, more ...string) bool {
		var base []string
		if p.relative && l.at != nil {
			base = l.at.steps
		}
		return leadsThrough(slices.Concat(base, p.steps, more), path)
	}
	name := path[len(path)-1].Key
	return slices.ContainsFunc(l.sources(), func(p *pattern) bool { return passes(p) }) ||
		l.blockHolds(name) && slices.ContainsFunc(l.placement, func(p *pattern) bool { return passes(p, name) })
}
