package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/render"
)

// An Observer is told of each render, trials included. It is called from many goroutines at once.
type Observer interface {
	// Started may later call abandon, to have the run go on without this render.
	Started(target string, abandon func(cause error)) (finished func())
}

// RenderSettings say how to render. They do not change the result.
type RenderSettings struct {
	// Observer may be nil.
	Observer Observer
	// NoShortcuts turns off every shortcut, so that a test can show that they change nothing.
	NoShortcuts bool
}

// Render reads the inventories, and then gives each cluster its targets.
func (p *Plan) Render(ctx context.Context, settings RenderSettings) error {
	request, err := p.newRequest(settings)
	if err != nil {
		return err
	}
	request.Changes = p.newChanges()
	p.observer = settings.Observer
	if err := p.ReadInventories(); err != nil {
		return err
	}
	if err := p.renderClusters(ctx, request); err != nil {
		return err
	}
	if err := p.checkEnvironments(request); err != nil {
		return err
	}
	for _, name := range route(p.Clusters) {
		note := "releases addressed to the cluster " + name + " were left out; a run over all clusters checks them"
		p.Notes = append(p.Notes, note)
	}
	if p.Options.Changed {
		return p.keepChanged(ctx, request, settings)
	}
	return nil
}

// renderClusters gives each cluster the targets that its own inputs lead to.
func (p *Plan) renderClusters(ctx context.Context, request render.Request) (err error) {
	request.Excluded = p.exclusion().excludes
	p.readPipes()
	for _, c := range p.Clusters {
		request.Inputs = c.Inputs
		request.Cluster = c.Name
		request.VersionsFor = p.versionsFor(c)
		c.Targets, err = render.Run(ctx, request)
		if err != nil {
			return err
		}
	}
	return nil
}

// newRequest returns the part of a request that all clusters share.
func (p *Plan) newRequest(settings RenderSettings) (render.Request, error) {
	dirs, err := chartDirs(p.Files, p.Config, p.Options.ChartDirs)
	if err != nil {
		return render.Request{}, err
	}
	if version := p.Options.KubeVersion; version != "" {
		if err := render.CheckKubeVersion(version); err != nil {
			return render.Request{}, fmt.Errorf("--kube-version: %w", err)
		}
	}
	remotes, err := p.remotes()
	if err != nil {
		return render.Request{}, err
	}
	request := render.Request{
		Files: p.Files, Stdin: p.stdin, ChartDirs: dirs, Remotes: remotes, Kinds: p.Config.Kinds,
		NoShortcuts: settings.NoShortcuts,
	}
	if !settings.NoShortcuts {
		request.Memo = p.memo
	}
	if settings.Observer != nil {
		request.Started = settings.Observer.Started
	}
	for _, cluster := range p.Config.Clusters {
		request.Clusters = append(request.Clusters, cluster.Cluster)
	}
	return request, nil
}

// newMemo returns a memo that uses the cache, unless there is none or the options turn it off.
func newMemo(fs *files.FS, options Options) *render.Memo {
	if options.CacheDir == "" || options.NoCache {
		return render.NewMemo("")
	}
	return render.NewMemo(filepath.Join(fs.Abs(options.CacheDir), "renders"))
}

// versionsFor lets a chart see the versions of the cluster that its release is addressed to. If that
// cluster is not in the run, the chart sees those of the cluster whose inputs lead to it.
func (p *Plan) versionsFor(own *Cluster) func(cluster string) (kubeVersion string, apiVersions []string) {
	return func(name string) (string, []string) {
		inventory := cmp.Or(findCluster(p.Clusters, name), own).Inventory
		kubeVersion := cmp.Or(p.Options.KubeVersion, inventory.KubernetesVersion)
		return kubeVersion, slices.Concat(inventory.APIVersions, p.Options.APIVersions)
	}
}

// readPipes reads piped input before any render starts. Otherwise the time that another program takes to
// write it would count towards a render's time limit. A failed read is remembered, and reported on first use.
func (p *Plan) readPipes() {
	for _, path := range slices.Concat(p.Options.Paths, p.Options.Values) {
		if path == render.Stdin {
			_, _ = p.stdin()
		} else if files.IsDescriptor(path) {
			p.Files.AllowInput(path)
			_, _ = p.Files.Text(path)
		}
	}
}

// chartDirs returns the absolute paths of the folders that hold remote charts, those of --chart-dir first.
func chartDirs(fs *files.FS, cfg *config.Config, fromFlags []string) ([]string, error) {
	var dirs []string
	for _, dir := range fromFlags {
		fs.Allow(dir)
		if !fs.IsDir(dir) {
			return nil, fmt.Errorf("--chart-dir %s is not a folder", dir)
		}
		dirs = append(dirs, fs.Abs(dir))
	}
	for _, dir := range cfg.ChartDirs {
		// A pull request can change the configuration, so the configuration may not open the rest of the disk.
		if _, err := fs.Stat(dir); errors.Is(err, files.ErrOutside) {
			return nil, fmt.Errorf("%s: chartDirs: %w; pass it with --chart-dir", fs.Name(cfg.Path), err)
		}
		dirs = append(dirs, dir)
	}
	return dirs, nil
}

// An exclusion says which paths of a tree are not linted.
type exclusion struct {
	config *config.Config
	// ownFiles holds the absolute paths of the configuration and its values files, of all inventories and of the cache.
	ownFiles []string
}

func (p *Plan) exclusion() exclusion {
	var sources []model.NodeSource
	for _, c := range p.Config.Clusters {
		sources = append(sources, c.Nodes...)
	}
	for _, c := range p.Clusters {
		sources = append(sources, c.NodeSources...)
	}
	ownFiles := []string{p.Config.Path, p.cacheDir(), p.Files.FetchedPath("")}
	for _, c := range p.Config.Clusters {
		for _, target := range c.Targets {
			ownFiles = append(ownFiles, target.Values...)
		}
	}
	for _, path := range model.NamedPaths(sources) {
		// A folder of Terraform source may hold workloads too.
		if !isFolder(p.Files, path) {
			ownFiles = append(ownFiles, p.Files.Abs(path))
		}
	}
	return exclusion{config: p.Config, ownFiles: ownFiles}
}

func (e exclusion) excludes(path string) bool {
	return slices.Contains(e.ownFiles, path) || e.config.Excludes(path)
}
