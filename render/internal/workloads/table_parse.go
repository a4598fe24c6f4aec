package workloads

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamlfield"
)

// The keys of the table's format. A test compares them with schemas/kinds.schema.json and docs/kinds.md.
var (
	entryKeys = []string{
		"group", "kind", "templates", "documentKeys", "valuesKeys",
		"extend", "optional", "shapeNames", "otherFields", "ignoredFields",
	}
	layoutKeys = slices.Concat(separateFields, []string{
		"at", "name", "nameFrom", "itemName", "when", "unless", "decode", "format",
		"podTemplate", "podSpec", "override", "partial", "placement", "lacks", "bareAffinity",
		"labelSelector", "addedTolerations", "resources", "containers", "operatorRequests",
		"controller", "daemonSetWhen", "replicas", "maxReplicas",
		"metadata", "labels", "onePerNode", "requiredLabel", "claims", "defaultClaim",
		"uncertainty", "uncertainties", "merge",
		// These are older names for uncertainty and uncertainties, which configurations may still use.
		"doubt", "doubts",
	})
	onePerNodeKeys = []string{"when", "unless", "topologyKey"}
	claimKeys      = []string{"when", "unless", "at", "template", "spec", "storageClass", "size"}
)

var controllers = map[string]model.Controller{
	"Replicated":  model.Replicated,
	"Deployment":  model.Deployment,
	"StatefulSet": model.StatefulSet,
	"DaemonSet":   model.DaemonSet,
	"Job":         model.Job,
}

// A tableReader reads a table of kinds: the built-in one, or `kinds` in the configuration.
type tableReader struct {
	yamlfield.Reader
	// allPaths holds the paths of the layout that is being read, and singlePaths those of them that must lead
	// to one value.
	allPaths, singlePaths []*pattern
}

// parseEntries reads a table. It is declared if it comes from the configuration.
func parseEntries(table *yamldoc.Node, declared bool) ([]*entry, error) {
	var r tableReader
	r.Expect(table, yamldoc.List, "kinds")
	var entries []*entry
	for _, item := range table.Items() {
		e := r.entry(item)
		e.declared = declared
		for _, l := range e.layouts {
			l.declared = declared
		}
		for _, kind := range e.kinds {
			if e.describesObjects() && findEntry(entries, e.group, kind) != nil {
				r.Fail(item, "the kind %s of %q is declared twice; give one entry several templates", kind, e.group)
			}
		}
		entries = append(entries, e)
	}
	return entries, r.Err()
}

// checkMap refuses an unknown key, and a key with no value.
func (r *tableReader) checkMap(n *yamldoc.Node, what string, keys []string) {
	r.CheckKeys(n, what, keys)
	r.RefuseNulls(n)
}

func (r *tableReader) entry(n *yamldoc.Node) *entry {
	r.checkMap(n, "a kind", entryKeys)
	e := &entry{
		group:         r.Text(n, "group"),
		kinds:         r.names(n, "kind"),
		documentKeys:  r.names(n, "documentKeys"),
		valuesKeys:    r.names(n, "valuesKeys"),
		extend:        r.Bool(n, "extend", false),
		optional:      r.Bool(n, "optional", false),
		shapeNames:    r.Bool(n, "shapeNames", false),
		otherFields:   eachPath(n.Get("otherFields"), r.pattern),
		ignoredFields: eachPath(n.Get("ignoredFields"), r.pattern),
	}
	for _, item := range r.Maps(n, "templates") {
		e.layouts = append(e.layouts, r.layout(item))
	}
	group, _, hasVersion := strings.Cut(e.group, "/")
	switch {
	case n.Get("group") != nil && !e.describesObjects():
		r.Fail(n.Get("group"), "documentKeys and valuesKeys describe YAML that is no object, and so has no `group`")
	case n.Get("group") == nil && e.describesObjects():
		r.Fail(n, "a kind needs a `group`: its apiVersion without the version")
	case hasVersion:
		r.Fail(n.Get("group"), "a group has no version: write %q", group)
	case len(e.kinds) == 0:
		r.Fail(n, "`kind` is missing")
	case n.Get("templates") == nil:
		r.Fail(n, "a kind needs `templates`; an empty list says that it places no pod")
	}
	return e
}

