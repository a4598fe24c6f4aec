package terraform

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

type kind uint8

const (
	unknownKind kind = iota
	nullKind
	scalarKind
	listKind
	mapKind
)

// A Value is a Terraform value with the place where it was written. Unlike a cty.Value, it keeps the known
// part of a collection or text whose rest is unknown. Values are shared, so they are never changed.
// Every exported method accepts a nil Value, which is an absent one.
type Value struct {
	origin
	pos  yamldoc.Pos
	kind kind
	// plain is the value as Terraform has it. It is unknown for a collection whose members are not all listed.
	plain cty.Value
	// complete says that no part is unknown.
	complete bool
	// failed says that the expression has an error, which try and can catch. The value is then unknown.
	failed bool
	// size counts the values inside, each as often as it occurs.
	size int

	items   []*Value
	entries map[string]*Value
	isSet   bool
	// possible holds further members that the collection may have.
	possible []member
	// open says that the collection may also have members of which nothing is known.
	open bool

	// pieces are the parts of a text that a template or a file gave.
	pieces []piece
	// encoded is the value that a text is the JSON or YAML of.
	encoded *Value
}

// An origin is what a value was derived from.
type origin struct {
	// cause names what makes the value, or a part of it, unknown.
	cause string
	// defaulted names a variable of the root module whose default decided the value.
	defaulted string
	// references are the addresses of the resources and modules that gave the value, nearest first.
	references []string
}

// An Uncertainty says why a resource or a member of a collection may or may not exist.
// The zero Uncertainty says that it does.
type Uncertainty struct {
	// Cause names an unknown value, or a variable.
	Cause string
	// ByDefault says that only the default of that variable leaves the thing out.
	ByDefault bool
}

// A member is one entry of a map or item of a list, with the key that iteration gives it.
type member struct {
	key, value  *Value
	uncertainty Uncertainty
}

func unknown(pos yamldoc.Pos, cause string) *Value {
	return &Value{pos: pos, plain: cty.DynamicVal, size: 1, origin: origin{cause: cause}}
}

// failure is the result of an expression with an error. The summary must quote no value.
func failure(pos yamldoc.Pos, summary string) *Value {
	v := unknown(pos, "an error at "+pos.String()+" ("+summary+")")
	v.failed = true
	return v
}

func firstFailure(values ...*Value) *Value {
	for _, v := range values {
		if v.failed {
			return v
		}
	}
	return nil
}

// scalar wraps a known string, number or boolean, or a null.
func scalar(pos yamldoc.Pos, plain cty.Value) *Value {
	const bytesPerValue = 64
	v := &Value{pos: pos, kind: scalarKind, plain: plain, complete: true, size: 1}
	if plain.IsNull() {
		v.kind = nullKind
	} else if plain.Type() == cty.String {
		v.size += len(plain.AsString()) / bytesPerValue
	}
	return v
}

func null(pos yamldoc.Pos) *Value { return scalar(pos, cty.NullVal(cty.DynamicPseudoType)) }

func text(pos yamldoc.Pos, s string) *Value { return scalar(pos, cty.StringVal(s)) }

func number(pos yamldoc.Pos, n int) *Value { return scalar(pos, cty.NumberIntVal(int64(n))) }

func boolean(pos yamldoc.Pos, b bool) *Value { return scalar(pos, cty.BoolVal(b)) }

func newList(pos yamldoc.Pos, items ...*Value) *Value {
	list := &Value{pos: pos, kind: listKind, items: items}
	return list.finish()
}

func newMap(pos yamldoc.Pos, entries map[string]*Value) *Value {
	object := &Value{pos: pos, kind: mapKind, entries: entries}
	return object.finish()
}

// emptyCollection starts a list or a map, for add to fill and finish to complete.
func emptyCollection(pos yamldoc.Pos, of kind) *Value {
	return &Value{pos: pos, kind: of, entries: map[string]*Value{}}
}

