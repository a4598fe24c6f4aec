// Package config reads .schedlint.yaml.
package config

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// FileName is the usual name of the configuration file.
const FileName = ".schedlint.yaml"

// A Config is a configuration file. Its paths are absolute, unless a field says otherwise.
type Config struct {
	// Path is "" if there is no file.
	Path string
	// Dir is the file's folder, or the working directory if there is no file.
	Dir   string
	Nodes []string
	// Clusters are in the order written.
	Clusters []Cluster
	// Exclude holds doublestar patterns, relative to Dir.
	Exclude   []string
	ChartDirs []string
	Rules     map[string]model.Severity
	Ignore    []Ignore
	// Kinds is left as it was written, for the render stage to check.
	Kinds    *yamldoc.Node
	Baseline string

	// ruleNames holds each mention of a rule, for CheckRules.
	ruleNames []*yamldoc.Node
}

// A Cluster is an inventory and what is deployed to it.
type Cluster struct {
	model.Cluster
	// Nodes are the cluster's own, else those at the top of the file.
	Nodes   []string
	Targets []Target
}

// A Target is a path to lint, with the values that apply if it is a chart.
type Target struct {
	Path               string
	Values, Set        []string
	Release, Namespace string
	Pos                yamldoc.Pos
}

// An Ignore waives what matches all of its fields. An empty field matches anything.
type Ignore struct {
	Rule string
	// Workload is the pattern as it was written, and Kind, Name and Template are its parts.
	Workload, Kind, Name, Template string
	Namespace, Cluster             string
	// Path is a doublestar pattern, relative to the configuration's folder.
	Path string
	// Unchecked is set in an entry that waives unchecked entries and no finding.
	Unchecked model.UncheckedCode
	Reason    string
	Pos       yamldoc.Pos
}

// Load reads the file at a path or, if the path is "", the nearest one from the working directory
// upward. Finding none gives an empty Config.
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
	if err == nil && outside {
		config.allow(fs)
	}
	return config, err
}

// Find returns the nearest configuration file from the working directory upward, or "".
func Find(fs *files.FS) (string, error) {
	for dir := fs.Dir(); ; dir = filepath.Dir(dir) {
		long := filepath.Join(dir, FileName)
		short := filepath.Join(dir, ".schedlint.yml")
		switch hasLong, hasShort := fs.Exists(long), fs.Exists(short); {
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

// allow opens what the file names. That is safe only for a file outside the repository, which no pull
// request can have changed.
func (c *Config) allow(fs *files.FS) {
	named := slices.Concat(c.Nodes, c.ChartDirs)
	if c.Baseline != "" {
		named = append(named, c.Baseline)
	}
	for _, cluster := range c.Clusters {
		named = append(named, cluster.Nodes...)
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

// CheckRules refuses the first mention of a rule that is not among the names.
func (c *Config) CheckRules(names []string) error {
	var r reader
	for _, mention := range c.ruleNames {
		r.oneOf(mention, "rule", names)
	}
	return r.err
}
