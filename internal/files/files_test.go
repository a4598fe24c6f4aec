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
	got := text(t, fs, "../a.yaml")
	if err := fs.Rewrite("../a.yaml", "ours"); got != "old" || err == nil {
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
	edited := fs.Edited(map[string]string{"../a.yaml": "tried"}).Recording(reads)
	if text(t, edited, "../a.yaml") != "tried" || text(t, fs, "../a.yaml") != "old" {
		t.Error("the views are mixed up")
	}
	if !slices.Equal(reads.Files(), []string{fs.Abs("../a.yaml")}) {
		t.Errorf("recorded %v", reads.Files())
	}
}

func names(t *testing.T, view *FS, dir string) []string {
	t.Helper()
	entries, err := view.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

func TestListingsAndProbesSeeAddedAndDeletedFiles(t *testing.T) {
	original := repository(t)
	view := original.Edited(map[string]string{"../new/deep/b.yaml": "added"}).Without("../a.yaml")
	if got := names(t, view, ".."); !slices.Equal(got, []string{".git", "apps", "new"}) {
		t.Errorf("the root lists %v", got)
	}
	if got := names(t, view, "../new/deep"); !slices.Equal(got, []string{"b.yaml"}) {
		t.Errorf("the added folder lists %v", got)
	}
	if !view.IsDir("../new") || !view.Exists("../new/deep/b.yaml") || view.Exists("../a.yaml") {
		t.Error("a probe does not see the edits")
	}
	if _, err := view.Text("../a.yaml"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the deleted file gives %v", err)
	}
	if original.Exists("../new") || text(t, original, "../a.yaml") != "old" {
		t.Error("the edits show in the original view")
	}
}

func TestWhatIsAbsentIsRecordedToo(t *testing.T) {
	reads := &Reads{}
	view := repository(t).Recording(reads)
	view.Exists("probed")
	view.IsDir("stated")
	_, _ = view.Text("read")
	_, _ = view.ReadDir("listed")
	if want := []string{view.Abs("listed"), view.Abs("probed"), view.Abs("stated")}; !slices.Equal(reads.Probes(), want) {
		t.Errorf("the probes are %v", reads.Probes())
	}
	if !reads.HasFile(view.Abs("read")) || !slices.Equal(reads.Listings(), []string{view.Abs("listed")}) {
		t.Errorf("the files are %v and the listings %v", reads.Files(), reads.Listings())
	}
}

func TestAViewOverAnotherStoreReadsOnlyThatStore(t *testing.T) {
	original := repository(t)
	text(t, original, "../a.yaml")
	other := original.Over(original.Edited(map[string]string{"../a.yaml": "other"}).store())
	if got := text(t, other, "../a.yaml"); got != "other" {
		t.Errorf("read %q", got)
	}
}
