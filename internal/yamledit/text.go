package yamledit

import "strings"

const (
	blanks = " \t"
	spaces = " \t\r\n"
)

func newlineOf(texts ...string) string {
	for _, text := range texts {
		if i := strings.IndexAny(text, "\r\n"); i >= 0 {
			return text[i:nextLine(text, i)]
		}
	}
	return "\n"
}

func lineStart(text string, at int) int { return strings.LastIndexAny(text[:at], "\r\n") + 1 }

// lineEnd is where the line break starts.
func lineEnd(text string, at int) int { return skipUntil(text, at, "\r\n") }

func nextLine(text string, at int) int {
	at = lineEnd(text, at)
	if strings.HasPrefix(text[at:], "\r\n") {
		return at + 2
	}
	return min(at+1, len(text))
}

func column(text string, at int) int { return at - lineStart(text, at) }

// indentation is the white space that starts the line.
func indentation(text string, at int) string {
	start := lineStart(text, at)
	return text[start:skip(text, start, blanks)]
}

func startsLine(text string, at int) bool { return len(indentation(text, at)) == column(text, at) }

func spansLines(text string, from, to int) bool { return lineEnd(text, from) < to }

func hasAt(text string, at int, chars string) bool {
	return at < len(text) && strings.IndexByte(chars, text[at]) >= 0
}

func skip(text string, at int, chars string) int {
	return len(text) - len(strings.TrimLeft(text[at:], chars))
}

func skipBack(text string, at int, chars string) int { return len(strings.TrimRight(text[:at], chars)) }

func skipUntil(text string, at int, chars string) int {
	if i := strings.IndexAny(text[at:], chars); i >= 0 {
		return at + i
	}
	return len(text)
}

// nextToken skips white space and comments.
func nextToken(text string, at int) int {
	for at = skip(text, at, spaces); hasAt(text, at, "#"); {
		at = skip(text, lineEnd(text, at), spaces)
	}
	return at
}

func pad(width int) string { return strings.Repeat(" ", max(width, 0)) }
