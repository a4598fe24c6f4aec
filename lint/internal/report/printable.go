package report

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Printable makes text from the input safe for one line of a terminal or a CI log. Whatever could end
// the line, move the cursor, reorder the text or start a log command is written as a Go escape. Text
// that is already printable is returned as it is.
func Printable(text string) string {
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		isInvalidByte := r == utf8.RuneError && size == 1
		if isHidden(r) || isInvalidByte {
			quoted := strconv.QuoteToASCII(text[:size])
			safe.WriteString(quoted[1 : len(quoted)-1])
		} else {
			safe.WriteString(text[:size])
		}
		text = text[size:]
	}
	return escapeLogCommands(safe.String())
}

// isHidden reports whether a character acts on the text around it instead of being seen. The zero-width
// joiner and non-joiner do not count, because some languages need them for correct spelling.
func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !unicode.Is(unicode.Join_Control, r)
}

// logCommand matches what GitHub Actions, Azure Pipelines and TeamCity obey anywhere in a line.
var logCommand = regexp.MustCompile(`(##[a-z]*)\[`)

// escapeLogCommands keeps a CI runner from reading a line as a command. Besides logCommand, GitHub's runner
// obeys "::" at the start of a line, even after white space.
func escapeLogCommands(line string) string {
	if strings.Contains(line, "##") {
		line = logCommand.ReplaceAllString(line, `$1\x5b`)
	}
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, ":", `\x3a`, 1)
	}
	return line
}

// DisplayWidth is the number of terminal cells that printable text takes.
func DisplayWidth(text string) int {
	cells := 0
	for _, r := range text {
		cells += runeWidth(r)
	}
	return cells
}

// trailingJamo are the vowels and final consonants of decomposed Hangul, as in a file name on macOS.
// They join the syllable before them.
var trailingJamo = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x1160, Hi: 0x11FF, Stride: 1}, {Lo: 0xD7B0, Hi: 0xD7FF, Stride: 1},
}}

func runeWidth(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, trailingJamo) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
