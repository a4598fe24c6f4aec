package plan

import (
	"cmp"
	"io"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/render"
)

// Options say what to lint and against what. The zero value lints the working directory.
type Options struct {
	// Dir is the working directory, to which all paths are relative. Default: the process's.
	Dir string
	// Paths are charts, kustomizations, files, trees, or "-" for Stdin.
	Paths []string
	Stdin io.Reader
	// Changed says that Paths are changed files, and lints the targets that read them.
	Changed bool
	// Since is a git revision. If it is set, only the findings that are new or worse since then are reported.
	Since string

	// Nodes are the inventory's files. Default: the configuration's, else nodes.yaml.
	Nodes []string
	// Config is the configuration file. Default: the nearest .schedlint.yaml from Dir upward.
	Config string
	// Cluster keeps the run to one cluster of the configuration.
	Cluster string

	// Values, Set, SetString, SetJSON and SetFile are those of helm template. They apply to each chart
	// in Paths, and are refused if there is none.
	Values, Set, SetString, SetJSON, SetFile []string
	// Namespace, Release, KubeVersion and APIVersions are those of helm template.
	Namespace, Release, KubeVersion string
	APIVersions                     []string
	// Environment keeps helmfiles to one environment.
	Environment string
	// ChartDirs hold remote charts, as folders or archives.
	ChartDirs []string
	// CacheDir is the cache. Renders are kept in its folder "renders", and "sources" holds what `schedlint fetch`
	// brought. Default: none is used.
	CacheDir string
	// NoCache neither reads nor writes cached renders. Fetched sources are still used.
	NoCache bool

	// Enable and Disable name rules, and win over the configuration.
	Enable, Disable []string
	// Strict makes every unchecked entry fatal.
	Strict bool
	// Baseline is a file of findings to waive.
	Baseline string
}

func (o Options) hasValues() bool {
	return len(o.Values)+len(o.Set)+len(o.SetString)+len(o.SetJSON)+len(o.SetFile) > 0
}

// input applies the command line over a target of the configuration.
func (o Options) input(target config.Target) render.Input {
	input := render.Input{
		Path:      target.Path,
		Values:    slices.Concat(target.Values, o.Values),
		Release:   cmp.Or(o.Release, target.Release),
		Namespace: cmp.Or(o.Namespace, target.Namespace),

		Name: target.Name, Chart: target.Chart, InlineValues: target.InlineValues,
		Environment: target.Environment, Env: target.Env, OnlyEnvironment: o.Environment,
	}
	addFlags := func(name string, texts []string, pos yamldoc.Pos) {
		for _, text := range texts {
			input.Flags = append(input.Flags, model.Flag{Name: name, Text: text, Pos: pos})
		}
	}
	addFlags("--set", target.Set, target.Pos)
	addFlags("--set-string", target.SetString, target.Pos)
	// Helm applies its flags in this order, wherever they stand on the command line.
	addFlags("--set-json", o.SetJSON, yamldoc.Pos{})
	addFlags("--set", o.Set, yamldoc.Pos{})
	addFlags("--set-string", o.SetString, yamldoc.Pos{})
	addFlags("--set-file", o.SetFile, yamldoc.Pos{})
	return input
}
