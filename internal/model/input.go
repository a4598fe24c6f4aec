package model

import "github.com/schedlint/schedlint/internal/yamldoc"

// InlineValues locate a map of chart values inside another file. They are read at each build, so that a trial sees
// an edit to them.
type InlineValues struct {
	// File is an absolute path, and Path leads from the root of its one document to the map.
	File string
	Path yamldoc.Path
	// FilesBefore counts the values files that are applied before the map.
	FilesBefore int
}

// A NamedChart is a chart as `helm install` names it. The zero value names none.
type NamedChart struct {
	// Name is the chart's name in the Repository. With no Repository, it is an oci URL or ALIAS/NAME.
	Name, Repository, Version string
	// Pos is where the configuration names it.
	Pos yamldoc.Pos
}
