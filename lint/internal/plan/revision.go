package plan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/render"
)

// OpenRevision opens the old side that Options.Since names. The caller must close it.
func (p *Plan) OpenRevision() (*files.Revision, error) {
	revision, err := p.Files.OpenRevision(p.Options.Since)
	if err != nil {
		return nil, p.RevisionError(err)
	}
	return revision, nil
}

// RevisionError says that a failure is about the revision. It returns nil for nil.
func (p *Plan) RevisionError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--since %s: %w", p.Options.Since, err)
}

// At returns the plan that the same options give at an older revision, with that revision's configuration and
// inventories. It shares this plan's renders. Its notes say where this plan's settings had to stand in.
//
// What is wrong with the old side is no error, since the change may be the one that mends it.
func (p *Plan) At(revision files.Store) *Plan {
	old := *p
	old.Files = p.Files.Over(revision)
	old.newer = p
	old.Notes = nil
	if err := old.readOwnConfig(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		old.Notes = append(old.Notes, "the old side is checked with the new configuration, since its own cannot be used: "+
			err.Error())
	}
	old.Options.Values = slices.DeleteFunc(slices.Clone(p.Options.Values), func(path string) bool {
		return path != render.Stdin && !old.Files.Exists(path)
	})
	old.Options.Paths = slices.DeleteFunc(slices.Clone(p.Options.Paths), func(path string) bool {
		return path == render.Stdin
	})
	if len(old.Options.Paths) < len(p.Options.Paths) {
		old.Notes = append(old.Notes, "standard input has no old side, so all its findings count as new")
		if len(old.Options.Paths) == 0 {
			old.Clusters = nil
			return &old
		}
	}
	s := clusterChooser{files: old.Files, config: old.Config, options: old.Options}
	var err error
	old.Clusters, err = s.clusters()
	if err != nil {
		old.giveUp(err)
	}
	old.Options.Changed = false // A finding is old even if its target read none of the files that have changed.
	return &old
}

// readOwnConfig leaves the plan as it is if its files hold no configuration, or a bad one.
func (p *Plan) readOwnConfig() error {
	cfg, err := config.Load(p.Files, p.Options.Config)
	if err != nil || cfg.Path == "" {
		return err
	}
	severities, err := newSeverities(cfg, p.Options)
	if err != nil {
		return err
	}
	p.Config = cfg
	p.Severities = severities
	return nil
}

// RenderOld is Render for a plan that At has made.
func (p *Plan) RenderOld(ctx context.Context, settings RenderSettings) {
	if len(p.Clusters) == 0 {
		return
	}
	if err := p.Render(ctx, settings); err != nil {
		p.giveUp(err)
	}
}

func (p *Plan) giveUp(err error) {
	p.Clusters = nil
	p.Notes = append(p.Notes, "every finding counts as new, since the old side cannot be checked: "+err.Error())
}

// readOldInventories gives a cluster the newer plan's inventory if it has none of its own that can be read.
func (p *Plan) readOldInventories() {
	for _, c := range p.Clusters {
		err := p.readOldInventory(c)
		if err == nil {
			continue
		}
		newer := findCluster(p.newer.Clusters, c.Name)
		if newer == nil && len(p.newer.Clusters) == 1 {
			newer = p.newer.Clusters[0]
		}
		if newer == nil || newer.Inventory == nil {
			continue
		}
		c.Inventory = newer.Inventory
		c.NodeSources = slices.Concat(c.NodeSources, newer.NodeSources)
		note := "the old side has no inventory, so it is checked with the new one"
		if !errors.Is(err, errNoInventory) {
			note = "the old side is checked with the new inventory, since its own cannot be used: " + err.Error()
		}
		p.Notes = appendOnce(p.Notes, note)
	}
	p.Clusters = slices.DeleteFunc(p.Clusters, func(c *Cluster) bool { return c.Inventory == nil })
}

// readOldInventory passes over the sources that have been added since.
func (p *Plan) readOldInventory(c *Cluster) error {
	if len(c.NodeSources) == 0 {
		path, _ := findDefaultInventory(p.Files, p.Config)
		c.NodeSources = model.NodeSources(path)
	}
	isAdded := func(source model.NodeSource) bool { return source.Path != render.Stdin && !p.Files.Exists(source.Path) }
	c.NodeSources = slices.DeleteFunc(slices.Clone(c.NodeSources), isAdded)
	if len(c.NodeSources) == 0 {
		return errNoInventory
	}
	alone := *p
	alone.newer = nil
	alone.Clusters = []*Cluster{c}
	return alone.ReadInventories()
}

// RenderFor renders a cluster's targets as they come out for the Kubernetes and API versions of another inventory.
// It returns the cluster itself if those are its own.
func (p *Plan) RenderFor(
	ctx context.Context, settings RenderSettings, c *Cluster, inventory *model.Inventory,
) (*Cluster, error) {
	hasSameVersion := p.Options.KubeVersion != "" || inventory.KubernetesVersion == c.Inventory.KubernetesVersion
	if hasSameVersion && slices.Equal(inventory.APIVersions, c.Inventory.APIVersions) {
		return c, nil
	}
	request, err := p.newRequest(settings)
	if err != nil {
		return nil, err
	}
	other := *c
	other.Inventory = inventory
	alone := *p
	alone.Clusters = []*Cluster{&other}
	if err := alone.renderClusters(ctx, request); err != nil {
		return nil, err
	}
	route(alone.Clusters)
	return &other, nil
}
