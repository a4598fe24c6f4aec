package terraform

import (
	"cmp"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// mapMembers makes a collection from the members of another. The function may change a member, or drop it.
func mapMembers(source *Value, of kind, pos yamldoc.Pos, change func(member) (member, bool)) *Value {
	result := emptyCollection(pos, of)
	if source.Open() {
		result.openBy(source)
	}
	for _, original := range source.members() {
		m, kept := change(original)
		if !kept {
			continue
		}
		failed := firstFailure(m.key, m.value)
		switch {
		case failed != nil && m.uncertainty.Cause == "":
			return failed
		case failed != nil && m.uncertainty.ByDefault:
		case of == mapKind && m.key.kind != scalarKind:
			if !m.uncertainty.ByDefault {
				result.openBy(m.key)
			}
		default:
			m.value = m.value.caught()
			result.add(m)
		}
	}
	return result.finish().from(source)
}

func (s scope) forExpression(e *hclsyntax.ForExpr, pos yamldoc.Pos) *Value {
	source := s.eval(e.CollExpr)
	if source.Unknown() {
		return source
	}
	if !source.isCollection() {
		return failure(pos, "for needs a collection").from(source)
	}
	if !s.spend(pos, source.length()+len(source.possible)) {
		return unknown(pos, "a limit")
	}
	if e.KeyExpr == nil {
		return mapMembers(source, listKind, pos, func(m member) (member, bool) { return s.iteration(e, m) })
	}
	groups := map[string]*Value{}
	result := mapMembers(source, mapKind, pos, func(m member) (member, bool) {
		m, kept := s.iteration(e, m)
		if !kept || m.key.kind != scalarKind || m.value.failed {
			return m, kept
		}
		group := cmp.Or(groups[m.key.Text()], emptyCollection(m.value.pos, listKind))
		groups[m.key.Text()] = group
		group.add(m)
		if len(group.items) > 1 && !e.Group {
			m.value = failure(pos, "two items have the same key")
		}
		return m, true
	})
	if !e.Group || result.failed {
		return result
	}
	return mapMembers(result, mapKind, pos, func(m member) (member, bool) {
		group := groups[m.key.Text()]
		if group != nil {
			group.open = result.open
			m.value = group.finish()
		}
		return m, true
	})
}

// iteration evaluates a for expression for one member.
func (s scope) iteration(e *hclsyntax.ForExpr, m member) (member, bool) {
	inner := s.with(e.KeyVar, m.key).with(e.ValVar, m.value)
	if e.CondExpr != nil {
		switch condition := inner.condition(e.CondExpr); {
		case condition.failed:
			m.value = condition
			return m, true
		case condition.Unknown():
			m.uncertainty = cmp.Or(m.uncertainty, Uncertainty{Cause: cmp.Or(condition.cause, "a condition")})
		case condition.IsTrue():
		case condition.defaulted != "":
			m.uncertainty = Uncertainty{Cause: condition.defaulted, ByDefault: true}
		default:
			return m, false
		}
	}
	if e.KeyExpr != nil {
		m.key = inner.eval(e.KeyExpr)
	}
	m.value = inner.eval(e.ValExpr)
	return m, true
}
