package render

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/part"
	"github.com/schedlint/schedlint/render/internal/source"
)

// A unit is one source and what it built. Each unit becomes a target, except that the manifest files of
// one folder become one together.
type unit struct {
	name   string
	source source.Source
	// root is what discovery found. A release has the root that it descends from.
	root *discover.Root
	// origin is set for a release, and nil for the unit of a root.
	origin *origin
	// children are the releases that its output declares.
	children []*unit
	// repeats are the later releases that deploy just the same, and so become no targets.
	repeats []*unit

	// The other fields are nil until it is built.
	output *source.Output
	reads  *files.Reads
	// origins is originsOf its output, and declaredAt is indexDeclarations of it.
	origins    func() ([]part.Origin, bool)
	declaredAt func() declarationIndex
}

// An origin says which declaration a release comes from. A trial follows it to build the same release again.
type origin struct {
	expansion *expansion
	// index picks the release among the expansion's.
	index int
}

func (o *origin) release() *source.Release { return &o.expansion.releases[o.index] }

// written is where the user wrote the release, as nearly as is known.
func (o *origin) written() yamldoc.Pos {
	if object := o.release().Declaration; object != o.expansion.declaration().Object {
		return object.Pos
	}
	return o.expansion.written
}

// position is where the user wrote what leads to the unit.
func (u *unit) position() yamldoc.Pos {
	if u.origin != nil {
		return u.origin.written()
	}
	return yamldoc.Pos{File: &yamldoc.File{Name: u.name}}
}

// isRoot reports whether the unit is a root of this kind, and not a release.
func (u *unit) isRoot(kind discover.Kind) bool { return u.origin == nil && u.root.Kind == kind }

// lineage lists the unit and its ancestors, the root last.
func (u *unit) lineage() []*unit {
	chain := []*unit{u}
	for u.origin != nil {
		u = u.origin.expansion.parent
		chain = append(chain, u)
	}
	return chain
}

// destination is the configured cluster that the unit or its nearest ancestor is addressed to, or "".
func (u *unit) destination() string {
	for _, ancestor := range u.lineage() {
		if ancestor.origin != nil && ancestor.origin.release().Cluster != "" {
			return ancestor.origin.release().Cluster
		}
	}
	return ""
}

// environment is the helmfile environment of the unit or of its nearest ancestor that has one, or "".
func (u *unit) environment() string {
	for _, ancestor := range u.lineage() {
		if ancestor.origin != nil && ancestor.origin.release().Environment != "" {
			return ancestor.origin.release().Environment
		}
	}
	return ""
}

// dependencies lists the unit itself, and then all units whose output went into its settings.
func (u *unit) dependencies() []*unit {
	all := []*unit{u}
	for i := 0; i < len(all); i++ {
		if all[i].origin == nil {
			continue
		}
		expanded := all[i].origin.expansion
		for _, other := range append([]*unit{expanded.parent}, slices.Collect(maps.Values(expanded.lookups))...) {
			if !slices.Contains(all, other) {
				all = append(all, other)
			}
		}
	}
	return all
}

// allRecords lists the records of all that was read to make the unit's output.
func (u *unit) allRecords() []record {
	var all []record
	for _, dependency := range u.dependencies() {
		all = append(all, record{reads: dependency.reads})
		if dependency.origin != nil {
			all = append(all, record{reads: dependency.origin.expansion.reads})
		}
	}
	return all
}
