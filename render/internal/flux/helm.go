package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/chart"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/resolve"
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
		b.artifactChart(release, src, spec.Get("chartRef"))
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
	found, ok := b.findChart(src, chart)
	if !ok {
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

// findChart finds a chart in a git repository or a bucket, or else lists it.
func (b builder) findChart(src fluxSource, chart *yamldoc.Node) (resolve.Match, bool) {
	isChart := func(path string) bool { return b.HasChart(path) || strings.HasSuffix(path, ".tgz") && b.IsFile(path) }
	if found, ok := b.findInSource(src, chart, chart.Str(), isChart); ok {
		return found, true
	}
	switch included, ok := b.layoutOf(src, chart).Find(path.Join("/", chart.Str()), isChart); {
	case !ok:
		b.SkipRemote(chart, chart.Str(), b.repositoryOf(src))
	case included.From == "":
		b.List(chart, included.Missing)
	default:
		return resolve.Match{Path: included.From, Base: b.BasesOf(src.url())[0], IsCopy: true}, true
	}
	return resolve.Match{}, false
}

// artifactChart sets a chart that an ArtifactGenerator puts together: the chart from one source, and then files that
// replace its values.yaml or are merged into it.
func (b builder) artifactChart(release *helm.Release, src fluxSource, at *yamldoc.Node) {
	steps := b.copySteps(src)
	if len(steps) == 0 {
		b.SkipRemote(at, ".", b.repositoryOf(src))
		return
	}
	b.copiedChart(release, steps[0])
	for _, step := range steps[1:] {
		if !strings.HasSuffix(step.to, "/values.yaml") && path.Base(step.from) != "values.yaml" {
			reason := "an ArtifactGenerator adds " + step.from + " to the chart, and that is not followed"
			b.Skip(step.node, model.Unsupported, reason, "put the chart together, and run schedlint on the result")
			b.AddUncertainty(reason)
			continue
		}
		c := b.copyOf(step.source, step.node, step.from)
		if c.From == "" {
			b.List(step.node, c.Missing)
			b.AddUncertainty(c.Missing.Reason)
			continue
		}
		if step.strategy() != "Merge" {
			release.Defaults = &yamldoc.Node{Pos: step.node.Pos, Kind: yamldoc.Map}
			release.Values = nil
		}
		for _, values := range b.ReadMaps(step.node, c.From) {
			release.Values = append(release.Values, helm.Layer{Tree: values})
		}
	}
}

// copiedChart sets the chart that a step copies into an artifact.
func (b builder) copiedChart(release *helm.Release, step copyStep) {
	switch src := step.source; {
	case src.kind == "HelmChart" && src.spec != nil:
		b.chartTemplate(release, src.spec, src.namespace)
	case src.kind == "OCIRepository" && src.url() != "" && gitops.Depth(fixedFolders(step.from)) <= 1:
		release.Chart = src.ociChart()
	default:
		folder := yamldoc.FromValue(fixedFolders(step.from), step.node.Pos)
		found, _ := b.findChart(src, folder)
		release.Chart.Path = found.Path
		release.Chart.Pulled = found.IsCopy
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
