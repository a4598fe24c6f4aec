package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/files"
)

// An expander replaces the patterns in targets with what they match. A pattern with no match is kept as a path, so
// that the run reports that it does not exist.
type expander struct {
	files  *files.FS
	config *Config
	// trusted lets a pattern look outside the repository.
	trusted bool
}

func (e expander) expand(targets []Target) []Target {
	var expanded []Target
	for _, target := range targets {
		for _, path := range e.paths(target) {
			one := target
			one.Path = path
			expanded = append(expanded, e.releases(one)...)
		}
	}
	return expanded
}

// paths leaves out the matches that cannot be linted, such as a README, and those inside another match.
func (e expander) paths(target Target) []string {
	if target.pattern == "" || e.files.Exists(target.Path) {
		return []string{target.Path}
	}
	var paths []string
	for _, path := range e.matches(target.pattern) {
		isInside := slices.ContainsFunc(paths, func(other string) bool { return files.Within(other, path) })
		hasUse := e.files.IsDir(path) || slices.Contains(lintableExtensions, strings.ToLower(filepath.Ext(path)))
		if hasUse && !isInside {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return []string{target.Path}
	}
	return paths
}

var lintableExtensions = []string{".yaml", ".yml", ".json", ".gotmpl", ".tgz"}

// releases gives a target for each of its `each` files, which is applied after the other values.
func (e expander) releases(target Target) []Target {
	if target.each == "" {
		return []Target{target}
	}
	paths := slices.DeleteFunc(e.matches(target.each), e.files.IsDir)
	if len(paths) == 0 {
		paths = []string{absolute(e.config.Dir, target.each)}
	}
	var releases []Target
	for _, path := range paths {
		one := target
		one.Name = path
		one.Values = append(slices.Clip(target.Values), path)
		one.Release = cmp.Or(target.Release, releaseName(path))
		releases = append(releases, one)
	}
	return releases
}

// releaseName is "north" for north.yaml, north.values.yaml and north/values.yaml.
func releaseName(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if name == "values" {
		return filepath.Base(filepath.Dir(path))
	}
	return strings.TrimSuffix(name, ".values")
}

// matches returns the paths that a pattern matches and the configuration does not exclude.
func (e expander) matches(pattern string) []string {
	base, rest := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	dir := absolute(e.config.Dir, base)
	if e.trusted {
		e.files.AllowInput(dir)
	}
	return slices.DeleteFunc(e.files.Glob(dir, rest), e.config.Excludes)
}
