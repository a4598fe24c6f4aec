package memo

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
)

// A settingsKey identifies the settings of a render.
//
// The positions of the values in YAML trees are kept apart. A release that has only moved in its file, or that two
// clusters spell alike, is then rendered once. Only a result that repeats such a position is stored under them too.
type settingsKey struct {
	id, positions digest
	// pointers lists all the pointers in the settings. Those from firstPosition on were found in positions.
	pointers      []reflect.Value
	firstPosition int
	view          *files.FS
}

// newSettingsKey returns nil for settings that cannot be encoded.
func newSettingsKey[S any](view *files.FS, result reflect.Type, settings S) *settingsKey {
	positions := newEncoder()
	positions.forKey = true
	values := newEncoder()
	values.forKey = true
	values.positions = positions
	// Results name files relative to the working directory.
	values.out = fmt.Appendf(nil, "%T %s %q %q", settings, result, view.Dir(), view.Root())
	values.value(reflect.ValueOf(&settings).Elem())
	if values.fault != nil {
		return nil
	}
	return &settingsKey{
		id: sha256.Sum256(values.out), positions: sha256.Sum256(positions.out),
		pointers: slices.Concat(values.pointers, positions.pointers), firstPosition: len(values.pointers),
		view: view.Recording(nil),
	}
}

func (k *settingsKey) withPositions(id digest) digest {
	return sha256.Sum256(append(id[:], k.positions[:]...))
}

// references are what a stored result refers to and does not hold: the parts of its settings, and the files of the
// view. They are taken from the present run, so their positions are up to date.
type references struct {
	*settingsKey
	// usesPositions is set once a result has referred to the file of a tree in the settings, and not to the tree.
	usesPositions bool
}

func (k *settingsKey) references() *references { return &references{settingsKey: k} }