// add puts a member into a collection that is being built. A map's member needs a known key.
func (v *Value) add(m member) {
	switch {
	case m.uncertainty.Cause != "":
		if v.kind == mapKind {
			m.key = m.key.convertTo(cty.String)
		}
		v.possible = append(v.possible, m)
	case v.kind == mapKind:
		v.entries[m.key.Text()] = m.value
	default:
		v.items = append(v.items, m.value)
	}
}

// openBy notes that a collection that is being built may have unknown members because of another value.
func (v *Value) openBy(source *Value) {
	v.open = true
	v.cause = cmp.Or(v.cause, source.cause)
}

// finish works out the fields of a collection that follow from its members.
func (v *Value) finish() *Value {
	v.size = 1
	v.complete = v.Exact()
	count := func(part *Value) cty.Value {
		v.size += part.size
		v.complete = v.complete && part.complete
		v.cause = cmp.Or(v.cause, part.cause)
		return part.plain
	}
	for _, m := range v.possible {
		v.size += m.value.size
		if !m.uncertainty.ByDefault {
			v.cause = cmp.Or(v.cause, m.uncertainty.Cause)
		}
	}
	if v.kind == mapKind {
		attributes := make(map[string]cty.Value, len(v.entries))
		for name, entry := range v.Entries() {
			attributes[name] = count(entry)
		}
		v.plain = cty.ObjectVal(attributes)
	} else {
		elements := make([]cty.Value, len(v.items))
		for i, item := range v.items {
			elements[i] = count(item)
		}
		v.plain = cty.TupleVal(elements)
	}
	if !v.Exact() {
		v.plain = cty.DynamicVal
	}
	return v
}

// from returns the value with the origins of those that it was derived from.
func (v *Value) from(sources ...*Value) *Value {
	const maxReferences = 16
	derived := v.origin
	for _, source := range sources {
		derived.defaulted = cmp.Or(derived.defaulted, source.defaulted)
		if !v.complete {
			derived.cause = cmp.Or(derived.cause, source.cause)
		}
		for _, address := range source.references {
			if len(derived.references) < maxReferences && !slices.Contains(derived.references, address) {
				derived.references = append(slices.Clip(derived.references), address)
			}
		}
	}
	sameNames := derived.cause == v.cause && derived.defaulted == v.defaulted
	if sameNames && len(derived.references) == len(v.references) {
		return v
	}
	changed := *v
	changed.origin = derived
	return &changed
}

// unknownFrom is a value that cannot be worked out because one of the sources is unknown.
func unknownFrom(pos yamldoc.Pos, sources ...*Value) *Value { return unknown(pos, "").from(sources...) }

// caught returns a failed value as one that is merely unknown, so that the error spoils nothing around it.
func (v *Value) caught() *Value {
	if !v.failed {
		return v
	}
	return unknownFrom(v.pos, v)
}

// members lists what a collection has, in Terraform's order, and then what it may have.
func (v *Value) members() []member {
	var members []member
	for name, entry := range v.Entries() {
		members = append(members, member{key: text(entry.pos, name), value: entry.from(v)})
	}
	for i, item := range v.items {
		members = append(members, member{key: v.itemKey(i, item), value: item.from(v)})
	}
	for _, m := range v.possible {
		if v.kind == listKind {
			m.key = v.itemKey(len(members), m.value)
		}
		members = append(members, m)
	}
	return members
}

func (v *Value) itemKey(index int, item *Value) *Value {
	switch {
	case v.isSet:
		return item
	case !v.Exact():
		return unknownFrom(item.pos, v)
	}
	return number(item.pos, index)
}

func (v *Value) isCollection() bool { return v.IsList() || v.IsMap() }

func (v *Value) length() int { return len(v.items) + len(v.entries) }

func (v *Value) isString() bool { return v.kind == scalarKind && v.plain.Type() == cty.String }

// String makes a value that was written nowhere.
func String(s string) *Value { return text(yamldoc.Pos{}, s) }

// Pos is where the value was written, or else the expression that computed it.
func (v *Value) Pos() yamldoc.Pos {
	if v == nil {
		return yamldoc.Pos{}
	}
	return v.pos
}

