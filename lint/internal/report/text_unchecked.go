package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
)

// A cause is what the text format groups unchecked entries by.
type cause struct {
	code  model.UncheckedCode
	fatal bool
}

// A causeGroup is the unchecked entries of one cause, in the report's order.
type causeGroup struct {
	cause
	entries []Unchecked
}

// groupByCause puts the fatal causes last, because people read a long log from its end.
func groupByCause(entries []Unchecked) []causeGroup {
	var groups []causeGroup
	for _, fatal := range []bool{false, true} {
		for _, entry := range entries {
			if entry.Fatal != fatal {
				continue
			}
			entryCause := cause{entry.Code, fatal}
			i := slices.IndexFunc(groups, func(g causeGroup) bool { return g.cause == entryCause })
			if i < 0 {
				i = len(groups)
				groups = append(groups, causeGroup{cause: entryCause})
			}
			groups[i].entries = append(groups[i].entries, entry)
		}
	}
	return groups
}

// maxShown is how many entries of a cause are written in full. Each broken file has an error of its own,
// so more of those are shown. Entries such as missing charts all say much the same.
func (c cause) maxShown() int {
	switch c.code {
	case model.Unreadable, model.ParseFailure, model.RenderFailure, model.LimitExceeded:
		return 10
	default:
		return 3
	}
}

// split picks the entries to write in full. In a long list, it picks no two with the same reason and help.
func (g causeGroup) split() (shown, rest []Unchecked) {
	if len(g.entries) <= g.maxShown()+1 {
		return g.entries, nil
	}
	for _, entry := range g.entries {
		saysTheSame := func(u Unchecked) bool { return u.Reason == entry.Reason && u.Help == entry.Help }
		if len(shown) < g.maxShown() && !slices.ContainsFunc(shown, saysTheSame) {
			shown = append(shown, entry)
		} else {
			rest = append(rest, entry)
		}
	}
	return shown, rest
}

func (p *printer) uncheckedGroup(g causeGroup) {
	accent := warningStyle
	label := fmt.Sprintf("unchecked[%s]: ", g.code)
	if g.fatal {
		accent = errorStyle
		label = fmt.Sprintf("fatal[%s]: ", g.code)
	}
	shown, rest := g.split()
	for _, entry := range shown {
		p.begin(entry.shownLocation(), entry.Target)
		p.prose(accent, label, hangingIndent, boldStyle, entry.Reason)
		// A parser's or renderer's error may start with its location, which is then not repeated.
		if !strings.HasPrefix(entry.Reason, entry.shownLocation().withFlag()+":") {
			p.location(entry.shownLocation())
		}
		if origin := entry.origin(); origin != "" {
			p.detail(origin)
		}
		p.help(entry.Help)
		p.line("")
	}
	if len(rest) == 0 {
		return
	}
	named, targets := someTargets(rest)
	p.paths = named
	p.prose(accent, label, hangingIndent, boldStyle, fmt.Sprintf("%d more of this kind", len(rest)))
	p.detail("in " + targets)
	p.help("`--format json` lists each one, and what to do about it")
	p.line("")
}

// someTargets names the first few of the entries' targets, and counts the others.
func someTargets(entries []Unchecked) (named []string, phrase string) {
	const maxNamed = 5
	seen := map[string]bool{}
	for _, entry := range entries {
		if !seen[entry.Target] && len(named) < maxNamed {
			named = append(named, entry.Target)
		}
		seen[entry.Target] = true
	}
	phrase = strings.Join(named, ", ")
	if others := len(seen) - len(named); others > 0 {
		phrase += " and " + spelling.Count(others, "other target")
	}
	return named, phrase
}
