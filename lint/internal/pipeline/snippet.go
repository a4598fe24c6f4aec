package pipeline

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/trace"
)

// showSource returns a source's location and, if its line is known, the part of that line that may be shown.
// The whole line may not: in flow style it can hold anything beside the value, even a password.
func showSource(source trace.Source) (report.Location, *report.Snippet) {
	pos := source.Pos
	location := report.Location{File: pos.File.Name, Flag: source.Flag}
	if pos.Line == 0 || pos.File.Rendered {
		return location, nil
	}
	location.Line = int(pos.Line)
	location.Column = max(1, int(pos.Column))
	line := pos.File.Line(location.Line)
	start := offsetOfColumn(line, location.Column)
	end := start + valueLength(line[start:], source.Text)
	location.EndColumn = location.Column + max(1, utf8.RuneCountInString(line[start:end]))

	from, to := widenToSeparators(line, widenToSchedulingField(line, span{start, end}))
	snippet := &report.Snippet{Before: line[from:start], Value: line[start:end], After: line[end:to]}
	if from > 0 {
		snippet.Before = "... " + strings.TrimLeft(snippet.Before, " ")
	}
	if rest := strings.Trim(line[to:], ", \t"); rest != "" && rest[0] != '#' {
		snippet.After += " ..."
	}
	return location, snippet
}

func offsetOfColumn(line string, column int) int {
	for offset := range line {
		column--
		if column == 0 {
			return offset
		}
	}
	return len(line)
}

// valueLength returns the number of bytes that a value takes at the start of rest, with its quotes.
func valueLength(rest, value string) int {
	for _, written := range []string{value, `"` + value + `"`, "'" + value + "'"} {
		if written != "" && strings.HasPrefix(rest, written) {
			return len(written)
		}
	}
	if end := strings.IndexAny(rest, ",]} \t"); end >= 0 {
		return end
	}
	return len(rest)
}

// A span is a range of bytes in a line.
type span struct{ start, end int }

var (
	// schedulingField matches the key of a scheduling field, up to the bracket that opens its value.
	schedulingField = regexp.MustCompile(`["']?\b(nodeSelector|tolerations|affinity|matchExpressions|matchFields|` +
		`topologySpreadConstraints|resources|requests|limits|ports)["']?:\s*[\[{]$`)
	// schedulingItem matches the start of a toleration, a requirement or a constraint in flow style.
	schedulingItem = regexp.MustCompile(`^\{\s*["']?(key|operator|effect|maxSkew|topologyKey|weight)["']?:`)
	// separator matches a comma, an escaped line break or the start of a comment.
	separator = regexp.MustCompile(`,|\\n|\s#`)
)

// widenToSchedulingField extends a value to the outermost scheduling field in flow style that holds it.
func widenToSchedulingField(line string, value span) span {
	const maxKeyLength = 60
	shown := value
	// depth counts the brackets that close to the left of the value. Their opening brackets do not hold it.
	depth := 0
	for i := value.start - 1; i >= 0; i-- {
		opens := line[i] == '[' || line[i] == '{'
		switch {
		case line[i] == ']' || line[i] == '}':
			depth++
		case opens && depth > 0:
			depth--
		case opens:
			key := schedulingField.FindString(line[max(0, i-maxKeyLength) : i+1])
			if key != "" {
				shown = span{i + 1 - len(key), max(shown.end, afterClosingBracket(line, i))}
			} else if schedulingItem.MatchString(line[i:]) {
				shown = span{i, max(shown.end, afterClosingBracket(line, i))}
			}
		}
	}
	return shown
}

// widenToSeparators extends a span to the nearest separator on each side, or else to the ends of the line.
// It adds nothing in front if neither is near.
func widenToSeparators(line string, shown span) (from, to int) {
	const lookBack = 200
	from = max(0, shown.start-lookBack)
	if found := separator.FindAllStringIndex(line[from:shown.start], -1); len(found) > 0 {
		from += found[len(found)-1][1]
	} else if from > 0 {
		from = shown.start
	}
	if found := separator.FindStringIndex(line[shown.end:]); found != nil {
		return from, shown.end + found[0]
	}
	return from, len(line)
}

// afterClosingBracket returns the offset after the bracket that matches the one at open. If the line has
// none, it returns open.
func afterClosingBracket(line string, open int) int {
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
