// Package workloads finds the pod templates in Kubernetes objects. One table, schemas/kinds.yaml,
// says where each kind keeps them; Go code is only for operators that merge in a way of their own.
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

// anyKind in an entry stands for each kind of its group that has no entry of its own.
const anyKind = "*"

// A Table knows where kinds keep their pod templates. It is safe for concurrent use.
type Table struct {
	declared []*entry
	pools    pools
}

// NewTable returns the built-in table with the configuration's `kinds`, which may be nil, over it.
func NewTable(declared *yamldoc.Node) (*Table, error) {
	if declared.IsNull() {
		return &Table{}, nil
	}
	entries, err := parseEntries(declared, true)
	if err != nil {
		return nil, err
	}
	for i, e := range entries {
		for _, kind := range e.kinds {
			if named(entries[:i], e.group, kind) != nil {
				return nil, declared.Content[i].Errorf("the kind %s of %q is declared twice; give one entry several templates", kind, e.group)
			}
		}
	}
	return &Table{declared: entries}, nil
}

var embedded struct {
	once   sync.Once
	groups map[string]func() []*entry
}

// builtIn returns the embedded table by group. A group's entries are parsed when an object first
// needs them, since most runs need two or three.
func builtIn() map[string]func() []*entry {
	embedded.once.Do(func() { embedded.groups = splitByGroup(schemas.Kinds) })
	return embedded.groups
}

func splitByGroup(table string) map[string]func() []*entry {
	const start = "\n- group: "
	texts := map[string]string{}
	for _, item := range strings.Split(table, start)[1:] {
		group, _, _ := strings.Cut(item, "\n")
		texts[strings.Trim(group, "\"\r")] += start + item
	}
	groups := make(map[string]func() []*entry, len(texts))
	for group, text := range texts {
		groups[group] = sync.OnceValue(func() []*entry { return mustParse(text) })
	}
	return groups
}

// mustParse reads a part of the embedded table, which a test holds to be valid.
func mustParse(text string) []*entry {
	root, err := yamldoc.Split(&yamldoc.File{Name: "schemas/kinds.yaml", Text: text, Rendered: true})[0].ParseStrict()
	if err != nil {
		panic(err)
	}
	entries, err := parseEntries(root, false)
	if err != nil {
		panic(err)
	}
	return entries
}

func named(entries []*entry, group, kind string) *entry {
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
	if e := cmp.Or(named(t.declared, group, o.Kind), named(t.declared, group, anyKind)); e != nil {
		return e
	}
	if parse := builtIn()[group]; parse != nil {
		return cmp.Or(named(parse(), group, o.Kind), named(parse(), group, anyKind))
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

// Templates returns an object's pod templates, and what kept any from being read. The peers are the
// objects of the same target, and may be left out unless NeedsPeers.
func (t *Table) Templates(o *model.Object, peers []*model.Object) ([]*model.Template, []model.Unchecked) {
	e := t.lookUp(o)
	if e != nil && len(e.layouts) == 0 {
		return nil, nil
	}
	r := t.newReading(o, e, peers)
	drafts := r.drafts()
	if len(drafts) == 1 && (e == nil || e.declared) {
		drafts[0].Name = ""
	}
	var templates []*model.Template
	for _, d := range drafts {
		templates = append(templates, d.finish())
	}
	return templates, r.unchecked
}

// isBuiltIn reports whether an object is of Kubernetes' own groups. A custom resource's has a dot.
func isBuiltIn(o *model.Object) bool { return !strings.Contains(o.Group(), ".") }
