// Package part names the part of a build that a few of its objects come from. A trial of one release builds only
// that part of a parent that declares many.
package part

import (
	"maps"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Part says what a build may leave out. The wanted objects must come out as they do from the whole; any other
// object may be missing or wrong. A nil Part is the whole.
type Part struct {
	// Names are those of the wanted objects, both as they are built and as they may be written.
	Names []string
	// Omitted are the sorted absolute paths of the files and folders that give none of the wanted objects.
	Omitted []string
}

// Wants reports whether an object that is written with this name may be a wanted one. A build can add a prefix
// and a suffix to a name.
func (p *Part) Wants(name string) bool {
	return p == nil || slices.ContainsFunc(p.Names, func(wanted string) bool { return strings.Contains(wanted, name) })
}

// Omits reports whether a file or folder is left out.
func (p *Part) Omits(path string) bool {
	if p == nil {
		return false
	}
	_, found := slices.BinarySearch(p.Omitted, path)
	return found
}

// Filter returns the documents that may hold a wanted object. It parses none.
func (p *Part) Filter(documents []yamldoc.Document) []yamldoc.Document {
	if p == nil {
		return documents
	}
	var kept []yamldoc.Document
	for _, document := range documents {
		if slices.ContainsFunc(p.Names, func(name string) bool { return strings.Contains(document.Text, name) }) {
			kept = append(kept, document)
		}
	}
	return kept
}

// An Origin is a place that gives or changes objects.
type Origin struct {
	// Names are those of the objects, as they are written there.
	Names []string
	// Paths are those of the file, if there is one, and of the folders through which the build reaches it.
	Paths []string
}

// For returns the part of a build that gives the objects with these names.
func For(names []string, origins []Origin) *Part {
	built := &Part{Names: names}
	found := slices.Clone(names)
	isNeeded := map[string]bool{}
	for _, origin := range origins {
		count := len(found)
		for _, name := range origin.Names {
			if built.Wants(name) {
				found = append(found, name)
			}
		}
		for _, path := range origin.Paths {
			isNeeded[path] = isNeeded[path] || len(found) > count
		}
	}
	maps.DeleteFunc(isNeeded, func(_ string, needed bool) bool { return needed })
	slices.Sort(found)
	return &Part{Names: slices.Compact(found), Omitted: slices.Sorted(maps.Keys(isNeeded))}
}
