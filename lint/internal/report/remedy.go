package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/group"
	"github.com/schedlint/schedlint/internal/model"
)

// A remedy is the unchecked entries that one action would mend, in the report's order.
type remedy []Unchecked

// remediesOf puts the fatal entries last, because people read a long log from its end.
func remediesOf(entries []Unchecked) []remedy {
	type key struct {
		fatal, existing, fetchable bool
		code                       model.UncheckedCode
		help                       string
	}
	remedies := group.By(remedy(entries), func(entry Unchecked) key {
		k := key{fatal: entry.Fatal, existing: entry.Existing, fetchable: entry.Fetchable}
		if !entry.Fetchable {
			k.code = entry.Code
			k.help = entry.Help
		}
		return k
	})
	slices.SortStableFunc(remedies, func(a, b remedy) int { return cmp.Compare(a[0].rank(), b[0].rank()) })
	return remedies
}

func (u Unchecked) rank() int {
	switch {
	case u.Fatal:
		return 2
	case u.Existing:
		return 1
	}
	return 0
}

// codes lists the entries' codes. Only entries that can be fetched may differ in them.
func (r remedy) codes() string {
	var codes []string
	for _, entry := range r {
		if !slices.Contains(codes, string(entry.Code)) {
			codes = append(codes, string(entry.Code))
		}
	}
	return strings.Join(codes, ", ")
}

func (r remedy) hasOneHelp() bool { return allSame(r, func(u Unchecked) string { return u.Help }) }

func (r remedy) help() string {
	if r.hasOneHelp() {
		return r[0].Help
	}
	return "run `schedlint fetch`"
}

// locatedReason starts with the entry's location. A parser's or renderer's error may do so already.
func (u Unchecked) locatedReason() string {
	if u.reasonHasLocation() {
		return withParenthesis(u.Reason, u.origin())
	}
	at := u.shownLocation()
	at.Column = 0
	return withParenthesis(at.withFlag()+": "+u.Reason, u.origin())
}

func (u Unchecked) reasonHasLocation() bool {
	return strings.HasPrefix(u.Reason, u.shownLocation().withFlag()+":")
}
