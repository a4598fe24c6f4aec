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
	// SharedValues are the positions of the chart's layers of values that other charts are given too.
	SharedValues []string
	Unknowns
}

// A releaseReader reads the files of one release.
type releaseReader struct {
	*Release
	reader
	data releaseData
}

// Read reads the release's values and patches through a view of the disk.
func (r *Release) Read(view *files.FS) Deployment {
	own := releaseReader{Release: r, reader: r.reader, data: r.state.releaseData()}
	own.files = view
	own.unknowns = r.reader.unknowns.handDown()
	own.data.Release = r.identity
	deployment, err := own.deployment()
	if err != nil {
		own.unknowns.fail(err)
		deployment = Deployment{}
	}
	deployment.Unknowns = *own.unknowns
	return deployment
}

func (r releaseReader) deployment() (Deployment, error) {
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
		for _, layer := range release.Values {
			if layer.Tree != nil && r.isShared(layer.Tree) {
				deployment.SharedValues = append(deployment.SharedValues, layer.Tree.String())
			}
		}
	case kustomize.File(r.files, dir) != "":
		deployment.Overlay = r.overlay(dir, release.Values)
	default:
		deployment.Manifests, err = r.readManifests(dir)
	}
	return deployment, err
}

func (r releaseReader) helmRelease() (*helm.Release, error) {
	release := &helm.Release{Name: r.Name, Namespace: r.Namespace}
	release.KubeVersion = r.ownOrState("kubeVersion").Str()
	release.APIVersions = r.ownOrState("apiVersions").Strings()
	var err error
	release.Chart, err = r.chartRef(r.identity.Chart, r.identity.ChartVersion)
	if err != nil {
		return nil, err
	}
	release.Dependencies, err = r.dependencies()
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
func (r releaseReader) ownOrState(field string) *yamldoc.Node {
	if own := r.spec.Get(field); own != nil {
		return own
	}
	return r.state.spec.Get(field)
}

func (r releaseReader) notePostRenderer() {
	r.unknowns.addUncertainty(model.Unchecked{
		Code: model.Unsupported, Pos: r.Pos,
		Reason: "the post-renderer of the release " + r.Name + " is a program, which is never run",
		Help:   "use strategicMergePatches or jsonPatches in its place",
	})
}
