package files

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// storedFiles keeps what was read from a store, so that each file is read once.
type storedFiles struct {
	store Store

	mu       sync.Mutex
	contents map[string]func() content
}

func newStoredFiles(store Store) *storedFiles { return &storedFiles{store: &snapshot{Store: store}} }

// content is a file's bytes and the same as text, or the reason why it cannot be read.
type content struct {
	raw    string
	text   func() (*yamldoc.File, error)
	digest func() [sha256.Size]byte
	err    error
}

func newContent(raw string, text func() (*yamldoc.File, error), err error) content {
	digest := sync.OnceValue(func() [sha256.Size]byte { return sha256.Sum256([]byte(raw)) })
	return content{raw: raw, text: text, digest: digest, err: err}
}

// load returns the content of a file as this view sees it.
func (f *FS) load(path string) content {
	switch file, isEdited := f.edits[path]; {
	case !isEdited:
		return f.loadStored(path)
	case file == nil:
		return content{err: f.named(path, fs.ErrNotExist)}
	default:
		return newContent(file.Text, func() (*yamldoc.File, error) { return file, nil }, nil)
	}
}

// loadStored returns the content that a file had in the store when it was first read.
func (f *FS) loadStored(path string) content {
	stored := f.stored
	stored.mu.Lock()
	if stored.contents == nil {
		stored.contents = map[string]func() content{}
	}
	load := stored.contents[path]
	if load == nil {
		load = sync.OnceValue(func() content {
			unedited := *f
			unedited.edits = nil
			unedited.reads = nil
			raw, err := unedited.read(path)
			name := f.Name(path)
			text := sync.OnceValues(func() (*yamldoc.File, error) {
				file, err := decode(name, raw)
				if err == nil {
					file.Rendered = f.IsFetched(path)
				}
				return file, err
			})
			return newContent(raw, text, err)
		})
		stored.contents[path] = load
	}
	stored.mu.Unlock()
	return load()
}

func (f *FS) read(path string) (string, error) {
	var size int64
	if !f.isAllowedPipe(path) {
		info, err := f.Stat(path)
		switch {
		case err != nil:
			return "", err
		case !info.Mode().IsRegular():
			return "", fmt.Errorf("%s %w", f.Name(path), ErrNotRegular)
		case info.Size() > MaxSize:
			return "", fmt.Errorf("%s %w", f.Name(path), ErrTooLarge)
		}
		size = info.Size()
	}
	file, err := f.store().Open(path)
	if err != nil {
		return "", f.named(path, err)
	}
	defer func() { _ = file.Close() }()
	return readAll(f.Name(path), file, size)
}

func readAll(name string, from io.Reader, size int64) (string, error) {
	var all strings.Builder
	all.Grow(int(size))
	buffer := make([]byte, min(size+4096, 1<<16))
	if _, err := io.CopyBuffer(&all, io.LimitReader(from, MaxSize+1), buffer); err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if all.Len() > MaxSize {
		return "", fmt.Errorf("%s %w", name, ErrTooLarge)
	}
	return all.String(), nil
}

// ReadText reads a stream as Text reads a file.
func ReadText(name string, from io.Reader) (*yamldoc.File, error) {
	raw, err := readAll(name, from, 0)
	if err != nil {
		return nil, err
	}
	return decode(name, raw)
}

func decode(name, raw string) (*yamldoc.File, error) {
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &yamldoc.File{Name: name, Text: text}, nil
}
