package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/render"
)

// A clusterChooser decides which inputs are checked against which inventory.
type clusterChooser struct {
	files   *files.FS
	config  *config.Config
	options Options
	notes   []string
}

func (s *clusterChooser) clusters() ([]*Cluster, error) {
	configured, err := s.configuredClusters()
	if err != nil {
		return nil, err
	}
	paths := s.options.Paths
	if s.options.Changed {
		paths = nil // They are changed files, which filter the targets after rendering.
	}
	isChart := func(path string) bool { return render.IsChart(s.files, path) }
	if s.options.hasValues() && !slices.ContainsFunc(paths, isChart) {
		return nil, errors.New("-f, --values and the --set flags apply to a chart named on the command line, and none is")
	}
	flagsSayAll := len(paths) > 0 && len(s.options.Nodes) > 0 && s.options.Cluster == ""
	switch {
	case len(configured) == 0 || flagsSayAll:
		return []*Cluster{s.unnamedCluster(paths)}, nil
	case len(paths) == 0:
		return s.wholeClusters(configured)
	}
	return s.clustersOfPaths(configured, paths)
}

// configuredClusters returns the clusters of the configuration, or the one that --cluster names.
func (s *clusterChooser) configuredClusters() ([]config.Cluster, error) {
	wanted := s.options.Cluster
	if wanted == "" {
		return s.config.Clusters, nil
	}
	var names []string
	for _, c := range s.config.Clusters {
		if c.Name == wanted {
			return []config.Cluster{c}, nil
		}
		names = append(names, c.Name)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("--cluster %s: the configuration names no clusters", wanted)
	}
	return nil, fmt.Errorf("--cluster %s: the configuration has only %s", wanted, strings.Join(names, ", "))
}

// nodeSources lets --nodes win over the configuration.
func (s *clusterChooser) nodeSources(configured []model.NodeSource) []model.NodeSource {
	if len(s.options.Nodes) > 0 {
		return model.NodeSources(s.options.Nodes...)
	}
	return configured
}

// unnamedCluster is the cluster for paths that belong to no cluster of the configuration.
func (s *clusterChooser) unnamedCluster(paths []string) *Cluster {
	if s.options.Changed {
		paths = []string{s.files.Root()}
	} else if len(paths) == 0 {
		paths = []string{"."}
	}
	c := &Cluster{NodeSources: s.nodeSources(s.config.Nodes), IsWhole: slices.ContainsFunc(paths, s.holdsAll)}
	for _, path := range paths {
		c.Inputs = append(c.Inputs, s.options.input(config.Target{Path: path}))
	}
	return c
}

// holdsAll reports whether a path holds the configuration's folder, or with no configuration the repository.
func (s *clusterChooser) holdsAll(path string) bool {
	if s.config.Path != "" && files.Within(s.files.Root(), s.config.Dir) {
		return files.Within(s.files.Abs(path), s.config.Dir)
	}
	return files.Within(s.files.Abs(path), s.files.Root())
}

func (s *clusterChooser) namedClusters(configured []config.Cluster) []*Cluster {
	var clusters []*Cluster
	for _, c := range configured {
		clusters = append(clusters, &Cluster{Name: c.Name, NodeSources: s.nodeSources(c.Nodes)})
	}
	return clusters
}

// wholeClusters gives each cluster all of its configured targets.
func (s *clusterChooser) wholeClusters(configured []config.Cluster) ([]*Cluster, error) {
	clusters := s.namedClusters(configured)
	for i, c := range configured {
		targets := c.Targets
		if len(targets) == 0 {
			targets = []config.Target{{Path: s.config.Dir}}
		}
		inputs, err := s.inputsOf(targets)
		if err != nil {
			return nil, err
		}
		clusters[i].Inputs = inputs
		clusters[i].IsWhole = true
	}
	return clusters, nil
}

// clustersOfPaths gives each path to the clusters that have a target at it, below it or above it. A path
// that no cluster knows is checked against the top-level inventory. If there is none, it goes to every cluster.
func (s *clusterChooser) clustersOfPaths(configured []config.Cluster, paths []string) ([]*Cluster, error) {
	clusters := s.namedClusters(configured)
	var unknown []string
	for _, path := range paths {
		isKnown := false
		for i, c := range configured {
			inputs, err := s.inputsAt(path, c.Targets)
			if err != nil {
				return nil, err
			}
			clusters[i].Inputs = append(clusters[i].Inputs, inputs...)
			clusters[i].IsWhole = clusters[i].IsWhole || len(inputs) > 0 && s.holdsAll(path)
			isKnown = isKnown || len(inputs) > 0
		}
		if !isKnown {
			unknown = append(unknown, path)
		}
	}
	if len(unknown) > 0 {
		unnamed := s.unnamedCluster(unknown)
		_, hasDefault := findDefaultInventory(s.files, s.config)
		hasInventory := len(unnamed.NodeSources) > 0 || hasDefault
		if hasInventory && s.options.Cluster == "" {
			clusters = append(clusters, unnamed)
		} else {
			for _, c := range clusters {
				c.Inputs = append(c.Inputs, unnamed.Inputs...)
			}
		}
	}
	return slices.DeleteFunc(clusters, func(c *Cluster) bool { return len(c.Inputs) == 0 }), nil
}

// inputsAt returns the targets at or below a path. If the path lies inside a target, it is the input itself.
func (s *clusterChooser) inputsAt(path string, targets []config.Target) ([]render.Input, error) {
	if path == render.Stdin {
		return nil, nil
	}
	abs := s.files.Abs(path)
	below := slices.DeleteFunc(slices.Clone(targets), func(t config.Target) bool {
		return !files.Within(abs, t.Path) && !files.Within(abs, t.Name)
	})
	if len(below) > 0 {
		if !slices.ContainsFunc(below, func(t config.Target) bool { return t.Path == abs || t.Name == abs }) {
			s.notes = appendOnce(s.notes, "only the targets that the configuration lists in "+s.files.Name(abs)+
				" were linted; pass --nodes to lint all of it")
		}
		return s.inputsOf(below)
	}
	var inputs []render.Input
	for _, t := range targets {
		if files.Within(t.Path, abs) {
			inputs = append(inputs, s.options.input(config.Target{Path: path, Environment: t.Environment, Env: t.Env}))
		}
	}
	return inputs, nil
}

func (s *clusterChooser) inputsOf(targets []config.Target) ([]render.Input, error) {
	var inputs []render.Input
	for _, target := range targets {
		name := s.files.Name(target.Path)
		// A pull request can change a configuration that was found, but not one that --config names.
		isInside := files.Within(s.files.Root(), target.Path) || files.Within(s.config.Dir, target.Path)
		if !isInside && s.options.Config == "" {
			return nil, target.Pos.Errorf("the target %s %w", name, files.ErrOutside)
		}
		needsChart := target.HasValues() && target.Chart.Name == ""
		if needsChart && s.files.Exists(target.Path) && !render.IsChart(s.files, target.Path) {
			return nil, target.Pos.Errorf("values apply to a chart, and %s is not one", name)
		}
		inputs = append(inputs, s.options.input(target))
	}
	return inputs, nil
}

func appendOnce(notes []string, note string) []string {
	if slices.Contains(notes, note) {
		return notes
	}
	return append(notes, note)
}
