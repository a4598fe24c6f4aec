package gitops

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A draft is a release in the making.
type draft struct {
	Release
	env Env
	// tolerant says that the declaration was made from incomplete data, so that a fault may not be its own.
	tolerant bool
}

func newDraft(o *model.Object, env Env) *draft {
	return &draft{Release: Release{Declaration: o, Name: o.Name}, env: env}
}

// lookup finds an object that the declaration refers to, or returns nil.
func (d *draft) lookup(group, kind, namespace, name string) *model.Object {
	return d.env.Lookup(group, kind, namespace, name)
}

// need is lookup for an object that is worth waiting for.
func (d *draft) need(group, kind, namespace, name string) *model.Object {
	found := d.lookup(group, kind, namespace, name)
	if found == nil {
		d.Awaits++
	}
	return found
}

func (d *draft) list(at *yamldoc.Node, entry model.Unchecked) {
	entry.Pos = at.Position()
	if entry.Pos.File == nil {
		entry.Pos = d.Declaration.Pos
	}
	if !slices.Contains(d.Unchecked, entry) {
		d.Unchecked = append(d.Unchecked, entry)
	}
}

// skip lists a part that by its nature cannot be had offline.
func (d *draft) skip(at *yamldoc.Node, code model.UncheckedCode, reason, cure string) {
	d.list(at, model.Unchecked{Code: code, Reason: reason, Help: cure})
}

// fail lists a part that is broken or missing on disk. What remains is judged, in doubt.
func (d *draft) fail(at *yamldoc.Node, code model.UncheckedCode, reason, cure string) {
	d.list(at, model.Unchecked{Code: code, Reason: reason, Help: cure, Fatal: !d.tolerant})
	d.doubt("part of its declaration could not be read")
}

// failOn lists a file that could not be read or parsed, at the fault's own line if it has one.
func (d *draft) failOn(at *yamldoc.Node, err error) {
	code := model.Unreadable
	reason := err.Error()
	cure := "make the file readable, or correct its name"
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		code = model.ParseFailure
		reason = fault.Message
		cure = "correct the YAML"
		at = &yamldoc.Node{Pos: fault.Pos}
	}
	if errors.Is(err, yamldoc.ErrLimit) || errors.Is(err, files.ErrTooLarge) {
		code = model.LimitExceeded
		cure = "make the file smaller"
	}
	d.fail(at, code, reason, cure)
}

func (d *draft) doubt(clause string) {
	if !slices.Contains(d.Uncertainties, clause) {
		d.Uncertainties = append(d.Uncertainties, clause)
	}
}

// lackValues lists values that exist only where the tool runs, and so could hold anything.
func (d *draft) lackValues(at *yamldoc.Node, reason, cure string) {
	d.skip(at, model.MissingValues, reason, cure)
	d.doubt(reason)
}

// field returns a map's value if it is of the kind, and lists one of another kind.
func (d *draft) field(parent *yamldoc.Node, name string, want yamldoc.Kind) *yamldoc.Node {
	switch value := parent.Get(name); {
	case value.Is(want):
		return value
	case value.IsEmpty():
	case hasVariable(value.Str()):
		d.lackValues(value, name+" is a variable with no known value", cureVariable)
	default:
		reason := fmt.Sprintf("%s must be %s, not %s", name, want, value.Kind)
		d.fail(value, model.ParseFailure, reason, "correct the "+d.Declaration.Kind)
	}
	return nil
}

// items returns the items of a map's list.
func (d *draft) items(parent *yamldoc.Node, name string) []*yamldoc.Node {
	return d.field(parent, name, yamldoc.List).Items()
}

// decode fills what the pointer points to, and lists a value that does not fit.
func (d *draft) decode(n *yamldoc.Node, pointer any) bool {
	err := n.Decode(pointer)
	if err != nil {
		d.failOn(n, err)
	}
	return err == nil
}

const cureVariable = "give the variable a value in postBuild.substitute, or lint the Flux Kustomization that sets it"

// hasVariable reports whether a text holds a variable that Flux has yet to fill in.
func hasVariable(text string) bool { return strings.Contains(text, "${") }

// mentions reports whether any key or scalar of a tree passes the test.
func mentions(n *yamldoc.Node, test func(text string) bool) bool {
	return n != nil && (test(n.Text) || slices.ContainsFunc(n.Content, func(child *yamldoc.Node) bool { return mentions(child, test) }))
}
