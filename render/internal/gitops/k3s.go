package gitops

import (
	"cmp"
	"encoding/base64"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
)

func namesK3sChart(spec *yamldoc.Node) bool { return has("chart")(spec) || has("chartContent")(spec) }

func (d *draft) k3sChart(spec *yamldoc.Node) {
	d.Namespace = cmp.Or(spec.Get("targetNamespace").Str(), d.Declaration.Namespace)
	chart := k3sChartRef(spec)
	if content := spec.Get("chartContent"); !content.IsEmpty() {
		archive, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(content.Str()), ""))
		if err != nil {
			// The content is one very long line, so the entry points at the object.
			d.fail(nil, model.ParseFailure, "chartContent is not base64", "set it to the output of `base64 CHART.tgz`")
			return
		}
		chart = helm.ChartRef{Archive: archive}
	}
	values := d.k3sValues(spec)
	if config := d.lookup(k3sGroup, "HelmChartConfig", d.Declaration.Namespace, d.Declaration.Name); config != nil {
		values = append(values, d.k3sValues(config.Root().Get("spec"))...)
	}
	d.addK3sRelease(chart, append(values, d.k3sAssignments(spec)...))
}

// k3sConfig reads a HelmChartConfig by itself, which is how the charts that come with k3s are configured.
func (d *draft) k3sConfig(spec *yamldoc.Node) []Release {
	if d.need(k3sGroup, "HelmChart", d.Declaration.Namespace, d.Declaration.Name) != nil {
		return nil
	}
	d.Namespace = d.Declaration.Namespace
	d.doubt("the HelmChart that it configures is not among these manifests")
	d.addK3sRelease(helm.ChartRef{Name: d.Declaration.Name}, d.k3sValues(spec))
	return []Release{d.Release}
}

func (d *draft) addK3sRelease(chart helm.ChartRef, values []helm.Layer) {
	release := &helm.Release{Chart: chart, Name: d.Declaration.Name, Namespace: d.Namespace, Values: values, SkipTests: true}
	d.doubtSwitches(values)
	d.Sources = []Source{{Helm: release}}
}

var archiveName = regexp.MustCompile(`^(.+?)(?:-(v?\d+\.\d+\.\d+.*))?\.tgz$`)

func k3sChartRef(spec *yamldoc.Node) helm.ChartRef {
	chart := shown(spec.Get("chart").Str())
	version := spec.Get("version").Str()
	if strings.HasPrefix(chart, "oci://") {
		return splitOCI(chart, version)
	}
	if parts := archiveName.FindStringSubmatch(path.Base(chart)); parts != nil {
		return helm.ChartRef{Name: parts[1], Version: parts[2]}
	}
	return helm.ChartRef{Name: path.Base(chart), Version: anyVersion(version), Repository: shown(spec.Get("repo").Str())}
}

// k3sValues reads the three fields that a HelmChart and a HelmChartConfig share.
func (d *draft) k3sValues(spec *yamldoc.Node) []helm.Layer {
	layers := layersOf(d.maps(d.field(spec, "valuesContent", yamldoc.String).Embedded())...)
	layers = append(layers, layersOf(d.field(spec, "values", yamldoc.Map))...)
	for _, ref := range d.items(spec, "valuesSecrets") {
		s := d.store("Secret", d.Declaration.Namespace, ref.Get("name").Str())
		for _, key := range d.items(ref, "keys") {
			layers = append(layers, d.storedValues(ref, s, key.Str())...)
		}
	}
	return layers
}

// k3sAssignments reads `set`, in which only integers, booleans and null are typed.
func (d *draft) k3sAssignments(spec *yamldoc.Node) []helm.Layer {
	var layers []helm.Layer
	for key, value := range d.field(spec, "set", yamldoc.Map).Entries() {
		layer := helm.Layer{Set: assignment(key.Text, value.Str()), Syntax: helm.SetString, SetAt: value.Pos}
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
