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
	"github.com/schedlint/schedlint/render/inventory"
)

const defaultInventory = "nodes.yaml"

// errNoInventory says that neither a flag nor the configuration names the nodes, and there is no default file.
var errNoInventory = errors.New("there is no inventory of nodes: pass --nodes FILE, " +
	"which may be the output of `kubectl get nodes -o yaml`, or run `schedlint init`")

// allowFiles lets the run read the files that the configuration names, wherever they lie. It skips folders,
// because allowing a folder would allow everything below it, and a pull request can change the configuration.
// A folder that may be read already, by a configuration outside the repository, opens its own repository.
func allowFiles(fs *files.FS, sources []model.NodeSource) {
	for _, source := range sources {
		if !isFolder(fs, source.Path) || fs.IsDir(source.Path) {
			inventory.AllowNamed(fs, []string{source.Path})
		}
	}
}

// isFolder also answers for a path outside the repository.
func isFolder(fs *files.FS, path string) bool {
	info, err := os.Stat(fs.Abs(path))
	return err == nil && info.IsDir()
}

func (p *Plan) readInventory(view *files.FS, named []model.NodeSource) (*model.Inventory, error) {
	sources, err := inventory.Read(view, p.stdin, named)
	if err != nil {
		return nil, err
	}
	return sources.Load()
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
