package files

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func repository(t *testing.T) *FS {
	t.Helper()
	top := t.TempDir()
	for _, dir := range []string{"repo/.git", "repo/apps", "repo-other"} {
		if err := os.MkdirAll(filepath.Join(top, dir), 0o750); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"repo/a.yaml", "repo-other/b.yaml"} {
		if err := os.WriteFile(filepath.Join(top, name), []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	fs, err := New(filepath.Join(top, "repo", "apps"))
	if err != nil {
		t.Fatal(err)
	}
	return fs
}

func text(t *testing.T, fs *FS, path string) string {
	t.Helper()
	file, err := fs.Text(path)
	if err != nil {
		t.Fatal(err)
	}
	return file.Text
}

func TestTheWorkTreeBoundsWhatIsRead(t *testing.T) {
	fs := repository(t)
	if _, err := fs.Stat("../../repo-other/b.yaml"); text(t, fs, "../a.yaml") != "old" || !errors.Is(err, ErrOutside) {
		t.Errorf("a neighbour whose name starts alike gives %v", err)
	}
	fs.Allow("../../repo-other/b.yaml")
	if text(t, fs, "../../repo-other/b.yaml") != "old" {
		t.Error("a file that the user named is not read")
	}
}

func TestAFileIsReadOnceAndNotRewrittenIfItHasChangedSince(t *testing.T) {
	fs := repository(t)
	text(t, fs, "../a.yaml")
	if err := os.WriteFile(fs.Abs("../a.yaml"), []byte("theirs"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := text(t, fs, "../a.yaml"), fs.Rewrite("../a.yaml", "ours"); got != "old" || err == nil {
		t.Errorf("read %q, and rewrote with %v", got, err)
	}
}

func TestRewritingKeepsPermissionsAndLeavesNothingBehind(t *testing.T) {
	fs := repository(t)
	if err := fs.Rewrite("../a.yaml", "new"); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(fs.Abs("../a.yaml"))
	info, _ := os.Stat(fs.Abs("../a.yaml"))
	if entries, _ := os.ReadDir(fs.Root()); string(data) != "new" || info.Mode().Perm() != 0o600 || len(entries) != 3 {
		t.Errorf("got %q with mode %v among %v", data, info.Mode(), entries)
	}
}

func TestAnEditIsSeenOnlyThroughItsViewAndReadsAreRecorded(t *testing.T) {
	fs := repository(t)
	reads := &Reads{}
	if text(t, fs.Edited(map[string]string{"../a.yaml": "tried"}).Recording(reads), "../a.yaml") != "tried" || text(t, fs, "../a.yaml") != "old" {
		t.Error("the views are mixed up")
	}
	if !slices.Equal(reads.Files(), []string{fs.Abs("../a.yaml")}) {
		t.Errorf("recorded %v", reads.Files())
	}
}
