package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// writing is held while a temporary file exists.
var writing sync.Mutex

// StopWriting waits for a write that is under way and blocks all later ones, so that the process can
// exit without leaving a temporary file.
func StopWriting() { writing.Lock() }

// WriteAtomically replaces a file in one step and keeps its permissions. A link is followed, and a
// device or pipe is written in place.
func WriteAtomically(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode()
		if !mode.IsRegular() || IsDescriptor(path) || path == "/dev/stdout" {
			return os.WriteFile(path, data, mode.Perm())
		}
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
	}
	writing.Lock()
	defer writing.Unlock()
	temporary, err := os.CreateTemp(filepath.Dir(path), ".schedlint-*")
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, errors.Unwrap(err))
	}
	_, err = temporary.Write(data)
	err = errors.Join(err, temporary.Chmod(mode.Perm()), temporary.Sync(), temporary.Close())
	if err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, errors.Join(err, os.Remove(temporary.Name())))
	}
	return nil
}

// Encode gives new text for a file in the file's own encoding. It refuses a file that lies outside
// its repository, and one whose other bytes would not come back as they are.
func (f *FS) Encode(path, text string) ([]byte, error) {
	resolved, err := f.Resolve(path)
	if err != nil {
		return nil, err
	}
	if root, err := filepath.EvalSymlinks(f.RootOf(path)); err != nil || !Within(root, resolved) {
		return nil, fmt.Errorf("%s lies outside the repository", f.Name(path))
	}
	c := f.loadStored(f.Abs(path))
	if c.err != nil {
		return nil, c.err
	}
	old, err := c.text()
	if err != nil {
		return nil, err
	}
	for _, candidate := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if again, err := candidate.NewEncoder().String(old.Text); err == nil && again == c.raw {
			return candidate.NewEncoder().Bytes([]byte(text))
		}
	}
	return nil, fmt.Errorf("%s is neither UTF-8 nor UTF-16, so rewriting it would lose characters", f.Name(path))
}

// IsReadOnly reports whether a file's mode forbids its owner to write it. Replacing the file would succeed regardless.
func (f *FS) IsReadOnly(path string) bool {
	info, err := f.Stat(path)
	return err == nil && info.Mode().Perm()&0o200 == 0
}

// HasRead reports whether this view, or one that shares its files, has read the file at a path, under any name.
func (f *FS) HasRead(path string) bool {
	info, err := os.Stat(f.Abs(path))
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	f.stored.mu.Lock()
	defer f.stored.mu.Unlock()
	for read := range f.stored.contents {
		if other, err := os.Stat(read); err == nil && os.SameFile(info, other) {
			return true
		}
	}
	return false
}

// Rewrite replaces a file's text, unless the file is read-only or has changed since it was read.
func (f *FS) Rewrite(path, text string) error {
	data, err := f.Encode(path, text)
	if err != nil {
		return err
	}
	path = f.Abs(path)
	if f.Over(Disk).IsReadOnly(path) {
		return fmt.Errorf("%s is read-only", f.Name(path))
	}
	if now, err := f.Over(Disk).read(path); err != nil || now != f.loadStored(path).raw {
		return fmt.Errorf("%s changed while it was being checked", f.Name(path))
	}
	return WriteAtomically(path, data)
}
