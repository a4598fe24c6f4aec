package terraform

import (
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Placeholder stands for an unknown value in a text. It is a plain scalar in YAML, and no valid label value.
const Placeholder = "__unknown__"

// A piece is a part of a text, and the place where it starts.
type piece struct {
	text string
	pos  yamldoc.Pos
	// verbatim says that its lines follow one another in the file.
	verbatim bool
}

func (s scope) template(e *hclsyntax.TemplateExpr, pos yamldoc.Pos) *Value {
	parts := make([]*Value, len(e.Parts))
	for i, part := range e.Parts {
		parts[i] = s.eval(part)
		if literal, ok := part.(*hclsyntax.LiteralValueExpr); ok && parts[i].isString() {
			parts[i].pieces = []piece{s.literalPiece(literal, parts[i])}
		}
	}
	return s.joinText(pos, parts)
}

// literalPiece allows for the line ends that a strip marker, ~, takes from the start of a literal.
func (s scope) literalPiece(literal *hclsyntax.LiteralValueExpr, v *Value) piece {
	p := piece{text: v.Text(), pos: v.pos}
	file := s.parsed[literal.SrcRange.Filename]
	if file != nil && !s.isStandIn && literal.SrcRange.End.Line > literal.SrcRange.Start.Line {
		written := string(literal.SrcRange.SliceBytes(file.source))
		p.pos.Line += int32(leadingLineEnds(written) - leadingLineEnds(p.text))
		p.verbatim = true
	}
	return p
}

func leadingLineEnds(s string) int {
	rest := strings.TrimLeftFunc(s, unicode.IsSpace)
	return strings.Count(s[:len(s)-len(rest)], "\n")
}

func (s scope) templateLoop(e *hclsyntax.TemplateJoinExpr, pos yamldoc.Pos) *Value {
	parts := s.eval(e.Tuple)
	if parts.failed {
		return parts
	}
	if !parts.Exact() {
		return unknownFrom(pos, parts)
	}
	return s.joinText(pos, parts.items)
}

// joinText makes one text of several values. If one is unknown the text is too, but keeps its pieces.
func (e *evaluation) joinText(pos yamldoc.Pos, parts []*Value) *Value {
	var pieces []piece
	complete := true
	length := 0
	for _, part := range parts {
		switch {
		case part.failed:
			return part
		case part.kind != scalarKind && !part.Unknown():
			return failure(pos, "a template needs a string").from(part)
		}
		complete = complete && part.complete
		for _, p := range part.textPieces() {
			pieces = append(pieces, p)
			length += len(p.text)
		}
		if length > maxTextSize || len(pieces) > maxValueSize {
			return e.exceed(pos, "the size of this text", maxTextSize)
		}
	}
	joined := text(pos, joinPieces(pieces))
	e.spend(pos, joined.size+len(pieces))
	if !complete {
		joined = unknown(pos, "")
	}
	joined.pieces = pieces
	return joined.from(parts...)
}

func (v *Value) textPieces() []piece {
	switch {
	case v.pieces != nil:
		return v.pieces
	case v.Unknown():
		return []piece{{text: Placeholder, pos: v.pos}}
	}
	return []piece{{text: v.Text(), pos: v.pos}}
}

func joinPieces(pieces []piece) string {
	var joined strings.Builder
	for _, p := range pieces {
		joined.WriteString(p.text)
	}
	return joined.String()
}

// PartialText returns a text with Placeholder for each unknown part.
func (v *Value) PartialText() string {
	if v == nil {
		return ""
	}
	return joinPieces(v.textPieces())
}
