package flux

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/resolve"
)

// bootstrapName is the name and namespace of the source from which Flux reads its own configuration.
const bootstrapName = "flux-system"

// A fluxSource is what a sourceRef or chartRef refers to.
type fluxSource struct {
	kind, namespace, name string
	// spec is nil if the source is not among the manifests.
	spec *yamldoc.Node
}

func (b builder) fluxSource(ref *yamldoc.Node, namespace string) fluxSource {
	src := fluxSource{
		kind: ref.Get("kind").Str(), namespace: cmp.Or(ref.Get("namespace").Str(), namespace), name: ref.Get("name").Str(),
	}
	if object := b.Lookup(fluxSourceGroup, src.kind, src.namespace, src.name); object != nil {
		src.spec = object.Root().Get("spec")
	} else if src.name != bootstrapName { // That one is often made by a command, and is in no file.
		b.Awaits++
	}
	return src
}

func (s fluxSource) url() string { return s.spec.Get("url").Str() }

func (s fluxSource) String() string { return cmp.Or(redact.Strip(s.url()), s.kind+" "+s.name) }

// matchBootstrap compares a source with the one that holds the cluster's own configuration.
func (b builder) matchBootstrap(src fluxSource) resolve.RepositoryMatch {
	if src.name == bootstrapName {
		return resolve.ThisRepository
	}
	if src.kind != "GitRepository" || src.url() == "" {
		return resolve.UnknownRepository
	}
	switch bootstrap := b.Lookup(fluxSourceGroup, "GitRepository", bootstrapName, bootstrapName); {
	case bootstrap == nil:
		return resolve.UnknownRepository
	case resolve.RepositoryName(bootstrap.Root().Get("spec", "url").Str()) == resolve.RepositoryName(src.url()):
		return resolve.ThisRepository
	}
	return resolve.OtherRepository
}

// maxCommonDepth is the depth of paths such as kustomize and config/default, which unrelated
// repositories share by chance.
const maxCommonDepth = 2

// findInSource finds a path of a source in this checkout.
func (b builder) findInSource(src fluxSource, at *yamldoc.Node, fits func(path string) bool) (resolve.Match, bool) {
	path := at.Str()
	if src.kind == "ExternalArtifact" {
		if found, ok := b.findInArtifact(src, path, fits); ok {
			return found, true
		}
	}
	found, ok := b.Find(src.url(), path, fits)
	if !ok || gitops.Depth(path) > maxCommonDepth {
		return found, ok
	}
	byBootstrap := b.matchBootstrap(src)
	byRemotes := b.Env.Resolver.MatchRepository(src.url())
	switch {
	case byBootstrap == resolve.ThisRepository || byRemotes == resolve.ThisRepository:
	case gitops.Depth(path) == 0:
		// Every repository has a root, so this one counts only if it holds a kustomization or a chart.
		isUnknown := byBootstrap == resolve.UnknownRepository && byRemotes == resolve.UnknownRepository
		mayBeThis := src.kind == "GitRepository" && isUnknown
		ok = mayBeThis && (b.HasKustomization(found.Path) || b.HasChart(found.Path))
		if spec := b.Declaration.Root().Get("spec"); ok && gitops.Has("patches")(spec) {
			b.AddUncertainty(fmt.Sprintf("its patches are for the root of %s, which may not be this repository", src))
		}
	case byBootstrap == resolve.OtherRepository || byRemotes == resolve.OtherRepository:
		reason := fmt.Sprintf("%s seems to be another repository, whose %s may differ from this checkout's", src, path)
		b.Skip(at, model.RemoteSource, reason, "run schedlint in that repository too")
		b.AddUncertainty(reason)
	}
	return found, ok
}

// noteOtherCluster notes a Flux object that is applied to a cluster which cannot be told offline.
func (b builder) noteOtherCluster(spec *yamldoc.Node) {
	if !spec.Get("kubeConfig").IsEmpty() {
		b.AddUncertainty("spec.kubeConfig sends it to another cluster than the one Flux runs in")
	}
}

var workloadWord = regexp.MustCompile(`HelmRelease|Kustomization|containers|nodeSelector|affinity`)

// mayHoldWorkloads passes over the ResourceSets that make only such things as namespaces and policies.
func mayHoldWorkloads(spec *yamldoc.Node) bool {
	return gitops.Mentions(spec, workloadWord.MatchString)
}

// resourceSet lists the Flux Operator's templates.
func (b builder) resourceSet(*yamldoc.Node) {
	b.Skip(nil, model.Unsupported, "the templates of a ResourceSet are not expanded",
		"pipe the output of `flux-operator build resourceset` to `schedlint -`")
}
