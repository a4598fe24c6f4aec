// Package workloads finds the pod templates in Kubernetes objects.
//
// One table, schemas/kinds.yaml, says where each kind keeps them. Table.Templates looks up an object's entry
// and applies each layout of that entry to a templateBuilder (layout_apply.go). An operator that merges fields
// in a way of its own then has a function that adjusts the builder (merge.go). Last, the builder decodes the pod
// spec (build.go). An object with no entry is searched for anything shaped as a pod spec (shape.go).
// A scheduling field that none of these steps read is reported as misplaced, or listed as unchecked (unread.go).
package workloads

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/schemas"
)

// anyKind in an entry matches every kind of its group that has no entry of its own.
const anyKind = "*"

// A Table knows where kinds keep their pod templates. It is safe for concurrent use.
type Table struct {
	// declared holds the entries from the configuration, which win over the built-in ones.
	declared []*entry
	interned internedValues
}

// NewTable returns the built-in table, extended by the configuration's `kinds`. That value may be nil.
func NewTable(declared *yamldoc.Node) (*Table, error) {
	entries, err := parseEntries(declared, true)
	if err != nil {
		return nil, err
	}
	t := &Table{}
	for _, e := range entries {
		t.declared = append(t.declared, withBuiltInLayouts(e)...)
	}
	return t, nil
}

// withBuiltInLayouts returns what stands for a declared entry. If it extends the built-in table, that is one entry
// for each of its kinds, with the built-in layouts after its own.
func withBuiltInLayouts(declared *entry) []*entry {
	var entries []*entry
	for _, kind := range declared.kinds {
		own := *declared
		own.kinds = []string{kind}
		base := findEntry(builtIn(own.group), own.group, kind)
		// ConfigMaps and Secrets serve many programs, so describing one must not hide the others.
		extends := own.extend || isConfiguration(own.group, kind) && len(own.layouts) > 0
		if base != nil && extends && own.describesObjects() {
			own.layouts = slices.Concat(own.layouts, base.layouts)
			own.otherFields = slices.Concat(own.otherFields, base.otherFields)
			own.ignoredFields = slices.Concat(own.ignoredFields, base.ignoredFields)
			own.optional = own.optional || base.optional
			own.shapeNames = base.shapeNames
			own.extend = true
		}
		entries = append(entries, &own)
	}
	return entries
}

var builtInTable struct {
	once    sync.Once
	byGroup map[string]func() []*entry
}

// Preload starts to parse the built-in table, so that another core does that during the first render.
func Preload() { go builtIn("") }

// builtIn returns the entries of schemas/kinds.yaml for an API group. A run reads only the groups that it meets.
func builtIn(group string) []*entry {
	builtInTable.once.Do(func() {
		items := map[string][]*yamldoc.Node{}
		for _, item := range builtInItems() {
			name := item.Get("group").Str()
			items[name] = append(items[name], item)
		}
		builtInTable.byGroup = map[string]func() []*entry{}
		for name := range items {
			builtInTable.byGroup[name] = sync.OnceValue(func() []*entry { return parseBuiltIn(items[name]) })
		}
	})
	if entries := builtInTable.byGroup[group]; entries != nil {
		return entries()
	}
	return nil
}

// builtInItems reads schemas/kinds.yaml. That file is part of the program, and a test checks that it is valid.
func builtInItems() []*yamldoc.Node {
	file := &yamldoc.File{Name: "schemas/kinds.yaml", Text: schemas.Kinds}
	root, err := yamldoc.Split(file)[0].ParseStrict()
	if err != nil {
		panic(err)
	}
	return root.Items()
}

func parseBuiltIn(items []*yamldoc.Node) []*entry {
	entries, err := parseEntries(&yamldoc.Node{Kind: yamldoc.List, Content: items}, false)
	if err != nil {
		panic(err)
	}
	return entries
}

