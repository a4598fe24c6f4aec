package render

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/source"
)

// A usage says which files and objects went into other targets. Their scheduling fields are accounted for there.
type usage struct {
	// files holds absolute paths.
	files   map[string]bool
	objects map[usedObject]bool
	// partlyRead holds the folders of the helmfiles of which the user chose one environment. Any file in them may
	// belong to another.
	partlyRead []string
}

type usedObject struct {
	holder *unit
	key    source.ObjectKey
}

// findUsage is usageOf, if any unit has something unread.
func findUsage(view *files.FS, units []*unit) usage {
	if !slices.ContainsFunc(units, func(u *unit) bool { return len(u.output.Unread) > 0 }) {
		return usage{}
	}
	return usageOf(view, units)
}

// hasFile reports whether the file at an absolute path went into a target, or may belong to one that was left out.
func (used usage) hasFile(path string) bool {
	holdsPath := func(dir string) bool { return files.Within(dir, path) }
	return used.files[path] || slices.ContainsFunc(used.partlyRead, holdsPath)
}

// usageOf works out the usage from what the units read and looked up.
func usageOf(view *files.FS, units []*unit) usage {
	used := usage{files: map[string]bool{}, objects: map[usedObject]bool{}}
	expansions := map[*expansion]bool{}
	for _, u := range units {
		for _, path := range filesUsedBy(view, u) {
			used.files[path] = true
		}
		if u.origin != nil {
			expansions[u.origin.expansion] = true
		}
		if input := u.root.Input; u.environment() != "" && input.Environment+input.OnlyEnvironment != "" {
			used.partlyRead = append(used.partlyRead, filepath.Dir(u.root.Path))
		}
	}
	for e := range expansions {
		for _, path := range e.reads.Files() {
			used.files[path] = true
		}
		for key, holder := range e.lookups {
			used.objects[usedObject{holder, key}] = true
		}
	}
	return used
}

// filesUsedBy lists the files that a unit's build read, other than the root's own. Helm loads every file in a
// chart's folder, so of those only the values files count.
func filesUsedBy(view *files.FS, u *unit) []string {
	paths := slices.DeleteFunc(u.reads.Files(), func(path string) bool {
		isInChart := func(chart *model.Chart) bool { return chart.Path != "" && files.Within(chart.Path, path) }
		return u.origin == nil && path == u.root.Path || slices.ContainsFunc(u.output.Charts, isInChart)
	})
	for _, chart := range u.output.Charts {
		for _, values := range chart.Values {
			if file := values.Position().File; file != nil {
				paths = append(paths, view.Abs(file.Name))
			}
		}
	}
	return paths
}

// stillUnread returns the entries for those parts of a unit's output that no other target accounts for.
func (used usage) stillUnread(u *unit, out *source.Output) []model.Unchecked {
	if len(out.Unread) == 0 || !u.root.Named && isTestData(u.root) {
		return nil
	}
	isFileUsed := u.isRoot(discover.Manifest) && used.hasFile(u.root.Path)
	var entries []model.Unchecked
	for _, unread := range out.Unread {
		isUsed := isFileUsed
		if unread.Object != nil {
			isUsed = used.objects[usedObject{u, source.KeyOf(unread.Object)}]
		}
		if !isUsed {
			entries = append(entries, unread.Entry)
		}
	}
	return entries
}

var (
	// testFolders hold test data, the settings of CI or other projects' code, at any depth.
	testFolders = []string{
		"testdata", "test-data", "tests", "unittests", "fixtures", ".fixtures", "__snapshot__", "e2e",
		".github", ".gitlab", ".circleci", ".buildkite", ".gitlab-ci.yml", "vendor", "node_modules",
	}
	// topTestFolders do so only at the top of a repository. Deeper, they are often an environment or a namespace.
	topTestFolders = []string{"test", "ci"}
)

// isTestData reports whether a root lies where a repository keeps what it never deploys.
func isTestData(root *discover.Root) bool {
	relative, err := filepath.Rel(root.Repository, root.Path)
	if err != nil {
		return false
	}
	names := strings.Split(filepath.ToSlash(relative), "/")
	isTestFolder := func(name string) bool { return slices.Contains(testFolders, name) }
	return slices.Contains(topTestFolders, names[0]) || slices.ContainsFunc(names, isTestFolder)
}
