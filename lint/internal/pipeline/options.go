// Package pipeline takes a run from options to report: configuration, inventories, rendering, rules,
// provenance and waivers.
package pipeline

import "io"

// Options say what to lint and against what. The zero value lints the working directory.
type Options struct {
	// Dir is the working directory, to which all paths are relative. Default: the process's.
	Dir string
	// Paths are charts, kustomizations, files, trees, or "-" for Stdin.
	Paths []string
	Stdin io.Reader
	// Changed says that Paths are changed files, and lints the targets that read them.
	Changed bool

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
	// ChartDirs hold remote charts, as folders or archives.
	ChartDirs []string

	// Enable and Disable name rules, and win over the configuration.
	Enable, Disable []string
	// Strict makes every unchecked entry fatal.
	Strict bool
	// Baseline is a file of findings to waive.
	Baseline string
}
