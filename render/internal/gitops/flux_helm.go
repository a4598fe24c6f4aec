package gitops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
)

func namesFluxChart(spec *yamldoc.Node) bool {
	return has("chart", "spec", "chart")(spec) || has("chartRef", "name")(spec)
}

func (d *draft) helmRelease(spec *yamldoc.Node) {
	d.Namespace = cmp.Or(spec.Get("targetNamespace").Str(), d.Declaration.Namespace)
	release := &helm.Release{
		Name: fluxReleaseName(d.Declaration.Name, spec), Namespace: d.Namespace,
		SkipTests: !spec.Get("test", "enable").IsTrue(),
		SkipHooks: spec.Get("install", "disableHooks").IsTrue() && spec.Get("upgrade", "disableHooks").IsTrue(),
	}
	d.fluxChart(release, spec)
	d.doubtOtherCluster(spec)
	d.fluxValues(release, spec)
	d.Sources = []Source{{
		Helm: release, PostRenderers: d.postRenderers(spec),
		HooksSkipPostRenderers: spec.Get("postRenderStrategy").Str() == "nohooks",
	}}
}

func fluxReleaseName(name string, spec *yamldoc.Node) string {
	if target := spec.Get("targetNamespace").Str(); target != "" {
		name = target + "-" + name
	}
	name = cmp.Or(spec.Get("releaseName").Str(), name)
	const maxLength, hashLength = 53, 12
	if len(name) <= maxLength {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:maxLength-hashLength-1], sum[:hashLength/2])
}

// fluxChart sets the release's chart and default values.
func (d *draft) fluxChart(release *helm.Release, spec *yamldoc.Node) {
	if !has("chartRef", "name")(spec) {
		d.chartTemplate(release, spec.Get("chart", "spec"), d.Declaration.Namespace)
		return
	}
	switch source := d.fluxSource(spec.Get("chartRef"), d.Declaration.Namespace); {
	case source.kind == "HelmChart" && source.spec != nil:
		d.chartTemplate(release, source.spec, source.namespace)
	case source.kind == "OCIRepository" && source.url() != "":
		ref := source.spec.Get("ref")
		tag, _, _ := strings.Cut(ref.Get("tag").Str(), "@")
		release.Chart = splitOCI(source.url(), cmp.Or(ref.Get("semver").Str(), tag))
	case source.kind == "ExternalArtifact":
		found, ok := d.findInArtifact(source, ".", d.hasChart)
		release.Chart.Path = found.path
		if !ok {
			d.skipRemote(spec.Get("chartRef"), ".", source.String())
		}
	default:
		release.Chart.Name = source.name
		d.doubt(fmt.Sprintf("%s is not among these manifests, so the chart is known only by that name", source))
	}
}

// chartTemplate reads the spec of a HelmChart, whether it is an object or part of a HelmRelease.
func (d *draft) chartTemplate(release *helm.Release, spec *yamldoc.Node, namespace string) {
	source := d.fluxSource(spec.Get("sourceRef"), namespace)
	chart := spec.Get("chart")
	valuesFiles := d.items(spec, "valuesFiles")
	if older := spec.Get("valuesFile"); older != nil {
		valuesFiles = append([]*yamldoc.Node{older}, valuesFiles...)
	}
	if len(valuesFiles) > 0 { // They replace the chart's values.yaml.
		release.Defaults = &yamldoc.Node{Pos: valuesFiles[0].Pos, Kind: yamldoc.Map}
	}
	optional := spec.Get("ignoreMissingValuesFiles").IsTrue()
	if source.kind != "GitRepository" && source.kind != "Bucket" {
		release.Chart = helm.ChartRef{Name: chart.Str(), Version: anyVersion(spec.Get("version").Str()), Repository: shown(source.url())}
		if strings.HasPrefix(source.url(), "oci://") {
			release.Chart = splitOCI(strings.TrimRight(source.url(), "/")+"/"+chart.Str(), release.Chart.Version)
		}
		for _, file := range valuesFiles {
			release.Values = append(release.Values, helm.Layer{ChartFile: path.Clean(file.Str()), Optional: optional})
		}
		return
	}
	found, ok := d.findInSource(source, chart, func(path string) bool {
		return d.hasChart(path) || strings.HasSuffix(path, ".tgz") && d.isFile(path)
	})
	if !ok {
		d.skipRemote(chart, chart.Str(), source.String())
		return
	}
	release.Chart.Path = found.path
	for _, file := range valuesFiles {
		if path, inside := d.join(found.base, file.Str()); inside && d.isFile(path) {
			for _, values := range d.readMaps(file, path) {
				release.Defaults = yamldoc.Merge(release.Defaults, values)
			}
		} else if !optional {
			d.failMissingFile(file)
		}
	}
}

func (d *draft) postRenderers(spec *yamldoc.Node) []types.Kustomization {
	var steps []types.Kustomization
	for _, item := range d.items(spec, "postRenderers") {
		if block := d.field(item, "kustomize", yamldoc.Map); !block.IsEmpty() {
			steps = append(steps, d.fluxEdits(block))
		}
	}
	if metadata := spec.Get("commonMetadata"); !metadata.IsEmpty() {
		var last types.Kustomization
		addCommonMetadata(&last, metadata)
		steps = append(steps, last)
	}
	return steps
}
