package helmfile

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// A Deployment is what a release gives to Helm or to Kustomize. At most one of Chart, Overlay and Manifests is
// set, and none if the release has a fault.
type Deployment struct {
	Chart     *helm.Release
	Overlay   *kustomize.Overlay
	Manifests []yamldoc.Document
	// PostRenderers are applied in turn to the objects.
	PostRenderers []types.Kustomization
	Unknowns
}

// A resolver reads the files of one release.
type resolver struct {
	*Release
	reader
	data releaseData
}

// Resolve reads the release's values and patches through a view of the disk.
func (r *Release) Resolve(view *files.FS) Deployment {
	res := resolver{Release: r, reader: r.reader, data: r.state.releaseData()}
	res.files = view
	res.unknowns = r.reader.unknowns.handDown()
	res.data.Release = r.identity
	deployment, err := res.deployment()
	if err != nil {
		res.unknowns.fail(err)
		deployment = Deployment{}
	}
	deployment.Unknowns = *res.unknowns
	return deployment
}

func (r resolver) deployment() (Deployment, error) {
	var deployment Deployment
	release, err := r.helmRelease()
	if err != nil {
		return deployment, err
	}
	dir := release.Chart.Path
	isChart := !r.files.IsDir(dir) || dir == "" || helm.IsChart(r.files, dir)
	deployment.PostRenderers, err = r.postRenderers(isChart)
	switch {
	case err != nil:
	case isChart:
		deployment.Chart = release
	case kustomize.File(r.files, dir) != "":
		deployment.Overlay = r.overlay(dir, release.Values)
	default:
		deployment.Manifests, err = r.readManifests(dir, dir)
	}
	return deployment, err
}

func (r resolver) helmRelease() (*helm.Release, error) {
	release := &helm.Release{Name: r.Name, Namespace: r.Namespace}
	release.KubeVersion = r.ownOrState("kubeVersion").Str()
	release.APIVersions = r.ownOrState("apiVersions").Strings()
	var err error
	release.Chart, err = r.chartRef(r.identity.Chart, r.identity.ChartVersion)
	if err != nil {
		return nil, err
	}
	release.Values, err = r.valuesFiles()
	if err != nil {
		return nil, err
	}
	assignments, err := r.assignments()
	if err != nil {
		return nil, err
	}
	release.Values = append(release.Values, assignments...)
	if err := r.applyArguments(release); err != nil {
		return nil, err
	}
	sortAsHelm(release.Values)
	if r.spec.Get("postRenderer") != nil || !r.state.spec.Get("helmDefaults", "postRenderer").IsEmpty() {
		r.notePostRenderer()
	}
	return release, nil
}

// ownOrState returns a field of the release, or else that of its state.
func (r resolver) ownOrState(field string) *yamldoc.Node {
	if own := r.spec.Get(field); own != nil {
		return own
	}
	return r.state.spec.Get(field)
}

func (r resolver) notePostRenderer() {
	r.unknowns.addUncertainty(model.Unchecked{
		Code: model.Unsupported, Pos: r.Pos,
		Reason: "the post-renderer of the release " + r.Name + " is a program, which is never run",
		Help:   "use strategicMergePatches or jsonPatches in its place",
	})
}
