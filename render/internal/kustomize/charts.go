package kustomize

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/repeatable"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
)

// inflateCharts renders helmCharts in process, where Kustomize would run helm.
func (l *layer) inflateCharts() {
	var home string
	if l.HelmGlobals != nil {
		home = l.HelmGlobals.ChartHome
	}
	written := l.tree.Get("helmCharts").Items()
	for i, chart := range l.HelmCharts {
		inline := yamldoc.FromValue(chart.ValuesInline, l.pos(chart.Name))
		if i < len(written) {
			inline = written[i].Get("valuesInline")
		}
		l.inflate(home, chart, inline)
	}
	l.HelmCharts = nil
	l.HelmGlobals = nil
	l.HelmChartInflationGenerator = nil
}

func (l *layer) inflatePlugin(config *yamldoc.Node) {
	var chart types.HelmChart
	if err := config.Decode(&chart); err != nil {
		l.leaveOut(model.Broken(model.RenderFailure, err), false)
		return
	}
	l.inflate(config.Get("chartHome").Str(), chart, config.Get("valuesInline"))
}

func (l *layer) inflate(home string, chart types.HelmChart, inline *yamldoc.Node) {
	values, err := l.chartValues(chart, inline)
	if err != nil {
		l.leaveOut(model.Broken(model.RenderFailure, err), false)
		return
	}
	name, err := releaseName(chart)
	if err != nil {
		l.leaveOut(model.Broken(model.RenderFailure, l.pos(chart.NameTemplate).Errorf("%v", err)), false)
		return
	}
	release := helm.Release{
		Chart:       l.chartRef(join(l.dir, cmp.Or(home, "charts")), chart),
		Name:        name,
		Namespace:   cmp.Or(chart.Namespace, l.namespace, "default"),
		Values:      values,
		KubeVersion: cmp.Or(l.charts.KubeVersion, chart.KubeVersion),
		APIVersions: slices.Concat(chart.ApiVersions, l.charts.APIVersions),
		Helm4:       l.charts.Helm4, LiveAPIs: l.charts.LiveAPIs,
		SkipHooks: chart.SkipHooks, SkipTests: chart.SkipTests, InstallOnly: true,
	}
	rendered := l.RenderChart(release)
	for _, entry := range rendered.Unchecked {
		if entry.Pos.File == nil {
			entry.Pos = l.pos(chart.Name)
		}
		// These are about a chart that did render.
		if entry.Guess || entry.Code == model.RenderFailure && len(rendered.Installed) > 0 {
			l.result.Unchecked = append(l.result.Unchecked, entry)
			continue
		}
		if entry.Code == model.RemoteChart && chart.Repo == "" {
			entry.Code = model.MissingDependency
			entry.Fatal = true
			entry.Help = fmt.Sprintf("put the chart in %s, or give its repo", l.files.Name(join(l.dir, cmp.Or(home, "charts"))))
		}
		l.leaveOut(entry, false)
	}
	l.result.Charts = append(l.result.Charts, Inflated{Result: rendered, Release: release, Pos: l.pos(chart.Name)})
	if len(rendered.Installed) > 0 {
		l.Resources = append(l.Resources, l.serve(asGenerated(joinDocuments(rendered.Installed))))
	}
}

// releaseName names a release as helm template does.
func releaseName(chart types.HelmChart) (string, error) {
	if chart.ReleaseName != "" || chart.NameTemplate == "" {
		return cmp.Or(chart.ReleaseName, model.DefaultRelease), nil
	}
	functions := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		functions[name] = func(string) string { return "unknown" }
	}
	parsed, err := template.New("nameTemplate").Funcs(functions).Parse(chart.NameTemplate)
	if err != nil {
		return "", err
	}
	var name strings.Builder
	repeatable.Run(chart.Name, func() { err = parsed.Execute(&name, nil) })
	return name.String(), err
}

// asGenerated annotates a chart's objects as Kustomize's own generator does. Kustomize then leaves their namespaces
// alone. A text that cannot be read stays as it is, so that the build reports it.
func asGenerated(text string) string {
	if checkAliases(&yamldoc.File{Text: text}) != nil {
		return text
	}
	objects, err := resource.NewFactory(nil).RNodesFromBytes([]byte(text))
	if err != nil {
		return text
	}
	for _, object := range objects {
		if err := object.PipeE(yaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")); err != nil {
			return text
		}
	}
	annotated, err := kio.StringAll(objects)
	if err != nil {
		return text
	}
	return annotated
}

// joinDocuments makes one file of rendered objects, without the schemas of CustomResourceDefinitions.
func joinDocuments(documents []yamldoc.Document) string {
	var all strings.Builder
	for _, document := range documents {
		short, _ := withoutSchemas(&yamldoc.File{Text: document.Text})
		all.WriteString("---\n" + short.Text + "\n")
	}
	return all.String()
}

func (l *layer) chartRef(home string, chart types.HelmChart) helm.ChartRef {
	versioned := filepath.Join(home, chart.Name+"-"+chart.Version, chart.Name)
	for _, dir := range []string{versioned, filepath.Join(home, chart.Name)} {
		if helm.IsChart(l.files, dir) {
			return helm.ChartRef{Path: dir, Pulled: chart.Repo != ""}
		}
	}
	return helm.ChartRef{Name: chart.Name, Version: chart.Version, Repository: chart.Repo}
}

func (l *layer) chartValues(chart types.HelmChart, inline *yamldoc.Node) ([]helm.Layer, error) {
	base, err := l.valuesFiles(chart.ValuesFile)
	if err != nil {
		return nil, err
	}
	additional, err := l.valuesFiles(chart.AdditionalValuesFiles...)
	if err != nil || inline.IsEmpty() {
		return append(base, additional...), err
	}
	layers := []helm.Layer{{Tree: inline}}
	switch chart.ValuesMerge {
	case "replace":
	case "merge":
		if chart.ValuesFile == "" {
			base = []helm.Layer{{ChartFile: "values.yaml", Optional: true}}
		}
		layers = mergedByKustomize(layers[0], base...)
	default:
		var file helm.Layer
		if len(base) > 0 {
			file = base[0]
		}
		layers = mergedByKustomize(file, layers...)
	}
	return append(layers, additional...), nil
}

// mergedByKustomize gives Helm what is left of two sources of values once Kustomize has merged them. A null in the
// upper one removes a key from the lower one, and is gone by the time that Helm could remove a default with it.
func mergedByKustomize(lower helm.Layer, upper ...helm.Layer) []helm.Layer {
	upper = slices.Clone(upper)
	for i := range upper {
		tree := upper[i].Tree
		lower.Tree = withoutNulled(lower.Tree, tree)
		upper[i].Tree = withoutNulled(tree, tree)
	}
	return append([]helm.Layer{lower}, upper...)
}

// withoutNulled returns a tree without the keys that are null in another.
func withoutNulled(tree, nulls *yamldoc.Node) *yamldoc.Node {
	for key, value := range tree.Entries() {
		switch other := nulls.Get(key.Text); {
		case other.Is(yamldoc.Null):
			tree = tree.With(key, nil)
		case other.Is(yamldoc.Map):
			tree = tree.With(key, withoutNulled(value, other))
		}
	}
	return tree
}

func (l *layer) valuesFiles(names ...string) ([]helm.Layer, error) {
	var layers []helm.Layer
	for _, name := range names {
		if name == "" || !l.localFile("values file", &name, true) {
			continue
		}
		layer, err := helm.ReadValues(l.files, join(l.dir, name))
		if err != nil {
			return nil, err
		}
		layers = append(layers, layer)
	}
	return layers, nil
}
