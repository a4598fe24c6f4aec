// Package argocd says what Argo CD's Applications and ApplicationSets would deploy.
package argocd

import (
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/source"
)

// Tool reads Argo CD's objects.
var Tool = source.Tool{Declaration: kinds.Declaration, ValuesPaths: valuesPaths}

const group = "argoproj.io"

var kinds = gitops.Kinds{
	{
		Group: group, Name: "Application", IsComplete: namesArgoSource, DeploysFolders: true,
		Read: gitops.OneRelease(func(b *gitops.ReleaseBuilder, spec *yamldoc.Node) { builder{b}.application(spec) }),
	},
	{
		Group: group, Name: "ApplicationSet", IsComplete: namesGenerators, DeploysFolders: true,
		Read: func(b *gitops.ReleaseBuilder, spec *yamldoc.Node) []source.Release {
			return builder{b}.applicationSet(spec)
		},
	},
}

// A builder reads one of Argo CD's objects into a release.
type builder struct{ *gitops.ReleaseBuilder }

// valuesPaths gives the values of each source of an Application, or of an ApplicationSet's template.
func valuesPaths(document *yamldoc.Node) []yamldoc.Path {
	if !source.IsObject(document) {
		return nil
	}
	var paths []yamldoc.Path
	for _, spec := range []yamldoc.Path{yamldoc.Keys("spec"), yamldoc.Keys("spec", "template", "spec")} {
		sources := []yamldoc.Path{spec.Key("source")}
		for i := range document.At(spec.Key("sources")).Items() {
			sources = append(sources, spec.Key("sources").Index(i))
		}
		for _, at := range sources {
			if node := document.At(at); node.Get("chart") != nil || node.Get("path") != nil {
				paths = append(paths, at.Key("helm").Key(valuesField(node.Get("helm"))))
			}
		}
	}
	return paths
}

// valuesField names the field of a helm block that is in force. Argo CD ignores values if there is a valuesObject.
func valuesField(options *yamldoc.Node) string {
	if options.Get("valuesObject").IsEmpty() && !options.Get("values").IsEmpty() {
		return "values"
	}
	return "valuesObject"
}
