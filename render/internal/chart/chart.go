// Package chart is the source of Helm charts. It turns what package helm renders into objects.
package chart

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
	"github.com/schedlint/schedlint/render/internal/source"
)

// A Source is a Helm release.
type Source struct {
	Release helm.Release
	// PostRenderers are applied in turn to what Helm renders. They have no resources of their own.
	PostRenderers []types.Kustomization
	// HooksSkipPostRenderers leaves hooks as Helm rendered them.
	HooksSkipPostRenderers bool
}

// Summary identifies the source by its chart.
func (s Source) Summary(*files.FS) source.Summary {
	ref := s.Release.Chart
	return source.Summary{Identity: []string{ref.Path, ref.Name}, Deploys: []string{ref.Path}}
}

// Build renders the release as an installation and as an upgrade.
func (s Source) Build(env source.Env) *source.Output {
	out := &source.Output{}
	rendered := Render(env.ForRender(), s.Release)
	out.List(rendered.Unchecked...)
	var declaration *model.Object
	if env.Release != nil {
		declaration = env.Release.Declaration
	}
	Record(out, env, s.Release, rendered, declaration)
	if err := s.addObjects(out, env, rendered); err != nil {
		out.List(model.Broken(model.RenderFailure, err))
	}
	var unknowns []string
	if env.Release != nil {
		unknowns = env.Release.Uncertainties
	}
	out.MakeFailuresNonFatal(slices.Concat(unknowns, unknownValues(s.Release.Values)))
	return out
}

// unknownValue matches a variable that Flux or envsubst fills in, and a value that SOPS has encrypted.
var unknownValue = regexp.MustCompile(`\$\{[A-Za-z_]|^ENC\[AES256_GCM,`)

// unknownValues says, as clauses, which values are not yet the real ones. The chart may fail on just those, as
// when a variable stands for a list. A text of several lines is taken for a script, whose variables are its own.
func unknownValues(layers []helm.Layer) []string {
	var clauses []string
	for _, layer := range layers {
		layer.Tree.Walk(func(path yamldoc.Path, _, value *yamldoc.Node) bool {
			if unknownValue.MatchString(value.Str()) && !strings.Contains(value.Text, "\n") {
				clauses = append(clauses, "the real value of "+path.String()+" is not known")
			}
			return true
		})
	}
	return clauses
}

// Render is the one place where charts are rendered. Pass its result to Record.
func Render(env source.RenderEnv, release helm.Release) helm.Result {
	return source.Remember(env, release, render)
}

func render(env source.RenderEnv, release helm.Release) helm.Result {
	result := newRenderer(env).Render(release)
	if env.PacksDocuments {
		result.Installed = parallel.Map(result.Installed, func(document yamldoc.Document) yamldoc.Document {
			if document.IsCRD() {
				return document
			}
			return document.Pack()
		})
	}
	return result
}

func newRenderer(env source.RenderEnv) helm.Renderer {
	renderer := helm.Renderer{Files: env.Files, FindChart: env.FindChart, RealKeys: env.NoShortcuts, Changes: env.Changes}
	renderer.KubeVersion, renderer.APIVersions = env.Versions()
	return renderer
}

// Record adds to the output what a render says besides its objects. If the chart is not on disk, its values
// are checked as the pods of the declaration, which may be nil. Those of a missing dependency count as the chart's.
func Record(out *source.Output, env source.Env, release helm.Release, rendered helm.Result, declaration *model.Object) {
	out.Deploys = append(out.Deploys, rendered.Path)
	reason := "the chart is a dependency of " + env.Target + ", which may give it other values"
	for _, dir := range rendered.LocalDependencies {
		out.UncertainFolders = append(out.UncertainFolders, source.UncertainFolder{Dir: dir, Reason: reason})
	}
	out.Uncertainties = append(out.Uncertainties, rendered.Uncertainties...)
	if rendered.Chart != nil {
		newRenderer(env.ForRender()).OfferDetails(release, rendered.Chart)
		out.Charts = append(out.Charts, rendered.Chart)
		out.Templates = append(out.Templates, templatesOfMissingDependencies(env, rendered)...)
	} else if rendered.ValuesOnly != nil && declaration != nil {
		out.Templates = append(out.Templates, env.Parser.Kinds.FromValues(declaration, rendered.ValuesOnly)...)
	}
}

