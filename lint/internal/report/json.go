package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
)

// writeJSON writes JSON that is safe to print in a terminal or a CI log. It uses only JSON's own escapes, so
// every string decodes to exactly what it was.
func writeJSON(w io.Writer, document any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := io.WriteString(w, escapeJSON(text.String()))
	return err
}

// escapeJSON escapes the hidden characters and log commands that the encoder leaves as they are. They can only
// occur inside strings, so the text needs no parsing.
func escapeJSON(text string) string {
	var safe strings.Builder
	safe.Grow(len(text))
	for _, r := range text {
		if r == '\n' || !isHidden(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return logCommand.ReplaceAllString(safe.String(), `$1\u005b`)
}
