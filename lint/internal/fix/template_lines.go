package fix

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
	"github.com/schedlint/schedlint/lint/internal/trace"
)

// A templateLine is the place of a key or value in a chart's template. A template is not YAML until it is
// rendered, so it is edited line by line.
type templateLine struct{ trace.Source }

func (l templateLine) index() int { return int(l.Pos.Line) - 1 }

// cut splits the line in front of the key or value.
func (l templateLine) cut(lines []string) (before, rest string) {
	runes := []rune(lines[l.index()])
	return string(runes[:l.Pos.Column-1]), string(runes[l.Pos.Column-1:])
}

// edit makes an edit of a function that changes the template's lines. New lines end as this line does.
func (l templateLine) edit(change func(lines []string) []string) edit {
	return edit{at: place{file: l.Pos.File.Name, document: wholeFile}, apply: func(text string) (string, error) {
		old := strings.Split(text, "\n")
		// The last line has no line end, so the one above stands in for it.
		sample := old[max(0, min(l.index(), len(old)-2))]
		lines := change(slices.Clone(old))
		if strings.HasSuffix(sample, "\r") {
			endNewLinesWithCR(lines, old)
		}
		return strings.Join(lines, "\n"), nil
	}}
}

// endNewLinesWithCR leaves the old lines as they are, because a file may mix both kinds of line end.
func endNewLinesWithCR(lines, old []string) {
	wasEnded := map[string]bool{}
	for _, line := range old[:len(old)-1] {
		wasEnded[line] = true
	}
	for i, line := range lines[:len(lines)-1] {
		if !wasEnded[line] && !strings.HasSuffix(line, "\r") {
			lines[i] += "\r"
		}
	}
}

// hasSibling reports whether the map that holds this key also has a key with the given name.
func (l templateLine) hasSibling(name string) bool {
	lines := strings.Split(l.Pos.File.Text, "\n")
	indent := int(l.Pos.Column) - 1
	for _, direction := range []int{-1, 1} {
		for i := l.index() + direction; i >= 0 && i < len(lines); i += direction {
			line := lines[i]
			if isBlank(line) || isAction(line) || startsWith(line, "#") {
				continue
			}
			if indentOf(line) < indent {
				break
			}
			if indentOf(line) == indent && startsWith(line, name+":") {
				return true
			}
		}
	}
	return false
}

// extendList puts items at the head of the list whose key is on this line.
func (l templateLine) extendList(lines []string, items []*yamldoc.Node) []string {
	before, rest := l.cut(lines)
	key, value, _ := strings.Cut(rest, ":")
	if inBrackets, isFlow := strings.CutPrefix(strings.TrimLeft(value, " "), "["); isFlow {
		head := strings.TrimSuffix(yamledit.Flow(listOf(items)), "]")
		if !startsWith(inBrackets, "]") {
			head += ", "
		}
		lines[l.index()] = before + key + ": " + head + inBrackets
		return lines
	}
	// The new items line up with the list's first item, which may follow a few actions or comments.
	const lookAhead = 4
	next := l.index() + 1
	following := lines[next:min(len(lines), next+lookAhead)]
	indent := len(before) + 2
	if first := slices.IndexFunc(following, isItem); first >= 0 {
		indent = indentOf(following[first])
	}
	return slices.Insert(lines, next, itemLines(indent, items)...)
}

// addList writes a new list beside the key that is on this line.
func (l templateLine) addList(lines []string, name string, items []*yamldoc.Node) []string {
	before, rest := l.cut(lines)
	inFlowMap := strings.Trim(before, " -") != ""
	if inFlowMap {
		lines[l.index()] = before + name + ": " + yamledit.Flow(listOf(items)) + ", " + rest
		return lines
	}
	indent := len(before)
	list := append([]string{strings.Repeat(" ", indent) + name + ":"}, itemLines(indent+2, items)...)
	at, isKnown := endOfBlock(lines, l.index(), indent)
	if !isKnown {
		at = startOfComment(lines, l.index())
	}
	return slices.Insert(lines, at, list...)
}

// endOfBlock returns the index of the line after a key's value. The end is not known if an action may
// write more of the value, or if a list follows at the key's own indentation.
func endOfBlock(lines []string, key, indent int) (end int, isKnown bool) {
	for end = key + 1; end < len(lines); end++ {
		line := lines[end]
		if isAction(line) {
			return 0, false
		}
		if isBlank(line) || indentOf(line) <= indent {
			return end, !isItem(line)
		}
	}
	return end, true
}

// startOfComment returns the index of the first of the comment lines above a key, or else the key's own.
func startOfComment(lines []string, key int) int {
	start := key
	for start > 0 && startsWith(lines[start-1], "#") {
		start--
	}
	return start
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func startsWith(line, prefix string) bool { return strings.HasPrefix(strings.TrimSpace(line), prefix) }

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func isAction(line string) bool { return startsWith(line, "{{") }

func isItem(line string) bool { return startsWith(line, "- ") }