func (r *tableReader) layout(n *yamldoc.Node) *layout {
	r.checkMap(n, "a template", layoutKeys)
	r.allPaths = nil
	r.singlePaths = nil
	l := &layout{
		at:        r.pattern(n.Get("at")),
		name:      r.Text(n, "name"),
		nameFrom:  r.singlePath(n.Get("nameFrom")),
		itemName:  r.Text(n, "itemName"),
		condition: r.condition(n),

		decode: r.pattern(n.Get("decode")),
		isTOML: r.OneOf(n, "format", "toml", "yaml") == "toml",

		podTemplate:  r.singlePath(n.Get("podTemplate")),
		podSpec:      r.singlePath(n.Get("podSpec")),
		override:     r.singlePath(n.Get("override")),
		partial:      r.Bool(n, "partial", false),
		placement:    eachPath(n.Get("placement"), r.singlePath),
		lacks:        r.names(n, "lacks", placementFields...),
		bareAffinity: r.Bool(n, "bareAffinity", false),
		fields:       r.separateFields(n),

		labelSelector:    r.singlePath(n.Get("labelSelector")),
		addedTolerations: n.Get("addedTolerations"),

		resources:        r.resources(n.Get("resources")),
		containers:       r.singlePath(n.Get("containers")),
		operatorRequests: r.names(n, "operatorRequests"),

		controller:    choose(r, n, "controller", controllers),
		daemonSetWhen: condition{when: r.comparisons(n, "daemonSetWhen")},
		replicas:      eachPath(n.Get("replicas"), r.singlePath),
		maxReplicas:   r.singlePath(n.Get("maxReplicas")),

		metadata:      r.singlePath(n.Get("metadata")),
		onePerNode:    r.onePerNode(n.Get("onePerNode")),
		requiredLabel: r.singlePath(n.Get("requiredLabel")),

		claims:       r.claims(n),
		defaultClaim: r.Text(n, "defaultClaim"),

		uncertainty:   cmp.Or(r.Text(n, "uncertainty"), r.Text(n, "doubt")),
		uncertainties: slices.Concat(r.uncertainties(n, "uncertainties"), r.uncertainties(n, "doubts")),
		merge:         choose(r, n, "merge", merges()),
	}
	r.FailWith(n.Get("labels").Decode(&l.labels))
	switch {
	case len(l.sources()) == 0 && l.merge == nil:
		r.Fail(n, "a template needs the path of a podTemplate, a podSpec, a placement block "+
			"or a field such as nodeSelector")
	case l.podTemplate != nil && l.podSpec != nil:
		r.Fail(n, "a template has a podTemplate or a podSpec, not both")
	case l.decode == nil && n.Get("format") != nil:
		r.Fail(n.Get("format"), "format needs `decode`, the path of the string to parse")
	case !fitsPodSpec(tolerations, l.addedTolerations):
		r.Fail(l.addedTolerations, "addedTolerations must be a list of tolerations")
	case l.onePerNode != nil && len(l.labels) == 0:
		r.Fail(n, "onePerNode needs `labels`, which its anti-affinity term selects")
	}
	r.tiePathsToBase(l)
	return l
}

// tiePathsToBase makes the paths that lead through the layout's `at` relative to it, so that all of them refer
// to the same item of a list. It refuses a path that would still lead to several values where one is needed.
func (r *tableReader) tiePathsToBase(l *layout) {
	if l.at == nil && l.decode == nil {
		l.at = r.impliedBase(l)
	}
	switch {
	case l.decode == nil && l.at != nil:
		for _, p := range r.allPaths {
			p.makeRelativeTo(l.at)
		}
	case l.decode != nil && !l.decodesFirst():
		l.decode.makeRelativeTo(l.at)
		if !l.decode.relative {
			r.Fail(l.decode.source, "with both `at` and `decode`, start one of them with a dot: it lies inside the other")
		}
	}
	for _, p := range r.singlePaths {
		if p.repeats() {
			r.Fail(p.source, "%q leads to several values, where one is needed; "+
				"a template repeats only over the list or map that its `at` or its first path names", p.source.Text)
		}
	}
}

// impliedBase returns the list or map that a layout with no `at` repeats over, or nil if it does not repeat.
func (r *tableReader) impliedBase(l *layout) *pattern {
	for _, p := range l.sources() {
		// A list in the path of resources does not count. It holds the containers of one pod, not several pods.
		if p.repeats() && slices.Contains(r.singlePaths, p) {
			return p.throughLastWildcard()
		}
	}
	return nil
}

func (r *tableReader) separateFields(n *yamldoc.Node) map[string][]*pattern {
	fields := map[string][]*pattern{}
	for _, field := range separateFields {
		if paths := n.Get(field); paths != nil {
			fields[field] = eachPath(paths, r.singlePath)
		}
	}
	return fields
}

