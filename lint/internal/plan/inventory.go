package plan

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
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
	request, err := p.newRequest(RenderSettings{Observer: p.observer})
	if err != nil {
		return nil, err
	}
	request.Files = view
	sources, err := inventory.Read(request, named)
	if err != nil {
		return nil, err
	}
	return sources.Load()
}

// noInventoryError returns errNoInventory, with the sources of nodes that the repository has. It renders nothing.
func (p *Plan) noInventoryError() error {
	found := inventory.Find(p.Files, p.Files.Root(), p.exclusion().excludes)
	if len(found) == 0 {
		return errNoInventory
	}
	const maxNamed = 5
	var named []string
	for _, source := range found[:min(len(found), maxNamed)] {
		named = append(named, fmt.Sprintf("--nodes %s (%s)", p.Files.Name(source.Path), source.What))
	}
	if len(found) > maxNamed {
		named = append(named, fmt.Sprintf("and %d more, which `schedlint init` lists", len(found)-maxNamed))
	}
	return fmt.Errorf("%w. These can serve, if together they are the whole cluster: %s",
		errNoInventory, strings.Join(named, ", "))
}
