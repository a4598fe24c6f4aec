package workloads

import (
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A template's name is a part of its findings' fingerprints. So a pod that is found with no help from the table
// keeps its name when the table learns to describe it, and baselines still match.

// takeNamesFromShapes names the builders as their pod specs would be named if the kind were unknown. It adds the
// pod specs that only their shape reveals.
func (r *objectReader) takeNamesFromShapes(builders []*templateBuilder) []*templateBuilder {
	shapes := r.findByShape()
	if len(shapes) == 1 {
		shapes[0].template.Name = ""
	}
	others, renamed := takeNames(builders, shapes)
	builders = append(builders, others...)
	makeNamesUnique(builders, slices.Concat(renamed, others))
	return builders
}

// takeNames gives each builder the name of the one among found that stands for the same map. It returns those of
// found that no builder read, and the builders that it renamed.
func takeNames(builders, found []*templateBuilder) (others, renamed []*templateBuilder) {
	others = slices.Clone(found)
	// An override is more specific than the block, which several builders may share.
	for _, pathOf := range []func(specLocation) yamldoc.Path{
		func(l specLocation) yamldoc.Path { return l.override },
		func(l specLocation) yamldoc.Path { return l.block },
	} {
		for _, b := range builders {
			i := indexByBase(others, pathOf(b.location))
			if i >= 0 && !slices.Contains(renamed, b) {
				b.template.Name = others[i].template.Name
				renamed = append(renamed, b)
				others = slices.Delete(others, i, i+1)
			}
		}
	}
	for _, b := range builders {
		if i := indexByBase(others, b.location.block); i >= 0 {
			others = slices.Delete(others, i, i+1)
		}
	}
	return others, renamed
}

func indexByBase(builders []*templateBuilder, path yamldoc.Path) int {
	return slices.IndexFunc(builders, func(b *templateBuilder) bool {
		return path != nil && slices.Equal(b.scope.base.path, path)
	})
}

// makeNamesUnique names a template by its path if another already has its name. The fixed ones keep theirs.
func makeNamesUnique(builders, fixed []*templateBuilder) {
	taken := map[string]bool{}
	for _, b := range fixed {
		taken[b.template.Name] = true
	}
	for _, b := range builders {
		if taken[b.template.Name] && !slices.Contains(fixed, b) {
			b.template.Name = b.scope.base.path.String()
		}
		taken[b.template.Name] = true
	}
}
