package files

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A Store is what lies under a view: the disk, edits in memory, or any other tree of files. Its paths are
// absolute and clean, and its methods behave as their namesakes in the os and filepath packages do.
// It must be safe for concurrent use.
type Store interface {
	Stat(path string) (fs.FileInfo, error)
	Lstat(path string) (fs.FileInfo, error)
	EvalSymlinks(path string) (string, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	Open(path string) (io.ReadCloser, error)
}

// Disk is the Store of the operating system's files.
var Disk Store = disk{}

type disk struct{}

func (disk) Stat(path string) (fs.FileInfo, error)      { return os.Stat(path) }
func (disk) Lstat(path string) (fs.FileInfo, error)     { return os.Lstat(path) }
func (disk) EvalSymlinks(path string) (string, error)   { return filepath.EvalSymlinks(path) }
func (disk) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
func (disk) Open(path string) (io.ReadCloser, error)    { return os.Open(path) }
