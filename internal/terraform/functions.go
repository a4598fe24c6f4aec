package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// libraryFunctions are those that work on plain values.
var libraryFunctions = map[string]function.Function{
	"abs":             stdlib.AbsoluteFunc,
	"base64decode":    base64DecodeFunc,
	"base64encode":    base64EncodeFunc,
	"basename":        baseNameFunc,
	"ceil":            stdlib.CeilFunc,
	"chomp":           stdlib.ChompFunc,
	"chunklist":       stdlib.ChunklistFunc,
	"compact":         stdlib.CompactFunc,
	"contains":        stdlib.ContainsFunc,
	"csvdecode":       stdlib.CSVDecodeFunc,
	"dirname":         dirNameFunc,
	"distinct":        stdlib.DistinctFunc,
	"endswith":        endsWithFunc,
	"floor":           stdlib.FloorFunc,
	"format":          stdlib.FormatFunc,
	"formatlist":      stdlib.FormatListFunc,
	"indent":          stdlib.IndentFunc,
	"join":            stdlib.JoinFunc,
	"keys":            stdlib.KeysFunc,
	"log":             stdlib.LogFunc,
	"lower":           stdlib.LowerFunc,
	"max":             stdlib.MaxFunc,
	"min":             stdlib.MinFunc,
	"parseint":        stdlib.ParseIntFunc,
	"pow":             stdlib.PowFunc,
	"range":           stdlib.RangeFunc,
	"regex":           stdlib.RegexFunc,
	"regexall":        stdlib.RegexAllFunc,
	"replace":         replaceFunc,
	"reverse":         stdlib.ReverseListFunc,
	"setintersection": stdlib.SetIntersectionFunc,
	"setproduct":      stdlib.SetProductFunc,
	"setsubtract":     stdlib.SetSubtractFunc,
	"setunion":        stdlib.SetUnionFunc,
	"signum":          stdlib.SignumFunc,
	"slice":           stdlib.SliceFunc,
	"sort":            stdlib.SortFunc,
	"split":           stdlib.SplitFunc,
	"startswith":      startsWithFunc,
	"strcontains":     strContainsFunc,
	"strrev":          stdlib.ReverseFunc,
	"substr":          stdlib.SubstrFunc,
	"title":           stdlib.TitleFunc,
	"trim":            stdlib.TrimFunc,
	"trimprefix":      stdlib.TrimPrefixFunc,
	"trimspace":       stdlib.TrimSpaceFunc,
	"trimsuffix":      stdlib.TrimSuffixFunc,
	"upper":           stdlib.UpperFunc,
	"zipmap":          stdlib.ZipmapFunc,
}

// A call is a function's arguments, none of which has failed.
type call struct {
	scope
	pos  yamldoc.Pos
	args []*Value
}

// An ownFunction keeps positions and the known part of its arguments, or reads files.
type ownFunction struct {
	minArgs int
	run     func(call) *Value
}

// ownFunctions is a function, since templatefile leads back to it and Go forbids that cycle in a variable.
func ownFunctions() map[string]ownFunction {
	return map[string]ownFunction{
		"abspath":        {1, call.absPath},
		"alltrue":        {1, func(c call) *Value { return c.anyIs(false) }},
		"anytrue":        {1, func(c call) *Value { return c.anyIs(true) }},
		"coalesce":       {1, call.coalesce},
		"coalescelist":   {1, call.coalesceList},
		"concat":         {1, call.concat},
		"element":        {2, call.element},
		"file":           {1, call.file},
		"fileexists":     {1, call.fileExists},
		"fileset":        {2, call.fileSet},
		"flatten":        {1, call.flatten},
		"index":          {2, call.indexOf},
		"jsondecode":     {1, call.jsonDecode},
		"jsonencode":     {1, call.jsonEncode},
		"length":         {1, call.length},
		"lookup":         {2, call.lookup},
		"merge":          {0, call.merge},
		"nonsensitive":   {1, func(c call) *Value { return c.args[0] }},
		"one":            {1, call.one},
		"sensitive":      {1, func(c call) *Value { return unknown(c.pos, "a sensitive value") }},
		"sum":            {1, call.sum},
		"templatefile":   {2, call.templateFile},
		"templatestring": {2, call.templateString},
		"tobool":         conversion(cty.Bool),
		"tolist":         conversion(cty.List(cty.DynamicPseudoType)),
		"tomap":          conversion(cty.Map(cty.DynamicPseudoType)),
		"tonumber":       conversion(cty.Number),
		"toset":          conversion(cty.Set(cty.DynamicPseudoType)),
		"tostring":       conversion(cty.String),
		"values":         {1, call.values},
		"yamldecode":     {1, call.yamlDecode},
		"yamlencode":     {1, call.yamlEncode},

		"provider::kubernetes::manifest_decode":       {1, call.yamlDecode},
		"provider::kubernetes::manifest_decode_multi": {1, call.manifests},
		"provider::kubernetes::manifest_encode":       {1, call.yamlEncode},
	}
}

