package render

import (
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/source"
)

// An expansion is what one declaration was found to deploy.
type expansion struct {
	parent *unit
	// index picks the declaration among those of the parent's output.
	index    int
	releases []source.Release
	// written is where the user wrote the declaration, as nearly as is known.
	written yamldoc.Pos
	// lookups holds the unit in which each object that it refers to was found.
	lookups map[source.ObjectKey]*unit
	// lacksObject says that an object that it refers to was not found.
	lacksObject bool
	reads       *files.Reads
	// partialBuild and objectRecords are worked out on first use, since only trials need them.
	partialBuild  func() *partialBuild
	objectRecords func() []record
}

func (e *expansion) declaration() *source.Declaration { return e.parent.output.Declarations[e.index] }

// missingObjects counts the objects that the releases need and that no unit has built so far.
func (e *expansion) missingObjects() int {
	count := 0
	for _, release := range e.releases {
		count += release.MissingObjects
	}
	return count
}

// expand works out the releases of a declaration, given the objects that have been built so far.
func (r *renderer) expand(at declarationID, objects objectIndex) *expansion {
	e := &expansion{parent: at.parent, index: at.index, lookups: map[source.ObjectKey]*unit{}, reads: &files.Reads{}}
	view := r.request.Files
	e.partialBuild = sync.OnceValue(func() *partialBuild { return r.newPartialBuild(e) })
	e.objectRecords = sync.OnceValue(e.findObjectRecords)
	e.written = writtenAt(e.parent, e.declaration().Object)
	if view.IsFetched(e.written.File.Name) {
		e.written = e.parent.position()
	}
	find := func(key source.ObjectKey) *model.Object {
		found := objects.find(key, e.parent)
		if found.object != nil {
			e.lookups[key] = found.unit
		} else {
			e.lacksObject = true
		}
		return found.object
	}
	env := source.DeclarationEnv{Files: view.Recording(e.reads), Lookup: find}
	e.releases = r.releasesOf(e.parent, e.declaration(), env)
	return e
}

// writtenAt finds where a built declaration was written, if exactly one of the build's inputs holds it whole.
// Otherwise it returns the object's own position.
func writtenAt(parent *unit, object *model.Object) yamldoc.Pos {
	if !object.Pos.File.Rendered {
		return object.Pos
	}
	if found := parent.declaredAt()[kindAndName{object.Kind, object.Name}]; len(found) == 1 {
		return found[0]
	}
	return object.Pos
}

type kindAndName struct{ kind, name string }

// A declarationIndex holds the places where declarations are written.
type declarationIndex map[kindAndName][]yamldoc.Pos

// indexDeclarations searches the inputs of a build for the kinds of declaration that it gave.
func indexDeclarations(view *files.FS, output *source.Output) declarationIndex {
	isDeclared := map[string]bool{}
	for _, declaration := range output.Declarations {
		isDeclared[declaration.Object.Kind] = true
	}
	index := declarationIndex{}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(output.Deploys))) {
		file, err := view.Text(path)
		if err != nil {
			continue
		}
		for _, document := range yamldoc.Split(file) {
			if kind, _ := document.Peek("kind"); !isDeclared[kind] {
				continue
			}
			root, _ := document.Parse() // What does not parse holds no object.
			for _, object := range model.Objects(document, root, "") {
				if key := (kindAndName{object.Kind, object.Name}); declarationOf(object) != nil {
					index[key] = append(index[key], object.Pos)
				}
			}
		}
	}
	return index
}
