package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/chart"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/helm"
)

func namesFluxChart(spec *yamldoc.Node) bool {
	return gitops.Has("chart", "spec", "chart")(spec) || gitops.Has("chartRef", "name")(spec)
}

func (b builder) helmRelease(spec *yamldoc.Node) {
	b.Namespace = cmp.Or(spec.Get("targetNamespace").Str(), b.Declaration.Namespace)
	release := &helm.Release{
		Name: fluxReleaseName(b.Declaration.Name, spec), Namespace: b.Namespace,
		SkipTests:  !spec.Get("test", "enable").IsTrue(),
		SkipEvents: disabledEvents(spec), Helm4: true, LiveAPIs: true,
	}
	b.fluxChart(release, spec)
	b.noteOtherCluster(spec)
	b.fluxValues(release, spec)
	b.Sources = append(b.Sources, chart.Source{
		Release: *release, PostRenderers: b.postRenderers(spec),
		HooksSkipPostRenderers: spec.Get("postRenderStrategy").Str() == "nohooks",
	})
}

// disabledEvents lists the events of Helm for which the release runs no hook.
func disabledEvents(spec *yamldoc.Node) []string {
	var events []string
	for _, action := range []string{"install", "upgrade", "rollback", "uninstall"} {
		if spec.Get(action, "disableHooks").IsTrue() {
			event := strings.Replace(action, "uninstall", "delete", 1)
			events = append(events, "pre-"+event, "post-"+event)
		}
	}
	return events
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
func (b builder) fluxChart(release *helm.Release, spec *yamldoc.Node) {
	if !gitops.Has("chartRef", "name")(spec) {
		b.chartTemplate(release, spec.Get("chart", "spec"), b.Declaration.Namespace)
		return
	}
	switch src := b.fluxSource(spec.Get("chartRef"), b.Declaration.Namespace); {
	case src.kind == "HelmChart" && src.spec != nil:
		b.chartTemplate(release, src.spec, src.namespace)
	case src.kind == "OCIRepository" && src.url() != "":
		release.Chart = src.ociChart()
	case src.kind == "ExternalArtifact":
		found, ok := b.findInArtifact(src, ".", b.HasChart)
		release.Chart.Path = found.Path
		if !ok {
			b.SkipRemote(spec.Get("chartRef"), ".", b.repositoryOf(src))
		}
	default:
		release.Chart.Name = src.name
		b.AddUncertainty(fmt.Sprintf("%s is not among these manifests, so the chart is known only by that name", src))
	}
}

// chartTemplate reads the spec of a HelmChart, whether it is an object or part of a HelmRelease.
func (b builder) chartTemplate(release *helm.Release, spec *yamldoc.Node, namespace string) {
	src := b.fluxSource(spec.Get("sourceRef"), namespace)
	chart := spec.Get("chart")
	valuesFiles := b.Items(spec, "valuesFiles")
	if older := spec.Get("valuesFile"); older != nil {
		valuesFiles = append([]*yamldoc.Node{older}, valuesFiles...)
	}
	if len(valuesFiles) > 0 { // They replace the chart's values.yaml.
		release.Defaults = &yamldoc.Node{Pos: valuesFiles[0].Pos, Kind: yamldoc.Map}
	}
	optional := spec.Get("ignoreMissingValuesFiles").IsTrue()
	if src.kind != "GitRepository" && src.kind != "Bucket" {
		release.Chart = gitops.RemoteChart(src.url(), chart.Str(), spec.Get("version").Str())
		for _, file := range valuesFiles {
			release.Values = append(release.Values, helm.Layer{ChartFile: path.Clean(file.Str()), Optional: optional})
		}
		return
	}
	found, ok := b.findInSource(src, chart, func(path string) bool {
		return b.HasChart(path) || strings.HasSuffix(path, ".tgz") && b.IsFile(path)
	})
	if !ok {
		b.SkipRemote(chart, chart.Str(), b.repositoryOf(src))
		return
	}
	release.Chart.Path = found.Path
	release.Chart.Pulled = found.IsCopy
	for _, file := range valuesFiles {
		if path, inside := b.Env.Resolver.Join(found.Base, file.Str()); inside && b.IsFile(path) {
			for _, values := range b.ReadMaps(file, path) {
				release.Defaults = yamldoc.Merge(release.Defaults, values)
			}
		} else if !optional {
			b.FailMissingFile(file)
		}
	}
}

func (b builder) postRenderers(spec *yamldoc.Node) []types.Kustomization {
	var steps []types.Kustomization
	for _, item := range b.Items(spec, "postRenderers") {
		if block := b.Field(item, "kustomize", yamldoc.Map); !block.IsEmpty() {
			steps = append(steps, b.fluxEdits(block))
		}
	}
	if metadata := spec.Get("commonMetadata"); !metadata.IsEmpty() {
		var last types.Kustomization
		addCommonMetadata(&last, metadata)
		steps = append(steps, last)
	}
	return steps
}
