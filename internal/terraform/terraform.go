// Package terraform gives the resources of a Terraform or OpenTofu configuration, from its source or from the
// output of `terraform show -json`. Source is evaluated with no provider, state or download, so some values are
// unknown. The package knows nothing of nodes.
package terraform

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Root is a root module and the inputs that it is applied with.
type Root struct {
	Dir string
	// Files are the names of source files in Dir that the user named. They are read even if Dir may not be.
	// Another file there is left out if it repeats what they declare, since it is then another version of them.
	Files []string
	// VarFiles are read after those that Terraform loads by itself.
	VarFiles []string
	// Vars is a map that wins over every file, or nil.
	Vars      *yamldoc.Node
	Workspace string
}

// UnreadModule is the Type of a call of a module that is not in the repository and has no stand-in.
const UnreadModule = "module"

// A Resource is one instance of a managed resource.
type Resource struct {
	// Value holds its arguments. The nested blocks of each type are a list.
	*Value
	Type string
	// Address is that of the module call for a resource of a registry module.
	Address string
	// Declared is the place of its block, or of its entry among a registry module's inputs.
	Declared yamldoc.Pos
	// Source is the text of its block.
	Source string
	// With an Uncertainty, the resource stands for any number of instances.
	Uncertainty Uncertainty

	// Before holds the attributes that a plan changes from. Deleted says that the plan destroys the resource.
	Before  *Value
	Deleted bool
}

// An evaluation is the state that all the modules of one root share.
type evaluation struct {
	view                *files.FS
	rootDir, repository string
	workspaceName       string
	inputs              map[string]*Value
	functions           map[string]ownFunction

	configurations map[string]*configuration
	parsed         map[string]*parsedFile
	templates      map[templateKey]hclsyntax.Expression

	steps, depth, instances int
	// err is the first fault that stops the evaluation: a limit, or a module that does not parse.
	err error
}

func newEvaluation(view *files.FS, root Root) *evaluation {
	return &evaluation{
		view:           view,
		rootDir:        view.Abs(root.Dir),
		repository:     view.RootOf(root.Dir),
		workspaceName:  root.Workspace,
		inputs:         map[string]*Value{},
		functions:      ownFunctions(),
		configurations: map[string]*configuration{},
		parsed:         map[string]*parsedFile{},
		templates:      map[templateKey]hclsyntax.Expression{},
	}
}

// Evaluate returns the resources of the wanted types, in the root module and in all that it calls.
// An error in an expression makes its value unknown. A file that does not parse, or a limit, is an error.
func Evaluate(view *files.FS, root Root, wanted func(resourceType string) bool) ([]Resource, error) {
	m, err := loadRoot(view, root)
	if err != nil {
		return nil, err
	}
	resources := m.resources(wanted)
	if m.err != nil {
		return nil, m.err
	}
	return resources, nil
}

func loadRoot(view *files.FS, root Root) (*module, error) {
	e := newEvaluation(view, root)
	config, err := e.configurationIn(e.rootDir, root.Files...)
	if err != nil {
		return nil, err
	}
	if len(e.parsed) == 0 {
		return nil, fmt.Errorf("%s holds no .tf file", view.Name(root.Dir))
	}
	m := e.newModule(config, e.rootDir)
	return m, m.readInputs(root)
}

func (m *module) resources(wanted func(string) bool) []Resource {
	var resources []Resource
	for _, address := range m.config.addresses {
		block := m.config.blocks[address]
		isCall := block.Type == "module"
		if !isCall && (block.Type != "resource" || !wanted(block.Labels[0])) {
			continue
		}
		for _, i := range m.expand(address).instances {
			switch {
			case !m.spend(i.pos, 1):
				return nil
			case !isCall:
				resources = append(resources, i.resource(block.Labels[0]))
			case i.called() != nil:
				resources = append(resources, i.called().resources(wanted)...)
			case wanted(UnreadModule):
				resources = append(resources, i.resource(UnreadModule))
			}
		}
	}
	return resources
}

func (i *instance) resource(resourceType string) Resource {
	r := Resource{Value: i.arguments(), Type: resourceType, Address: i.address, Declared: i.pos}
	r.Uncertainty = i.uncertainty
	if i.isStandIn {
		r.Address = i.caller.address
		if each := i.bound("each"); each != nil {
			r.Declared = each.pos
		}
	} else if file := i.parsed[i.block.TypeRange.Filename]; file != nil {
		r.Source = string(i.block.Range().SliceBytes(file.source))
	}
	return r
}

// Contains reports whether an address is the other, or that of an instance or a resource within it.
func Contains(outer, address string) bool {
	rest, ok := strings.CutPrefix(address, outer)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
