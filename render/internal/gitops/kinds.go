package gitops

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// The API groups of the tools.
const (
	argoGroup          = "argoproj.io"
	fluxKustomizeGroup = "kustomize.toolkit.fluxcd.io"
	fluxHelmGroup      = "helm.toolkit.fluxcd.io"
	fluxSourceGroup    = "source.toolkit.fluxcd.io"
	fluxOperatorGroup  = "fluxcd.controlplane.io"
	k3sGroup           = "helm.cattle.io"
)

// A kind is a kind of object that deploys something.
type kind struct {
	group, name    string
	deploysFolders bool
	// isWhole tells a declaration from a patch to one.
	isWhole  func(spec *yamldoc.Node) bool
	releases func(d *draft, spec *yamldoc.Node) []Release
}

var kinds = []kind{
	{argoGroup, "Application", true, namesArgoSource, single((*draft).application)},
	{argoGroup, "ApplicationSet", true, namesGenerators, (*draft).applicationSet},
	{fluxKustomizeGroup, "Kustomization", true, has("sourceRef", "name"), single((*draft).fluxKustomization)},
	{fluxHelmGroup, "HelmRelease", false, namesFluxChart, single((*draft).helmRelease)},
	{fluxOperatorGroup, "ResourceSet", false, mayHoldWorkloads, single((*draft).resourceSet)},
	{k3sGroup, "HelmChart", false, namesK3sChart, single((*draft).k3sChart)},
	{k3sGroup, "HelmChartConfig", false, has(), (*draft).k3sConfig},
}

func kindOf(o *model.Object) *kind {
	if i := slices.IndexFunc(kinds, func(k kind) bool { return o.Is(k.group, k.name) }); i >= 0 {
		return &kinds[i]
	}
	return nil
}

func has(path ...string) func(*yamldoc.Node) bool {
	return func(spec *yamldoc.Node) bool { return !spec.Get(path...).IsEmpty() }
}

// single adapts the reader of a kind whose every object is one release.
func single(read func(*draft, *yamldoc.Node)) func(*draft, *yamldoc.Node) []Release {
	return func(d *draft, spec *yamldoc.Node) []Release {
		read(d, spec)
		return []Release{d.Release}
	}
}

// Declares reports whether the object deploys something. A partial object, which can only be a patch
// to another, does not.
func Declares(o *model.Object) bool {
	k := kindOf(o)
	return k != nil && k.isWhole(o.Root().Get("spec"))
}

// DeploysFolders reports whether the object is of a kind that can deploy the objects which other
// declarations refer to, so that it should be expanded before those that deploy only a chart.
func DeploysFolders(o *model.Object) bool {
	k := kindOf(o)
	return k != nil && k.deploysFolders
}

// Releases says what the object would deploy. A faulty declaration gives a release with an unchecked
// entry. The result depends on nothing but the arguments.
func Releases(o *model.Object, env Env) []Release {
	if !Declares(o) {
		return nil
	}
	return kindOf(o).releases(newDraft(o, env), o.Root().Get("spec"))
}
