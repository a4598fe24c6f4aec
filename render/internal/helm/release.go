// Package helm renders charts with Helm's own engine, offline.
package helm

import (
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Release is a chart and what it is installed with.
type Release struct {
	Chart           ChartRef
	Name, Namespace string
	// KubeVersion and APIVersions are the release's own; the cluster's apply where they are empty.
	KubeVersion string
	APIVersions []string
	// Defaults, if not nil, stands in for the chart's values.yaml.
	Defaults *yamldoc.Node
	// Values are applied in order, so the last wins.
	Values []Layer
	// Dependencies are added to those that the chart declares.
	Dependencies []Dependency
	// SkipTests leaves out test hooks, for a tool that never runs them.
	SkipTests bool
	// SkipHooks leaves out all hooks.
	SkipHooks bool
	// SkipEvents leaves out the hooks that run only for these events, such as pre-install.
	SkipEvents []string
	// Helm4 follows Helm 4 where it differs from Helm 3.
	Helm4 bool
	// LiveAPIs shows the chart each built-in kind too, as a tool does that asks the cluster for its APIs.
	LiveAPIs bool
	// InstallOnly is for a tool that renders every revision as an installation.
	InstallOnly bool
}

// A Dependency is a subchart that a release adds.
type Dependency struct {
	Chart ChartRef
	Alias string
}

// A ChartRef says where a chart is: at Path, in Archive, or in a repository under Name. With none
// of them, Render returns only the values, and the caller must list the chart as unchecked.
type ChartRef struct {
	// Path is the absolute path of a folder or an archive.
	Path string
	// Pulled says that the chart at Path is a copy of a remote one.
	Pulled  bool
	Archive []byte
	Name    string
	// Version is a version or a range; "" is any.
	Version string
	// Repository is an http(s) or oci URL that does not include the chart's name, or "@NAME" for one in the
	// user's Helm set-up, or "" if unknown. It may hold a password.
	Repository string
	// Remote, if set, names the download more exactly than the three fields above, as by a digest.
	Remote remote.Ref
}

// A Layer is one source of values. Exactly one of Tree, Set and ChartFile is given.
type Layer struct {
	// Tree is a values file or inline values.
	Tree *yamldoc.Node
	// Set is an assignment such as "a.b=c", to be read by Syntax, and SetAt where it was written.
	Set    string
	Syntax Syntax
	SetAt  yamldoc.Pos
	// Trusted lets SetFile read outside the repository, as it may for the user's own command line.
	Trusted bool
	// ChartFile is a values file inside a chart that is not at a known Path, or a pattern of such files.
	// Optional lets it be absent.
	ChartFile string
	Optional  bool
}

// Syntax is the flag of helm by whose rules an assignment is read.
type Syntax string

// The syntaxes.
const (
	Set        Syntax = "--set"
	SetString  Syntax = "--set-string"
	SetJSON    Syntax = "--set-json"
	SetFile    Syntax = "--set-file"
	SetLiteral Syntax = "--set-literal"
)
