package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
)

// A cause is what unchecked entries are summed up by.
type cause struct {
	code  model.UncheckedCode
	fatal bool
}

// A causeGroup is the unchecked entries of one cause, in the report's order.
type causeGroup struct {
	cause
	entries []Unchecked
}

// groupByCause puts the fatal causes last, where a reader of a long log starts.
func groupByCause(entries []Unchecked) []causeGroup {
	var groups []causeGroup
	for _, fatal := range []bool{false, true} {
		for _, entry := range entries {
			if entry.Fatal != fatal {
				continue
			}
			its := cause{entry.Code, fatal}
			i := slices.IndexFunc(groups, func(g causeGroup) bool { return g.cause == its })
			if i < 0 {
				i = len(groups)
				groups = append(groups, causeGroup{cause: its})
			}
			groups[i].entries = append(groups[i].entries, entry)
		}
	}
	return groups
}

// examples is how many entries of a cause are written out. Broken files are each broken in their own
// way, whereas one absent chart is much like another.
func (c cause) examples() int {
	switch c.code {
	case model.Unreadable, model.ParseFailure, model.RenderFailure, model.LimitExceeded:
		return 10
	default:
		return 3
	}
}

// split picks the entries to write out, no two with the same reason and cure.
func (g causeGroup) split() (shown, rest []Unchecked) {
	if len(g.entries) <= g.examples()+1 {
		return g.entries, nil
	}
	for _, entry := range g.entries {
		alike := func(u Unchecked) bool { return u.Reason == entry.Reason && u.Help == entry.Help }
		if len(shown) < g.examples() && !slices.ContainsFunc(shown, alike) {
			shown = append(shown, entry)
		} else {
			rest = append(rest, entry)
		}
	}
	return shown, rest
}

func (p *printer) uncheckedGroup(g causeGroup) {
	accent := cautious
	label := fmt.Sprintf("unchecked[%s]: ", g.code)
	if g.fatal {
		accent = failing
		label = fmt.Sprintf("fatal[%s]: ", g.code)
	}
	shown, rest := g.split()
	for _, entry := range shown {
		p.begin(entry.where(), entry.Target)
		p.prose(accent, label, hanging, strong, entry.Reason)
		if !strings.HasPrefix(entry.Reason, entry.where().described()+":") {
			p.pointer(entry.where())
		}
		if origin := entry.origin(); origin != "" {
			p.remark(origin)
		}
		p.help(entry.Help)
		p.line("")
	}
	if len(rest) == 0 {
		return
	}
	var targets string
	p.paths, targets = someTargets(rest)
	p.prose(accent, label, hanging, strong, fmt.Sprintf("%d more of this kind", len(rest)))
	p.remark("in " + targets)
	p.help("`--format json` lists each one, with its cure")
	p.line("")
}

// someTargets names the first few of the entries' targets, and counts the others.
func someTargets(entries []Unchecked) (named []string, phrase string) {
	const most = 5
	seen := map[string]bool{}
	for _, entry := range entries {
		if !seen[entry.Target] && len(named) < most {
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
