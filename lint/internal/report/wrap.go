package report

import (
	"regexp"
	"slices"
	"strings"
)

// unbreakable matches a run of text to keep on one line: a word, with any quoted text, flow YAML or
// `command` in it. Taints and most paths have no space.
var unbreakable = regexp.MustCompile("(?:`[^`]*`|" + `"[^"]*"|\{[^{}]*\}|[^ ])+`)

// hardSpace stands for a space that is no place to break. Printable text cannot hold it.
const hardSpace = "\x00"

// wrap breaks printable text into lines, the first of at most firstRoom cells and the others of at most
// room. A word that is wider overflows, and so does each of the paths, even if it holds a space.
func wrap(text string, firstRoom, room int, paths []string) []string {
	if DisplayWidth(text) <= firstRoom {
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
	left := firstRoom
	for _, word := range unbreakable.FindAllStringIndex(marked, -1) {
		if end > start && DisplayWidth(text[start:word[1]]) > left {
			lines = append(lines, text[start:end])
			start = word[0]
			left = room
		}
		end = word[1]
	}
	return append(lines, text[start:end])
}

const ellipsis = "..."

// keepStart cuts printable text at the end, to fit in room cells.
func keepStart(text string, room int) string {
	if DisplayWidth(text) <= room {
		return text
	}
	return string(fitting([]rune(text), room-len(ellipsis))) + ellipsis
}

// keepEnd cuts printable text at the start, to fit in room cells.
func keepEnd(text string, room int) string {
	if DisplayWidth(text) <= room {
		return text
	}
	runes := []rune(text)
	slices.Reverse(runes)
	runes = fitting(runes, room-len(ellipsis))
	slices.Reverse(runes)
	return ellipsis + string(runes)
}

func fitting(runes []rune, room int) []rune {
	for i, r := range runes {
		room -= runeWidth(r)
		if room < 0 {
			return runes[:i]
		}
	}
	return runes
}
