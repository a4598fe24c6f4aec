package helmfile

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// hclFunctions are the commonly used ones among those that helmfile offers. A value that needs another is listed.
var hclFunctions = map[string]function.Function{
	"can": tryfunc.CanFunc, "try": tryfunc.TryFunc, "coalesce": stdlib.CoalesceFunc, "concat": stdlib.ConcatFunc,
	"contains": stdlib.ContainsFunc, "flatten": stdlib.FlattenFunc, "format": stdlib.FormatFunc,
	"join": stdlib.JoinFunc, "keys": stdlib.KeysFunc, "length": stdlib.LengthFunc, "lookup": stdlib.LookupFunc,
	"lower": stdlib.LowerFunc, "max": stdlib.MaxFunc, "merge": stdlib.MergeFunc, "min": stdlib.MinFunc,
	"split": stdlib.SplitFunc, "upper": stdlib.UpperFunc, "values": stdlib.ValuesFunc,
}

// An hclFile holds the attributes of one file's `locals` and `values` blocks.
type hclFile struct {
	file           *yamldoc.File
	locals, values hclsyntax.Attributes
}

// readHCL reads the .hcl entries of one list. Their values can refer to each other as hv.NAME, across files.
func (l *loader) readHCL(paths []string) (*yamldoc.Node, error) {
	var parsed []hclFile
	definitions := 0
	for _, path := range paths {
		file, err := l.parseHCL(path)
		if err != nil {
			return nil, definiteError{err}
		}
		parsed = append(parsed, file)
		definitions += len(file.values)
	}
	// Each round settles at least one more value, unless they refer to each other in a circle.
	var merged *yamldoc.Node
	known := map[string]cty.Value{}
	for range definitions + 1 {
		next := map[string]cty.Value{}
		for _, file := range parsed {
			for name, value := range file.evaluate(known) {
				next[name] = mergeHCL(next[name], value)
			}
		}
		if maps.EqualFunc(known, next, cty.Value.RawEquals) {
			break
		}
		known = next
	}
	for _, file := range parsed {
		for _, name := range slices.Sorted(maps.Keys(file.values)) {
			key := yamldoc.FromValue(name, yamldoc.Pos{File: file.file, Line: int32(file.values[name].Range().Start.Line)})
			merged = merged.With(key, l.hclValue(key, known[name]))
		}
	}
	return merged, nil
}

func (l *loader) parseHCL(path string) (hclFile, error) {
	file, err := l.files.Text(path)
	if err != nil {
		return hclFile{}, err
	}
	syntax, diagnostics := hclsyntax.ParseConfig([]byte(file.Text), file.Name, hcl.InitialPos)
	body, isBody := syntax.Body.(*hclsyntax.Body)
	if diagnostics.HasErrors() || !isBody {
		return hclFile{}, diagnostics
	}
	parsed := hclFile{file: file, locals: hclsyntax.Attributes{}, values: hclsyntax.Attributes{}}
	for _, block := range body.Blocks {
		switch block.Type {
		case "locals":
			maps.Copy(parsed.locals, block.Body.Attributes)
		case "values":
			maps.Copy(parsed.values, block.Body.Attributes)
		}
	}
	return parsed, nil
}

// evaluate returns the file's values, given the values known so far. One that cannot be worked out is unknown.
func (f hclFile) evaluate(known map[string]cty.Value) map[string]cty.Value {
	scope := &hcl.EvalContext{Functions: hclFunctions, Variables: map[string]cty.Value{"hv": cty.ObjectVal(known)}}
	evaluateAll := func(attributes hclsyntax.Attributes) map[string]cty.Value {
		values := map[string]cty.Value{}
		for name, attribute := range attributes {
			value, diagnostics := attribute.Expr.Value(scope)
			if diagnostics.HasErrors() {
				value = cty.DynamicVal
			}
			values[name] = value
		}
		return values
	}
	for range f.locals {
		scope.Variables["local"] = cty.ObjectVal(evaluateAll(f.locals))
	}
	return evaluateAll(f.values)
}

func mergeHCL(base, over cty.Value) cty.Value {
	isObject := func(v cty.Value) bool { return !v.IsNull() && v.IsKnown() && v.Type().IsObjectType() }
	if over.IsNull() && !base.IsNull() {
		return base
	}
	if !isObject(base) || !isObject(over) {
		return over
	}
	merged := map[string]cty.Value{}
	maps.Copy(merged, base.AsValueMap())
	for name, value := range over.AsValueMap() {
		merged[name] = mergeHCL(merged[name], value)
	}
	return cty.ObjectVal(merged)
}

// hclValue converts a value to a tree. It lists one that is unknown, and returns nil for it.
func (l *loader) hclValue(key *yamldoc.Node, value cty.Value) *yamldoc.Node {
	if text, err := (ctyjson.SimpleJSONValue{Value: value}).MarshalJSON(); err == nil {
		if tree, err := parseText(key.File.Name, string(text)); err == nil {
			return l.withoutSecrets(tree)
		}
	}
	l.unknowns.addUncertainty(model.Unchecked{
		Code: model.Unsupported, Pos: key.Pos, Reason: "the state value " + key.Text + " cannot be worked out",
		Help: "correct the expression, or write the value in YAML",
	})
	return nil
}
