package cli

import (
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

const absent = "absent"

// A history is a repository whose files are edited, added and deleted at random.
type history struct {
	*workspace
	random *rand.Rand
	// versions holds all the texts that each file can have, and current the one that it has.
	versions map[string][]string
	current  map[string]string
}

func newHistory(t *testing.T, seed uint64) *history {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/history.txtar")
	if err != nil {
		t.Fatal(err)
	}
	h := &history{
		workspace: newWorkspace(t, ""), random: rand.New(rand.NewPCG(seed, 0)),
		versions: map[string][]string{}, current: map[string]string{},
	}
	h.env = map[string]string{cacheVariable: t.TempDir()}
	for _, file := range archive.Files {
		h.versions[file.Name] = append(h.versions[file.Name], strings.TrimSpace(string(file.Data)))
	}
	for name, versions := range h.versions {
		h.set(name, versions[0])
	}
	return h
}

// step changes a few files, and returns their names. It mostly restores a deleted file, so that the repository
// does not wither.
func (h *history) step() []string {
	names := slices.Sorted(maps.Keys(h.versions))
	var changed []string
	for count := 1 + h.random.IntN(2); len(changed) < count; {
		name := names[h.random.IntN(len(names))]
		text := h.versions[name][h.random.IntN(len(h.versions[name]))]
		if name != "nodes.yaml" && h.random.IntN(16) == 0 {
			text = absent
		}
		if text != h.current[name] && !slices.Contains(changed, name) {
			h.set(name, text)
			changed = append(changed, name)
		}
	}
	return changed
}

// set gives every file the same modification time, and most versions of a file have the same size. Only the content
// can then show a change.
func (h *history) set(name, text string) {
	h.current[name] = text
	path := filepath.Join(h.dir, name)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		h.Fatal(err)
	}
	var err error
	switch target, isLink := strings.CutPrefix(text, "-> "); {
	case text == absent:
		_ = os.Remove(filepath.Dir(path)) // As in git, a folder goes with its last file.
	case isLink:
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.Symlink(target, path))
	default:
		h.write(name, text+"\n")
		err = os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0))
	}
	if err != nil {
		h.Fatal(err)
	}
}
