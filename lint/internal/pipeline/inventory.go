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

var errNoInventory = errors.New("there is no inventory of nodes")

func (p *Project) readInventories() (err error) {
	for _, c := range p.config.Clusters {
		p.inventoryFiles = append(p.inventoryFiles, c.Nodes...)
	}
	for _, c := range p.Clusters {
		if len(c.nodes) > 0 {
			c.Inventory, err = p.ReadInventory(c.nodes)
		} else if c.nodes = []string{defaultInventory}; p.Files.Exists(defaultInventory) {
			c.Inventory, err = p.readInventory(c.nodes)
		} else {
			err = fmt.Errorf("%w: pass --nodes FILE, which may be the output of `kubectl get nodes -o yaml`, or run `schedlint init`", errNoInventory)
		}
		if err != nil {
			return err
		}
		for _, path := range c.nodes {
			p.inventoryFiles = append(p.inventoryFiles, p.Files.Abs(path))
		}
	}
	return nil
}

// ReadInventory reads one inventory from files that the user named, wherever they lie.
func (p *Project) ReadInventory(paths []string) (*model.Inventory, error) {
	for _, path := range paths {
		if info, err := os.Stat(p.Files.Abs(path)); err == nil && info.IsDir() {
			return nil, fmt.Errorf("the inventory %s is a folder: name each of its files", p.Files.Name(path))
		}
		p.Files.Allow(path)
	}
	return p.readInventory(paths)
}

func (p *Project) readInventory(paths []string) (*model.Inventory, error) {
	var sources []*yamldoc.File
	for _, path := range paths {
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
	targets, _ := render.Run(ctx, request) // The missing inventory is the fault to report.
	var names, kinds []string
	for _, target := range targets {
		for _, object := range target.Objects {
			if inventory.Describes(object) {
				names, kinds = append(names, p.filesHolding(target, object)...), append(kinds, object.Kind)
			}
		}
	}
	if slices.Sort(names); len(names) == 0 {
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
