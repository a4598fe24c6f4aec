package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render"
	"github.com/schedlint/schedlint/render/inventory"
)

const defaultInventory = "nodes.yaml"

// findInventories settles which files hold each cluster's inventory.
func (p *Project) findInventories() error {
	for _, c := range p.config.Clusters {
		p.inventoryFiles = append(p.inventoryFiles, c.Nodes...)
	}
	for _, c := range p.Clusters {
		if len(c.nodes) > 0 {
			p.allowInventory(c.nodes)
		} else if c.nodes = []string{defaultInventory}; !p.Files.Exists(defaultInventory) {
			return errors.New("there is no inventory of nodes: pass --nodes FILE, " +
				"which may be the output of `kubectl get nodes -o yaml`, or run `schedlint init`")
		}
		for _, path := range c.nodes {
			p.inventoryFiles = append(p.inventoryFiles, p.Files.Abs(path))
		}
	}
	return nil
}

// allowInventory opens files that the user named, wherever they lie. A folder would open all below it.
func (p *Project) allowInventory(paths []string) {
	for _, path := range paths {
		if !p.isFolder(path) {
			p.Files.Allow(path)
		}
	}
}

func (p *Project) isFolder(path string) bool {
	info, err := os.Stat(p.Files.Abs(path))
	return err == nil && info.IsDir()
}

func (p *Project) readInventories() (err error) {
	for _, c := range p.Clusters {
		c.Inventory, err = p.readInventory(c.nodes)
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadInventory reads one inventory from files that the user named, wherever they lie.
func (p *Project) ReadInventory(paths []string) (*model.Inventory, error) {
	p.allowInventory(paths)
	return p.readInventory(paths)
}

func (p *Project) readInventory(paths []string) (*model.Inventory, error) {
	var sources []*yamldoc.File
	for _, path := range paths {
		if p.isFolder(path) {
			return nil, fmt.Errorf("the inventory %s is a folder: name each of its files", p.Files.Name(path))
		}
		read := func() (*yamldoc.File, error) { return p.Files.Text(path) }
		if path == render.Stdin {
			read = p.stdin
		}
		file, err := read()
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the inventory %s does not exist", p.Files.Name(path))
		} else if err != nil {
			return nil, fmt.Errorf("the inventory %w", err)
		}
		sources = append(sources, file)
	}
	return inventory.Load(sources)
}

// suggestInventory adds to the error the files of the linted tree that describe nodes.
func (p *Project) suggestInventory(ctx context.Context, request render.Request, cause error) error {
	request.Inputs = slices.DeleteFunc(slices.Clone(p.Clusters[0].inputs), func(input render.Input) bool { return input.Path == render.Stdin })
	request.Versions = func() (string, []string) { return p.options.KubeVersion, p.options.APIVersions }
	targets, _ := render.Run(ctx, request) // The missing inventory is the fault to report.
	var names, kinds []string
	for _, target := range targets {
		for _, object := range target.Objects {
			if inventory.Describes(object) {
				names = append(names, p.filesHolding(target, object)...)
				kinds = append(kinds, object.Kind)
			}
		}
	}
	slices.Sort(names)
	if len(names) == 0 {
		return cause
	}
	names = slices.Compact(names)
	const most = 5
	return fmt.Errorf("%w. This tree has a %s, which can serve: try --nodes %s", cause, kinds[0], strings.Join(names[:min(len(names), most)], " --nodes "))
}

// filesHolding names the plain files in which an object is written.
func (p *Project) filesHolding(target *model.Target, object *model.Object) []string {
	if !object.Pos.File.Rendered {
		return []string{object.Pos.File.Name}
	}
	var names []string
	for _, path := range target.Inputs() {
		if file, err := p.Files.Text(path); err == nil && strings.Contains(file.Text, object.APIVersion) {
			if _, err := inventory.Load([]*yamldoc.File{file}); err == nil {
				names = append(names, file.Name)
			}
		}
	}
	return names
}
