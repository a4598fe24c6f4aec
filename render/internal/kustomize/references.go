package kustomize

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// File returns the path of a folder's kustomization, or "".
func File(fs *files.FS, dir string) string {
	for _, name := range FileNames {
		if path := filepath.Join(dir, name); fs.Exists(path) {
			return path
		}
	}
	return ""
}

// References says what a kustomization names, as far as can be told without building it.
type References struct {
	Component bool
	// Paths are absolute. They include every file and folder that it names, and may include texts that are neither.
	Paths []string
	// Resources are those of them that it lists as resources.
	Resources []string
}

// ReadReferences reads a kustomization file. One that cannot be read names nothing, and fails when built.
func ReadReferences(fs *files.FS, path string) References {
	root := readTree(fs, path)
	references := References{Component: root.Get("kind").Str() == "Component"}
	for _, entry := range root.Get("resources").Strings() {
		references.Resources = append(references.Resources, join(filepath.Dir(path), entry))
	}
	root.Walk(func(at yamldoc.Path, _, value *yamldoc.Node) bool {
		if value.Is(yamldoc.String) && len(at) > 0 && holdsPaths[at[0].Key] && !strings.Contains(value.Text, "\n") {
			if last := at[len(at)-1]; last.IsIndex || last.Key == "path" || last.Key == "valuesFile" {
				references.Paths = append(references.Paths, join(filepath.Dir(path), sourcePath(value.Text)))
			}
		}
		return true
	})
	return references
}

var holdsPaths = map[string]bool{
	"resources": true, "bases": true, "components": true, "crds": true, "configurations": true, "openapi": true,
	"generators": true, "transformers": true, "validators": true, "configMapGenerator": true, "secretGenerator": true,
	"patches": true, "patchesStrategicMerge": true, "patchesJson6902": true, "replacements": true, "helmCharts": true,
}

func readTree(fs *files.FS, path string) *yamldoc.Node {
	file, _ := fs.Text(path) // A fault is reported by the build.
	return yamldoc.First(file)
}

func join(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// sourcePath takes the key off a generator's "key=path".
func sourcePath(source string) string {
	if _, path, found := strings.Cut(source, "="); found && !isURL(source) {
		return path
	}
	return source
}

var (
	urlStart = regexp.MustCompile(`(?i)^\s*https?:`)
	// gitStart matches all that Kustomize would hand to git.
	gitStart = regexp.MustCompile(`(?i)^(git::|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@|github\.com[:/])`)
)

// isURL reports whether Kustomize would download a file of this name.
func isURL(path string) bool { return urlStart.MatchString(path) }

// isRemote reports whether Kustomize would download or clone a file or folder of this name.
func isRemote(path string) bool { return isURL(path) || gitStart.MatchString(path) }
