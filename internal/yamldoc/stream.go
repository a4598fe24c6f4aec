package yamldoc

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Stream parses documents as Parse does. Where they follow each other in a file it keeps the library's
// parser, which costs a seventh of a small document to set up.
type Stream struct {
	decoder *yaml.Decoder
	// first is where the decoder started, and next the offset of the document that it will give next.
	first Document
	next  int
}

// Parse reads a document.
func (s *Stream) Parse(d Document) (*Node, error) {
	if d.json || d.columns > 0 || strings.Contains(d.Text, byteOrderMark) || hasOtherBreaks(d.Text) {
		return d.Parse()
	}
	if s.decoder == nil || d.File != s.first.File || d.Offset != s.next {
		s.decoder = yaml.NewDecoder(strings.NewReader(d.File.Text[d.Offset:]))
		s.first = d
	}
	s.next = d.Offset + len(d.Text)
	var root yaml.Node
	if s.decoder.Decode(&root) == nil && len(root.Content) > 0 {
		if n, err := (&builder{document: s.first}).build(root.Content[0], 0); err == nil {
			return n, nil
		}
	}
	// The fault may be the next document's, into which the parser looks ahead.
	s.decoder = nil
	return d.Parse()
}

// hasOtherBreaks looks for what the library takes for a line end or a directive, and Split does not.
func hasOtherBreaks(text string) bool {
	return strings.Contains(text, "\u0085") || strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029") || strings.Contains(text, "\n%")
}
