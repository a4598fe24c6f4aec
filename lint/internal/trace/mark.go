package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// A role says whether a word stands in an input as a key or as a value.
type role uint8

const (
	asValue role = iota
	asKey
)

const quotes = `"'`

// A mark is one occurrence of a word in an input. A trial changes it so that it can be recognised in the
// output: a value gets a marker as its suffix, and a key gets a marker as a second key beside it.
type mark struct {
	input
	// start and end are byte offsets in the input's text.
	start, end int
	role       role
	id         int
}

func (m mark) word() string { return m.file.Text[m.start:m.end] }

// lineBefore returns the part of the mark's line in front of it. It looks back only a short way, because
// a minified file is one long line.
func (m mark) lineBefore() string {
	const maxLength = 1000
	text := m.file.Text[max(0, m.start-maxLength):m.start]
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// follows reports whether a key stands earlier on the mark's line.
func (m mark) follows(key string) bool { return strings.Contains(m.lineBefore(), key) }

// replacement returns the text that stands for the word in a trial.
func (m mark) replacement() string {
	marker := trial.Marker(m.id)
	word := m.word()
	before := m.lineBefore()
	startsLine := strings.Trim(before, " -") == ""
	switch {
	case m.role == asKey && startsLine:
		return marker + ": x\n" + strings.Repeat(" ", len(before)) + word
	case m.role == asKey:
		return `"` + marker + `": "x", ` + word
	case strings.Trim(word, quotes) == "":
		return `"` + marker + `"`
	case strings.Trim(word, "0123456789") == "":
		return trial.NumericMarker(m.id)
	}
	return word + marker
}

// withMarks returns the trial in which the marks are written into their inputs.
func withMarks(marks []mark) model.Trial {
	byInput := map[input][]mark{}
	for _, m := range marks {
		byInput[m.input] = append(byInput[m.input], m)
	}
	changes := model.Trial{Texts: map[string]string{}, Flags: map[int]string{}}
	for in, itsMarks := range byInput {
		text := replaceMarks(in.file.Text, itsMarks)
		if in.isFlag() {
			changes.Flags[in.flag] = text
		} else {
			changes.Texts[in.file.Name] = text
		}
	}
	return changes
}

// replaceMarks skips a mark that overlaps an earlier one.
func replaceMarks(text string, marks []mark) string {
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.start, b.start) })
	var marked strings.Builder
	copied := 0
	for _, m := range marks {
		if m.start >= copied {
			marked.WriteString(text[copied:m.start] + m.replacement())
			copied = m.end
		}
	}
	marked.WriteString(text[copied:])
	return marked.String()
}
