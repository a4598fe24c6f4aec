package diagnose

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/schedlint/schedlint/lint/internal/report"
)

// Show gives a source as a location and, if its line is known, the part of that line that may be shown.
// A line in flow style may hold anything beside the value, a password too.
func (s Source) Show() (report.Location, *report.Snippet) {
	location := report.Location{File: s.Pos.File.Name, Flag: s.Flag}
	if s.Pos.Line == 0 || s.Pos.File.Rendered {
		return location, nil
	}
	location.Line = int(s.Pos.Line)
	location.Column = max(1, int(s.Pos.Column))
	line := s.Pos.File.Line(location.Line)
	start := 0
	for i := 1; i < location.Column && start < len(line); i++ {
		_, size := utf8.DecodeRuneInString(line[start:])
		start += size
	}
	end := start + valueLength(line[start:], s.Text)
	location.EndColumn = location.Column + max(1, utf8.RuneCountInString(line[start:end]))

	from, to := relevantPart(line, start, end)
	snippet := &report.Snippet{Before: line[from:start], Value: line[start:end], After: line[end:to]}
	if from > 0 {
		snippet.Before = "... " + strings.TrimLeft(snippet.Before, " ")
	}
	if rest := strings.Trim(line[to:], ", \t"); rest != "" && rest[0] != '#' {
		snippet.After += " ..."
	}
	return location, snippet
}

func valueLength(rest, text string) int {
	switch {
	case text != "" && strings.HasPrefix(rest, text):
		return len(text)
	case len(rest) > len(text)+1 && strings.ContainsAny(rest[:1], `"'`) && strings.HasPrefix(rest[1:], text+rest[:1]):
		return len(text) + 2
	}
	if i := strings.IndexAny(rest, ",]} \t"); i >= 0 {
		return i
	}
	return len(rest)
}

var (
	// schedulingOpener ends with the bracket that opens a scheduling field.
	schedulingOpener = regexp.MustCompile(`["']?\b(nodeSelector|tolerations|affinity|matchExpressions|matchFields|` +
		`topologySpreadConstraints|resources|requests|limits|ports)["']?:\s*[\[{]$`)
	schedulingItem = regexp.MustCompile(`^\{\s*["']?(key|operator|effect|maxSkew|topologyKey|weight)["']?:`)
	separator      = regexp.MustCompile(`,|\\n|\s#`)
)

// relevantPart is the scheduling field around the value, or else the value's own entry.
func relevantPart(line string, start, end int) (from, to int) {
	from = start
	inner := 0
	for i := start - 1; i >= 0; i-- {
		switch line[i] {
		case ']', '}':
			inner++
		case '[', '{':
			if inner > 0 {
				inner--
			} else if opener := schedulingOpener.FindString(line[max(0, i-60) : i+1]); opener != "" {
				from = i + 1 - len(opener)
				end = max(end, closing(line, i))
			} else if schedulingItem.MatchString(line[i:]) {
				from = i
				end = max(end, closing(line, i))
			}
		}
	}
	head := max(0, from-200)
	if cuts := separator.FindAllStringIndex(line[head:from], -1); len(cuts) > 0 {
		head += cuts[len(cuts)-1][1]
	} else if head > 0 {
		head = from
	}
	if cut := separator.FindStringIndex(line[end:]); cut != nil {
		return head, end + cut[0]
	}
	return head, len(line)
}

// closing returns the offset after the bracket that matches the one at open.
func closing(line string, open int) int {
	depth := 0
	for i := open; i < len(line); i++ {
		switch line[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return open
}