func templatesOfMissingDependencies(env source.Env, rendered helm.Result) []*model.Template {
	if rendered.ValuesOnly == nil {
		return nil
	}
	subject := rendered.Chart.Subject.Object
	object := &model.Object{
		Kind: subject.Kind, Name: subject.Name, Namespace: subject.Namespace, Pos: rendered.ValuesOnly.Pos,
	}
	// The global values lend their tolerations. They are no pods of their own, as the chart's may use them too.
	templates := env.Parser.Kinds.FromValues(object, rendered.ValuesOnly)
	return slices.DeleteFunc(templates, func(template *model.Template) bool {
		return strings.HasPrefix(template.Name+".", "global.")
	})
}

func (s Source) addObjects(out *source.Output, env source.Env, rendered helm.Result) error {
	installed, err := s.postRender(env, rendered.Installed)
	if err != nil {
		return err
	}
	upgraded, err := s.postRender(env, rendered.Upgraded)
	if err != nil {
		return err
	}
	env.Namespace = cmp.Or(s.Release.Namespace, "default")
	env.Parser.Installation.Installer = cmp.Or(env.Parser.Installation.Installer, model.Helm)
	out.Add(env.Parser.Parse(installed, env.Namespace))
	addUpgrade(out, env, changedDocuments(installed, upgraded))
	return nil
}

func (s Source) postRender(env source.Env, documents []yamldoc.Document) ([]yamldoc.Document, error) {
	if len(s.PostRenderers) == 0 || len(documents) == 0 {
		return documents, nil
	}
	var hooks, rest []yamldoc.Document
	for _, document := range documents {
		if s.HooksSkipPostRenderers && len(helm.Hooks(document)) > 0 {
			hooks = append(hooks, document)
		} else {
			rest = append(rest, document)
		}
	}
	rest, err := PostRender(env, rest, s.PostRenderers)
	return append(rest, hooks...), err
}

// PostRender applies kustomizations that have no resources of their own to some objects, in turn.
func PostRender(env source.Env, documents []yamldoc.Document, steps []types.Kustomization) ([]yamldoc.Document, error) {
	if len(steps) == 0 || len(documents) == 0 {
		return documents, nil
	}
	result := source.Remember(env.ForRender(), postRendering{documents, steps, env.Target}, postRender)
	if result.Failure != "" {
		return nil, errors.New("a post-renderer fails: " + result.Failure)
	}
	return result.Documents, nil
}

type postRendering struct {
	Documents []yamldoc.Document
	Steps     []types.Kustomization
	Target    string
}

type postRendered struct {
	Documents []yamldoc.Document
	Failure   string
}

func postRender(env source.RenderEnv, settings postRendering) postRendered {
	var objects []yamldoc.Document
	for _, document := range settings.Documents {
		if mayBeObject(document) {
			objects = append(objects, document)
		}
	}
	builder := kustomize.Builder{Files: env.Files, Resolver: env, KeepCRDSchemas: env.NoShortcuts}
	for _, changes := range settings.Steps {
		var err error
		objects, err = builder.PostRender(objects, changes, settings.Target)
		if err != nil {
			return postRendered{Failure: err.Error()}
		}
	}
	return postRendered{Documents: objects}
}

// mayBeObject is true for a document that does not parse too, so that the build reports it.
func mayBeObject(document yamldoc.Document) bool {
	if document.IsCRD() {
		return true
	}
	root, err := document.Parse()
	return err != nil || root.Is(yamldoc.Map)
}
