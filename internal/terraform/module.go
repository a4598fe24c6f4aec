package terraform

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A module is one instance of a configuration. It evaluates each value when it is first needed.
type module struct {
	*evaluation
	config *configuration
	dir    string
	// caller is the instance of the module block that made it, and nil for the root.
	caller *instance
	level  int
	// isStandIn says that the configuration is one of those in the folder registry.
	isStandIn bool
	// templateVariables is all that a template file sees. It is nil in a real module.
	templateVariables *Value

	values     map[string]*Value
	expansions map[string]*expansion
}

func (e *evaluation) newModule(config *configuration, dir string) *module {
	return &module{
		evaluation: e, config: config, dir: dir,
		values: map[string]*Value{}, expansions: map[string]*expansion{},
	}
}

// position gives the module block as the place of all that a stand-in writes.
func (m *module) position(r hcl.Range) yamldoc.Pos {
	if m.isStandIn {
		return m.caller.pos
	}
	return m.filePosition(r)
}

// fullAddress puts the module's own address before one inside it.
func (m *module) fullAddress(inner string) string {
	if m.caller == nil {
		return inner
	}
	return m.caller.address + "." + inner
}

// once evaluates a named value. One that depends on itself is unknown.
func (m *module) once(name string, pos yamldoc.Pos, evaluate func() *Value) *Value {
	if m.values[name] == nil {
		m.values[name] = unknown(pos, "a cycle through "+m.fullAddress(name))
		m.values[name] = evaluate().caught()
	}
	return m.values[name]
}

// reference evaluates a traversal such as var.pools.web, which is given as its first name and the keys after it.
func (m *module) reference(root string, keys []*Value, pos yamldoc.Pos) *Value {
	if m.templateVariables != nil {
		return m.templateVariables.index(text(pos, root), pos).follow(keys, pos)
	}
	if len(keys) == 0 || m.config == nil {
		return failure(pos, "there is no such name")
	}
	name := keys[0].Text()
	switch root {
	case "var":
		if m.isStandIn {
			return m.caller.arguments().follow(keys, pos)
		}
		return m.variable(name, pos).follow(keys[1:], pos)
	case "local":
		return m.local(name, pos).follow(keys[1:], pos)
	case "path":
		return m.path(name, pos)
	case "terraform", "tofu":
		return m.workspace(name, pos)
	case "data":
		if len(keys) > 1 {
			return m.blockReference("data."+name+"."+keys[1].Text(), keys[2:], pos)
		}
	}
	return m.blockReference(root+"."+name, keys[1:], pos)
}

func (m *module) local(name string, pos yamldoc.Pos) *Value {
	attribute := m.config.locals[name]
	if attribute == nil {
		return failure(pos, "there is no such local value")
	}
	return m.once("local."+name, pos, func() *Value { return scope{module: m}.eval(attribute.Expr) })
}

func (m *module) path(name string, pos yamldoc.Pos) *Value {
	switch name {
	case "root":
		return text(pos, ".")
	case "cwd":
		return text(pos, filepath.ToSlash(m.rootDir))
	}
	relative, _ := filepath.Rel(m.rootDir, m.dir) // Both are absolute.
	return text(pos, filepath.ToSlash(relative))
}

// workspace is unknown unless it is given: a configuration that asks for it is seldom applied in "default".
func (m *module) workspace(name string, pos yamldoc.Pos) *Value {
	if name != "workspace" || m.workspaceName == "" {
		return unknown(pos, "terraform."+name)
	}
	return text(pos, m.workspaceName)
}

func (m *module) output(name string, pos yamldoc.Pos) *Value {
	block := m.config.blocks["output."+name]
	if block == nil || block.Body.Attributes["value"] == nil {
		return failure(pos, "there is no such output")
	}
	return m.once("output."+name, pos, func() *Value { return scope{module: m}.attribute(block.Body, "value") })
}

func (m *module) outputs(pos yamldoc.Pos) *Value {
	outputs := map[string]*Value{}
	for _, address := range m.config.addresses {
		if name, isOutput := strings.CutPrefix(address, "output."); isOutput {
			outputs[name] = m.output(name, pos).caught()
		}
	}
	return newMap(pos, outputs)
}

// source is where a module block takes its module from.
func (i *instance) source() string { return i.attribute(i.block.Body, "source").Text() }

// IsLocal reports whether a module's source is a folder.
func IsLocal(source string) bool {
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

// called returns the module of a module block's instance, or nil if it is neither local nor has a stand-in.
func (i *instance) called() *module {
	if i.child != nil || i.err != nil {
		return i.child
	}
	if i.level >= maxModuleDepth {
		i.exceed(i.pos, "the depth of modules", maxModuleDepth)
		return nil
	}
	config, dir, err := i.calledConfiguration()
	if _, isInSource := errors.AsType[*yamldoc.Error](err); isInSource {
		i.fail(err)
	}
	if config == nil {
		return nil
	}
	i.child = i.newModule(config, cmp.Or(dir, i.dir))
	i.child.caller = i
	i.child.level = i.level + 1
	i.child.isStandIn = dir == ""
	return i.child
}

// calledConfiguration returns no folder for a stand-in.
func (i *instance) calledConfiguration() (config *configuration, dir string, err error) {
	source := i.source()
	if !IsLocal(source) {
		config, err = i.standIn(source)
		return config, "", err
	}
	dir, allowed := i.resolve(filepath.Join(i.dir, source))
	if !allowed {
		return nil, "", nil
	}
	config, err = i.configurationIn(dir)
	if err != nil || len(config.addresses) == 0 {
		// An empty folder may be a git submodule that is not checked out.
		return nil, "", err
	}
	return config, dir, nil
}

// attribute evaluates one attribute of a body, and returns nil if there is none.
func (s scope) attribute(body *hclsyntax.Body, name string) *Value {
	if body.Attributes[name] == nil {
		return nil
	}
	return s.eval(body.Attributes[name].Expr).caught()
}
