package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/render"
)

// An Observer is told of each render, trials too, from many goroutines at once.
type Observer interface {
	// Started may later call abandon, to have the run go on without this render.
	Started(target string, abandon func(cause error)) (finished func())
}

// A Project is what a run has read and rendered.
type Project struct {
	Files    *files.FS
	Clusters []*Cluster

	options    Options
	config     *config.Config
	severities map[string]model.Severity
	stdin      func() (*yamldoc.File, error)
	// rendered says that more than the inventories was asked for.
	rendered bool
	// plain does without every shortcut.
	plain          bool
	ignoreBaseline bool
	filtered       bool
	// inventoryFiles holds the absolute paths of all inventories, which are not themselves linted.
	inventoryFiles []string
	// inventoriesRead waits until the clusters have their inventories.
	inventoriesRead func() error
	notes           []string
}

// A Cluster is an inventory and what is deployed to it.
type Cluster struct {
	// Name is "" unless the configuration names it.
	Name      string
	Inventory *model.Inventory
	Targets   []*model.Target

	nodes  []string
	inputs []render.Input
	// together says that its targets see each other's objects.
	together bool
}

// Load reads the configuration and the inventories, and renders what is to be linted.
func Load(ctx context.Context, options Options, observer Observer) (*Project, error) {
	p, err := newProject(options)
	if err != nil {
		return nil, err
	}
	return p, p.load(ctx, observer)
}

// LoadPlain is Load without any shortcut, here or in judging, so that a test can compare the two.
func LoadPlain(ctx context.Context, options Options) (*Project, error) {
	p, err := newProject(options)
	if err != nil {
		return nil, err
	}
	p.plain = true
	return p, p.load(ctx, nil)
}

// LoadInventories reads the configuration and the inventories, and renders nothing.
func LoadInventories(options Options) (*Project, error) {
	p, err := newProject(options)
	if err != nil {
		return nil, err
	}
	if err := p.findInventories(); err != nil {
		return nil, err
	}
	return p, p.readInventories()
}

func newProject(options Options) (*Project, error) {
	fs, err := files.New(options.Dir)
	if err != nil {
		return nil, err
	}
	p := &Project{Files: fs, options: options, stdin: render.OnceStdin(options.Stdin)}
	p.config, err = config.Load(fs, options.Config)
	if err != nil {
		return nil, err
	}
	p.severities, err = severities(p.config, options)
	if err != nil {
		return nil, err
	}
	p.Clusters, err = p.selectClusters()
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Project) load(ctx context.Context, observer Observer) error {
	chartDirs, err := p.chartDirs()
	if err != nil {
		return err
	}
	request := render.Request{
		Files: p.Files, Stdin: p.stdin, ChartDirs: chartDirs, Excluded: p.excluded, Kinds: p.config.Kinds, Plain: p.plain,
	}
	if observer != nil {
		request.Started = observer.Started
	}
	for _, cluster := range p.config.Clusters {
		request.Clusters = append(request.Clusters, cluster.Cluster)
	}
	if version := p.options.KubeVersion; version != "" {
		if err := render.CheckKubeVersion(version); err != nil {
			return fmt.Errorf("--kube-version: %w", err)
		}
	}
	if err := p.findInventories(); err != nil {
		return p.suggestInventory(ctx, request, err)
	}
	p.rendered = true
	p.drainPipes()
	// A large inventory is one document, so only rendering beside it keeps the other cores busy.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	p.inventoriesRead = sync.OnceValue(p.readInventories)
	go func() {
		defer func() { _ = recover() }() // The next call panics again, where the caller can see it.
		if p.inventoriesRead() != nil {
			stop()
		}
	}()
	for _, c := range p.Clusters {
		c.Targets, err = p.render(ctx, request, c, c.inputs)
		if err := cmp.Or(p.inventoriesRead(), err); err != nil {
			return err
		}
	}
	if err := p.deliver(ctx, request); err != nil {
		return err
	}
	for _, c := range p.Clusters {
		c.settleChanges()
	}
	return nil
}

// drainPipes reads piped input before any render starts, so that the time that another program takes to
// write it does not count as a render's. A failure is kept, and the render reports it.
func (p *Project) drainPipes() {
	for _, path := range slices.Concat(p.options.Paths, p.options.Values, p.options.Nodes) {
		if path == render.Stdin {
			_, _ = p.stdin()
		} else if files.IsDescriptor(path) {
			p.Files.AllowInput(path)
			_, _ = p.Files.Text(path)
		}
	}
}

func (p *Project) render(ctx context.Context, request render.Request, c *Cluster, inputs []render.Input) ([]*model.Target, error) {
	request.Inputs = inputs
	request.Cluster = c.Name
	request.Together = c.together
	request.Changed = p.changedFor(c)
	request.Versions = func() (string, []string) {
		if p.inventoriesRead() != nil {
			return "", nil
		}
		return cmp.Or(p.options.KubeVersion, c.Inventory.KubernetesVersion), slices.Concat(c.Inventory.APIVersions, p.options.APIVersions)
	}
	return render.Run(ctx, request)
}

func (c *Cluster) settleChanges() {
	if !c.together {
		c.Targets = slices.DeleteFunc(c.Targets, func(t *model.Target) bool { return t.Unchanged })
	} else if slices.ContainsFunc(c.Targets, func(t *model.Target) bool { return !t.Unchanged && !t.Resources.IsEmpty() }) {
		// A changed RuntimeClass or volume bears on every pod of the cluster.
		for _, t := range c.Targets {
			t.Unchanged = false
		}
	}
}

// changedFor returns the changed files, or nil if everything is to be linted.
func (p *Project) changedFor(c *Cluster) []string {
	if !p.options.Changed {
		return nil
	}
	standsForAll := slices.Concat(c.nodes, []string{p.config.Path, p.baselinePath()})
	changed := []string{}
	for _, path := range p.options.Paths {
		path = p.Files.Abs(path)
		if dir, err := p.Files.Resolve(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		if slices.ContainsFunc(standsForAll, func(other string) bool {
			resolved, _ := p.Files.Resolve(other)
			return other != "" && (files.Within(path, p.Files.Abs(other)) || resolved == path)
		}) {
			return nil
		}
		changed = append(changed, path)
	}
	return changed
}

func (p *Project) chartDirs() ([]string, error) {
	var dirs []string
	for _, dir := range p.options.ChartDirs {
		p.Files.Allow(dir)
		if !p.Files.IsDir(dir) {
			return nil, fmt.Errorf("--chart-dir %s is not a folder", dir)
		}
		dirs = append(dirs, p.Files.Abs(dir))
	}
	for _, dir := range p.config.ChartDirs {
		// A pull request can change the configuration, so that may not open the rest of the disk.
		if _, err := p.Files.Stat(dir); errors.Is(err, files.ErrOutside) {
			return nil, fmt.Errorf("%s: chartDirs: %w; pass it with --chart-dir", p.Files.Name(p.config.Path), err)
		}
		dirs = append(dirs, dir)
	}
	return dirs, nil
}

func (p *Project) excluded(path string) bool {
	if path == p.config.Path || slices.Contains(p.inventoryFiles, path) {
		return true
	}
	if len(p.config.Exclude) == 0 {
		return false
	}
	relative, err := filepath.Rel(p.config.Dir, path)
	return err == nil && slices.ContainsFunc(p.config.Exclude, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, filepath.ToSlash(relative))
	})
}

func (p *Project) newPlacer(inventory *model.Inventory) *placement.Cluster {
	if p.plain {
		return placement.NewUngroupedCluster(inventory)
	}
	return placement.NewCluster(inventory)
}
