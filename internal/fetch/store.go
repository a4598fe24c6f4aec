package fetch

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/schedlint/schedlint/internal/remote"
)

// A store writes what a remote.Store reads. All is made in the folder for downloads and then renamed into place,
// so that a run which is killed, or which shares the cache with others, leaves no part of an entry.
type store struct{ remote.Store }

func openStore(dir remote.Store) (store, error) {
	if dir == "" {
		return store{}, errors.New("there is no cache folder to download into; set SCHEDLINT_CACHE")
	}
	for _, folder := range []string{dir.RecordDir(), dir.ContentDir(), dir.TempDir()} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return store{}, fmt.Errorf("the cache cannot be written; set SCHEDLINT_CACHE to another folder: %w", err)
		}
	}
	return store{dir}, nil
}

// disk is the remote.Reader of the real disk.
type disk struct{}

func (disk) Bytes(path string) ([]byte, error) { return os.ReadFile(path) }

func (disk) Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// intactRecord returns a source's record, or the zero one if the source is absent or its file has been damaged.
func (s store) intactRecord(ref remote.Ref) remote.Record {
	record, ok := s.Lookup(disk{}, ref)
	if !ok {
		return remote.Record{}
	}
	if record.Kind != remote.Git {
		data, err := os.ReadFile(s.ContentPath(record.Content))
		if err != nil || sha256Hex(data) != record.SHA256 {
			return remote.Record{}
		}
	}
	return record
}

func sha256Hex(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (s store) addRecord(ref remote.Ref, record remote.Record) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return s.write(s.RecordPath(ref), append(data, '\n'))
}

var unfitInName = regexp.MustCompile(`^\W+|[^\w.+-]+`)

// contentName makes the name of a copy from a label for people, and from a hash that identifies the content.
func contentName(label, hash string) string {
	const maxLabel, hashLength = 60, 24
	label = cmp.Or(unfitInName.ReplaceAllString(label, ""), "source")
	return label[:min(len(label), maxLabel)] + "-" + hash[:hashLength]
}

// addFile stores a download under a label and an extension, and completes its record.
func (s store) addFile(record remote.Record, label, extension string, data []byte) (remote.Record, error) {
	record.SHA256 = sha256Hex(data)
	record.Content = contentName(label, record.SHA256) + extension
	return record, s.write(s.ContentPath(record.Content), data)
}

func (s store) write(path string, data []byte) error {
	file, err := os.CreateTemp(s.TempDir(), "")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// addFolder stores what fill puts into an empty folder, unless the store has that name already.
func (s store) addFolder(name string, fill func(dir string) error) error {
	path := s.ContentPath(name)
	if (disk{}).Exists(path) {
		return nil
	}
	return s.withTempDir(func(dir string) error {
		if err := fill(dir); err != nil {
			return err
		}
		// Another run may have stored the same in the meantime.
		if err := os.Rename(dir, path); err != nil && !(disk{}).Exists(path) {
			return err
		}
		return nil
	})
}

func (s store) withTempDir(use func(dir string) error) error {
	dir, err := os.MkdirTemp(s.TempDir(), "")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return use(dir)
}

// prune removes abandoned downloads, and the copies that an update has replaced. What is newer than the given time
// stays, since another run may be about to write its record. A failure costs only disk space.
func (s store) prune(before time.Time) {
	records, err := os.ReadDir(s.RecordDir())
	if err != nil {
		return
	}
	used := map[string]bool{}
	for _, entry := range records {
		record, _ := s.ReadRecord(disk{}, filepath.Join(s.RecordDir(), entry.Name()))
		used[record.Content] = true
	}
	for _, dir := range []string{s.TempDir(), s.ContentDir()} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && !used[entry.Name()] && info.ModTime().Before(before) {
				s.remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
}

// remove moves a copy away first, so that an interruption cannot leave half of it in its place.
func (s store) remove(path string) {
	_ = s.withTempDir(func(dir string) error { return os.Rename(path, filepath.Join(dir, "removed")) })
}
