package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/render"
)

// selectClusters decides what is linted against which inventory.
func (p *Project) selectClusters() ([]*Cluster, error) {
	configured, err := p.configuredClusters()
	if err != nil {
		return nil, err
	}
	paths := p.options.Paths
	if p.options.Changed {
		paths = nil
	}
	if p.hasValues() && !slices.ContainsFunc(paths, func(path string) bool { return render.IsChart(p.Files, path) }) {
		return nil, errors.New("-f, --values and the --set flags apply to a chart named on the command line, and none is")
	}
	for _, path := range p.options.Values {
		p.Files.Allow(path)
	}
	if len(configured) == 0 || len(paths) > 0 && len(p.options.Nodes) > 0 && p.options.Cluster == "" {
		return []*Cluster{p.soleCluster(paths)}, nil
	}
	var clusters []*Cluster
	for _, c := range configured {
		clusters = append(clusters, &Cluster{Name: c.Name, nodes: p.nodesOr(c.Nodes), together: true})
	}
	if len(paths) == 0 {
		for i, c := range configured {
			clusters[i].inputs, err = p.configuredInputs(c.Targets)
			if err != nil {
				return nil, err
			}
		}
		return clusters, nil
	}
	return p.assignPaths(paths, configured, clusters)
}

func (p *Project) configuredClusters() ([]config.Cluster, error) {
	wanted := p.options.Cluster
	var names []string
	for _, c := range p.config.Clusters {
		names = append(names, c.Name)
		if c.Name == wanted {
			return []config.Cluster{c}, nil
		}
	}
	switch {
	case wanted == "":
		return p.config.Clusters, nil
	case len(names) == 0:
		return nil, fmt.Errorf("--cluster %s: the configuration names no clusters", wanted)
	}
	return nil, fmt.Errorf("--cluster %s: the configuration has only %s", wanted, strings.Join(names, ", "))
}

func (p *Project) nodesOr(configured []string) []string {
	if len(p.options.Nodes) > 0 {
		return p.options.Nodes
	}
	return configured
}

func (p *Project) soleCluster(paths []string) *Cluster {
	if p.options.Changed {
		paths = []string{p.Files.Root()}
	} else if len(paths) == 0 {
		paths = []string{"."}
	}
	c := &Cluster{nodes: p.nodesOr(p.config.Nodes)}
	for _, path := range paths {
		c.inputs = append(c.inputs, p.input(config.Target{Path: path}))
	}
	return c
}

// assignPaths gives each path to the clusters whose targets it is, lies in, or holds. One that no
// cluster knows goes to the inventory that stands outside the clusters, or failing that to them all.
func (p *Project) assignPaths(paths []string, configured []config.Cluster, clusters []*Cluster) ([]*Cluster, error) {
	var strays []string
	for _, path := range paths {
		known := false
		for i, c := range configured {
			inputs, err := p.inputsAt(path, c)
			if err != nil {
				return nil, err
			}
			clusters[i].inputs = append(clusters[i].inputs, inputs...)
			known = known || len(inputs) > 0
		}
		if !known {
			strays = append(strays, path)
		}
	}
	if len(strays) > 0 {
		sole := p.soleCluster(strays)
		if p.options.Cluster == "" && (len(sole.nodes) > 0 || p.Files.Exists(defaultInventory)) {
			clusters = append(clusters, sole)
		} else {
			for _, c := range clusters {
				c.inputs = append(c.inputs, sole.inputs...)
			}
		}
	}
	return slices.DeleteFunc(clusters, func(c *Cluster) bool { return len(c.inputs) == 0 }), nil
}

func (p *Project) inputsAt(path string, c config.Cluster) ([]render.Input, error) {
	if path == render.Stdin {
		return nil, nil
	}
	at := p.Files.Abs(path)
	held := slices.DeleteFunc(slices.Clone(c.Targets), func(t config.Target) bool { return !files.Within(at, t.Path) })
	if len(held) > 0 {
		note := fmt.Sprintf("only the targets that the configuration lists in %s were linted; pass --nodes to lint all of it", p.Files.Name(at))
		if !slices.ContainsFunc(held, func(t config.Target) bool { return t.Path == at }) && !slices.Contains(p.notes, note) {
			p.notes = append(p.notes, note)
		}
		return p.configuredInputs(held)
	}
	if slices.ContainsFunc(c.Targets, func(t config.Target) bool { return files.Within(t.Path, at) }) {
		return []render.Input{p.input(config.Target{Path: path})}, nil
	}
	return nil, nil
}

func (p *Project) configuredInputs(targets []config.Target) ([]render.Input, error) {
	if len(targets) == 0 {
		targets = []config.Target{{Path: p.config.Dir}}
	}
	var inputs []render.Input
	for _, target := range targets {
		if !files.Within(p.Files.Root(), target.Path) && !files.Within(p.config.Dir, target.Path) && p.options.Config == "" {
			return nil, target.Pos.Errorf("the target %s %w", p.Files.Name(target.Path), files.ErrOutside)
		}
		if len(target.Values)+len(target.Set) > 0 && p.Files.Exists(target.Path) && !render.IsChart(p.Files, target.Path) {
			return nil, target.Pos.Errorf("values apply to a chart, and %s is not one", p.Files.Name(target.Path))
		}
		inputs = append(inputs, p.input(target))
	}
	return inputs, nil
}

func (p *Project) hasValues() bool {
	o := p.options
	return len(o.Values)+len(o.Set)+len(o.SetString)+len(o.SetJSON)+len(o.SetFile) > 0
}

// input applies the command line over a target.
func (p *Project) input(target config.Target) render.Input {
	o := p.options
	input := render.Input{Path: target.Path, Release: cmp.Or(o.Release, target.Release), Namespace: cmp.Or(o.Namespace, target.Namespace)}
	input.Values = slices.Concat(target.Values, o.Values)
	for _, text := range target.Set {
		input.Flags = append(input.Flags, model.Flag{Name: "--set", Text: text, Pos: target.Pos})
	}
	// helm applies them in this order, wherever they stand.
	for i, texts := range [][]string{o.SetJSON, o.Set, o.SetString, o.SetFile} {
		for _, text := range texts {
			input.Flags = append(input.Flags, model.Flag{Name: []string{"--set-json", "--set", "--set-string", "--set-file"}[i], Text: text})
		}
	}
	return input
}
