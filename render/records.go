package render

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/render/internal/part"
)

// A record holds what was read for a unit, less the files that its partial build leaves out.
type record struct {
	reads *files.Reads
	// only is nil if all of the files count.
	only *part.Part
}

// ownRecords is allRecords without the files that only the unit's siblings come from.
func (u *unit) ownRecords() []record { return append(u.settingsRecords(nil), record{reads: u.reads}) }

// settingsRecords lists what was read to make the settings of a unit, or of a part of it.
func (u *unit) settingsRecords(only *part.Part) []record {
	if u.origin == nil {
		return nil
	}
	// A declaration may read the files of its release, as Flux's does to list a folder's manifests.
	own := record{reads: u.origin.expansion.reads, only: only}
	return append([]record{own}, u.origin.expansion.objectRecords()...)
}

// findObjectRecords lists what was read to make the declaration and the objects that it refers to.
func (e *expansion) findObjectRecords() []record {
	var all []record
	if x := e.partialBuild(); x != nil {
		all = append(e.parent.settingsRecords(x.part), record{reads: x.reads})
	} else {
		all = e.parent.ownRecords()
	}
	for _, holder := range e.lookups {
		if holder != e.parent {
			all = append(all, holder.ownRecords()...)
		}
	}
	distinct := map[record]bool{}
	for _, r := range all {
		distinct[r] = true
	}
	return slices.Collect(maps.Keys(distinct))
}
