// Package config reads .schedlint.yaml.
package config

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// FileName is the usual name of the configuration file.
const FileName = ".schedlint.yaml"

const shortFileName = ".schedlint.yml"

// IsFileName reports whether a path has one of the names that Find looks for.
func IsFileName(path string) bool {
	name := filepath.Base(path)
	return name == FileName || name == shortFileName
}

// A Config is a configuration file. Its paths are absolute, unless a field says otherwise.
type Config struct {
	// Path is "" if there is no file.
	Path string
	// Dir is the file's folder, or the working directory if there is no file.
	Dir   string
	Nodes []model.NodeSource
	// Clusters are in the order written.
	Clusters []Cluster
	// Exclude holds doublestar patterns, relative to Dir.
	Exclude   []string
	ChartDirs []string
	// Sources are the folders that stand for remote URLs.
	Sources []remote.StandIn
	Rules   map[string]model.Severity
	Ignore  []Ignore
	// Kinds is not checked here. The render stage reads it together with the built-in table of kinds.
	Kinds    *yamldoc.Node
	Baseline string

	// ruleNames holds every place where the file names a rule, for CheckRules.
	ruleNames []*yamldoc.Node
}

// Load reads the configuration at the path. If the path is "", it takes the nearest one from the working directory
// upward, and returns an empty Config if there is none.
func Load(fs *files.FS, path string) (*Config, error) {
	named := path != ""
	if !named {
		var err error
		path, err = Find(fs)
		if path == "" {
			return &Config{Dir: fs.Dir()}, err
		}
	}
	path = fs.Abs(path)
	outside := !files.Within(fs.Root(), path)
	if named || outside {
		fs.Allow(path)
	}
	file, err := fs.Text(path)
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	config, err := parse(file, path)
	if err != nil {
		return nil, err
	}
	patterns := expander{files: fs, config: config, trusted: named || outside}
	for i, cluster := range config.Clusters {
		config.Clusters[i].Targets = patterns.expand(cluster.Targets)
	}
	if outside {
		config.allowNamedPaths(fs)
	}
	return config, nil
}

// Excludes reports whether a pattern of Exclude matches an absolute path.
func (c *Config) Excludes(path string) bool {
	if len(c.Exclude) == 0 {
		return false
	}
	relative, err := filepath.Rel(c.Dir, path)
	return err == nil && slices.ContainsFunc(c.Exclude, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, filepath.ToSlash(relative))
	})
}

// Find returns the nearest configuration file from the working directory upward, or "".
func Find(fs *files.FS) (string, error) {
	for dir := fs.Dir(); ; dir = filepath.Dir(dir) {
		long := filepath.Join(dir, FileName)
		short := filepath.Join(dir, shortFileName)
		hasLong := fs.Exists(long)
		hasShort := fs.Exists(short)
		switch {
		case hasLong && hasShort:
			return "", fmt.Errorf("there are two configurations, %s and %s: keep one", fs.Name(long), fs.Name(short))
		case hasLong:
			return long, nil
		case hasShort:
			return short, nil
		case dir == filepath.Dir(dir):
			return "", nil
		}
	}
}

// allowNamedPaths lets the run read the paths that the configuration names, even outside the repository. That is
// safe only if the configuration itself lies outside the repository, where no pull request can change it.
func (c *Config) allowNamedPaths(fs *files.FS) {
	named := slices.Concat(model.NamedPaths(c.Nodes), c.ChartDirs)
	if c.Baseline != "" {
		named = append(named, c.Baseline)
	}
	for _, standIn := range c.Sources {
		named = append(named, standIn.Dir)
	}
	for _, cluster := range c.Clusters {
		named = append(named, model.NamedPaths(cluster.Nodes)...)
		for _, target := range cluster.Targets {
			fs.AllowInput(target.Path)
			named = append(named, target.Values...)
		}
	}
	for _, path := range named {
		if !files.Within(fs.Root(), path) {
			fs.Allow(path)
		}
	}
}

// CheckRules returns an error if the configuration mentions a rule that is not among the names.
func (c *Config) CheckRules(names []string) error {
	var r reader
	for _, mention := range c.ruleNames {
		r.KnownName(mention, "rule", names)
	}
	return r.Err()
}
