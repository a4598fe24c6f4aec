package terraform

import (
	"io/fs"
	"path/filepath"
	"regexp"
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

// otherPurpose matches the name of a file that holds no inputs for a real run.
var otherPurpose = regexp.MustCompile(`(?i)backend|example|sample|template`)

// OptionalVariableFiles lists the variable files in a root module's folder, and up to two levels below it, that
// Terraform reads only when they are named.
func OptionalVariableFiles(view *files.FS, dir string) []string {
	const levels = 2
	return slices.DeleteFunc(variableFilesIn(view, dir, levels), func(path string) bool {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		isAutomatic := name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
		return isAutomatic && filepath.Dir(path) == filepath.Clean(dir)
	})
}

// variableFilesIn does not enter the folder of another module.
func variableFilesIn(view *files.FS, dir string, levels int) []string {
	var paths []string
	entries, _ := view.ReadDir(dir) // What cannot be listed has none.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), ".") || otherPurpose.MatchString(entry.Name()):
		case IsVariableFile(path):
			paths = append(paths, path)
		case entry.IsDir() && levels > 0 && !HasSource(view, path):
			paths = append(paths, variableFilesIn(view, path, levels-1)...)
		}
	}
	return paths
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
