package pipeline

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/lint/internal/plan"
)

const fixtures = "../../../fixtures"

func compareWithPlain(t *testing.T, options Options) {
	t.Helper()
	quick, quickErr := Load(t.Context(), options, nil)
	plain, plainErr := load(t.Context(), options, plan.RenderSettings{NoShortcuts: true})
	if quickErr != nil || plainErr != nil {
		if quickErr == nil || plainErr == nil || quickErr.Error() != plainErr.Error() {
			t.Fatalf("with shortcuts: %v; without: %v", quickErr, plainErr)
		}
		return
	}
	got := written(t, "json", reportOf(t, quick))
	want := written(t, "json", reportOf(t, plain))
	if got != want {
		t.Errorf("with shortcuts:\n%s\nwithout:\n%s", got, want)
	}
}

var (
	nodesFlag   = regexp.MustCompile(`(?m)^run: .*--nodes (\S+)`)
	changedFlag = regexp.MustCompile(`(?m)^run: --changed (.*)`)
)

// Each case's files are linted as a tree, whatever its command, so that all of them are rendered.
func TestShortcutsChangeNoReport(t *testing.T) {
	err := filepath.WalkDir(fixtures, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".txtar" {
			return err
		}
		t.Run(strings.TrimPrefix(path, fixtures), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files := tree{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			options := Options{Dir: files.Write(t, t.TempDir())}
			if match := nodesFlag.FindSubmatch(archive.Comment); match != nil {
				options.Nodes = []string{string(match[1])}
			} else if match := changedFlag.FindSubmatch(archive.Comment); match != nil {
				options.Changed = true
				options.Paths = strings.Fields(string(match[1]))
			}
			compareWithPlain(t, options)
		})
		return nil
	})
	examples, readErr := os.ReadDir(filepath.Join(fixtures, "examples"))
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	for _, example := range examples {
		compareWithPlain(t, Options{Dir: filepath.Join(fixtures, "examples", example.Name())})
	}
}
