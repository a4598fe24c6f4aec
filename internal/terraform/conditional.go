package terraform

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

func (s scope) condition(expression hclsyntax.Expression) *Value {
	v := s.eval(expression).convertTo(cty.Bool)
	if v.kind != scalarKind && !v.Unknown() {
		return failure(v.pos, "a condition is neither true nor false").from(v)
	}
	return v
}

func (s scope) conditional(e *hclsyntax.ConditionalExpr, pos yamldoc.Pos) *Value {
	condition := s.condition(e.Condition)
	if condition.failed {
		return condition
	}
	chosen := s.eval(e.TrueResult)
	other := s.eval(e.FalseResult)
	s.spend(pos, chosen.size+other.size)
	if condition.Unknown() {
		return either(chosen, other, condition, pos)
	}
	if condition.defaulted != "" && !s.spend(pos, len(chosen.items)*len(other.items)) {
		return unknown(pos, "a limit")
	}
	if !condition.IsTrue() {
		return choose(other, chosen, condition)
	}
	return choose(chosen, other, condition)
}

// choose gives the chosen branch the type that both share, as Terraform does.
func choose(chosen, other, condition *Value) *Value {
	if chosen.complete && other.complete && !chosen.IsNull() && !other.IsNull() {
		shared, _ := convert.UnifyUnsafe([]cty.Type{chosen.plain.Type(), other.plain.Type()})
		if shared != cty.NilType && !shared.Equals(chosen.plain.Type()) {
			chosen = chosen.convertTo(shared)
		}
	}
	if condition.defaulted == "" || equal(chosen, other) {
		return chosen
	}
	if !chosen.isCollection() || chosen.kind != other.kind {
		return chosen.from(condition)
	}
	result := *chosen
	result.defaulted = cmp.Or(result.defaulted, condition.defaulted)
	for _, m := range other.members() {
		if !chosen.has(m) {
			m.uncertainty = Uncertainty{Cause: condition.defaulted, ByDefault: true}
			result.possible = append(slices.Clip(result.possible), m)
			result.size += m.value.size
		}
	}
	return &result
}

// either keeps what is known whichever way an unknown condition goes.
func either(a, b, condition *Value, pos yamldoc.Pos) *Value {
	if equal(a, b) {
		return a
	}
	if !a.isCollection() || a.kind != b.kind {
		return unknownFrom(pos, condition, a, b)
	}
	result := emptyCollection(pos, a.kind)
	result.open = a.open || b.open
	result.isSet = a.isSet || b.isSet
	uncertainty := Uncertainty{Cause: cmp.Or(condition.cause, "a condition")}
	for _, m := range a.members() {
		if name := m.key.Text(); a.entries[name] != nil && b.entries[name] != nil {
			m.value = either(m.value, b.entries[name], condition, pos)
		} else {
			m.uncertainty = uncertainty
		}
		result.add(m)
	}
	for _, m := range b.members() {
		if result.entries[m.key.Text()] == nil {
			m.uncertainty = uncertainty
			result.add(m)
		}
	}
	return result.finish().from(condition)
}

func equal(a, b *Value) bool {
	if !a.complete || !b.complete || a.kind != b.kind || len(a.possible)+len(b.possible) > 0 {
		return false
	}
	bothEmpty := a.kind != scalarKind && a.length()+b.length() == 0
	return bothEmpty || a.plain.RawEquals(b.plain)
}

// has reports whether a map has the member's key, or a list its value.
func (v *Value) has(m member) bool {
	if v.IsMap() {
		return v.entries[m.key.Text()] != nil
	}
	return slices.ContainsFunc(v.items, func(item *Value) bool { return equal(item, m.value) })
}
