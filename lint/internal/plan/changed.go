package plan

import (
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/inventory"
)

// changes are the files that --changed names. They filter the targets of a whole run.
type changes struct {
	files *files.FS
	// paths are absolute, and the links in their folders are resolved.
	paths []string
}

func newChanges(fs *files.FS, names []string) changes {
	paths := []string{}
	for _, name := range names {
		path := fs.Abs(name)
		if dir, err := fs.Resolve(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		paths = append(paths, path)
	}
	return changes{files: fs, paths: paths}
}

// filter sets aside the cluster's targets that no change affects. A change to the inventory, or to one of
// the settings files, affects them all.
func (ch changes) filter(c *Cluster, settingsFiles ...string) {
	if slices.ContainsFunc(settingsFiles, ch.include) || ch.affectInventory(c.InventoryReads) {
		return
	}
	isUnchanged := func(t *model.Target) bool { return !t.DependsOn(ch.paths) }
	if !c.Together {
		c.Targets = slices.DeleteFunc(c.Targets, isUnchanged)
		return
	}
	// A changed RuntimeClass or volume can affect every pod of the cluster.
	changesSharedObject := func(t *model.Target) bool { return !t.Resources.IsEmpty() && !isUnchanged(t) }
	if slices.ContainsFunc(c.Targets, changesSharedObject) {
		return
	}
	// Unchanged targets stay in the cluster, so that the changed ones can see their objects.
	for _, target := range c.Targets {
		target.Unchanged = isUnchanged(target)
	}
}

// affectInventory takes nil for an inventory that was not read.
func (ch changes) affectInventory(reads *files.Reads) bool {
	if reads == nil {
		return false
	}
	affects := func(path string) bool { return inventory.ReadsChange(ch.files, reads, path) }
	return slices.ContainsFunc(reads.Files(), ch.include) || slices.ContainsFunc(ch.paths, affects)
}

// include reports whether a file, a folder that holds it, or the file that it links to has changed.
func (ch changes) include(name string) bool {
	if name == "" {
		return false
	}
	resolved, _ := ch.files.Resolve(name) // A file that cannot be resolved is compared by its own path.
	return slices.ContainsFunc(ch.paths, func(path string) bool {
		return path == resolved || files.Within(path, ch.files.Abs(name))
	})
}
