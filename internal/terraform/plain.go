package terraform

import (
	"strconv"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// fromPlain wraps a value that cty computed. Each part takes the position of the same part of the model,
// which may be nil.
func fromPlain(pos yamldoc.Pos, plain cty.Value, model *Value) *Value {
	if model != nil && model.plain.RawEquals(plain) {
		return model
	}
	if model != nil {
		pos = model.pos
	}
	var v *Value
	switch {
	case !plain.IsKnown() || plain.Type().IsSetType() && !plain.IsWhollyKnown():
		v = unknown(pos, "")
	case plain.IsNull() || plain.Type().IsPrimitiveType():
		v = scalar(pos, plain)
	case plain.Type().IsSetType():
		v = collectionFromPlain(pos, plain, byValue(model.Items()))
	default:
		v = collectionFromPlain(pos, plain, byKey(model))
	}
	if model == nil {
		return v
	}
	v.possible = model.possible
	return v.from(model)
}

// A modelFinder returns the value that a member of a computed collection came from, or nil.
type modelFinder func(key, element cty.Value) *Value

func collectionFromPlain(pos yamldoc.Pos, plain cty.Value, modelOf modelFinder) *Value {
	v := emptyCollection(pos, listKind)
	if plain.Type().IsMapType() || plain.Type().IsObjectType() {
		v.kind = mapKind
	}
	for key, element := range plain.Elements() {
		v.add(member{key: scalar(pos, key), value: fromPlain(pos, element, modelOf(key, element))})
	}
	v.finish()
	v.plain = plain
	v.isSet = plain.Type().IsSetType()
	return v
}

func byKey(model *Value) modelFinder {
	return func(key, _ cty.Value) *Value {
		if key.Type() == cty.String {
			return model.Get(key.AsString())
		}
		if index, _ := key.AsBigFloat().Int64(); int(index) < len(model.Items()) {
			return model.items[index]
		}
		return nil
	}
}

// byValue compares values as JSON, in which a list equals a tuple and a map equals an object.
func byValue(candidates []*Value) modelFinder {
	first := map[string]*Value{}
	for _, candidate := range candidates {
		encoded, err := ctyjson.Marshal(candidate.plain, candidate.plain.Type())
		if err == nil && first[string(encoded)] == nil {
			first[string(encoded)] = candidate
		}
	}
	return func(_, element cty.Value) *Value {
		encoded, _ := ctyjson.Marshal(element, element.Type()) // An unknown element has no JSON, and no model.
		return first[string(encoded)]
	}
}

// A constraint is a type with the defaults of its optional attributes.
type constraint struct {
	wanted   cty.Type
	defaults *typeexpr.Defaults
	// pos is where the type is declared, and so the position of its defaults.
	pos yamldoc.Pos
}

func (v *Value) convertTo(wanted cty.Type) *Value {
	return constraint{wanted: wanted, pos: v.pos}.apply(v)
}

// apply converts a value member by member, since cty would make a whole collection unknown where it cannot
// tell the type of one member.
func (c constraint) apply(v *Value) *Value {
	if v.Unknown() || c.wanted == cty.DynamicPseudoType || v.kind == scalarKind && c.wanted.Equals(v.plain.Type()) {
		return v
	}
	if v.isCollection() && !c.wanted.IsPrimitiveType() {
		v = c.applyToMembers(v)
	}
	if !v.complete {
		return v
	}
	converted, err := convert.Convert(v.plain, c.wanted)
	if err != nil {
		return failure(v.pos, "a value has the wrong type").from(v)
	}
	return fromPlain(v.pos, converted, v)
}

func (c constraint) applyToMembers(v *Value) *Value {
	result := emptyCollection(v.pos, v.kind)
	result.open = v.open
	for _, m := range v.members() {
		inner, wanted := c.ofMember(m.key.Text())
		if !wanted {
			continue
		}
		m.value = inner.apply(m.value)
		if m.value.failed && m.uncertainty.Cause == "" {
			return m.value
		}
		m.value = m.value.caught()
		if c.wanted.IsSetType() && !m.value.complete && m.uncertainty.Cause == "" {
			// It may turn out to equal another member.
			result.openBy(m.value)
		}
		result.add(m)
	}
	if c.wanted.IsObjectType() && v.IsMap() {
		c.addDefaults(result)
	}
	result.isSet = c.wanted.IsSetType()
	return result.finish().from(v)
}

func (c constraint) addDefaults(object *Value) {
	for name := range c.wanted.OptionalAttributes() {
		if !object.Get(name).IsNull() {
			continue
		}
		inner, _ := c.ofMember(name)
		fallback := cty.NullVal(inner.wanted.WithoutOptionalAttributesDeep())
		if c.defaults != nil && c.defaults.DefaultValues[name] != cty.NilVal {
			fallback = c.defaults.DefaultValues[name]
		}
		object.entries[name] = inner.apply(fromPlain(c.pos, fallback, nil))
	}
}

// ofMember returns the constraint on one member, and false for an attribute that the type drops.
func (c constraint) ofMember(key string) (constraint, bool) {
	inner := constraint{wanted: cty.DynamicPseudoType, pos: c.pos}
	switch {
	case c.wanted.IsCollectionType():
		inner.wanted = c.wanted.ElementType()
		key = ""
	case c.wanted.IsObjectType() && !c.wanted.HasAttribute(key):
		return inner, false
	case c.wanted.IsObjectType():
		inner.wanted = c.wanted.AttributeType(key)
	case c.wanted.IsTupleType():
		if index, err := strconv.Atoi(key); err == nil && index >= 0 && index < c.wanted.Length() {
			inner.wanted = c.wanted.TupleElementType(index)
		}
	}
	if c.defaults != nil {
		inner.defaults = c.defaults.Children[key]
	}
	return inner, true
}
