package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
)

// writeJSON writes a document whose strings decode to exactly what they were, and which is all the same
// safe to print in a terminal or a CI log.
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

// escapeJSON escapes what the encoder lets through. None of it can stand outside a string.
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
