package render

import (
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

func (r *run) editable(t *model.Target) model.Editable {
	editable := model.Editable{ValuesPaths: valuesPaths}
	if t.Overlay != "" {
		file := &yamldoc.File{Name: r.Files.Name(t.Overlay)}
		editable.Kustomizations = append(editable.Kustomizations, model.Kustomization{Pos: yamldoc.Pos{File: file}})
	}
	if release := t.Release; release != nil && release.Declaration.Kind == "Kustomization" && !release.Pos.File.Rendered {
		place := model.Kustomization{Pos: release.Pos, Path: yamldoc.Keys("spec")}
		editable.Kustomizations = append(editable.Kustomizations, place)
	}
	return editable
}

func valuesPaths(root *yamldoc.Node) []yamldoc.Path {
	isObject := root.Get("apiVersion") != nil && root.Get("kind") != nil && root.Get("metadata") != nil
	if root.Get("kind").Str() == "Secret" || root.Get("sops") != nil {
		return nil
	}
	if !isObject && root.Get("helmCharts") == nil {
		return []yamldoc.Path{nil}
	}
	var paths []yamldoc.Path
	add := func(owner yamldoc.Path, fallback string, names ...string) {
		for _, name := range names {
			if !root.At(owner.Key(name)).IsEmpty() {
				paths = append(paths, owner.Key(name))
				return
			}
		}
		paths = append(paths, owner.Key(fallback))
	}
	for _, spec := range []yamldoc.Path{yamldoc.Keys("spec"), yamldoc.Keys("spec", "template", "spec")} {
		sources := []yamldoc.Path{spec.Key("source")}
		for i := range root.At(spec.Key("sources")).Items() {
			sources = append(sources, spec.Key("sources").Index(i))
		}
		for _, source := range sources {
			if root.At(source).Get("chart") != nil || root.At(source).Get("path") != nil {
				add(source.Key("helm"), "valuesObject", "valuesObject", "values")
			}
		}
	}
	for i := range root.Get("helmCharts").Items() {
		add(yamldoc.Keys("helmCharts").Index(i), "valuesInline")
	}
	switch root.Get("kind").Str() {
	case "HelmRelease", "HelmChart", "HelmChartConfig":
		add(yamldoc.Keys("spec"), "values", "valuesContent")
	case "ConfigMap":
		for key := range root.Get("data").Entries() {
			add(yamldoc.Keys("data"), key.Text)
		}
	}
	return paths
}
