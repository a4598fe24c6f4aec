package yamldoc

import (
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// noBreakSpace comes with text that is pasted from a web page or a chat, and is no space to YAML.
const noBreakSpace = "\u00a0"

var libraryPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// syntaxError points at the first line up to which the text already fails in the same way. The library's
// own message names the start of the enclosing block, or no line at all.
func (d Document) syntaxError(cause error) error {
	pos := d.Pos()
	message := libraryPrefix.ReplaceAllString(cause.Error(), "")
	if strings.Contains(message, "exceeded max depth") {
		return tooDeep(pos)
	}
	if strings.HasPrefix(message, "unknown anchor") { // The library quotes the value, which may be a password.
		message = "an alias names no anchor; a value that starts with * needs quotes"
	}
	var ends []int
	for end := 0; end < len(d.Text); {
		end = lineEnd(d.Text, end, true)
		ends = append(ends, end)
	}
	line := sort.Search(len(ends)-1, func(i int) bool {
		err := yaml.Unmarshal([]byte(d.Text[:ends[i]]), new(yaml.Node))
		return err != nil && err.Error() == cause.Error()
	})
	pos.Line += int32(line)
	pos.Column = 0
	start := 0
	if line > 0 {
		start = ends[line-1]
	}
	return pos.Errorf("invalid YAML: %s%s", message, invisibleCause(d.Text[:ends[line]], start))
}

// invisibleCause names what a reader would not see in a text whose faulty last line begins at start.
func invisibleCause(text string, start int) string {
	switch line := strings.TrimLeft(text[start:], " "); {
	case strings.HasPrefix(line, "\t"):
		return " (YAML is indented with spaces, not tabs)"
	case strings.HasPrefix(line, "```"):
		return " (this is a Markdown fence)"
	case strings.HasPrefix(line, noBreakSpace) || strings.Contains(text, ":"+noBreakSpace):
		return " (a no-break space, U+00A0, stands where YAML needs a space)"
	}
	return ""
}
