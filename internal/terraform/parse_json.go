package terraform

import (
	"encoding/json"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// parseJSON parses a file whose text no position and no error may quote.
func parseJSON(file *yamldoc.File) (*yamldoc.Node, error) {
	private := &yamldoc.File{Name: file.Name, Text: file.Text}
	root := yamldoc.First(private)
	private.Text = ""
	if !root.Is(yamldoc.Map) || !json.Valid([]byte(file.Text)) {
		return nil, yamldoc.Pos{File: private}.Errorf("invalid JSON: the file must hold one object")
	}
	return root, nil
}

// parseJSONSource translates Terraform's JSON syntax into the native syntax tree. Only a provider's schema could
// tell a nested block from an attribute, so all are attributes but the dynamic ones.
func (e *evaluation) parseJSONSource(file *yamldoc.File) (*hclsyntax.Body, error) {
	root, err := parseJSON(file)
	if err != nil {
		return nil, err
	}
	e.parsed[file.Name] = &parsedFile{file: root.File}
	var t jsonTranslator
	body := &hclsyntax.Body{}
	for key, value := range root.Entries() {
		if labels, isRead := labelCounts[key.Text]; isRead || key.Text == "locals" {
			body.Blocks = append(body.Blocks, t.blocks(key.Text, nil, labels, value)...)
		}
	}
	return body, t.err
}

// A jsonTranslator keeps the first error.
type jsonTranslator struct{ err error }

func jsonRange(n *yamldoc.Node) hcl.Range {
	start := hcl.Pos{Line: int(n.Line), Column: int(n.Column)}
	return hcl.Range{Filename: n.File.Name, Start: start, End: start}
}

// blocks reads one level of objects for each label that is still missing. A list may stand at any level.
func (t *jsonTranslator) blocks(blockType string, labels []string, missing int, n *yamldoc.Node) hclsyntax.Blocks {
	var blocks hclsyntax.Blocks
	for _, item := range n.Items() {
		blocks = append(blocks, t.blocks(blockType, labels, missing, item)...)
	}
	if missing == 0 && n.Is(yamldoc.Map) {
		return hclsyntax.Blocks{{Type: blockType, Labels: labels, Body: t.body(blockType, n), TypeRange: jsonRange(n)}}
	}
	for key, value := range n.Entries() {
		blocks = append(blocks, t.blocks(blockType, append(slices.Clip(labels), key.Text), missing-1, value)...)
	}
	return blocks
}

func (t *jsonTranslator) body(blockType string, n *yamldoc.Node) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for key, value := range n.Entries() {
		attribute := &hclsyntax.Attribute{Name: key.Text}
		switch {
		case key.Text == "//":
		case key.Text == "dynamic":
			body.Blocks = append(body.Blocks, t.blocks(key.Text, nil, 1, value)...)
		case blockType == "dynamic" && key.Text == "content", hasDynamicBlock(value):
			body.Blocks = append(body.Blocks, t.blocks(key.Text, nil, 0, value)...)
		case blockType == "variable" && key.Text == "type", blockType == "dynamic" && key.Text == "iterator":
			attribute.Expr = t.parsed(
				parseInline(value.Text, n.File.Name, value.Pos, hclsyntax.LexExpression, hclsyntax.ParseExpression))
		default:
			attribute.Expr = t.expression(value, blockType != "variable")
		}
		if attribute.Expr != nil {
			body.Attributes[key.Text] = attribute
		}
	}
	return body
}

func hasDynamicBlock(n *yamldoc.Node) bool {
	return n.Get("dynamic").Is(yamldoc.Map) || slices.ContainsFunc(n.Content, hasDynamicBlock)
}

func (t *jsonTranslator) expression(n *yamldoc.Node, stringsAreTemplates bool) hclsyntax.Expression {
	at := jsonRange(n)
	switch {
	case n.Is(yamldoc.List):
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at, OpenRange: at}
		for _, item := range n.Items() {
			tuple.Exprs = append(tuple.Exprs, t.expression(item, stringsAreTemplates))
		}
		return tuple
	case n.Is(yamldoc.Map):
		object := &hclsyntax.ObjectConsExpr{SrcRange: at, OpenRange: at}
		for key, value := range n.Entries() {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{
				KeyExpr:   t.expression(key, stringsAreTemplates),
				ValueExpr: t.expression(value, stringsAreTemplates),
			})
		}
		return object
	case n.Is(yamldoc.String) && stringsAreTemplates:
		return t.parsed(parseInline(n.Text, n.File.Name, n.Pos, hclsyntax.LexTemplate, hclsyntax.ParseTemplate))
	}
	return &hclsyntax.LiteralValueExpr{Val: plainScalar(n), SrcRange: at}
}

func (t *jsonTranslator) parsed(expression hclsyntax.Expression, err error) hclsyntax.Expression {
	if err == nil {
		return expression
	}
	if t.err == nil {
		t.err = err
	}
	return &hclsyntax.LiteralValueExpr{Val: cty.NullVal(cty.DynamicPseudoType)}
}
