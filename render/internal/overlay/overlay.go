// Package overlay is the source of kustomizations. It turns what package kustomize builds into objects.
package overlay

import (
	"cmp"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/chart"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
	"github.com/schedlint/schedlint/render/internal/part"
	"github.com/schedlint/schedlint/render/internal/source"
)

// Tool opens the kustomizations that the inputs name or hold.
var Tool = source.Tool{Open: open, ValuesPaths: valuesPaths}

func open(_ *files.FS, root discover.Root) source.Source {
	if root.Kind != discover.Kustomization {
		return nil
	}
	return Source{Overlay: kustomize.Overlay{Dir: filepath.Dir(root.Path)}}
}

func valuesPaths(document *yamldoc.Node) []yamldoc.Path {
	var paths []yamldoc.Path
	for i := range document.Get("helmCharts").Items() {
		paths = append(paths, yamldoc.Keys("helmCharts").Index(i).Key("valuesInline"))
	}
	return paths
}

// A Source is a folder that Kustomize builds.
type Source struct {
	Overlay kustomize.Overlay
	// Substitute, if set, rewrites the text of each object that Kustomize built.
	Substitute func(object yamldoc.Document) (string, error)
	// PostRenderers are applied in turn to what Kustomize built.
	PostRenderers []types.Kustomization
}

// Summary identifies the source by its folder.
func (s Source) Summary(view *files.FS) source.Summary {
	dir := s.Overlay.Dir
	return source.Summary{Identity: []string{dir}, Deploys: []string{kustomize.File(view, dir)}, UsesKustomize: true}
}

// settings are what a build by Kustomize is stored under.
type settings struct {
	Overlay kustomize.Overlay
	AsYAML  bool
	Only    *part.Part
}

func newBuilder(env source.RenderEnv, s settings) *kustomize.Builder {
	return &kustomize.Builder{
		Files:          env.Files,
		Resolver:       env,
		RenderChart:    func(release helm.Release) helm.Result { return chart.Render(env, release) },
		AsYAML:         s.AsYAML || env.NoShortcuts,
		KeepCRDSchemas: env.NoShortcuts,
		Only:           s.Only,
	}
}

// build is the one place where kustomizations are built.
func build(env source.RenderEnv, s settings) kustomize.Result {
	return newBuilder(env, s).Build(s.Overlay)
}

func listOrigins(env source.RenderEnv, s settings) []part.Origin {
	return newBuilder(env, s).Origins(s.Overlay)
}

// Build builds the kustomization and reads its objects.
func (s Source) Build(env source.Env) *source.Output {
	chosen := settings{Overlay: s.Overlay, AsYAML: s.Substitute != nil, Only: env.Parser.Only}
	built := source.Remember(env.ForRender(), chosen, build)
	out := &source.Output{
		OverlayDir: s.Overlay.Dir, Overlay: kustomize.File(env.Files, s.Overlay.Dir),
		Unchecked: built.Unchecked, Uncertainties: built.Uncertainties, Deploys: built.Used,
	}
	// A part may build where the whole does not, and a post-renderer may name any object.
	isDivisible := len(built.Uncertainties)+len(s.PostRenderers)+built.ObjectUncertainties == 0
	out.Origins = append(out.Origins, func() []part.Origin {
		if !isDivisible {
			return nil
		}
		return source.Remember(env.ForRender(), chosen, listOrigins)
	})
	for _, inflated := range built.Charts {
		chart.Record(out, env, inflated.Release, inflated.Result, objectFor(inflated, env.Namespace))
	}
	documents, err := chart.PostRender(env, built.Documents, s.PostRenderers)
	if err != nil {
		out.List(model.Broken(model.RenderFailure, err))
	}
	if s.Substitute != nil {
		documents = s.substitute(out, documents)
	}
	out.Add(env.Parser.Parse(documents, env.Namespace))
	if built.ObjectUncertainties > 0 {
		for _, object := range out.Objects {
			object.Uncertainties = kustomize.UncertaintiesOf(object.Root())
		}
	}
	for _, absent := range built.Absent {
		out.Templates = append(out.Templates, templatesOfPatches(env, absent)...)
	}
	return out
}

// templatesOfPatches returns what the local patches say of the pods of an object that is not on disk.
func templatesOfPatches(env source.Env, absent kustomize.AbsentObject) []*model.Template {
	object := &model.Object{
		APIVersion: absent.APIVersion, Kind: absent.Kind, Name: absent.Name,
		Namespace: cmp.Or(absent.Namespace, env.Namespace), Pos: absent.Patched.Position(),
	}
	templates := env.Parser.Kinds.FromValues(object, absent.Patched)
	for _, template := range templates {
		template.Uncertainties = []string{"the object is not on disk, so only the patches to it are known"}
		if len(templates) == 1 {
			template.Name = ""
		}
	}
	return templates
}

func (s Source) substitute(out *source.Output, documents []yamldoc.Document) []yamldoc.Document {
	var rewritten []yamldoc.Document
	for _, document := range documents {
		text, err := s.Substitute(document)
		if err != nil {
			out.List(model.Broken(model.RenderFailure, err))
			continue
		}
		file := &yamldoc.File{Name: document.File.Name, Text: text, Rendered: true}
		rewritten = append(rewritten, yamldoc.Split(file)...)
	}
	return rewritten
}

// objectFor makes up an object for an entry of helmCharts, so that a finding on its values has one to name.
func objectFor(inflated kustomize.Inflated, namespace string) *model.Object {
	return &model.Object{
		APIVersion: "kustomize.config.k8s.io/v1beta1", Kind: "HelmChart", Name: inflated.Release.Chart.Name,
		Namespace: cmp.Or(inflated.Release.Namespace, namespace), Pos: inflated.Pos,
	}
}
