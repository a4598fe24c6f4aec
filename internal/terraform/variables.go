package terraform

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// constants is the scope of variable files and defaults, which can refer to nothing.
func (e *evaluation) constants() scope { return scope{module: &module{evaluation: e}} }

// readInputs gathers the values of the root's variables in Terraform's order, in which the last one wins.
func (m *module) readInputs(root Root) error {
	for _, path := range append(m.automaticVariableFiles(), root.VarFiles...) {
		file, err := m.view.Text(path)
		if err != nil {
			return fmt.Errorf("the variable file %w", err)
		}
		if err := m.readVariableFile(file); err != nil {
			return err
		}
	}
	for key, value := range root.Vars.Entries() {
		if err := m.setInput(key, value); err != nil {
			return err
		}
	}
	return nil
}

func (m *module) automaticVariableFiles() []string {
	entries, _ := m.view.ReadDir(m.dir) // It fails only where the user named files outside the repository.
	var first, rest []string
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".json")
		if name == "terraform.tfvars" {
			first = append(first, filepath.Join(m.dir, entry.Name()))
		} else if strings.HasSuffix(name, ".auto.tfvars") {
			rest = append(rest, filepath.Join(m.dir, entry.Name()))
		}
	}
	return slices.Concat(first, rest)
}

func (m *module) readVariableFile(file *yamldoc.File) error {
	if strings.HasSuffix(file.Name, ".json") {
		root, err := parseJSON(file)
		for key, value := range root.Entries() {
			m.inputs[key.Text] = fromNode(value)
		}
		return err
	}
	body, err := m.parseBody(file, &yamldoc.File{Name: file.Name})
	if err != nil {
		return err
	}
	if len(body.Blocks) > 0 {
		return m.filePosition(body.Blocks[0].TypeRange).Errorf("a variable file holds only NAME = VALUE, and no block")
	}
	for name := range body.Attributes {
		m.inputs[name] = m.constants().attribute(body, name)
	}
	return nil
}

// setInput reads a string as -var does: as HCL, if the variable's type is a collection.
func (m *module) setInput(key, value *yamldoc.Node) error {
	block := m.config.blocks["variable."+key.Text]
	if block == nil {
		nearest := spelling.Nearest("variable."+key.Text, m.config.addresses)
		if name, isVariable := strings.CutPrefix(nearest, "variable."); isVariable {
			return key.Errorf("%s declares no variable %q; the nearest is %q", m.view.Name(m.dir), key.Text, name)
		}
		return key.Errorf("%s declares no variable %q", m.view.Name(m.dir), key.Text)
	}
	// The line may hold other variables too, so it must not be quoted.
	shown := &yamldoc.File{Name: key.File.Name}
	locate := func(pos yamldoc.Pos) yamldoc.Pos { return yamldoc.Pos{File: shown, Line: pos.Line} }
	input := nodeDecoder{locate: locate}.decode(value)
	switch wanted := m.constraintOf(block).wanted; {
	case wanted == cty.String && value.IsScalar():
		input = text(input.pos, value.Text) // YAML would read the version 1.30 as 1.3.
	case input.isString() && wanted != cty.DynamicPseudoType && !wanted.IsPrimitiveType():
		m.parsed[shown.Name] = &parsedFile{file: shown}
		parsed, err := parseInline(value.Text, shown.Name, input.pos, hclsyntax.LexExpression, hclsyntax.ParseExpression)
		if err != nil {
			return err
		}
		input = m.constants().eval(parsed).caught()
	}
	m.inputs[key.Text] = input
	return nil
}

func (m *module) variable(name string, pos yamldoc.Pos) *Value {
	block := m.config.blocks["variable."+name]
	if block == nil {
		return failure(pos, "there is no such variable")
	}
	return m.once("var."+name, pos, func() *Value {
		own := scope{module: m}
		if own.attribute(block.Body, "sensitive").IsTrue() {
			return unknown(pos, "the sensitive var."+name)
		}
		v := m.input(name)
		if v == nil || v.IsNull() && own.attribute(block.Body, "nullable").Text() == "false" {
			v = m.variableDefault(block)
		}
		if v == nil {
			return unknown(pos, "var."+name+", which has no value")
		}
		c := m.constraintOf(block)
		if c.wanted != cty.DynamicPseudoType && !m.spend(pos, v.size) {
			return unknown(pos, "a limit")
		}
		return c.apply(v)
	})
}

// input returns the value that the module is given for a variable, or nil.
func (m *module) input(name string) *Value {
	if m.caller == nil {
		return m.inputs[name]
	}
	return m.caller.attribute(m.caller.block.Body, name)
}

// variableDefault marks a default of the root module, since a file that was not named may replace it.
func (m *module) variableDefault(block *hclsyntax.Block) *Value {
	v := scope{module: m}.attribute(block.Body, "default")
	if v == nil || m.caller != nil {
		return v
	}
	return v.from(&Value{origin: origin{defaulted: "var." + block.Labels[0]}})
}

// constraintOf accepts any value where the type is absent or not valid.
func (m *module) constraintOf(variable *hclsyntax.Block) constraint {
	c := constraint{wanted: cty.DynamicPseudoType, pos: m.position(variable.TypeRange)}
	if attribute := variable.Body.Attributes["type"]; attribute != nil && !hasLoop(attribute.Expr) {
		if wanted, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(attribute.Expr); !diagnostics.HasErrors() {
			c.wanted = wanted
			c.defaults = defaults
		}
	}
	return c
}

// hasLoop finds what HCL would evaluate without limits in the default of an optional attribute.
func hasLoop(expression hclsyntax.Expression) bool {
	found := false
	_ = hclsyntax.VisitAll(expression, func(node hclsyntax.Node) hcl.Diagnostics {
		_, isLoop := node.(*hclsyntax.ForExpr)
		found = found || isLoop
		return nil
	})
	return found
}
