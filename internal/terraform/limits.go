package terraform

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Limits on one root module, far above what real ones need.
const (
	maxFileSize = 8 << 20
	// maxNesting bounds brackets and blocks in a file, and maxOperators the operators that nest without them.
	maxNesting   = 200
	maxOperators = 10_000
	// maxDepth bounds the expressions under evaluation at one time, through locals, modules and templates.
	maxDepth       = 2000
	maxModuleDepth = 32
	maxInstances   = 10_000
	// maxValueSize is in the unit of Value.size.
	maxValueSize   = 1_000_000
	maxTextSize    = 16 << 20
	maxDecodedSize = 2 << 20
	// maxSteps bounds the expressions evaluated and the values that functions handle, in all.
	maxSteps = 5_000_000
	// maxExponent bounds a number's binary exponent, since a huge number is short until it is printed.
	maxExponent = 1024
)

// exceed stops the evaluation. All that is evaluated afterwards is unknown.
func (e *evaluation) exceed(pos yamldoc.Pos, what string, limit int) *Value {
	e.fail(pos.Errorf("%s is %w of %d", what, yamldoc.ErrLimit, limit))
	return unknown(pos, "a limit")
}

func (e *evaluation) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// spend counts work, and reports whether the evaluation may go on.
func (e *evaluation) spend(pos yamldoc.Pos, steps int) bool {
	e.steps += steps
	if e.steps > maxSteps {
		e.exceed(pos, "the number of steps to evaluate this configuration", maxSteps)
	}
	return e.err == nil
}

// bounded returns the value unless it is too large.
func (e *evaluation) bounded(v *Value) *Value {
	switch {
	case v.size > maxValueSize:
		return e.exceed(v.pos, "the size of this value", maxValueSize)
	case isHugeNumber(v.plain):
		return e.exceed(v.pos, "the binary exponent of this number", maxExponent)
	}
	return v
}

func isHugeNumber(plain cty.Value) bool {
	if plain.Type() != cty.Number || plain.IsNull() || !plain.IsKnown() {
		return false
	}
	exponent := plain.AsBigFloat().MantExp(nil)
	return exponent > maxExponent || exponent < -maxExponent
}

// checkNesting refuses text that would overflow the stack of HCL's parser, which has no limit of its own.
func checkNesting(file *yamldoc.File, tokens hclsyntax.Tokens) error {
	var depth, operators int
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			depth++
		case hclsyntax.TokenTemplateControl:
			depth++
			operators++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenStar:
			operators++
		}
		pos := yamldoc.Pos{File: file, Line: int32(token.Range.Start.Line)}
		if depth > maxNesting {
			return pos.Errorf("its nesting is %w of %d levels", yamldoc.ErrLimit, maxNesting)
		}
		if operators > maxOperators {
			return pos.Errorf("the number of its operators is %w of %d", yamldoc.ErrLimit, maxOperators)
		}
	}
	return nil
}
