package kustomize

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/model"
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
	release := helm.Release{
		Chart:     l.chartRef(join(l.dir, cmp.Or(home, "charts")), chart),
		Name:      cmp.Or(chart.ReleaseName, "release-name"),
		Namespace: cmp.Or(chart.Namespace, l.namespace, "default"),
		Values:    values, KubeVersion: chart.KubeVersion, APIVersions: chart.ApiVersions,
		SkipHooks: chart.SkipHooks, SkipTests: chart.SkipTests, InstallOnly: true,
	}
	rendered := l.RenderChart(release)
	for _, entry := range rendered.Unchecked {
		if entry.Pos.File == nil {
			entry.Pos = l.pos(chart.Name)
		}
		if entry.Guess {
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
		l.Resources = append(l.Resources, l.serve(joinDocuments(rendered.Installed)))
	}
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
		layers = append(layers, base...)
	default:
		layers = append(base, layers...)
	}
	return append(layers, additional...), nil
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
