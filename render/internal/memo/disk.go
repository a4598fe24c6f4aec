package memo

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/cache"
)

// A disk keeps entries in a folder, in the way of Go's own build cache: each is checked against its digest when it
// is read, several processes may share them, and those unused for five days are deleted. No fault of the folder is
// an error, since a missing entry is only rendered again. A nil disk keeps nothing.
type disk struct {
	// open is called on first use, so that a run with nothing to render leaves the folder alone.
	open func() (*cache.Cache, error)
	// isNew says that the folder did not exist at the start, and that this run has put nothing there yet.
	isNew atomic.Bool
}

func newDisk(dir string) *disk {
	if dir == "" {
		return nil
	}
	d := &disk{}
	_, err := os.Stat(dir)
	d.isNew.Store(errors.Is(err, fs.ErrNotExist))
	d.open = sync.OnceValues(func() (*cache.Cache, error) { return d.openFolder(dir) })
	return d
}

func (d *disk) openFolder(dir string) (*cache.Cache, error) {
	if _, err := buildID(); err != nil {
		return nil, err
	}
	// Renders may hold Secrets.
	const ownerOnly = 0o700
	if err := os.MkdirAll(dir, ownerOnly); err != nil {
		return nil, err
	}
	info, err := os.Stat(dir)
	if err == nil && info.Mode().Perm()&^ownerOnly != 0 {
		err = os.Chmod(dir, info.Mode().Perm()&ownerOnly)
	}
	if err != nil {
		return nil, err
	}
	entries, err := cache.Open(dir)
	if err == nil && !d.isNew.Load() {
		_ = entries.Trim() // It looks at the entries once a day.
	}
	return entries, err
}

func (d *disk) get(id digest) (string, bool) {
	if d == nil {
		return "", false
	}
	if d.isNew.Load() {
		go func() { _, _ = d.open() }() // Making its 256 folders takes as long as a render, after which put waits.
		return "", false
	}
	entries, err := d.open()
	if err != nil {
		return "", false
	}
	data, _, err := entries.GetBytes(forThisBuild(id))
	return string(data), err == nil
}

func (d *disk) put(id digest, entry string) {
	if d == nil {
		return
	}
	if entries, err := d.open(); err == nil {
		d.isNew.Store(false)
		_, _, _ = entries.PutNoVerify(forThisBuild(id), strings.NewReader(entry))
	}
}

func forThisBuild(id digest) cache.ActionID {
	build, _ := buildID() // Without one, the folder is not opened.
	return sha256.Sum256(append(build[:], id[:]...))
}

// buildID tells this program from every other build. Hashing the whole program would take longer than a small run.
// Its start is enough, because Go's linker writes a hash of the whole there.
var buildID = sync.OnceValues(func() (digest, error) {
	const headerSize = 64 << 10
	path, err := os.Executable()
	if err != nil {
		return digest{}, err
	}
	program, err := os.Open(path)
	if err != nil {
		return digest{}, err
	}
	header, err := io.ReadAll(io.LimitReader(program, headerSize))
	// A packager may have told the linker to leave the hash out. The modules and the commit then stand in for it.
	modules, _ := debug.ReadBuildInfo()
	return sha256.Sum256(fmt.Append(header, modules)), errors.Join(err, program.Close())
})
