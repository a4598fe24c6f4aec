package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/group"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
)

const existingNote = "this was not checked before the change either"

// unchecked writes a block for each remedy. Where one code has many remedies, it writes those that mend the most,
// and counts the other entries.
func (p *printer) unchecked(entries []Unchecked) {
	for _, remedies := range byCode(remediesOf(entries)) {
		shown := len(remedies)
		if limit := maxShown(remedies[0][0].Code); shown > limit+1 {
			slices.SortStableFunc(remedies, func(a, b remedy) int { return cmp.Compare(len(b), len(a)) })
			shown = limit
		}
		for _, r := range remedies[:shown] {
			p.remedy(r)
		}
		if rest := slices.Concat(remedies[shown:]...); len(rest) > 0 {
			p.otherEntries(rest)
		}
	}
}

// byCode puts together the remedies whose blocks would start alike.
func byCode(remedies []remedy) [][]remedy {
	type key struct {
		code      model.UncheckedCode
		rank      int
		fetchable bool
	}
	return group.By(remedies, func(r remedy) key { return key{r[0].Code, r[0].rank(), r[0].Fetchable} })
}

// maxShown is how many entries of a remedy, and how many remedies of a code, are written. Each broken file has an
// error of its own, so more of those are shown. Entries such as missing charts all say much the same.
func maxShown(code model.UncheckedCode) int {
	switch code {
	case model.Unreadable, model.ParseFailure, model.RenderFailure, model.LimitExceeded:
		return 10
	default:
		return 3
	}
}

func (p *printer) remedyHeading(r remedy, title string) {
	if r[0].Fatal {
		p.prose(errorStyle, "fatal["+r.codes()+"]: ", hangingIndent, boldStyle, title)
	} else {
		p.prose(warningStyle, "unchecked["+r.codes()+"]: ", hangingIndent, boldStyle, title)
	}
}

func (p *printer) remedy(r remedy) {
	if len(r) == 1 {
		p.onlyEntry(r)
	} else {
		p.entries(r)
	}
	if r[0].Existing {
		p.detail(existingNote)
	}
	p.help(r.help() + unless(r.hasOneHelp(), "; `--format html` says how to supply each by hand"))
	p.line("")
}

func (p *printer) onlyEntry(r remedy) {
	entry := r[0]
	p.begin(entry.shownLocation(), entry.Target)
	p.remedyHeading(r, entry.Reason)
	if !entry.reasonHasLocation() {
		p.location(entry.shownLocation())
	}
	if origin := entry.origin(); origin != "" {
		p.detail(origin)
	}
}

func (r remedy) title() string { return fmt.Sprintf("%d parts of the input were not checked", len(r)) }

// entries writes each reason once, at the first place that has it.
func (p *printer) entries(r remedy) {
	p.begin(Location{}, "")
	p.remedyHeading(r, r.title())
	reasons := r.byReason()
	shown := len(reasons)
	if limit := maxShown(r[0].Code); shown > limit+1 {
		shown = limit
	}
	for _, same := range reasons[:shown] {
		p.paths = []string{same[0].Location.File, same[0].Target}
		text := same[0].locatedReason()
		if len(same) > 1 {
			text += "; likewise in " + p.somePlaces(same[1:])
		}
		p.prose(marginStyle, p.gutter+"--> ", p.gutter+"    ", plainStyle, text)
	}
	if rest := slices.Concat(reasons[shown:]...); len(rest) > 0 {
		p.detail(fmt.Sprintf("and %d more, in %s", len(rest), p.somePlaces(rest)))
	}
}

// byReason puts the entries with the same reason together.
func (r remedy) byReason() []remedy {
	return group.By(r, func(entry Unchecked) string { return entry.Reason })
}

func (p *printer) otherEntries(rest remedy) {
	p.begin(Location{}, "")
	p.remedyHeading(rest, fmt.Sprintf("%d more of this kind", len(rest)))
	p.detail("in " + p.somePlaces(rest))
	p.help("`--format html` or `--format json` lists each one, and what to do about it")
	p.line("")
}

// somePlaces names the first few of the entries' files and counts the others. It keeps them from being wrapped.
func (p *printer) somePlaces(entries []Unchecked) string {
	const maxNamed = 3
	var named []string
	seen := map[string]bool{}
	for _, entry := range entries {
		name := withParenthesis(entry.shownLocation().File, entry.origin())
		if !seen[name] && len(named) < maxNamed {
			named = append(named, name)
			p.paths = append(p.paths, entry.Location.File, entry.Target)
		}
		seen[name] = true
	}
	phrase := strings.Join(named, ", ")
	if others := len(seen) - len(named); others > 0 {
		phrase += " and " + spelling.Count(others, "other place")
	}
	return phrase
}
