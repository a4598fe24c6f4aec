// Package plan turns flags and the configuration into clusters, each with its inventory and its targets.
// It runs no rule.
package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/render"
	"github.com/schedlint/schedlint/render/inventory"
)

// A Plan says what is checked against which nodes. New makes it, ReadInventories gives each cluster its
// nodes, and Render gives each cluster its targets.
type Plan struct {
	Options    Options
	Files      *files.FS
	Config     *config.Config
	Severities Severities
	Clusters   []*Cluster
	// Notes tell the user what the plan leaves out.
	Notes []string
	// Unlisted holds an entry for each changed workload that no target reads.
	Unlisted []model.Unchecked

	// stdin reads standard input once, for whichever of the inputs, values and inventories names it.
	stdin func() (*yamldoc.File, error)
	// memo keeps the renders of all clusters, inventories and trials.
	memo *render.Memo
	// observer watches the renders of inventories too. It may be nil.
	observer Observer
	// newer is the plan of the working tree, if this is the plan of an older revision.
	newer *Plan
}

// A Cluster is an inventory and what is deployed to it.
type Cluster struct {
	// Name is "" unless the configuration names the cluster.
	Name string
	// NodeSources name what Inventory is read from, and InventoryReads records all that was read for it.
	NodeSources    []model.NodeSource
	InventoryReads *files.Reads
	Inventory      *model.Inventory
	// Inputs are the paths from which Targets are rendered.
	Inputs  []render.Input
	Targets []*model.Target
	// IsWhole says that the inputs are all that is deployed to it: its configured targets, or the repository's root.
	IsWhole bool
}

// SharesObjects reports whether the targets see each other's objects, such as a LimitRange.
func (c *Cluster) SharesObjects() bool { return c.Name != "" || c.Inventory.Complete }

// New reads the configuration and decides which inputs go to which cluster. It renders nothing.
func New(options Options) (*Plan, error) {
	fs, err := files.New(options.Dir)
	if err != nil {
		return nil, err
	}
	fs = withFetched(fs, options.CacheDir)
	cfg, err := config.Load(fs, options.Config)
	if err != nil {
		return nil, err
	}
	severities, err := newSeverities(cfg, options)
	if err != nil {
		return nil, err
	}
	s := clusterChooser{files: fs, config: cfg, options: options}
	clusters, err := s.clusters()
	if err != nil {
		return nil, err
	}
	for _, path := range options.Values {
		fs.Allow(path)
	}
	return &Plan{
		Options:    options,
		Files:      fs,
		Config:     cfg,
		Severities: severities,
		Clusters:   clusters,
		Notes:      s.notes,
		stdin:      render.OnceStdin(options.Stdin),
		memo:       newMemo(fs, options),
	}, nil
}

// ReadInventories reads each cluster's inventory. It returns errNoInventory if a cluster has none.
func (p *Plan) ReadInventories() error {
	inventory.AllowNamed(p.Files, p.Options.Nodes)
	if p.newer != nil {
		p.readOldInventories()
		return nil
	}
	// The default file is looked for first, so that a missing inventory is the first error in any cluster.
	for _, c := range p.Clusters {
		if len(c.NodeSources) > 0 {
			allowFiles(p.Files, c.NodeSources)
			continue
		}
		path, found := findDefaultInventory(p.Files, p.Config)
		if !found {
			return p.noInventoryError()
		}
		c.NodeSources = model.NodeSources(path)
	}
	for _, c := range p.Clusters {
		c.InventoryReads = &files.Reads{}
		read, err := p.readInventory(p.Files.Recording(c.InventoryReads), c.NodeSources)
		if err != nil {
			return err
		}
		c.Inventory = read
	}
	return nil
}

// findDefaultInventory looks for the default file in the working directory, and then beside the configuration.
func findDefaultInventory(fs *files.FS, cfg *config.Config) (path string, found bool) {
	if fs.Exists(defaultInventory) || cfg.Path == "" {
		return defaultInventory, fs.Exists(defaultInventory)
	}
	path = filepath.Join(cfg.Dir, defaultInventory)
	if !files.Within(fs.Root(), cfg.Dir) {
		fs.Allow(path) // The user has named a configuration outside the repository.
	}
	return path, fs.Exists(path)
}

// ReadInventory reads another version of the first cluster's inventory, from paths that the user named.
func (p *Plan) ReadInventory(paths []string) (*model.Inventory, error) {
	inventory.AllowNamed(p.Files, paths)
	return p.readInventory(p.Files, inventory.WithInputsOf(p.Files, paths, p.Clusters[0].NodeSources))
}

func (p *Plan) baselinePath() string { return cmp.Or(p.Options.Baseline, p.Config.Baseline) }

// ReadBaseline returns the baseline's file, or nil if the run has none.
func (p *Plan) ReadBaseline() (*yamldoc.File, error) {
	path := p.baselinePath()
	if path == "" {
		return nil, nil
	}
	if p.Options.Baseline != "" {
		p.Files.Allow(path)
	}
	file, err := p.Files.Text(path)
	if err != nil {
		return nil, fmt.Errorf("the baseline %w", err)
	}
	return file, nil
}

// IsWholeRun reports whether the plan leaves out no cluster, target or rule that the configuration asks for.
func (p *Plan) IsWholeRun() bool {
	o := p.Options
	if o.Changed || o.Cluster != "" || len(o.Disable) > 0 {
		return false
	}
	holdsConfig := func(path string) bool { return files.Within(p.Files.Abs(path), p.Config.Dir) }
	if len(o.Paths) == 0 {
		return len(p.Config.Clusters) > 0 || holdsConfig(".")
	}
	return slices.ContainsFunc(o.Paths, holdsConfig)
}
