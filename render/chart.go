package render

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
	"github.com/schedlint/schedlint/render/internal/workloads"
)

// addNamedChart renders a chart with the values of the command line or the configuration.
func (b *builder) addNamedChart(namespace string) {
	input := b.job.input
	release := &helm.Release{Chart: helm.ChartRef{Path: b.job.path}, Name: cmp.Or(input.Release, "release-name"), Namespace: namespace}
	for _, path := range input.Values {
		layer, err := b.readValues(path)
		if fault, isSyntax := errors.AsType[*yamldoc.Error](err); isSyntax {
			b.listBroken(yamldoc.Document{File: fault.Pos.File}, err)
			return
		} else if err != nil {
			b.list(unreadable(b.files, path, err))
			return
		}
		release.Values = append(release.Values, layer)
	}
	for i, flag := range input.Flags {
		text := flag.Text
		if b.trial != nil {
			text = cmp.Or(b.trial.Flags[i], text)
		}
		at := flag.Pos
		if at.File == nil {
			at.File = &yamldoc.File{Name: flag.Name, Rendered: true}
		}
		release.Values = append(release.Values, helm.Layer{Set: text, Syntax: helm.Syntax(flag.Name), SetAt: at, Trusted: flag.Pos.File == nil})
	}
	b.addChart(gitops.Source{Helm: release}, nil)
}

func (b *builder) readValues(path string) (helm.Layer, error) {
	if path != Stdin {
		return helm.ReadValues(b.files, path)
	}
	file, err := b.Stdin()
	if err != nil {
		return helm.Layer{}, err
	}
	return helm.ParseValues(file)
}

func (b *builder) addChart(source gitops.Source, declaration *model.Object) {
	rendered := b.renderChart(*source.Helm)
	b.list(rendered.Unchecked...)
	b.noteChart(rendered, declaration)
	installed, err := b.postRender(rendered.Installed, source)
	upgraded, upgradeErr := b.postRender(rendered.Upgraded, source)
	err = cmp.Or(err, upgradeErr)
	if err != nil {
		b.list(model.Broken(model.RenderFailure, err))
		return
	}
	namespace := cmp.Or(source.Helm.Namespace, "default")
	first := len(b.objects)
	firstTemplate := len(b.templates)
	b.add(b.parse(installed, namespace, b.listBroken))

	same := map[string]bool{}
	for _, document := range installed {
		same[document.Text] = true
	}
	upgraded = slices.DeleteFunc(upgraded, func(document yamldoc.Document) bool { return same[document.Text] })
	for _, item := range b.parse(upgraded, namespace, b.listBrokenUpgrade) {
		if item.dependent {
			item.templates, _ = b.kinds.Templates(item.object, b.objects[first:])
		}
		for _, template := range item.templates {
			b.addUpgraded(template, b.templates[firstTemplate:])
		}
	}
}

func (b *builder) listBrokenUpgrade(document yamldoc.Document, err error) {
	entry := brokenDocument(document, err)
	entry.Code = model.UpgradeFailure
	entry.Fatal = false
	entry.Reason = "as an upgrade, " + entry.Reason
	b.list(entry)
}

// addUpgraded keeps a template of the upgrade unless the installation has the same.
func (b *builder) addUpgraded(t *model.Template, installed []*model.Template) {
	variant := model.Upgraded{Template: t}
	for _, other := range installed {
		if other.Object.Kind != t.Object.Kind || other.Name != t.Name {
			continue
		}
		sameName := keyOf(other.Object) == keyOf(t.Object)
		samePods := other.Replicas == t.Replicas && reflect.DeepEqual(other.Spec, t.Spec) && len(other.Mismatches) == len(t.Mismatches)
		// A hook's name often holds the revision or a random suffix.
		if samePods && (sameName || other.Object.Pos.File.Name == t.Object.Pos.File.Name) {
			return
		}
		if sameName {
			variant.Installed = other
		}
	}
	b.upgraded = append(b.upgraded, variant)
}

// noteChart records what a chart's rendering says beyond its objects. The declaration may be nil.
func (b *builder) noteChart(rendered helm.Result, declaration *model.Object) {
	b.deploys = append(b.deploys, rendered.Path)
	for _, dir := range rendered.Linked {
		b.covers = append(b.covers, gitops.Cover{Dir: dir, Doubt: "the chart is a dependency of " + b.job.name + ", which may give it other values"})
	}
	if rendered.Chart != nil {
		b.charts = append(b.charts, rendered.Chart)
	}
	if rendered.Stranded != nil && declaration != nil {
		b.templates = append(b.templates, workloads.FromValues(declaration, rendered.Stranded)...)
	}
}

func (b *builder) postRender(documents []yamldoc.Document, source gitops.Source) ([]yamldoc.Document, error) {
	if len(source.PostRenderers) == 0 || len(documents) == 0 {
		return documents, nil
	}
	var hooks, rest []yamldoc.Document
	for _, document := range documents {
		if source.HooksSkipPostRenderers && len(helm.Hooks(document)) > 0 {
			hooks = append(hooks, document)
		} else if mayBeObject(document) {
			rest = append(rest, document)
		}
	}
	builder := kustomize.Builder{Files: b.files, Whole: b.Plain}
	for _, changes := range source.PostRenderers {
		var err error
		rest, err = builder.PostRender(rest, changes, b.job.name)
		if err != nil {
			return nil, errors.New("a post-renderer fails: " + err.Error())
		}
	}
	return append(rest, hooks...), nil
}

// mayBeObject keeps a document that does not parse, so that the build reports it.
func mayBeObject(document yamldoc.Document) bool {
	if document.IsCRD() {
		return true
	}
	root, err := document.Parse()
	return err != nil || root.Is(yamldoc.Map)
}
