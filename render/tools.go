package render

import (
	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/argocd"
	"github.com/schedlint/schedlint/render/internal/chart"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/flux"
	"github.com/schedlint/schedlint/render/internal/helmfile"
	"github.com/schedlint/schedlint/render/internal/k3s"
	"github.com/schedlint/schedlint/render/internal/manifests"
	"github.com/schedlint/schedlint/render/internal/overlay"
	"github.com/schedlint/schedlint/render/internal/source"
)

// tools lists every kind of source. Of those that can open a path, the first does, so manifests.Tool, which
// opens any YAML file, stays last.
var tools = []source.Tool{
	argocd.Tool,
	overlay.Tool,
	flux.Tool,
	k3s.Tool,
	chart.Tool,
	helmfile.Tool,
	manifests.Tool,
}

// openRoot returns the source at a path that discovery found.
func openRoot(view *files.FS, root discover.Root) source.Source {
	for _, tool := range tools {
		if tool.Open == nil {
			continue
		}
		if opened := tool.Open(view, root); opened != nil {
			return opened
		}
	}
	return source.Unchecked{Entry: root.Entry, Path: root.Path}
}

// declarationOf returns what an object deploys, or nil.
func declarationOf(object *model.Object) *source.Declaration {
	for _, tool := range tools {
		if tool.Declaration == nil {
			continue
		}
		if declaration := tool.Declaration(object); declaration != nil {
			return declaration
		}
	}
	return nil
}

// valuesPaths is the ValuesPaths of every target. It asks all tools, because a target's inputs mix their
// documents: a kustomization may patch a HelmRelease that an Application deploys.
func valuesPaths(document *yamldoc.Node) []yamldoc.Path {
	if document.Get("kind").Str() == "Secret" || document.Get("sops") != nil {
		return nil
	}
	var paths []yamldoc.Path
	for _, tool := range tools {
		if tool.ValuesPaths != nil {
			paths = append(paths, tool.ValuesPaths(document)...)
		}
	}
	if isValuesFile := len(paths) == 0 && !source.IsObject(document); isValuesFile {
		return []yamldoc.Path{nil}
	}
	return paths
}
