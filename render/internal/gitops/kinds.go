// Package gitops holds what the readers of Argo CD, Flux and k3s objects share. Those packages say what
// an object would deploy, and render nothing themselves.
package gitops

import (
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/source"
)

// A Kind is a kind of object that deploys something.
type Kind struct {
	Group, Name string
	// IsComplete tells a declaration from a patch to one, which deploys nothing.
	IsComplete func(spec *yamldoc.Node) bool
	// Read says what an object of the kind deploys.
	Read func(b *ReleaseBuilder, spec *yamldoc.Node) []source.Release
	// DeploysFolders and KustomizationPath are those of source.Declaration.
	DeploysFolders    bool
	KustomizationPath yamldoc.Path
}

// Kinds are the kinds of one tool.
type Kinds []Kind

// Declaration returns what an object of one of the kinds deploys, and nil for any other object.
func (kinds Kinds) Declaration(object *model.Object) *source.Declaration {
	for _, kind := range kinds {
		if !object.Is(kind.Group, kind.Name) || !kind.IsComplete(object.Root().Get("spec")) {
			continue
		}
		return &source.Declaration{
			Object: object, DeploysFolders: kind.DeploysFolders, KustomizationPath: kind.KustomizationPath,
			Releases: func(env source.DeclarationEnv) []source.Release {
				return kind.Read(NewReleaseBuilder(object, env), object.Root().Get("spec"))
			},
		}
	}
	return nil
}

// OneRelease makes the Read of a kind whose every object is one release.
func OneRelease(read func(*ReleaseBuilder, *yamldoc.Node)) func(*ReleaseBuilder, *yamldoc.Node) []source.Release {
	return func(b *ReleaseBuilder, spec *yamldoc.Node) []source.Release {
		read(b, spec)
		return []source.Release{b.Release}
	}
}

// Has returns a test for whether a map has a value at the path.
func Has(path ...string) func(*yamldoc.Node) bool {
	return func(spec *yamldoc.Node) bool { return !spec.Get(path...).IsEmpty() }
}
