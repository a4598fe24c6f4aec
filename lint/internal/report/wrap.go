package report

import (
	"regexp"
	"slices"
	"strings"
)

// unbreakable matches text that must stay on one line: a word, together with any quoted text, flow YAML or
// `command` that it contains. A taint has no space, so it is one word.
var unbreakable = regexp.MustCompile("(?:`[^`]*`|" + `"[^"]*"|\{[^{}]*\}|[^ ])+`)

// hardSpace temporarily replaces a space at which a line must not break. Printable text never contains it.
const hardSpace = "\x00"

// wrap breaks printable text into lines. The first has at most firstWidth cells, and the others at most width.
// It never splits a word or one of the paths, even if that makes a line too long.
func wrap(text string, firstWidth, width int, paths []string) []string {
	if DisplayWidth(text) <= firstWidth {
		return []string{text}
	}
	marked := text
	for _, path := range paths {
		path = Printable(path)
		marked = strings.ReplaceAll(marked, path, strings.ReplaceAll(path, " ", hardSpace))
	}
	var lines []string
	start := 0
	end := 0
	limit := firstWidth
	for _, word := range unbreakable.FindAllStringIndex(marked, -1) {
		if end > start && DisplayWidth(text[start:word[1]]) > limit {
			lines = append(lines, text[start:end])
			start = word[0]
			limit = width
		}
		end = word[1]
	}
	return append(lines, text[start:end])
}

const ellipsis = "..."

// keepStart cuts printable text at the end, to fit in width cells.
func keepStart(text string, width int) string {
	if DisplayWidth(text) <= width {
		return text
	}
	return string(leadingRunes([]rune(text), width-len(ellipsis))) + ellipsis
}

// keepEnd cuts printable text at the start, to fit in width cells.
func keepEnd(text string, width int) string {
	if DisplayWidth(text) <= width {
		return text
	}
	runes := []rune(text)
	slices.Reverse(runes)
	runes = leadingRunes(runes, width-len(ellipsis))
	slices.Reverse(runes)
	return ellipsis + string(runes)
}

// leadingRunes returns as many of the first runes as fit in width cells.
func leadingRunes(runes []rune, width int) []rune {
	for i, r := range runes {
		width -= runeWidth(r)
		if width < 0 {
			return runes[:i]
		}
	}
	return runes
}
