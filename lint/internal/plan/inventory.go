package plan

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render"
	"github.com/schedlint/schedlint/render/inventory"
)

const defaultInventory = "nodes.yaml"

// errNoInventory says that neither a flag nor the configuration names the nodes, and there is no default file.
var errNoInventory = errors.New("there is no inventory of nodes: pass --nodes FILE, " +
	"which may be the output of `kubectl get nodes -o yaml`, or run `schedlint init`")

// allowFiles lets the run read files outside the repository. It skips folders, because allowing a folder
// would allow everything below it.
func allowFiles(fs *files.FS, paths []string) {
	for _, path := range paths {
		if !isFolder(fs, path) {
			fs.Allow(path)
		}
	}
}

// isFolder also answers for a path outside the repository.
func isFolder(fs *files.FS, path string) bool {
	info, err := os.Stat(fs.Abs(path))
	return err == nil && info.IsDir()
}

func readInventory(fs *files.FS, stdin func() (*yamldoc.File, error), paths []string) (*model.Inventory, error) {
	var sources []*yamldoc.File
	for _, path := range paths {
		if isFolder(fs, path) {
			return nil, fmt.Errorf("the inventory %s is a folder: name each of its files", fs.Name(path))
		}
		var file *yamldoc.File
		var err error
		if path == render.Stdin {
			file, err = stdin()
		} else {
			file, err = fs.Text(path)
		}
		if errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("the inventory %s does not exist", fs.Name(path))
		}
		if err != nil {
			return nil, fmt.Errorf("the inventory %w", err)
		}
		sources = append(sources, file)
	}
	return inventory.Load(sources)
}

// suggestInventory returns errNoInventory, with the files among the targets that describe nodes.
func suggestInventory(fs *files.FS, targets []*model.Target) error {
	var names, kinds []string
	for _, target := range targets {
		for _, object := range target.Objects {
			if inventory.Describes(object) {
				names = append(names, inventoryFilesOf(fs, target, object)...)
				kinds = append(kinds, object.Kind)
			}
		}
	}
	if len(names) == 0 {
		return errNoInventory
	}
	slices.Sort(names)
	names = slices.Compact(names)
	const maxNames = 5
	flags := "--nodes " + strings.Join(names[:min(len(names), maxNames)], " --nodes ")
	return fmt.Errorf("%w. This tree has a %s, which can serve: try %s", errNoInventory, kinds[0], flags)
}

// inventoryFilesOf names the plain files in which an object that describes nodes may be written.
func inventoryFilesOf(fs *files.FS, target *model.Target, object *model.Object) []string {
	if !object.Pos.File.Rendered {
		return []string{object.Pos.File.Name}
	}
	var names []string
	for _, path := range target.Inputs() {
		file, err := fs.Text(path)
		if err != nil || !strings.Contains(file.Text, object.APIVersion) {
			continue
		}
		if _, err := inventory.Load([]*yamldoc.File{file}); err == nil {
			names = append(names, file.Name)
		}
	}
	return names
}
