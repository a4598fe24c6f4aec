package terraform

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
)

// RootModules returns those of the folders that hold source and that none of the others calls as a module.
// A folder whose source does not parse counts as a root, so that reading it reports the fault.
func RootModules(view *files.FS, dirs []string) []string {
	called := map[string]bool{}
	for _, dir := range dirs {
		e := newEvaluation(view, Root{Dir: dir})
		config, err := e.configurationIn(e.rootDir)
		if err != nil {
			continue
		}
		for _, block := range config.blocks {
			if block.Type != "module" {
				continue
			}
			if source := e.constants().attribute(block.Body, "source").Text(); IsLocal(source) {
				called[filepath.Join(e.rootDir, source)] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		return called[view.Abs(dir)] || !HasSource(view, dir)
	})
}

// HasSource reports whether the path is a folder with a source file directly in it.
func HasSource(view *files.FS, dir string) bool {
	entries, _ := view.ReadDir(dir) // What cannot be listed has none.
	return slices.ContainsFunc(entries, isSourceEntry)
}

// isSourceEntry leaves out the hidden files of editors, as Terraform does.
func isSourceEntry(entry fs.DirEntry) bool {
	return !entry.IsDir() && IsSourceFile(entry.Name()) && !strings.HasPrefix(entry.Name(), ".")
}