func conversion(wanted cty.Type) ownFunction {
	return ownFunction{1, func(c call) *Value { return c.charged().args[0].convertTo(wanted) }}
}

// charged counts the work of a function that goes through all of its arguments.
func (c call) charged() call {
	for _, arg := range c.args {
		c.spend(c.pos, arg.size)
	}
	return c
}

func (c call) unknown() *Value { return unknownFrom(c.pos, c.args...) }

func (c call) invalid() *Value {
	return failure(c.pos, "a function refuses its arguments").from(c.args...)
}

func (s scope) functionCall(e *hclsyntax.FunctionCallExpr, pos yamldoc.Pos) *Value {
	switch {
	case e.Name == "try":
		return s.try(e.Args, pos)
	case e.Name == "can" && len(e.Args) == 1:
		v := s.eval(e.Args[0])
		if !v.failed && !v.isNotNull() && !v.IsNull() {
			return unknownFrom(pos, v)
		}
		return boolean(pos, !v.failed).from(v)
	}
	own, isOwn := s.functions[e.Name]
	library, inLibrary := libraryFunctions[e.Name]
	if !isOwn && !inLibrary {
		return unknown(pos, "the function "+e.Name)
	}
	args := s.arguments(e, pos)
	switch {
	case args.Unknown():
		return args
	case isOwn && len(args.items) < own.minArgs:
		return failure(pos, "a function has too few arguments")
	case isOwn:
		return own.run(call{s, pos, args.items})
	case resultSize(e.Name, args.items) > maxTextSize:
		return s.exceed(pos, "the size of this function's result", maxTextSize)
	}
	return s.callLibrary(library, pos, args.items...)
}

// arguments returns the list of a call's arguments, with a final one that ends in ... expanded.
func (s scope) arguments(e *hclsyntax.FunctionCallExpr, pos yamldoc.Pos) *Value {
	args := s.tuple(e.Args, pos)
	if args.failed || !e.ExpandFinal {
		return args
	}
	last := args.items[len(args.items)-1]
	if !last.Exact() {
		return unknownFrom(pos, last)
	}
	if !last.IsList() {
		return failure(pos, "only a list can be expanded")
	}
	expanded := slices.Clone(args.items[:len(args.items)-1])
	for _, item := range last.items {
		expanded = append(expanded, item.from(last))
	}
	if e.Name == "merge" && last.length() == 0 {
		// An empty map in their place keeps what made the list empty.
		expanded = append(expanded, newMap(pos, nil).from(last))
	}
	return newList(pos, expanded...)
}

// try takes a value that is known in part, where Terraform would wait for the rest.
func (s scope) try(alternatives []hclsyntax.Expression, pos yamldoc.Pos) *Value {
	var defaulted Value
	for _, alternative := range alternatives {
		v := s.eval(alternative).from(&defaulted)
		if !v.failed {
			return v
		}
		defaulted.defaulted = v.defaulted
	}
	return failure(pos, "no argument of try succeeds").from(&defaulted)
}

// callLibrary calls a function of cty. A member of the result that equals a member of an argument keeps its position.
func (s scope) callLibrary(f function.Function, pos yamldoc.Pos, args ...*Value) *Value {
	if failed := firstFailure(args...); failed != nil {
		return failed
	}
	c := call{s, pos, args}.charged()
	var plains []cty.Value
	var candidates []*Value
	for i, arg := range args {
		plain, err := convert.Convert(arg.plain, parameterType(f, i))
		if err != nil {
			return c.invalid()
		}
		if isHugeNumber(plain) {
			return s.exceed(pos, "the binary exponent of this number", maxExponent)
		}
		plains = append(plains, plain)
		candidates = append(candidates, arg.items...)
	}
	if s.err != nil {
		return c.unknown()
	}
	result, err := f.Call(plains)
	switch {
	case err != nil && !newList(pos, args...).complete:
		return c.unknown()
	case err != nil:
		return c.invalid()
	case result.IsWhollyKnown() && !result.IsNull() && !result.Type().IsPrimitiveType():
		return collectionFromPlain(pos, result, byValue(candidates)).from(args...)
	}
	return fromPlain(pos, result, nil).from(args...)
}

func parameterType(f function.Function, index int) cty.Type {
	if params := f.Params(); index < len(params) {
		return params[index].Type
	}
	if rest := f.VarParam(); rest != nil {
		return rest.Type
	}
	return cty.DynamicPseudoType
}
