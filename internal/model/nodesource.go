package model

import "github.com/schedlint/schedlint/internal/yamldoc"

// A NodeSource is a file or a folder that declares nodes, with the inputs that it is read with.
type NodeSource struct {
	Path string
	// Pos is its place in the configuration, if it comes from there.
	Pos yamldoc.Pos

	// Values are the values files of a chart.
	Values []string

	// VarFiles, Vars and Workspace are the inputs of Terraform source. Vars is a map, or nil.
	VarFiles  []string
	Vars      *yamldoc.Node
	Workspace string
	// Cluster picks one of the clusters in Terraform source or output, by its address or its name.
	Cluster string
}

// NodeSources returns a source with no inputs for each path.
func NodeSources(paths ...string) []NodeSource {
	var sources []NodeSource
	for _, path := range paths {
		sources = append(sources, NodeSource{Path: path})
	}
	return sources
}

// NamedPaths returns every file and folder that the sources name.
func NamedPaths(sources []NodeSource) []string {
	var paths []string
	for _, source := range sources {
		paths = append(paths, source.Path)
		paths = append(paths, source.VarFiles...)
		paths = append(paths, source.Values...)
	}
	return paths
}
