package diagnose

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An input is a text that the target was made from: a file, or the argument of a flag.
type input struct {
	file *yamldoc.File
	// flag indexes the target's flags, and is -1 for a file.
	flag int
}

// textExtensions are those of the files in which a value may be written.
var textExtensions = []string{".yaml", ".yml", ".json", ".tpl", ".gotmpl", ".env", ".properties", ".txt", ""}

func (d *Doctor) inputs() []input {
	var all []input
	for _, path := range d.target.Inputs() {
		if slices.Contains(textExtensions, strings.ToLower(filepath.Ext(path))) && filepath.Base(path) != "values.schema.json" {
			if file, err := d.files.Text(path); err == nil {
				all = append(all, input{file, -1})
			}
		}
	}
	for i, flag := range d.target.Flags {
		all = append(all, input{&yamldoc.File{Name: flag.Name, Text: flag.Text}, i})
	}
	return all
}

// A mark is one occurrence of a word in an input. A trial alters it so that it can be recognised in
// the output: a value gets a suffix, and a key gets a neighbour.
type mark struct {
	input
	start, end int
	isKey      bool
	id         int
}

// firstMarkNumber stands in for a marked number. Helm prints larger ones with an exponent.
const firstMarkNumber = 700_000

var markPattern = regexp.MustCompile(`slmark(\d+)x`)

func markWord(id int) string { return "slmark" + strconv.Itoa(id) + "x" }

// markIn returns the id of the mark that a value holds.
func markIn(value string) (int, bool) {
	if match := markPattern.FindStringSubmatch(value); match != nil {
		id, err := strconv.Atoi(match[1])
		return id, err == nil
	}
	number, err := strconv.Atoi(value)
	return number - firstMarkNumber, err == nil && number >= firstMarkNumber
}

// before is the part of the mark's line in front of it.
func (m mark) before() string {
	text := m.file.Text[max(0, m.start-1000):m.start]
	return text[strings.LastIndexByte(text, '\n')+1:]
}

func (m mark) replacement() string {
	word := m.file.Text[m.start:m.end]
	switch before := m.before(); {
	case m.isKey && strings.Trim(before, " -") == "":
		return markWord(m.id) + ": x\n" + strings.Repeat(" ", len(before)) + word
	case m.isKey:
		return `"` + markWord(m.id) + `": "x", ` + word
	case strings.Trim(word, `"'`) == "":
		return `"` + markWord(m.id) + `"`
	case strings.Trim(word, "0123456789") == "":
		return strconv.Itoa(firstMarkNumber + m.id)
	}
	return word + markWord(m.id)
}

// markedTrial writes the marks into their inputs.
func markedTrial(marks []mark) model.Trial {
	trial := model.Trial{Texts: map[string]string{}, Flags: map[int]string{}}
	byInput := map[input][]mark{}
	for _, m := range marks {
		byInput[m.input] = append(byInput[m.input], m)
	}
	for in, its := range byInput {
		slices.SortStableFunc(its, func(a, b mark) int { return cmp.Compare(a.start, b.start) })
		var text strings.Builder
		done := 0
		for _, m := range its {
			if m.start >= done {
				text.WriteString(in.file.Text[done:m.start] + m.replacement())
				done = m.end
			}
		}
		text.WriteString(in.file.Text[done:])
		if in.flag >= 0 {
			trial.Flags[in.flag] = text.String()
		} else {
			trial.Texts[in.file.Name] = text.String()
		}
	}
	return trial
}

var keyEnd = regexp.MustCompile(`^(["']\s*:|\s*:(\s|$))`)

// occurrences finds a word where it stands whole, as a key or else as a value, outside comment lines.
func occurrences(in input, word string, asKey bool) []mark {
	var found []mark
	text := in.file.Text
	for from := 0; ; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return found
		}
		m := mark{input: in, start: from + i, end: from + i + len(word), isKey: asKey}
		from = m.end
		escapedBreak := strings.HasSuffix(text[:m.start], `\n`)
		if m.start > 0 && isWordByte(text[m.start-1]) && !escapedBreak || m.end < len(text) && isWordByte(text[m.end]) {
			continue
		}
		rest := text[m.end:min(len(text), m.end+8)]
		if keyEnd.MatchString(rest) != asKey || in.flag >= 0 && strings.HasPrefix(rest, "=") || strings.HasPrefix(strings.TrimSpace(m.before()), "#") {
			continue
		}
		if asKey && m.start > 0 && strings.ContainsAny(rest[:1], `"'`) {
			m.start = m.start - 1
			m.end = m.end + 1
		}
		found = append(found, m)
	}
}

func isWordByte(c byte) bool {
	return c >= utf8.RuneSelf || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || strings.IndexByte("_-./$", c) >= 0
}
