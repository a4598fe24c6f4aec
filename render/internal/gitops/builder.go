package gitops

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/source"
)

// A ReleaseBuilder collects a release, and all that is wrong with it, while its declaration is read.
type ReleaseBuilder struct {
	source.Release
	Env source.DeclarationEnv
	// Tolerant makes no fault fatal. It is for a declaration that was generated from incomplete data.
	Tolerant bool
}

// NewReleaseBuilder starts a release that is named after its declaration.
func NewReleaseBuilder(declaration *model.Object, env source.DeclarationEnv) *ReleaseBuilder {
	return &ReleaseBuilder{Release: source.Release{Declaration: declaration, Name: declaration.Name}, Env: env}
}

// Lookup finds an object that the declaration refers to, or returns nil.
func (b *ReleaseBuilder) Lookup(group, kind, namespace, name string) *model.Object {
	return b.Env.Lookup(source.ObjectKey{Group: group, Kind: kind, Namespace: namespace, Name: name})
}

// Need is Lookup for an object that another release may yet render.
func (b *ReleaseBuilder) Need(group, kind, namespace, name string) *model.Object {
	found := b.Lookup(group, kind, namespace, name)
	if found == nil {
		b.MissingObjects++
	}
	return found
}

// List adds an unchecked entry at a node, or at the declaration if the node is nil.
func (b *ReleaseBuilder) List(at *yamldoc.Node, entry model.Unchecked) {
	entry.Pos = at.Position()
	if entry.Pos.File == nil {
		entry.Pos = b.Declaration.Pos
	}
	if !slices.Contains(b.Unchecked, entry) {
		b.Unchecked = append(b.Unchecked, entry)
	}
}

// Skip lists a part that by its nature cannot be had offline.
func (b *ReleaseBuilder) Skip(at *yamldoc.Node, code model.UncheckedCode, reason, help string) {
	b.List(at, model.Unchecked{Code: code, Reason: reason, Help: help})
}

// Fail lists a part that is broken or missing on disk. The rest is checked, and its findings are warnings.
func (b *ReleaseBuilder) Fail(at *yamldoc.Node, code model.UncheckedCode, reason, help string) {
	b.List(at, model.Unchecked{Code: code, Reason: reason, Help: help, Fatal: !b.Tolerant})
	b.AddUncertainty("part of its declaration could not be read")
}

// FailOn lists a file that could not be read or parsed, at the fault's own line if it has one.
func (b *ReleaseBuilder) FailOn(at *yamldoc.Node, err error) {
	code := model.Unreadable
	reason := err.Error()
	help := "make the file readable, or correct its name"
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		code = model.ParseFailure
		reason = fault.Message
		help = "correct the YAML"
		at = &yamldoc.Node{Pos: fault.Pos}
	}
	if errors.Is(err, yamldoc.ErrLimit) || errors.Is(err, files.ErrTooLarge) {
		code = model.LimitExceeded
		help = "make the file smaller"
	}
	b.Fail(at, code, reason, help)
}

// AddUncertainty notes why the pods may differ from what the release renders.
func (b *ReleaseBuilder) AddUncertainty(clause string) {
	if !slices.Contains(b.Uncertainties, clause) {
		b.Uncertainties = append(b.Uncertainties, clause)
	}
}

// MissingValues lists values that exist only where the tool runs, and so could hold anything.
func (b *ReleaseBuilder) MissingValues(at *yamldoc.Node, reason, help string) {
	b.Skip(at, model.MissingValues, reason, help)
	b.AddUncertainty(reason)
}

// Field returns a map's value if it is of the wanted kind. A value of another kind is listed as a fault.
func (b *ReleaseBuilder) Field(parent *yamldoc.Node, name string, want yamldoc.Kind) *yamldoc.Node {
	switch value := parent.Get(name); {
	case value.Is(want):
		return value
	case value.IsEmpty():
	case HasVariable(value.Str()):
		b.MissingValues(value, name+" is a variable with no known value", HelpForVariable)
	default:
		reason := fmt.Sprintf("%s must be %s, not %s", name, want, value.Kind)
		b.Fail(value, model.ParseFailure, reason, "correct the "+b.Declaration.Kind)
	}
	return nil
}

// Items returns the items of a map's list.
func (b *ReleaseBuilder) Items(parent *yamldoc.Node, name string) []*yamldoc.Node {
	return b.Field(parent, name, yamldoc.List).Items()
}

// Decode fills what the pointer points to, and lists a value that does not fit.
func (b *ReleaseBuilder) Decode(n *yamldoc.Node, pointer any) bool {
	err := n.Decode(pointer)
	if err != nil {
		b.FailOn(n, err)
	}
	return err == nil
}

// HelpForVariable is the help for a Flux variable with no known value.
const HelpForVariable = "give the variable a value in postBuild.substitute, or lint the Flux Kustomization that sets it"

// HasVariable reports whether a text holds a variable that Flux has yet to fill in.
func HasVariable(text string) bool { return strings.Contains(text, "${") }

// Mentions reports whether any key or scalar of a tree passes the test.
func Mentions(n *yamldoc.Node, test func(text string) bool) bool {
	if n == nil {
		return false
	}
	return test(n.Text) || slices.ContainsFunc(n.Content, func(child *yamldoc.Node) bool { return Mentions(child, test) })
}
