package git

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// objects reads loose and packed objects. Unlike go-git's storage, it also reads the packs that `git maintenance`
// writes, and the folders that a clone with --reference borrows from.
type objects struct {
	dirs []string

	mu sync.Mutex
	// packs is nil until they are opened.
	packs []*packfile.Packfile
}

func newObjects(dir string) *objects {
	dirs := []string{dir}
	for i := 0; i < len(dirs); i++ {
		text, _ := os.ReadFile(filepath.Join(dirs[i], "info", "alternates")) // Most repositories have none.
		for line := range strings.Lines(string(text)) {
			if other := pathFrom(dirs[i], line); line[0] != '#' && !slices.Contains(dirs, other) {
				dirs = append(dirs, other)
			}
		}
	}
	return &objects{dirs: dirs}
}

// get returns plumbing.ErrObjectNotFound for an object that the repository lacks.
func (o *objects) get(hash Hash) (plumbing.EncodedObject, error) {
	name := hash.String()
	for _, dir := range o.dirs {
		if loose, err := readLoose(filepath.Join(dir, name[:2], name[2:])); !errors.Is(err, fs.ErrNotExist) {
			return loose, err
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := o.openPacks(); err != nil {
		return nil, err
	}
	for _, pack := range o.packs {
		if packed, err := pack.Get(hash); !errors.Is(err, plumbing.ErrObjectNotFound) {
			return packed, err
		}
	}
	return nil, plumbing.ErrObjectNotFound
}

func readLoose(path string) (plumbing.EncodedObject, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	reader, err := objfile.NewReader(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	objectType, _, err := reader.Header()
	if err != nil {
		return nil, err
	}
	loose := &plumbing.MemoryObject{}
	loose.SetType(objectType)
	_, err = io.Copy(loose, reader)
	return loose, err
}

func (o *objects) openPacks() error {
	if o.packs != nil {
		return nil
	}
	o.packs = []*packfile.Packfile{}
	deltaBases := cache.NewObjectLRU(32 * cache.MiByte)
	for _, dir := range o.dirs {
		entries, _ := os.ReadDir(filepath.Join(dir, "pack")) // A new repository may have no such folder.
		for _, entry := range entries {
			name, isIndex := strings.CutSuffix(entry.Name(), ".idx")
			if !isIndex || strings.HasPrefix(name, ".") {
				continue
			}
			pack, err := openPack(filepath.Join(dir, "pack"), name, deltaBases)
			if err == nil {
				o.packs = append(o.packs, pack)
			} else if !errors.Is(err, fs.ErrNotExist) { // `git gc` may just have replaced it.
				return fmt.Errorf("%s: %w", entry.Name(), err)
			}
		}
	}
	return nil
}

func openPack(dir, name string, deltaBases cache.Object) (*packfile.Packfile, error) {
	indexFile, err := os.Open(filepath.Join(dir, name+".idx"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = indexFile.Close() }()
	offsets := idxfile.NewMemoryIndex()
	if err := idxfile.NewDecoder(indexFile).Decode(offsets); err != nil {
		return nil, err
	}
	file, err := osfs.New(dir).Open(name + ".pack")
	if err != nil {
		return nil, err
	}
	return packfile.NewPackfileWithCache(offsets, nil, file, deltaBases, 0), nil
}

// withPrefix lists the objects whose hash starts with at least two lower-case hexadecimal digits.
func (o *objects) withPrefix(prefix string) ([]Hash, error) {
	var found []Hash
	add := func(name string) {
		if strings.HasPrefix(name, prefix) && !slices.Contains(found, plumbing.NewHash(name)) {
			found = append(found, plumbing.NewHash(name))
		}
	}
	for _, dir := range o.dirs {
		entries, _ := os.ReadDir(filepath.Join(dir, prefix[:2])) // It exists only if a loose object needs it.
		for _, entry := range entries {
			add(prefix[:2] + entry.Name())
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := o.openPacks(); err != nil {
		return nil, err
	}
	for _, pack := range o.packs {
		entries, err := pack.Entries()
		if err != nil {
			return nil, err
		}
		for entry, err := entries.Next(); err == nil; entry, err = entries.Next() {
			add(entry.Hash.String())
		}
	}
	return found, nil
}

func (o *objects) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, pack := range o.packs {
		_ = pack.Close() // It was only read.
	}
	o.packs = nil
}
