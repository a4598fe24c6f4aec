package render

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
)

type objectKey struct{ group, kind, namespace, name string }

func keyOf(object *model.Object) objectKey {
	return objectKey{object.Group(), object.Kind, object.Namespace, object.Name}
}

// A located is an object and the job that made it.
type located struct {
	object *model.Object
	job    *job
}

// An index finds the objects that GitOps objects refer to.
type index map[objectKey][]located

func newIndex(jobs []*job) index {
	all := index{}
	for _, j := range jobs {
		for _, object := range j.out.objects {
			all[keyOf(object)] = append(all[keyOf(object)], located{object, j})
		}
	}
	return all
}

// find returns the object nearest to the asking job. A repository may hold one for each of several
// clusters; where they differ and none is nearer, there is no telling which is meant.
func (x index) find(key objectKey, asking *job) located {
	var best located
	highest := -1
	ambiguous := false
	for _, candidate := range x[key] {
		switch score := nearness(asking, candidate.job); {
		case score > highest:
			best = candidate
			highest = score
			ambiguous = false
		case score == highest:
			ambiguous = ambiguous || !reflect.DeepEqual(best.object.Root().Value(), candidate.object.Root().Value())
		}
	}
	if ambiguous {
		return located{}
	}
	return best
}

// nearness counts the folders that two jobs' seeds share, and then their common ancestors.
func nearness(a, b *job) int {
	route := func(j *job) ([]*job, []string) {
		chain := j.lineage()
		slices.Reverse(chain)
		return chain, strings.Split(filepath.ToSlash(chain[0].path), "/")
	}
	jobsA, foldersA := route(a)
	jobsB, foldersB := route(b)
	score := 2 * (sharedPrefix(foldersA, foldersB) + sharedPrefix(jobsA, jobsB))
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
