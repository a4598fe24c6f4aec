package fix

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// parsedFiles splits and parses each file once, however many findings lie in it.
type parsedFiles struct {
	files  *files.FS
	byName map[string]*parsedFile
	// items remembers the results of itemsOf.
	items map[yamldoc.Pos][]yamldoc.Document
}

type parsedFile struct {
	// file is nil if it cannot be read.
	file      *yamldoc.File
	documents []yamldoc.Document
	// roots leaves out CRDs and what does not parse.
	roots       func() []place
	encodingErr func() error
}

func newParsedFiles(fs *files.FS) *parsedFiles {
	return &parsedFiles{files: fs, byName: map[string]*parsedFile{}, items: map[yamldoc.Pos][]yamldoc.Document{}}
}

func (p *parsedFiles) get(name string) *parsedFile {
	if parsed := p.byName[name]; parsed != nil {
		return parsed
	}
	parsed := &parsedFile{}
	if file, err := p.files.Text(name); err == nil {
		parsed.file = file
		parsed.documents = yamldoc.Split(file)
	}
	parsed.roots = sync.OnceValue(parsed.parse)
	parsed.encodingErr = sync.OnceValue(func() error {
		_, err := p.files.Encode(name, "")
		return err
	})
	p.byName[name] = parsed
	return parsed
}

func (f *parsedFile) parse() []place {
	var roots []place
	for i, document := range f.documents {
		if document.IsCRD() {
			continue
		}
		if root, err := document.Parse(); err == nil && root != nil {
			roots = append(roots, documentRoot(f.file.Name, i, root))
		}
	}
	return roots
}

// roots lists the roots of a file's documents.
func (p *parsedFiles) roots(name string) []place { return p.get(name).roots() }

// rootAt returns the root of the document that holds a position.
func (p *parsedFiles) rootAt(pos yamldoc.Pos) (place, bool) {
	if pos.File == nil || pos.File.Rendered {
		return place{}, false
	}
	roots := p.roots(pos.File.Name)
	next, _ := slices.BinarySearchFunc(roots, pos.Line+1, func(root place, line int32) int {
		return cmp.Compare(root.node.Line, line)
	})
	if next == 0 || !roots[next-1].holds(pos) {
		return place{}, false
	}
	return roots[next-1], true
}

// document returns one document of a file. A file that has none counts as one.
func (p *parsedFiles) document(name string, index int) (yamldoc.Document, bool) {
	switch parsed := p.get(name); {
	case parsed.file == nil:
		return yamldoc.Document{}, false
	case index == wholeFile, len(parsed.documents) == 0:
		return yamldoc.Document{Text: parsed.file.Text}, true
	case index < len(parsed.documents):
		return parsed.documents[index], true
	}
	return yamldoc.Document{}, false
}

// indexOf returns the index of a document in its file.
func (p *parsedFiles) indexOf(document yamldoc.Document) (int, bool) {
	byOffset := func(a, b yamldoc.Document) int { return cmp.Compare(a.Offset, b.Offset) }
	return slices.BinarySearchFunc(p.get(document.File.Name).documents, document, byOffset)
}

var (
	// itemStart matches the line on which an item of a block list starts with a key.
	itemStart = regexp.MustCompile(`^ *- +\w`)
	anchor    = regexp.MustCompile(`[:\-,\[]\s+&[\w-]+\s`)
)

// itemsOf cuts a document of the kind List into its items, each of which reads as a list of one. An edit then parses
// only its own item. It returns nil if the items are not in block style, or may refer to each other.
func (p *parsedFiles) itemsOf(document yamldoc.Document) []yamldoc.Document {
	items, known := p.items[document.Pos()]
	if !known {
		items = splitItems(document)
		p.items[document.Pos()] = items
	}
	return items
}

func splitItems(document yamldoc.Document) []yamldoc.Document {
	root, err := document.Parse()
	if err != nil || anchor.MatchString(document.Text) {
		return nil
	}
	lines := slices.Collect(strings.Lines(document.Text))
	offsets := []int{0}
	for _, line := range lines {
		offsets = append(offsets, offsets[len(offsets)-1]+len(line))
	}
	firstLine := document.Pos().Line
	key, list := root.Entry("items")
	end := len(lines)
	for other := range root.Entries() {
		if other.Line > key.Line {
			end = min(end, int(other.Line-firstLine))
		}
	}
	items := make([]yamldoc.Document, len(list.Items()))
	for i, item := range slices.Backward(list.Items()) {
		start := int(item.Line - firstLine)
		if start >= end || !itemStart.MatchString(lines[start]) {
			return nil
		}
		text := document.Text[offsets[start]:offsets[end]]
		items[i] = yamldoc.Document{Offset: document.Offset + offsets[start], Text: text}
		end = start
	}
	return items
}

// checkEncoding returns an error if the file cannot be written back as it was saved,
// or is a link that leaves the repository.
func (p *parsedFiles) checkEncoding(name string) error { return p.get(name).encodingErr() }
