package workloads

import (
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A specLocation says where in an object the fields of a pod spec are written, or would have to be.
type specLocation struct {
	// block is the path of the map that holds most of the fields.
	block yamldoc.Path
	// isPodSpec says that this map is a whole pod spec, and so can hold any field.
	isPodSpec bool
	// override is the path of a pod spec that is merged over the block, or nil.
	override yamldoc.Path
	// fields holds the path of each field that is written somewhere else. A nil path means that the field
	// cannot be written in this object.
	fields map[string]yamldoc.Path
}

// pathOf returns the path at which a user can write the field, or nil if there is none.
func (l *specLocation) pathOf(field string) yamldoc.Path {
	if path, ok := l.fields[field]; ok {
		return path
	}
	switch {
	case slices.Contains(affinityFields, field) && l.fields[affinity] != nil:
		return l.fields[affinity].Key(field)
	case l.isPodSpec:
		return l.block.Key(keysInSpec(field)...)
	}
	return nil
}

func (l *specLocation) setPath(field string, path yamldoc.Path) {
	if l.fields == nil {
		l.fields = map[string]yamldoc.Path{}
	}
	l.fields[field] = path
}
