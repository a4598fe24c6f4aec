package render

import (
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/part"
	"github.com/schedlint/schedlint/render/internal/source"
)

// fewDeclarations is how many declarations a unit may have and still be built whole for each trial.
const fewDeclarations = 2

// A partialBuild is a build of just the part of a unit that one of its declarations needs. Trials start from it, so
// that they do not take longer with each further release that the unit declares.
type partialBuild struct {
	part   *part.Part
	output *source.Output
	reads  *files.Reads
	// index picks the declaration among those of output.
	index int
}

// newPartialBuild returns nil unless a part of the parent gives the declaration, and the objects that it refers to,
// exactly as the whole does.
func (r *renderer) newPartialBuild(e *expansion) *partialBuild {
	whole := e.parent.output
	if r.request.NoShortcuts || len(whole.Declarations) <= fewDeclarations {
		return nil
	}
	origins, isDivisible := e.parent.origins()
	if !isDivisible {
		return nil
	}
	declared := e.declaration().Object
	wanted := []*model.Object{declared}
	for key, holder := range e.lookups {
		if holder == e.parent {
			wanted = append(wanted, whole.Find(key))
		}
	}
	var names []string
	for _, object := range wanted {
		names = append(names, object.Name)
	}
	x := &partialBuild{part: part.For(names, origins), reads: &files.Reads{}}
	x.output = r.build(e.parent, e.parent.source, r.request.Files.Recording(x.reads), buildOptions{only: x.part})
	x.index = slices.IndexFunc(x.output.Declarations, func(d *source.Declaration) bool {
		return isSameObject(d.Object, declared)
	})
	differs := func(object *model.Object) bool { return !isSameObject(x.output.Find(source.KeyOf(object)), object) }
	if x.index < 0 || slices.ContainsFunc(wanted, differs) || len(x.output.Unchecked) > len(whole.Unchecked) {
		return nil
	}
	return x
}

func isSameObject(a, b *model.Object) bool {
	return a != nil && source.KeyOf(a) == source.KeyOf(b) && a.Document.Text == b.Document.Text
}

// originsOf lists where the objects of an output come from, and reports whether a part of it can be built alone.
func originsOf(output *source.Output) ([]part.Origin, bool) {
	var all []part.Origin
	for _, list := range output.Origins {
		origins := list()
		if origins == nil {
			return nil, false
		}
		all = append(all, origins...)
	}
	return all, true
}
