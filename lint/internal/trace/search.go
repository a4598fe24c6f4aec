package trace

import (
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// An input is a text that the target was made from: a file, or the argument of a flag.
type input struct {
	file *yamldoc.File
	// flag is an index into the target's flags, or -1 for a file.
	flag int
}

func (in input) isFlag() bool { return in.flag >= 0 }

func inputsOf(runner *trial.Runner) []input {
	var inputs []input
	for _, path := range trial.OwnInputs(runner.Target) {
		if !trial.IsTextFile(path) || filepath.Base(path) == "values.schema.json" {
			continue
		}
		if file, err := runner.Files.Text(path); err == nil {
			inputs = append(inputs, input{file: file, flag: -1})
		}
	}
	for i, flag := range runner.Target.Flags {
		inputs = append(inputs, input{file: &yamldoc.File{Name: flag.Name, Text: flag.Text}, flag: i})
	}
	return inputs
}

func findWords(inputs []input, words []string, role role) []mark {
	var found []mark
	for _, in := range inputs {
		for _, word := range words {
			found = append(found, findWord(in, word, role)...)
		}
	}
	return found
}

// findWord finds the places where a word stands whole in the given role, outside comment lines.
func findWord(in input, word string, role role) []mark {
	var found []mark
	text := in.file.Text
	for from := 0; ; {
		offset := strings.Index(text[from:], word)
		if offset < 0 {
			return found
		}
		m := mark{input: in, start: from + offset, end: from + offset + len(word), role: role}
		from = m.end
		if !m.isWholeWord() || !m.hasItsRole() || m.isInCommentLine() {
			continue
		}
		isQuotedKey := role == asKey && m.start > 0 && strings.ContainsAny(text[m.end:m.end+1], quotes)
		if isQuotedKey {
			m.start--
			m.end++
		}
		found = append(found, m)
	}
}

func (m mark) isWholeWord() bool {
	before := m.file.Text[:m.start]
	after := m.file.Text[m.end:]
	// In YAML that is quoted as one string, a word may follow the n of an escaped line break.
	startsWord := before == "" || !isWordByte(before[len(before)-1]) || strings.HasSuffix(before, `\n`)
	endsWord := after == "" || !isWordByte(after[0])
	return startsWord && endsWord
}

func isWordByte(c byte) bool {
	if c >= utf8.RuneSelf {
		return true
	}
	return unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) || strings.IndexByte("_-./$", c) >= 0
}

// keyEnd matches what follows a key in YAML or JSON.
var keyEnd = regexp.MustCompile(`^(["']\s*:|\s*:(\s|$))`)

// hasItsRole reports whether the text after the word fits the role that the word was searched for.
func (m mark) hasItsRole() bool {
	const lookAhead = 8
	after := m.file.Text[m.end:min(len(m.file.Text), m.end+lookAhead)]
	if m.isFlag() && strings.HasPrefix(after, "=") {
		return false // The keys of a flag are never marked.
	}
	return keyEnd.MatchString(after) == (m.role == asKey)
}

func (m mark) isInCommentLine() bool {
	return strings.HasPrefix(strings.TrimSpace(m.lineBefore()), "#")
}
