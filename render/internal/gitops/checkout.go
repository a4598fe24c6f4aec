package gitops

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// A place is a file or folder of a source, found in this checkout. Both paths are absolute.
type place struct {
	// base is the folder that the source's paths start from.
	base, path string
}

// bases lists the folders at which a source may start: the root, then each folder on the way down to
// the declaring file, since a source is often an artifact or a copy of one part of a repository.
func (d *draft) bases() []string {
	var bases []string
	if file := d.Declaration.Pos.File; file != nil {
		dir := d.env.Files.Abs(file.Name)
		if !d.env.Files.IsDir(dir) { // What is built from a generated kustomization is named after its folder.
			dir = filepath.Dir(dir)
		}
		for ; dir != d.env.Root && files.Within(d.env.Root, dir); dir = filepath.Dir(dir) {
			bases = append(bases, dir)
		}
	}
	bases = append(bases, d.env.Root)
	slices.Reverse(bases)
	return bases
}

// find looks for a source's path under each base, and takes the first that fits.
func (d *draft) find(relative string, fits func(path string) bool) (place, bool) {
	for _, base := range d.bases() {
		if path, ok := d.join(base, relative); ok && fits(path) {
			return place{base, path}, true
		}
	}
	return place{}, false
}

// cover notes a folder of the checkout that the declaration bears on. The root is never one, since
// that would put the whole repository in doubt.
func (d *draft) cover(relative, how string, filesOnly bool) {
	if found, ok := d.find(relative, d.env.Files.IsDir); ok && depth(relative) > 0 {
		d.Covers = append(d.Covers, Cover{found.path, d.Declaration.Kind + " " + d.Declaration.Name + " " + how, filesOnly})
	}
}

// join follows a relative path from a folder, and reports whether it stays in the checkout.
func (d *draft) join(dir, relative string) (string, bool) {
	path := filepath.Join(dir, filepath.FromSlash(relative))
	return path, files.Within(d.env.Root, path)
}

// depth counts the names in a source's path: none for the source's root.
func depth(relative string) int {
	return len(strings.FieldsFunc(path.Clean("/"+relative), func(r rune) bool { return r == '/' }))
}

// below gives a path from a folder above it, with slashes.
func below(dir, path string) string {
	return filepath.ToSlash(strings.TrimPrefix(strings.TrimPrefix(path, dir), string(filepath.Separator)))
}

// isFile reports whether a file is at the path. It asks by reading, so that the run knows of the
// dependency even while the file is absent.
func (d *draft) isFile(path string) bool {
	_, err := d.env.Files.Text(path)
	return err == nil || d.env.Files.Exists(path) && !d.env.Files.IsDir(path)
}

func (d *draft) hasKustomization(dir string) bool {
	return slices.ContainsFunc(kustomize.FileNames, func(name string) bool { return d.isFile(filepath.Join(dir, name)) })
}

func (d *draft) hasChart(dir string) bool { return d.isFile(filepath.Join(dir, "Chart.yaml")) }

// skipRemote lists a source whose path is not in this checkout.
func (d *draft) skipRemote(at *yamldoc.Node, relative, source string) {
	if hasVariable(relative) {
		d.skip(at, model.MissingValues, fmt.Sprintf("the path %s holds a variable with no known value", relative), cureVariable)
		return
	}
	reason := fmt.Sprintf("the path %s of %s is not in this checkout", cmp.Or(relative, "."), source)
	d.skip(at, model.RemoteSource, reason, "run schedlint in that repository too, or correct the path if it is this one")
}

var credentials = regexp.MustCompile(`//[^/]*@`)

// shown gives a URL as a message may quote it: without a password or a query that may hold a token.
func shown(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return credentials.ReplaceAllString(url, "//")
}

// repositoryName is the part of a git URL that forks, mirrors and protocols have in common.
func repositoryName(url string) string {
	url = strings.TrimSuffix(strings.TrimRight(strings.ToLower(url), "/"), ".git")
	return url[strings.LastIndexAny(url, "/:")+1:]
}

var hostedRemote = regexp.MustCompile(`(?m)^\s*url\s*=\s*(\S*(?:@|https?://|ssh://|git://)\S+)`)

// A kinship is what is known of whether a source is this checkout.
type kinship uint8

const (
	unknownRepository kinship = iota
	thisRepository
	otherRepository
)

// kinshipByRemotes compares a URL with the checkout's git remotes. It serves only where a path proves
// nothing, such as a source's root, which every repository has.
func (d *draft) kinshipByRemotes(url string) kinship {
	config, err := d.env.Files.Text(filepath.Join(d.env.Root, ".git", "config"))
	if err != nil || url == "" {
		return unknownRepository
	}
	verdict := unknownRepository
	for _, remote := range hostedRemote.FindAllStringSubmatch(config.Text, -1) {
		if repositoryName(remote[1]) == repositoryName(url) {
			return thisRepository
		}
		verdict = otherRepository
	}
	return verdict
}

// walk visits what lies below a folder in lexical order, and enters a folder if visit returns true.
// Like git, it does not follow a link to a folder.
func (d *draft) walk(dir string, visit func(path string, entry fs.DirEntry) bool) {
	entries, err := d.env.Files.ReadDir(dir)
	if err != nil {
		d.failOn(nil, err)
	}
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); entry.Name() != ".git" && visit(path, entry) && entry.IsDir() {
			d.walk(path, visit)
		}
	}
}

// matchingFiles returns the files whose path from dir matches a pattern, as absolute paths.
func (d *draft) matchingFiles(dir, pattern string, matches func(pattern, name string) bool) []string {
	fixed, rest := doublestar.SplitPattern(path.Clean(pattern))
	start, ok := d.join(dir, fixed)
	if !ok || !d.env.Files.IsDir(start) {
		return nil
	}
	var found []string
	d.walk(start, func(path string, entry fs.DirEntry) bool {
		if !entry.IsDir() && matches(rest, below(start, path)) {
			found = append(found, path)
		}
		return true
	})
	return found
}

// matchesAcrossSlashes matches a pattern whose wildcards treat a slash as any other character.
func matchesAcrossSlashes(pattern, name string) bool {
	return doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}