// Unknown reports whether the value cannot be worked out, or is sensitive.
func (v *Value) Unknown() bool { return v != nil && v.kind == unknownKind }

// Complete reports whether no part of the value is unknown.
func (v *Value) Complete() bool { return v == nil || v.complete }

// IsNull reports whether the value is absent or null, which Terraform does not tell apart.
func (v *Value) IsNull() bool { return v == nil || v.kind == nullKind }

// IsList reports whether the value is a list, a tuple or a set.
func (v *Value) IsList() bool { return v != nil && v.kind == listKind }

// IsMap reports whether the value is a map or an object.
func (v *Value) IsMap() bool { return v != nil && v.kind == mapKind }

// IsTrue reports whether the value is known to be true, as a boolean or as a string.
func (v *Value) IsTrue() bool { return v.Text() == "true" }

// Open reports whether the value is unknown, or is a collection that may have members of which nothing is known.
func (v *Value) Open() bool { return v != nil && (v.open || v.kind == unknownKind) }

// Exact reports whether Items and Entries list every member. The members themselves may be unknown.
func (v *Value) Exact() bool {
	return v == nil || !v.Open() && !slices.ContainsFunc(v.possible, member.hangsOnUnknown)
}

func (m member) hangsOnUnknown() bool { return m.uncertainty.Cause != "" && !m.uncertainty.ByDefault }

// Cause names what makes the value, or a part of it, unknown. A plan names no cause.
func (v *Value) Cause() string {
	if v == nil {
		return ""
	}
	return v.cause
}

// IsDefault reports whether the default of one of the root module's variables decided the value.
func (v *Value) IsDefault() bool { return v != nil && v.defaulted != "" }

// References are the addresses of the resources and modules that the value came from, nearest first.
func (v *Value) References() []string {
	if v == nil {
		return nil
	}
	return v.references
}

// Text returns a known string, number or boolean as a string, and "" for any other value.
func (v *Value) Text() string {
	if v == nil || v.kind != scalarKind {
		return ""
	}
	converted, err := convert.Convert(v.plain, cty.String)
	if err != nil {
		return ""
	}
	return converted.AsString()
}

// Items returns the items that a list certainly has.
func (v *Value) Items() []*Value {
	if v == nil {
		return nil
	}
	return v.items
}

// Entries yields the entries that a map certainly has, sorted by name.
func (v *Value) Entries() iter.Seq2[string, *Value] {
	return func(yield func(string, *Value) bool) {
		if !v.IsMap() {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(v.entries)) {
			if !yield(name, v.entries[name]) {
				return
			}
		}
	}
}

// PossibleNames lists the entries that a map has or lacks depending on an unknown value.
func (v *Value) PossibleNames() []string {
	if !v.IsMap() {
		return nil
	}
	var names []string
	for _, m := range v.possible {
		if m.hangsOnUnknown() {
			names = append(names, m.key.Text())
		}
	}
	return names
}

// Get follows names down through maps. What may or may not be there is unknown.
func (v *Value) Get(names ...string) *Value {
	for _, name := range names {
		v = v.entry(name)
	}
	return v
}

func (v *Value) entry(name string) *Value {
	switch {
	case v == nil:
		return nil
	case v.entries[name] != nil:
		return v.entries[name].from(v)
	case v.Open() || slices.Contains(v.PossibleNames(), name):
		return unknownFrom(v.pos, v)
	}
	return nil
}

// Blocks returns the nested blocks of a type as a list. JSON syntax and modules may give a lone one as a map.
func (v *Value) Blocks(name string) *Value {
	blocks := v.Get(name)
	if blocks.IsMap() {
		return newList(blocks.pos, blocks)
	}
	return blocks
}

// Block returns a nested block of which there is at most one.
func (v *Value) Block(name string) *Value {
	blocks := v.Blocks(name)
	switch {
	case len(blocks.Items()) > 0:
		return blocks.items[0]
	case !blocks.Exact():
		return unknownFrom(blocks.pos, blocks)
	}
	return nil
}
