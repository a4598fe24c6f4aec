// Package k3s says what the HelmCharts and HelmChartConfigs of k3s and RKE2 would deploy.
package k3s

import (
	"cmp"
	"encoding/base64"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/chart"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/source"
)

// Tool reads the objects of k3s's Helm controller.
var Tool = source.Tool{Declaration: kinds.Declaration, ValuesPaths: valuesPaths}

const group = "helm.cattle.io"

var kinds = gitops.Kinds{
	{
		Group: group, Name: "HelmChart", IsComplete: namesChart,
		Read: gitops.OneRelease(func(b *gitops.ReleaseBuilder, spec *yamldoc.Node) { builder{b}.readChart(spec) }),
	},
	{
		Group: group, Name: "HelmChartConfig", IsComplete: gitops.Has(),
		Read: func(b *gitops.ReleaseBuilder, spec *yamldoc.Node) []source.Release {
			return builder{b}.readConfig(spec)
		},
	},
}

// A builder reads one of k3s's objects into a release.
type builder struct{ *gitops.ReleaseBuilder }

func valuesPaths(document *yamldoc.Node) []yamldoc.Path {
	kind := document.Get("kind").Str()
	switch {
	case !source.IsObject(document), kind != "HelmChart" && kind != "HelmChartConfig":
		return nil
	case document.Get("spec", "valuesContent").IsEmpty():
		return []yamldoc.Path{yamldoc.Keys("spec", "values")}
	}
	return []yamldoc.Path{yamldoc.Keys("spec", "valuesContent")}
}

func namesChart(spec *yamldoc.Node) bool {
	return gitops.Has("chart")(spec) || gitops.Has("chartContent")(spec)
}

func (b builder) readChart(spec *yamldoc.Node) {
	b.Namespace = cmp.Or(spec.Get("targetNamespace").Str(), b.Declaration.Namespace)
	chart := chartRef(spec)
	if content := spec.Get("chartContent"); !content.IsEmpty() {
		archive, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(content.Str()), ""))
		if err != nil {
			// The content is one very long line, so the entry points at the object.
			b.Fail(nil, model.ParseFailure, "chartContent is not base64", "set it to the output of `base64 CHART.tgz`")
			return
		}
		chart = helm.ChartRef{Archive: archive}
	}
	values := b.values(spec)
	if config := b.Lookup(group, "HelmChartConfig", b.Declaration.Namespace, b.Declaration.Name); config != nil {
		values = append(values, b.values(config.Root().Get("spec"))...)
	}
	b.addRelease(chart, append(values, b.assignments(spec)...))
}

// readConfig reads a HelmChartConfig by itself, which is how the charts that come with k3s are configured.
func (b builder) readConfig(spec *yamldoc.Node) []source.Release {
	if b.Need(group, "HelmChart", b.Declaration.Namespace, b.Declaration.Name) != nil {
		return nil
	}
	b.Namespace = b.Declaration.Namespace
	b.AddUncertainty("the HelmChart that it configures is not among these manifests")
	b.addRelease(helm.ChartRef{Name: b.Declaration.Name}, b.values(spec))
	return []source.Release{b.Release}
}

func (b builder) addRelease(ref helm.ChartRef, values []helm.Layer) {
	release := helm.Release{
		Chart: ref, Name: b.Declaration.Name, Namespace: b.Namespace, Values: values, SkipTests: true, LiveAPIs: true,
	}
	b.NoteUnknownSwitches(values)
	b.Sources = []source.Source{chart.Source{Release: release}}
}

var archiveName = regexp.MustCompile(`^(.+?)(?:-(v?\d+\.\d+\.\d+.*))?\.tgz$`)

func chartRef(spec *yamldoc.Node) helm.ChartRef {
	written := spec.Get("chart").Str()
	chart := redact.Strip(written)
	version := spec.Get("version").Str()
	if strings.HasPrefix(chart, "oci://") {
		return gitops.SplitOCI(chart, version)
	}
	if parts := archiveName.FindStringSubmatch(path.Base(chart)); parts != nil {
		ref := helm.ChartRef{Name: parts[1], Version: parts[2]}
		if strings.Contains(written, "://") {
			ref.Remote = remote.Ref{Kind: remote.File, URL: written}
		}
		return ref
	}
	return gitops.RemoteChart(spec.Get("repo").Str(), path.Base(chart), version)
}

// values reads the three fields that a HelmChart and a HelmChartConfig share.
func (b builder) values(spec *yamldoc.Node) []helm.Layer {
	layers := gitops.LayersOf(b.Maps(b.Field(spec, "valuesContent", yamldoc.String).Embedded())...)
	layers = append(layers, gitops.LayersOf(b.Field(spec, "values", yamldoc.Map))...)
	for _, ref := range b.Items(spec, "valuesSecrets") {
		s := b.ReadStore("Secret", b.Declaration.Namespace, ref.Get("name").Str())
		for _, key := range b.Items(ref, "keys") {
			layers = append(layers, b.StoredValues(ref, s, key.Str())...)
		}
	}
	return layers
}

// assignments reads `set`, in which only integers, booleans and null are typed.
func (b builder) assignments(spec *yamldoc.Node) []helm.Layer {
	var layers []helm.Layer
	for key, value := range b.Field(spec, "set", yamldoc.Map).Entries() {
		layer := helm.Layer{Set: gitops.Assignment(key.Text, value.Str()), Syntax: helm.SetString, SetAt: value.Pos}
		if value.Is(yamldoc.Int) || slices.Contains([]string{"true", "false", "null"}, strings.ToLower(value.Str())) {
			layer.Syntax = helm.Set
		}
		layers = append(layers, layer)
	}
	slices.SortStableFunc(layers, func(a, b helm.Layer) int {
		return cmp.Or(cmp.Compare(a.Syntax, b.Syntax), cmp.Compare(a.Set, b.Set))
	})
	return layers
}
