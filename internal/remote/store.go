package remote

import (
	"encoding/json"
	"path/filepath"
	"regexp"
)

// A Store is the folder of the cache that holds what was fetched. Its absolute path is the value; "" is no store.
//
//	refs/KEY.json   a Record for each Ref
//	content/NAME    a file, or the files of a commit; it never changes once it is there
//	tmp/            downloads under way
//
// A record is written last and in one step, so a source is either whole or absent.
type Store string

// StoreIn returns the store of a cache folder, or none if the folder is "".
func StoreIn(cacheDir string) Store {
	if cacheDir == "" {
		return ""
	}
	return Store(filepath.Join(cacheDir, "sources"))
}

// A Record says what a Ref led to when it was last fetched.
type Record struct {
	// Source describes the Ref, for a person who looks into the cache.
	Source string `json:"source"`
	// Kind is the Ref's, except that FileOrGit has become one of the two.
	Kind Kind `json:"kind"`
	// Resolved is the version or the commit that was taken.
	Resolved string `json:"resolved,omitempty"`
	// Pinned says that the Ref will always lead to this content, unlike a range or a branch.
	Pinned bool `json:"pinned"`
	// Content is the name of the copy in ContentDir. Messages show it, so it starts with the source's own name.
	Content string `json:"content"`
	// SHA256 is that of a file's bytes. A git commit has none.
	SHA256 string `json:"sha256,omitempty"`
}

// A Reader reads the disk. A lint passes its own view, which then knows what a render depends on.
type Reader interface {
	Bytes(path string) ([]byte, error)
	Exists(path string) bool
}

// RecordDir is the folder of all records.
func (s Store) RecordDir() string { return filepath.Join(string(s), "refs") }

// ContentDir is the folder of all copies.
func (s Store) ContentDir() string { return filepath.Join(string(s), "content") }

// TempDir is the folder of downloads under way.
func (s Store) TempDir() string { return filepath.Join(string(s), "tmp") }

// RecordPath is where a Ref's record lies, or would lie.
func (s Store) RecordPath(ref Ref) string { return filepath.Join(s.RecordDir(), ref.Key()+".json") }

// ContentPath is where the copy of that name lies.
func (s Store) ContentPath(name string) string { return filepath.Join(s.ContentDir(), name) }

// Lookup returns the record of a source that was fetched. A damaged entry counts as absent.
func (s Store) Lookup(disk Reader, ref Ref) (Record, bool) {
	if s == "" || !ref.CanFetch() {
		return Record{}, false
	}
	return s.ReadRecord(disk, s.RecordPath(ref))
}

var contentName = regexp.MustCompile(`^\w[\w.+-]*$`)

// ReadRecord reads the record at a path, and reports whether it leads to a copy.
func (s Store) ReadRecord(disk Reader, path string) (Record, bool) {
	var record Record
	data, err := disk.Bytes(path)
	if err != nil || json.Unmarshal(data, &record) != nil {
		return Record{}, false
	}
	return record, contentName.MatchString(record.Content) && disk.Exists(s.ContentPath(record.Content))
}
