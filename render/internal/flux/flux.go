// Package flux says what Flux's Kustomizations and HelmReleases would deploy.
package flux

import (
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/source"
)

// Tool reads Flux's objects.
var Tool = source.Tool{Declaration: kinds.Declaration, ValuesPaths: valuesPaths}

const fluxSourceGroup = "source.toolkit.fluxcd.io"

var kinds = gitops.Kinds{
	{
		Group: "kustomize.toolkit.fluxcd.io", Name: "Kustomization", IsComplete: gitops.Has("sourceRef", "name"),
		DeploysFolders: true, KustomizationPath: yamldoc.Keys("spec"),
		Read: gitops.OneRelease(func(b *gitops.ReleaseBuilder, spec *yamldoc.Node) { builder{b}.fluxKustomization(spec) }),
	},
	{
		Group: "helm.toolkit.fluxcd.io", Name: "HelmRelease", IsComplete: namesFluxChart,
		Read: gitops.OneRelease(func(b *gitops.ReleaseBuilder, spec *yamldoc.Node) { builder{b}.helmRelease(spec) }),
	},
	{
		Group: "fluxcd.controlplane.io", Name: "ResourceSet", IsComplete: mayHoldWorkloads,
		Read: gitops.OneRelease(func(b *gitops.ReleaseBuilder, spec *yamldoc.Node) { builder{b}.resourceSet(spec) }),
	},
}

// A builder reads one of Flux's objects into a release.
type builder struct{ *gitops.ReleaseBuilder }

// valuesPaths gives the values of a HelmRelease, and each key of a ConfigMap, which valuesFrom may name.
func valuesPaths(document *yamldoc.Node) []yamldoc.Path {
	if !source.IsObject(document) {
		return nil
	}
	var paths []yamldoc.Path
	switch document.Get("kind").Str() {
	case "HelmRelease":
		paths = append(paths, yamldoc.Keys("spec", "values"))
	case "ConfigMap":
		for key := range document.Get("data").Entries() {
			paths = append(paths, yamldoc.Keys("data", key.Text))
		}
	}
	return paths
}
