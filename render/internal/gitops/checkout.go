package gitops

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/render/internal/kustomize"
	"github.com/schedlint/schedlint/render/internal/resolve"
	"github.com/schedlint/schedlint/render/internal/source"
)

// declaredIn names the file of the declaration, or the folder of a generated kustomization that built it.
func (b *ReleaseBuilder) declaredIn() string {
	if file := b.Declaration.Pos.File; file != nil {
		return file.Name
	}
	return ""
}

// Bases lists the folders of the checkout at which a source's paths may start.
func (b *ReleaseBuilder) Bases() []string { return b.Env.Resolver.Bases(b.declaredIn()) }

// BasesOf is Bases for the repository at a URL, for which the configuration may give a folder.
func (b *ReleaseBuilder) BasesOf(url string) []string {
	if dir := b.Env.Resolver.StandIn(url); dir != "" {
		return []string{dir}
	}
	return b.Bases()
}

// Find looks in the checkout for a path of the repository at a URL, which is "" if it is not known.
func (b *ReleaseBuilder) Find(url, relative string, fits func(path string) bool) (resolve.Match, bool) {
	match := b.Env.Resolver.GitPath(resolve.GitPath{URL: url, Path: relative, DeclaredIn: b.declaredIn()}, fits)
	return match, match.Found()
}

// AddUncertainFolder notes a folder that the declaration deploys in a way that cannot be rendered here.
// The root is never noted, since that would make the whole repository uncertain.
func (b *ReleaseBuilder) AddUncertainFolder(relative, how string, filesOnly bool) {
	if found, ok := b.Find("", relative, b.Env.Files.IsDir); ok && Depth(relative) > 0 {
		reason := b.Declaration.Kind + " " + b.Declaration.Name + " " + how
		folder := source.UncertainFolder{Dir: found.Path, Reason: reason, FilesOnly: filesOnly}
		b.UncertainFolders = append(b.UncertainFolders, folder)
	}
}

// Depth counts the names in a source's path: none for the source's root.
func Depth(relative string) int {
	return len(strings.FieldsFunc(path.Clean("/"+relative), func(r rune) bool { return r == '/' }))
}

// RelativePath gives a path from a folder above it, with slashes.
func RelativePath(dir, path string) string {
	return filepath.ToSlash(strings.TrimPrefix(strings.TrimPrefix(path, dir), string(filepath.Separator)))
}

// IsFile reports whether a file is at the path. It asks by reading, so that the run knows of the
// dependency even while the file is absent.
func (b *ReleaseBuilder) IsFile(path string) bool {
	_, err := b.Env.Files.Text(path)
	return err == nil || b.Env.Files.Exists(path) && !b.Env.Files.IsDir(path)
}

// HasKustomization reports whether a folder holds a kustomization.
func (b *ReleaseBuilder) HasKustomization(dir string) bool {
	return slices.ContainsFunc(kustomize.FileNames, func(name string) bool { return b.IsFile(filepath.Join(dir, name)) })
}

// HasChart reports whether a folder holds a chart.
func (b *ReleaseBuilder) HasChart(dir string) bool { return b.IsFile(filepath.Join(dir, "Chart.yaml")) }

// Walk visits what lies below a folder in lexical order, and enters a folder if visit returns true.
// Like git, it does not follow a link to a folder.
func (b *ReleaseBuilder) Walk(dir string, visit func(path string, entry fs.DirEntry) bool) {
	entries, err := b.Env.Files.ReadDir(dir)
	if err != nil {
		b.FailOn(nil, err)
	}
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); entry.Name() != ".git" && visit(path, entry) && entry.IsDir() {
			b.Walk(path, visit)
		}
	}
}

// MatchingFiles returns the files whose path from dir matches a pattern, as absolute paths.
func (b *ReleaseBuilder) MatchingFiles(dir, pattern string, matches func(pattern, name string) bool) []string {
	fixed, rest := doublestar.SplitPattern(path.Clean(pattern))
	start, ok := b.Env.Resolver.Join(dir, fixed)
	if !ok || !b.Env.Files.IsDir(start) {
		return nil
	}
	var found []string
	b.Walk(start, func(path string, entry fs.DirEntry) bool {
		if !entry.IsDir() && matches(rest, RelativePath(start, path)) {
			found = append(found, path)
		}
		return true
	})
	return found
}

// MatchesAcrossSlashes matches a pattern whose wildcards treat a slash as any other character.
func MatchesAcrossSlashes(pattern, name string) bool {
	return doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}

// LooksLikeManifest applies the test by which Argo CD tells a manifest from other YAML.
func LooksLikeManifest(text string) bool {
	return strings.Contains(text, "apiVersion") && strings.Contains(text, "kind") && strings.Contains(text, "metadata")
}
