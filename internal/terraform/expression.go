package terraform

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A scope is a module and the names that for, each, count, dynamic blocks and templates add to it.
type scope struct {
	*module
	names *binding
}

type binding struct {
	name  string
	value *Value
	outer *binding
}

// splatItem is the name under which a splat holds its current item. No identifier can have it.
const splatItem = "*"

func (s scope) with(name string, value *Value) scope {
	return scope{s.module, &binding{name, value, s.names}}
}

func (s scope) bound(name string) *Value {
	for b := s.names; b != nil; b = b.outer {
		if b.name == name {
			return b.value
		}
	}
	return nil
}

// eval walks HCL's syntax tree itself. HCL's own evaluation keeps no positions, has no limits, and gives up
// on a whole collection or text when a part is unknown.
func (s scope) eval(expression hclsyntax.Expression) *Value {
	pos := s.position(expression.StartRange())
	if s.depth >= maxDepth {
		return s.exceed(pos, "the depth of this expression", maxDepth)
	}
	if !s.spend(pos, 1) {
		return unknown(pos, "a limit")
	}
	s.depth++
	v := s.evalNode(expression, pos)
	s.depth--
	return s.bounded(v)
}

func (s scope) evalNode(expression hclsyntax.Expression, pos yamldoc.Pos) *Value {
	switch e := expression.(type) {
	case *hclsyntax.LiteralValueExpr:
		return scalar(pos, e.Val)
	case *hclsyntax.ParenthesesExpr:
		return s.eval(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.eval(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return s.template(e, pos)
	case *hclsyntax.TemplateJoinExpr:
		return s.templateLoop(e, pos)
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr:
		return s.traversal(e, nil, pos)
	case *hclsyntax.SplatExpr:
		return s.splat(e, pos)
	case *hclsyntax.AnonSymbolExpr:
		return s.bound(splatItem)
	case *hclsyntax.TupleConsExpr:
		return s.tuple(e.Exprs, pos)
	case *hclsyntax.ObjectConsExpr:
		return s.object(e, pos)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return text(pos, name)
		}
		return s.eval(e.Wrapped)
	case *hclsyntax.ForExpr:
		return s.forExpression(e, pos)
	case *hclsyntax.ConditionalExpr:
		return s.conditional(e, pos)
	case *hclsyntax.BinaryOpExpr:
		return s.binary(e, pos)
	case *hclsyntax.UnaryOpExpr:
		return s.callLibrary(e.Op.Impl, pos, s.eval(e.Val))
	case *hclsyntax.FunctionCallExpr:
		return s.functionCall(e, pos)
	}
	return unknown(pos, "the expression at "+pos.String())
}

func (s scope) tuple(expressions []hclsyntax.Expression, pos yamldoc.Pos) *Value {
	items := make([]*Value, len(expressions))
	for i, expression := range expressions {
		items[i] = s.eval(expression)
		if items[i].failed {
			return items[i]
		}
	}
	return newList(pos, items...)
}

func (s scope) object(e *hclsyntax.ObjectConsExpr, pos yamldoc.Pos) *Value {
	object := emptyCollection(pos, mapKind)
	for _, item := range e.Items {
		key := s.eval(item.KeyExpr)
		value := s.eval(item.ValueExpr)
		if failed := firstFailure(key, value); failed != nil {
			return failed
		}
		switch key.kind {
		case unknownKind:
			object.openBy(key)
		case scalarKind:
			object.add(member{key: key, value: value})
		default:
			return failure(pos, "a key is not a string")
		}
	}
	return object.finish()
}

// traversal gathers the keys of a chain such as module.pools[each.key].name before it evaluates the start,
// so that only the one output is evaluated. Another output may depend on the expression at hand.
func (s scope) traversal(expression hclsyntax.Expression, keys []*Value, pos yamldoc.Pos) *Value {
	switch e := expression.(type) {
	case *hclsyntax.IndexExpr:
		return s.traversal(e.Collection, slices.Insert(keys, 0, s.eval(e.Key)), pos)
	case *hclsyntax.RelativeTraversalExpr:
		return s.traversal(e.Source, append(traversalKeys(e.Traversal, pos), keys...), pos)
	case *hclsyntax.ScopeTraversalExpr:
		keys = append(traversalKeys(e.Traversal, pos), keys...)
		if v := s.bound(e.Traversal.RootName()); v != nil {
			return v.follow(keys, pos)
		}
		return s.reference(e.Traversal.RootName(), keys, pos)
	}
	return s.eval(expression).follow(keys, pos)
}

func traversalKeys(traversal hcl.Traversal, pos yamldoc.Pos) []*Value {
	var keys []*Value
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			keys = append(keys, text(pos, step.Name))
		case hcl.TraverseIndex:
			keys = append(keys, scalar(pos, step.Key))
		}
	}
	return keys
}

func (v *Value) follow(keys []*Value, pos yamldoc.Pos) *Value {
	for _, key := range keys {
		v = v.index(key, pos)
	}
	return v
}

func (v *Value) index(key *Value, pos yamldoc.Pos) *Value {
	if failed := firstFailure(v, key); failed != nil {
		return failed
	}
	if v.Unknown() || key.Unknown() || v.IsList() && !v.Exact() {
		return unknownFrom(pos, v, key)
	}
	if entry := v.Get(key.Text()); entry != nil {
		return entry.from(key)
	}
	i, err := strconv.Atoi(key.Text())
	if err != nil || v.isSet || i < 0 || i >= len(v.items) {
		return failure(pos, "there is no such attribute or element").from(v, key)
	}
	return v.items[i].from(v, key)
}

func (s scope) splat(e *hclsyntax.SplatExpr, pos yamldoc.Pos) *Value {
	source := s.eval(e.Source)
	switch {
	case source.Unknown():
		return source
	case source.IsNull():
		return newList(pos).from(source)
	case !source.IsList():
		source = newList(pos, source)
	}
	result := mapMembers(source, listKind, pos, func(m member) (member, bool) {
		m.value = s.with(splatItem, m.value).eval(e.Each)
		return m, true
	})
	if source.plain.Type().IsCollectionType() {
		return result.convertTo(cty.List(cty.DynamicPseudoType))
	}
	return result
}

func (s scope) binary(e *hclsyntax.BinaryOpExpr, pos yamldoc.Pos) *Value {
	left := s.eval(e.LHS)
	right := s.eval(e.RHS)
	switch e.Op {
	case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
		if decided := decidingOperand(e.Op == hclsyntax.OpLogicalOr, left, right); decided != nil {
			return decided
		}
	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		if left.IsNull() && right.isNotNull() || right.IsNull() && left.isNotNull() {
			return boolean(pos, e.Op == hclsyntax.OpNotEqual).from(left, right)
		}
	}
	return s.callLibrary(e.Op.Impl, pos, left, right)
}

// decidingOperand returns an operand that settles && or || whatever the other is, or nil. It prefers one
// that no default decided.
func decidingOperand(decisive bool, operands ...*Value) *Value {
	var found *Value
	for _, operand := range operands {
		if operand.Text() == strconv.FormatBool(decisive) && (found == nil || operand.defaulted == "") {
			found = operand.convertTo(cty.Bool)
		}
	}
	return found
}

// isNotNull is also true of a collection or a text that is only known in part.
func (v *Value) isNotNull() bool { return !v.IsNull() && (!v.Unknown() || v.pieces != nil) }
