package render

import (
	"slices"
	"strings"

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
	reads   *files.Reads
}

func (e *expansion) declaration() *source.Declaration { return e.parent.output.Declarations[e.index] }

// awaits counts the objects that the releases need and that no unit has built so far.
func (e *expansion) awaits() int {
	count := 0
	for _, release := range e.releases {
		count += release.Awaits
	}
	return count
}

// expand works out the releases of a declaration, given the objects that have been built so far.
func (r *renderer) expand(at declarationID, objects objectIndex) *expansion {
	e := &expansion{parent: at.parent, index: at.index, lookups: map[source.ObjectKey]*unit{}, reads: &files.Reads{}}
	view := r.request.Files
	e.written = writtenAt(view, e.declaration().Object, e.parent.output.Deploys)
	if view.IsFetched(e.written.File.Name) {
		e.written = e.parent.position()
	}
	find := func(key source.ObjectKey) *model.Object {
		found := objects.find(key, e.parent)
		if found.object != nil {
			e.lookups[key] = found.unit
		}
		return found.object
	}
	e.releases = r.releasesOf(e.parent, e.declaration(), view.Recording(e.reads), find)
	return e
}

// writtenAt finds where a built declaration was written, if exactly one of the build's inputs holds it whole.
// Otherwise it returns the object's own position.
func writtenAt(view *files.FS, object *model.Object, inputs []string) yamldoc.Pos {
	if !object.Pos.File.Rendered {
		return object.Pos
	}
	var found []yamldoc.Pos
	for _, path := range slices.Compact(slices.Sorted(slices.Values(inputs))) {
		file, err := view.Text(path)
		if err != nil || !strings.Contains(file.Text, object.Kind) || !strings.Contains(file.Text, object.Name) {
			continue
		}
		for _, document := range yamldoc.Split(file) {
			if kind, _ := document.Peek("kind"); kind != object.Kind {
				continue
			}
			root, _ := document.Parse() // What does not parse holds no object.
			for _, other := range model.Objects(document, root, "") {
				if other.Name == object.Name && declarationOf(other) != nil {
					found = append(found, other.Pos)
				}
			}
		}
	}
	if len(found) != 1 {
		return object.Pos
	}
	return found[0]
}
