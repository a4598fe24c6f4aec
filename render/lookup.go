package render

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/source"
)

// A locatedObject is an object and the unit that made it.
type locatedObject struct {
	object *model.Object
	unit   *unit
}

// An objectIndex finds the objects that declarations refer to.
type objectIndex map[source.ObjectKey][]locatedObject

func newObjectIndex(units []*unit) objectIndex {
	all := objectIndex{}
	for _, u := range units {
		for _, object := range u.output.Objects {
			all[source.KeyOf(object)] = append(all[source.KeyOf(object)], locatedObject{object, u})
		}
	}
	return all
}

// find returns the object nearest to the asking unit. A repository may hold one for each of several
// clusters; where they differ and none is nearer, there is no telling which is meant.
func (x objectIndex) find(key source.ObjectKey, asking *unit) locatedObject {
	var best locatedObject
	highest := -1
	ambiguous := false
	for _, candidate := range x[key] {
		switch score := nearness(asking, candidate.unit); {
		case score > highest:
			best = candidate
			highest = score
			ambiguous = false
		case score == highest:
			ambiguous = ambiguous || !reflect.DeepEqual(best.object.Root().Value(), candidate.object.Root().Value())
		}
	}
	if ambiguous {
		return locatedObject{}
	}
	return best
}

// nearness counts the folders that the roots of two units share, and their common ancestors.
func nearness(a, b *unit) int {
	route := func(u *unit) ([]*unit, []string) {
		chain := u.lineage()
		slices.Reverse(chain)
		return chain, strings.Split(filepath.ToSlash(u.root.Path), "/")
	}
	unitsA, foldersA := route(a)
	unitsB, foldersB := route(b)
	score := 2 * (sharedPrefix(foldersA, foldersB) + sharedPrefix(unitsA, unitsB))
	if a == b {
		score++
	}
	return score
}

func sharedPrefix[T comparable](a, b []T) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