// resources reads either the paths for the first container, or a map of such paths by container name.
func (r *tableReader) resources(n *yamldoc.Node) []containerResources {
	if n.IsNull() {
		return nil
	}
	if !n.Is(yamldoc.Map) {
		return []containerResources{{paths: eachPath(n, r.path)}}
	}
	r.RefuseNulls(n)
	var all []containerResources
	for name, paths := range n.Entries() {
		all = append(all, containerResources{name: name.Str(), paths: eachPath(paths, r.path)})
	}
	return all
}

func (r *tableReader) onePerNode(n *yamldoc.Node) *onePerNode {
	if n.IsNull() {
		return nil
	}
	r.checkMap(n, "onePerNode", onePerNodeKeys)
	return &onePerNode{condition: r.condition(n), topologyKey: r.singlePath(n.Get("topologyKey"))}
}

func (r *tableReader) claims(parent *yamldoc.Node) []*claimLayout {
	var claims []*claimLayout
	for _, n := range r.Maps(parent, "claims") {
		r.checkMap(n, "a claim", claimKeys)
		claims = append(claims, &claimLayout{
			condition:    r.condition(n),
			at:           r.path(n.Get("at")),
			template:     r.path(n.Get("template")),
			spec:         r.singlePath(n.Get("spec")),
			storageClass: r.singlePath(n.Get("storageClass")),
			size:         r.singlePath(n.Get("size")),
		})
	}
	return claims
}

func (r *tableReader) uncertainties(parent *yamldoc.Node, key string) []conditionalUncertainty {
	var all []conditionalUncertainty
	for path, clause := range r.Map(parent, key).Entries() {
		all = append(all, conditionalUncertainty{r.path(path), r.Scalar(clause, "the reason for "+path.Text)})
	}
	return all
}

func (r *tableReader) condition(parent *yamldoc.Node) condition {
	return condition{when: r.comparisons(parent, "when"), unless: r.comparisons(parent, "unless")}
}

// comparisons reads a map from paths to a value or a list of values.
func (r *tableReader) comparisons(parent *yamldoc.Node, key string) []comparison {
	var all []comparison
	for path, wanted := range r.Map(parent, key).Entries() {
		c := comparison{path: r.path(path), values: yamlfield.OneOrMany(wanted)}
		hasNonScalar := slices.ContainsFunc(c.values, func(value *yamldoc.Node) bool { return !value.IsScalar() })
		if wanted.IsNull() || hasNonScalar {
			r.Fail(path, "%s needs a value to compare with, or %q for any", path.Text, anyValue)
		}
		all = append(all, c)
	}
	return all
}

// names reads one name or a list of names. If valid names are given, it accepts no others.
func (r *tableReader) names(parent *yamldoc.Node, key string, valid ...string) []string {
	var names []string
	for _, item := range yamlfield.OneOrMany(parent.Get(key)) {
		switch {
		case !item.Is(yamldoc.String) || item.Text == "":
			r.Fail(item, "%s must be a name or a list of names", key)
		case len(valid) > 0 && !slices.Contains(valid, item.Text):
			r.Fail(item, "each entry of %s must be one of %s, not %q", key, strings.Join(valid, ", "), item.Text)
		}
		names = append(names, item.Text)
	}
	return names
}

// choose returns the choice that a key names, or the zero value if the key is absent.
func choose[T any](r *tableReader, parent *yamldoc.Node, key string, choices map[string]T) T {
	return choices[r.OneOf(parent, key, slices.Sorted(maps.Keys(choices))...)]
}

// pattern parses a path. It returns nil if the value is absent or invalid.
func (r *tableReader) pattern(n *yamldoc.Node) *pattern {
	if n == nil {
		return nil
	}
	p, err := parsePattern(n)
	r.FailWith(err)
	return p
}

// path reads a path that may lead to several values, and remembers it for tiePathsToBase.
func (r *tableReader) path(n *yamldoc.Node) *pattern {
	p := r.pattern(n)
	if p != nil {
		r.allPaths = append(r.allPaths, p)
	}
	return p
}

// singlePath reads a path that must lead to one value for each template.
func (r *tableReader) singlePath(n *yamldoc.Node) *pattern {
	p := r.path(n)
	if p != nil {
		r.singlePaths = append(r.singlePaths, p)
	}
	return p
}

// eachPath reads one path or a list of paths.
func eachPath(n *yamldoc.Node, read func(*yamldoc.Node) *pattern) []*pattern {
	var paths []*pattern
	for _, item := range yamlfield.OneOrMany(n) {
		paths = append(paths, read(item))
	}
	return paths
}
