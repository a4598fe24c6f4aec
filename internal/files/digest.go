package files

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io/fs"
)

// Digest sums up the answers that the view gives to these uses: the content of each file, the entries of each
// folder, and what lies at each path, if anything. No time of modification is part of it. It records no read.
func (f *FS) Digest(uses []Use) [sha256.Size]byte {
	view := f.Recording(nil)
	var sum answers
	for _, use := range uses {
		sum.addText(use.Path)
		sum = append(sum, byte(use.How))
		if use.How&probed != 0 {
			sum.addProbe(view, use.Path)
		}
		if use.How&listed != 0 {
			sum.addListing(view, use.Path)
		}
		if use.How&read != 0 {
			sum.addContent(view.load(use.Path))
		}
	}
	return sha256.Sum256(sum)
}

// answers is a text that no other series of answers gives.
type answers []byte

func (a *answers) addText(text string) { *a = append(append(*a, text...), 0) }

func (a *answers) addType(mode fs.FileMode) {
	*a = binary.BigEndian.AppendUint32(*a, uint32(mode.Type()))
}

// addOutcome adds an error or its absence, and reports whether there was none.
func (a *answers) addOutcome(err error) bool {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		a.addText("absent") // The disk and a git revision word this differently.
	case err != nil:
		a.addText(err.Error())
	default:
		a.addText("")
	}
	return err == nil
}

func (a *answers) addProbe(view *FS, path string) {
	if !view.Exists(path) {
		a.addText("absent")
	}
	resolved, err := view.Resolve(path)
	if !a.addOutcome(err) {
		return
	}
	a.addText(resolved)
	if info, err := view.store().Stat(path); a.addOutcome(err) {
		a.addType(info.Mode())
	}
}

func (a *answers) addListing(view *FS, dir string) {
	entries, err := view.ReadDir(dir)
	a.addOutcome(err)
	for _, entry := range entries {
		a.addText(entry.Name())
		a.addType(entry.Type())
	}
	a.addText("")
}

func (a *answers) addContent(c content) {
	if a.addOutcome(c.err) {
		digest := c.digest()
		*a = append(*a, digest[:]...)
	}
}
