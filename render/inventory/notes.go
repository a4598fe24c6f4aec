package inventory

import (
	"fmt"
	"slices"
)

// notes tell the user what was dropped, widened or assumed. Each text is kept once.
type notes struct {
	// all is what `schedlint nodes import` prints.
	all []string
	// forReports holds those of the notes that every report shows.
	forReports []string
}

// add records a note that only `schedlint nodes import` prints.
func (n *notes) add(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(n.all, note) {
		n.all = append(n.all, note)
	}
}

// addToReports records a note about something that can change a verdict.
func (n *notes) addToReports(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(n.all, note) {
		n.all = append(n.all, note)
		n.forReports = append(n.forReports, note)
	}
}
