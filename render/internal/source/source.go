// Package source defines what every kind of source has in common: the Source interface, what a build is
// given and gives back, and the reading of objects from documents.
package source

import (
	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/memo"
	"github.com/schedlint/schedlint/render/internal/resolve"
)

// A Source is anything that yields Kubernetes objects: files, a chart, a kustomization, or a Release.
type Source interface {
	// Build renders the source. It reads only through env and does not change the source, because a trial
	// calls it again over edited files. What cannot be built is listed in the output as unchecked.
	Build(env Env) *Output
	// Summary says what is known without a build.
	Summary(view *files.FS) Summary
}

// A Summary describes a source that has not been built.
type Summary struct {
	// Identity tells the source from others, whatever its values.
	Identity []string
	// Deploys stands in for Output.Deploys if the build crashes or is abandoned.
	Deploys []string
	// UsesKustomize says that the build will need Kustomize's schema.
	UsesKustomize bool
}

// A Tool is one kind of source, such as Helm or Flux. It leaves nil the functions that do not apply to it.
type Tool struct {
	// Open returns the source at a path that discovery found, or nil if the path is not this tool's.
	Open func(view *files.FS, root discover.Root) Source
	// Declaration returns what an object deploys, or nil if it is not one of this tool's declarations.
	Declaration func(object *model.Object) *Declaration
	// ValuesPaths lists the places in one of this tool's documents that hold chart values, or could.
	ValuesPaths func(document *yamldoc.Node) []yamldoc.Path
}

// An Env is all that a build may use besides the source's own settings.
type Env struct {
	// Files records what the build reads, and shows it the edits of a trial.
	Files    *files.FS
	Resolver *resolve.Resolver
	Parser   Parser
	// Memo may be nil. Use it through Remember.
	Memo *memo.Memo
	// Stdin gives the same text each time that it is called.
	Stdin func() (*yamldoc.File, error)
	// Excluded reports whether the configuration excludes an absolute path.
	Excluded func(path string) bool
	// Versions gives what charts see of the cluster. It may wait, so ask only to render a chart.
	Versions func() (kubeVersion string, apiVersions []string)
	// Trial holds the flags and values that a trial changes. It is empty for a real build.
	Trial model.Trial
	// NoShortcuts is Request.NoShortcuts of the package render.
	NoShortcuts bool

	// Target is the name of the target that is being built.
	Target string
	// Namespace is for the objects that name none.
	Namespace string
	// Release is the release that the source is part of, or nil.
	Release *Release
}

// Unchecked is the source that stands for something which cannot be built.
type Unchecked struct {
	Entry model.Unchecked
	// Path is the file at fault, if there is one.
	Path string
}

// Build lists the entry.
func (u Unchecked) Build(env Env) *Output {
	if u.Path != "" {
		_, _ = env.Files.Text(u.Path) // The read is recorded, so --changed shows the entry for this path.
	}
	return &Output{Unchecked: []model.Unchecked{u.Entry}}
}

// Summary is empty.
func (Unchecked) Summary(*files.FS) Summary { return Summary{} }

// IsObject reports whether a document is a Kubernetes object or a patch to one.
func IsObject(document *yamldoc.Node) bool {
	return document.Get("apiVersion") != nil && document.Get("kind") != nil && document.Get("metadata") != nil
}
