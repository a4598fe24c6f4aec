package terraform

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func (c call) merge() *Value {
	result := emptyCollection(c.pos, mapKind)
	for _, arg := range c.args {
		if !arg.IsMap() && !arg.IsNull() && !arg.Unknown() {
			return c.invalid()
		}
		if !c.spend(c.pos, arg.length()+len(arg.possible)+len(result.possible)) {
			return c.unknown()
		}
		if arg.Open() {
			result.mayBeReplacedBy(arg)
		}
		for _, m := range arg.members() {
			result.mergeMember(m)
		}
	}
	if len(c.args) > 0 && c.allHave(cty.Type.IsMapType) && c.allHave(c.args[0].plain.Type().Equals) {
		return c.combined(result).convertTo(c.args[0].plain.Type())
	}
	return c.combined(result)
}

// mayBeReplacedBy makes the entries merged so far uncertain, since an unknown map may have the same names.
func (v *Value) mayBeReplacedBy(later *Value) {
	v.openBy(later)
	uncertainty := Uncertainty{Cause: cmp.Or(later.cause, "an unknown map")}
	for name, entry := range v.Entries() {
		v.add(member{text(entry.pos, name), entry, uncertainty})
	}
	clear(v.entries)
}

func (v *Value) mergeMember(m member) {
	name := m.key.Text()
	switch earlier := v.entries[name]; {
	case m.uncertainty.Cause == "":
		v.possible = slices.DeleteFunc(v.possible, func(other member) bool { return other.key.Text() == name })
		v.add(m)
	case earlier == nil:
		v.add(m)
	case m.hangsOnUnknown():
		v.entries[name] = either(earlier, m.value, unknown(m.value.pos, m.uncertainty.Cause), m.value.pos)
	}
}

// combined finishes a collection made of the arguments' members. Each member has its own origin, so the whole
// takes the arguments' only where it has none.
func (c call) combined(result *Value) *Value {
	if result.finish().length() == 0 {
		return result.from(c.args...)
	}
	return result
}

func (c call) allHave(isWanted func(cty.Type) bool) bool {
	return !slices.ContainsFunc(c.args, func(arg *Value) bool { return !isWanted(arg.plain.Type()) })
}

func (c call) concat() *Value {
	result := emptyCollection(c.pos, listKind)
	for _, arg := range c.args {
		if !arg.IsList() && !arg.Unknown() || arg.isSet {
			return c.invalid()
		}
		if !c.spend(c.pos, arg.length()+len(arg.possible)) {
			return c.unknown()
		}
		if arg.Open() {
			result.openBy(arg)
		}
		for _, m := range arg.members() {
			result.add(m)
		}
	}
	result = c.combined(result)
	if c.allHave(cty.Type.IsListType) {
		if list := result.convertTo(cty.List(cty.DynamicPseudoType)); !list.failed {
			return list
		}
	}
	return result
}

func (c call) flatten() *Value {
	if !c.args[0].IsList() {
		return c.unknownOrInvalid()
	}
	result := emptyCollection(c.pos, listKind)
	result.addFlattened(member{value: c.charged().args[0]})
	return c.combined(result)
}

func (v *Value) addFlattened(outer member) {
	if outer.value.Open() && !outer.value.IsMap() && !outer.uncertainty.ByDefault {
		v.openBy(outer.value)
	}
	if !outer.value.IsList() && !outer.value.Unknown() {
		v.add(outer)
		return
	}
	for _, m := range outer.value.members() {
		m.uncertainty = cmp.Or(outer.uncertainty, m.uncertainty)
		v.addFlattened(m)
	}
}

// unknownOrInvalid is the result where the first argument is not of the kind that the function takes.
func (c call) unknownOrInvalid() *Value {
	if !c.args[0].Exact() {
		return c.unknown()
	}
	return c.invalid()
}

func (c call) values() *Value {
	if !c.args[0].IsMap() {
		return c.unknownOrInvalid()
	}
	result := mapMembers(c.charged().args[0], listKind, c.pos, func(m member) (member, bool) { return m, true })
	if c.allHave(cty.Type.IsMapType) {
		return result.convertTo(cty.List(c.args[0].plain.Type().ElementType()))
	}
	return result
}

