// Package workloads finds the pod templates in Kubernetes objects.
//
// One table, schemas/kinds.yaml, says where each kind keeps them. Table.Templates looks up an object's entry
// and applies each layout of that entry to a templateBuilder (layout_apply.go). An operator that merges fields
// in a way of its own then has a function that adjusts the builder (merge.go). Last, the builder decodes the pod
// spec (build.go). An object with no entry is searched for anything shaped as a pod spec (shape.go).
package workloads

import (
	"cmp"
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
	return &Table{declared: entries}, nil
}

var builtInTable struct {
	once    sync.Once
	byGroup map[string][]*entry
}

// builtIn returns the entries of schemas/kinds.yaml by API group. It parses the file on its first call.
func builtIn() map[string][]*entry {
	builtInTable.once.Do(func() {
		builtInTable.byGroup = map[string][]*entry{}
		for _, e := range parseBuiltIn() {
			builtInTable.byGroup[e.group] = append(builtInTable.byGroup[e.group], e)
		}
	})
	return builtInTable.byGroup
}

// parseBuiltIn reads schemas/kinds.yaml. That file is part of the program, and a test checks that it is valid.
func parseBuiltIn() []*entry {
	file := &yamldoc.File{Name: "schemas/kinds.yaml", Text: schemas.Kinds}
	root, err := yamldoc.Split(file)[0].ParseStrict()
	if err != nil {
		panic(err)
	}
	entries, err := parseEntries(root, false)
	if err != nil {
		panic(err)
	}
	return entries
}

func findEntry(entries []*entry, group, kind string) *entry {
	for _, e := range entries {
		if e.group == group && slices.Contains(e.kinds, kind) {
			return e
		}
	}
	return nil
}

// lookUp returns the entry for an object, or nil if its kind is unknown.
func (t *Table) lookUp(o *model.Object) *entry {
	group := o.Group()
	for _, entries := range [...][]*entry{t.declared, builtIn()[group]} {
		if e := cmp.Or(findEntry(entries, group, o.Kind), findEntry(entries, group, anyKind)); e != nil {
			return e
		}
	}
	return nil
}

// NeedsPeers reports whether the object's templates depend on other objects of its target.
func (t *Table) NeedsPeers(o *model.Object) bool {
	e := t.lookUp(o)
	return e != nil && slices.ContainsFunc(e.layouts, func(l *layout) bool {
		return l.merge != nil && l.merge.needsPeers && len(l.bases(rootPlace(o.Root()))) > 0
	})
}

// Templates returns an object's pod templates, and an unchecked entry for each one that could not be read. The
// peers are the objects of the same target. They may be nil unless NeedsPeers reports true.
func (t *Table) Templates(o *model.Object, peers []*model.Object) ([]*model.Template, []model.Unchecked) {
	e := t.lookUp(o)
	if e != nil && len(e.layouts) == 0 {
		return nil, nil
	}
	r := t.newObjectReader(o, e, peers)
	builders := r.builders()
	if len(builders) == 1 && (e == nil || e.declared) {
		// A lone template needs no name. Only the built-in table knows which kinds can have several.
		builders[0].template.Name = ""
	}
	var templates []*model.Template
	for _, b := range builders {
		templates = append(templates, b.build())
	}
	return templates, r.unchecked
}

// isBuiltIn reports whether an object belongs to one of Kubernetes' own workload groups. The group of a custom
// resource always contains a dot.
func isBuiltIn(o *model.Object) bool { return !strings.Contains(o.Group(), ".") }
