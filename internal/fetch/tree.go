package fetch

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
)

// A treeWriter unpacks tar archives into one folder, which nothing in them can leave.
type treeWriter struct {
	root   *os.Root
	limits limits
	size   int64
	files  int
	// links maps each symbolic link to its target. They are made last, so that no file is written through one.
	links map[string]string
}

func newTreeWriter(dir string, limits limits) (*treeWriter, error) {
	root, err := os.OpenRoot(dir)
	return &treeWriter{root: root, limits: limits, links: map[string]string{}}, err
}

func (w *treeWriter) close() { _ = w.root.Close() }

// unpack writes an archive's entries below a folder of the tree.
func (w *treeWriter) unpack(archive io.Reader, folder string) error {
	entries := tar.NewReader(archive)
	for {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		w.size += entry.Size
		w.files++
		name := path.Join(folder, entry.Name)
		switch {
		case !filepath.IsLocal(entry.Name):
			return fmt.Errorf("the entry %q leaves its folder", entry.Name)
		case w.size > w.limits.gitSize:
			return tooLarge(w.limits.gitSize)
		case w.files > w.limits.gitFiles:
			return fmt.Errorf("it has more files than the limit of %d", w.limits.gitFiles)
		case entry.Typeflag == tar.TypeSymlink:
			w.links[name] = entry.Linkname
		case entry.Typeflag == tar.TypeDir:
			err = w.root.MkdirAll(name, 0o700)
		case entry.Typeflag == tar.TypeReg:
			err = w.writeFile(name, entries)
		}
		if err != nil {
			return err
		}
	}
}

func (w *treeWriter) writeFile(name string, content io.Reader) error {
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// addLinks makes the links that lead to something in the tree. The others are left out and are no failure, since
// many repositories have one in a part that nobody deploys.
func (w *treeWriter) addLinks() {
	for name, target := range w.links {
		_ = w.root.Symlink(target, name)
	}
	// One link may lead through another, so the file system is asked once all are there.
	for name := range w.links {
		if _, err := w.root.Stat(name); err != nil {
			_ = w.root.Remove(name)
		}
	}
}
