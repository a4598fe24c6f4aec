package yamldoc

import "strings"

// A Document is one document of a file, not yet parsed, so that one of no interest need never be.
type Document struct {
	File *File
	// Offset is where Text starts in the file, in bytes.
	Offset int
	Text   string
	// LinesAbove counts the file's lines above the text. Indent is that of a document which is embedded in a string.
	LinesAbove, Indent int32
	// FirstColumn counts the characters before a JSON value that starts in the middle of a line.
	FirstColumn int32
	IsJSON      bool
	// Packed is the tree of Text, as Pack writes it, or "".
	Packed string
}

// A byteOrderMark can start any line, since files saved on Windows are sometimes joined into one.
const byteOrderMark = "\ufeff"

// Split cuts a file into its documents and leaves out those that hold only comments.
func Split(file *File) []Document {
	if documents, ok := splitJSON(file); ok {
		return documents
	}
	var documents []Document
	text := file.Text
	current := Document{File: file}
	hasContent := false
	finish := func(end int, line int32) {
		if hasContent {
			current.Text = text[current.Offset:end]
			documents = append(documents, current)
		}
		current = Document{File: file, Offset: end, LinesAbove: line}
		hasContent = false
	}
	loneCR := strings.Count(text, "\r") != strings.Count(text, "\r\n")
	start := 0
	for number := int32(0); start < len(text); number++ {
		end := lineEnd(text, start, loneCR)
		switch line := strings.TrimPrefix(text[start:end], byteOrderMark); {
		case isMarker(line, "---"):
			finish(start, number)
			hasContent = isContent(line[3:])
		case isMarker(line, "..."):
			finish(start, number)
			finish(end, number+1)
		case !hasContent:
			hasContent = isContent(line) && !strings.HasPrefix(line, "%YAML") && !strings.HasPrefix(line, "%TAG")
		}
		start = end
	}
	finish(len(text), 0)
	return documents
}

func lineEnd(text string, start int, loneCR bool) int {
	var length int
	if loneCR {
		length = strings.IndexAny(text[start:], "\r\n")
	} else {
		length = strings.IndexByte(text[start:], '\n')
	}
	switch {
	case length < 0:
		return len(text)
	case loneCR && strings.HasPrefix(text[start+length:], "\r\n"):
		return start + length + 2
	}
	return start + length + 1
}

func isMarker(line, marker string) bool {
	return strings.HasPrefix(line, marker) && (len(line) == 3 || strings.IndexByte(" \t\r\n", line[3]) >= 0)
}

func isContent(line string) bool {
	line = strings.TrimLeft(line, " \t\r\n")
	return line != "" && line[0] != '#'
}

// Pos is the position of the document's first line.
func (d Document) Pos() Pos { return Pos{File: d.File, Line: d.LinesAbove + 1, Column: 1} }

// Peek returns the plain value of a top-level key without parsing the document. It reports false
// unless exactly one line starts with that key.
func (d Document) Peek(key string) (string, bool) {
	prefix := "\n" + key + ":"
	start := 0
	count := 0
	if strings.HasPrefix(d.Text, prefix[1:]) {
		start = len(prefix) - 1
		count = 1
	}
	for from := 0; ; {
		i := strings.Index(d.Text[from:], prefix)
		if i < 0 {
			break
		}
		from += i + len(prefix)
		start = from
		count++
	}
	if count != 1 {
		return "", false
	}
	value, _, _ := strings.Cut(d.Text[start:], "\n")
	value, _, _ = strings.Cut(value, " #")
	return strings.Trim(value, " \t\r\"'"), true
}

// IsCRD reports, without parsing, whether the document is a CustomResourceDefinition.
func (d Document) IsCRD() bool {
	if kind, _ := d.Peek("kind"); kind != "CustomResourceDefinition" {
		return false
	}
	version, _ := d.Peek("apiVersion")
	return strings.HasPrefix(version, "apiextensions.k8s.io/")
}