func (c call) lookup() *Value {
	source := c.args[0]
	if !source.IsMap() {
		return c.unknownOrInvalid()
	}
	found := source.index(c.args[1], c.pos)
	if !found.failed || len(c.args) < 3 {
		return found
	}
	fallback := c.args[2].from(source, c.args[1])
	if source.plain.Type().IsMapType() && fallback.kind == scalarKind {
		return fallback.convertTo(source.plain.Type().ElementType())
	}
	return fallback
}

func (c call) element() *Value {
	list := c.args[0]
	if c.args[1].Unknown() {
		return c.unknown()
	}
	i, err := strconv.Atoi(c.args[1].Text())
	if err != nil || len(list.items) == 0 || !list.Exact() || list.isSet {
		return c.unknownOrInvalid()
	}
	count := len(list.items)
	return list.items[(i%count+count)%count].from(c.args...)
}

func (c call) one() *Value {
	switch list := c.args[0]; {
	case !list.IsList() || !list.Exact() || list.length() > 1:
		return c.unknownOrInvalid()
	case list.length() == 0:
		return null(c.pos).from(list)
	default:
		return list.items[0].from(list)
	}
}

func (c call) length() *Value {
	switch v := c.args[0]; {
	case v.isString():
		return c.callLibrary(stdlib.StrlenFunc, c.pos, v)
	case v.isCollection() && v.Exact():
		count := number(c.pos, v.length()).from(v)
		if len(v.possible) > 0 {
			count.defaulted = v.possible[0].uncertainty.Cause
		}
		return count
	}
	return c.unknownOrInvalid()
}

// coalesce returns the first argument that is neither null nor "", in the type that all share.
func (c call) coalesce() *Value {
	var types []cty.Type
	for _, arg := range c.args {
		if arg.kind == scalarKind {
			types = append(types, arg.plain.Type())
		}
	}
	found := c.first(func(arg *Value) bool { return arg.IsNull() || arg.isString() && arg.Text() == "" })
	if shared, _ := convert.UnifyUnsafe(types); shared != cty.NilType && found.kind == scalarKind {
		return found.convertTo(shared)
	}
	return found
}

func (c call) coalesceList() *Value {
	if slices.ContainsFunc(c.args, func(arg *Value) bool { return !arg.Unknown() && (!arg.IsList() || arg.isSet) }) {
		return c.invalid()
	}
	found := c.first(func(arg *Value) bool { return arg.length() == 0 && arg.Exact() })
	if !found.failed && found.length() == 0 {
		return c.unknown()
	}
	return found
}

func (c call) first(isEmpty func(*Value) bool) *Value {
	for i, arg := range c.args {
		if !isEmpty(arg) {
			return arg.from(c.args[:i]...)
		}
	}
	return c.invalid()
}

// anyIs serves anytrue, which one true item decides, and alltrue, which one false item decides.
func (c call) anyIs(decisive bool) *Value {
	list := c.charged().args[0]
	if !list.IsList() {
		return c.unknownOrInvalid()
	}
	for _, item := range list.items {
		if !item.Unknown() && item.IsTrue() == decisive {
			return boolean(c.pos, decisive).from(list, item)
		}
	}
	if !list.complete {
		return c.unknown()
	}
	return boolean(c.pos, !decisive).from(list).from(list.items...)
}

func (c call) indexOf() *Value {
	list := c.charged().args[0]
	if !list.complete || !c.args[1].complete {
		return c.unknown()
	}
	i := slices.IndexFunc(list.items, func(item *Value) bool { return equal(item, c.args[1]) })
	if i < 0 || list.isSet {
		return c.invalid()
	}
	return number(c.pos, i).from(c.args...)
}

func (c call) sum() *Value {
	list := c.args[0]
	if len(list.items) == 0 || !list.Exact() {
		return c.unknownOrInvalid()
	}
	total := number(c.pos, 0).from(list)
	for _, item := range list.items {
		total = c.callLibrary(stdlib.AddFunc, c.pos, total, item)
	}
	return total
}