func findEntry(entries []*entry, group, kind string) *entry {
	for _, e := range entries {
		if e.describesObjects() && e.group == group && slices.Contains(e.kinds, kind) {
			return e
		}
	}
	return nil
}

// lookUp returns the entry for an object, or nil if its kind is unknown.
func (t *Table) lookUp(o *model.Object) *entry {
	if o.APIVersion == "" {
		return t.documentEntry(o.Root())
	}
	group := o.Group()
	for _, entries := range [...][]*entry{t.declared, builtIn(group)} {
		if e := cmp.Or(findEntry(entries, group, o.Kind), findEntry(entries, group, anyKind)); e != nil {
			return e
		}
	}
	return nil
}

// entriesWithoutGroup lists the entries among which are those for documents and values, the declared ones first.
func (t *Table) entriesWithoutGroup() []*entry { return slices.Concat(t.declared, builtIn("")) }

// documentEntry returns the entry for a document that is no Kubernetes object, or nil.
func (t *Table) documentEntry(root *yamldoc.Node) *entry {
	for _, e := range t.entriesWithoutGroup() {
		if hasAnyKey(root, e.documentKeys) {
			return e
		}
	}
	return nil
}

func hasAnyKey(n *yamldoc.Node, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return !n.Get(key).IsEmpty() })
}

// ObjectFor returns an object that stands for a document with no kind, or nil if the table does not describe
// the document. The object is named after its file, and has no apiVersion.
func (t *Table) ObjectFor(document yamldoc.Document, root *yamldoc.Node, namespace string) *model.Object {
	e := t.documentEntry(root)
	if e == nil {
		return nil
	}
	name := path.Base(document.File.Name)
	return &model.Object{
		Kind: e.kinds[0], Name: strings.TrimSuffix(name, path.Ext(name)), Namespace: namespace,
		Pos: root.Position(), Document: document,
	}
}

// NeedsPeers reports whether the object's templates depend on other objects of its target.
func (t *Table) NeedsPeers(o *model.Object) bool {
	e := t.lookUp(o)
	return e != nil && slices.ContainsFunc(e.layouts, func(l *layout) bool {
		return l.merge != nil && l.merge.needsPeers && len(l.bases(rootPlace(o.Root()))) > 0
	})
}

// Templates returns an object's pod templates, and unchecked entries for the pods and scheduling fields that could
// not be read. The peers are the objects of the same target. They may be nil unless NeedsPeers reports true.
func (t *Table) Templates(o *model.Object, peers []*model.Object) ([]*model.Template, []model.Unchecked) {
	e := t.lookUp(o)
	if e != nil && len(e.layouts) == 0 {
		return nil, nil
	}
	r := t.newObjectReader(o, e, peers)
	builders := r.builders()
	if len(builders) == 1 && (e == nil || e.dropsLoneName(builders[0])) {
		builders[0].template.Name = ""
	}
	var templates []*model.Template
	for _, b := range builders {
		templates = append(templates, b.build())
	}
	r.reportUnreadFields(builders)
	return templates, r.unchecked
}

// dropsLoneName reports whether an object's only template needs no name. Only the built-in table knows which kinds
// can have several. The name stays where the object's own name does not say which pod is meant.
func (e *entry) dropsLoneName(b *templateBuilder) bool {
	if b.layout == nil || !b.layout.declared || b.layout.decode != nil {
		return false
	}
	return e.describesObjects() && (!e.extend || isConfiguration(e.group, e.kinds[0]))
}

// isBuiltIn reports whether an object belongs to one of Kubernetes' own workload groups. The group of a custom
// resource always contains a dot.
func isBuiltIn(o *model.Object) bool {
	return o.APIVersion != "" && !strings.Contains(o.Group(), ".") && !isConfiguration(o.Group(), o.Kind)
}

func isConfiguration(group, kind string) bool {
	return group == "" && (kind == "ConfigMap" || kind == "Secret")
}
