// Package catalog indexes what the inventory and all targets of a cluster declare. It answers whether an object is
// absent, and how much that proves.
package catalog

import (
	"iter"
	"sync"

	"github.com/schedlint/schedlint/internal/model"
)

// A Coverage says how much of a cluster a run has seen.
type Coverage uint8

// The coverages, from the least to the most.
const (
	// NotComplete says that the inventory does not claim that everything is declared.
	NotComplete Coverage = iota
	// PartialRun says that the run reads only some of the cluster's targets.
	PartialRun
	// PartsUnchecked says that some part of a target could not be read or rendered.
	PartsUnchecked
	// NamesGuessed says that nothing states the release name and namespace of some chart. Objects with no namespace
	// are still all known.
	NamesGuessed
	// Whole says that the run has seen everything, so that any absence is a proof.
	Whole
)

// An entry is something that is declared, with its target. That is nil for an object of the inventory.
type entry[T any] struct {
	value  T
	target *model.Target
}

// A Catalog builds each of its indexes when it is first needed. It is safe for concurrent use.
type Catalog struct {
	coverage Coverage
	objects  func() *objectIndex
	pods     func() *podIndex
}

// New returns the catalog of a cluster.
func New(inventory *model.Inventory, targets []*model.Target, coverage Coverage) *Catalog {
	return &Catalog{
		coverage: coverage,
		objects:  sync.OnceValue(func() *objectIndex { return newObjectIndex(inventory, targets) }),
		pods:     sync.OnceValue(func() *podIndex { return newPodIndex(targets) }),
	}
}

// A View is the part of a catalog that may be in the cluster together with some targets.
type View struct {
	catalog  *Catalog
	excludes func(*model.Target) bool
	// IsPartial says that manifests which apply to the targets are known to exist, and were not read.
	IsPartial bool
}

// View leaves out the targets that excludes reports.
func (c *Catalog) View(excludes func(*model.Target) bool) View {
	return View{catalog: c, excludes: excludes}
}

// Coverage says how much of the cluster the catalog holds.
func (v View) Coverage() Coverage { return v.catalog.coverage }

func visible[T any](v View, lists ...[]entry[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, list := range lists {
			for _, e := range list {
				isExcluded := e.target != nil && v.excludes(e.target)
				if !isExcluded && !yield(e.value) {
					return
				}
			}
		}
	}
}
