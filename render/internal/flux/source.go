package flux

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/helm"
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
	return b.namedSource(ref.Get("kind").Str(), cmp.Or(ref.Get("namespace").Str(), namespace), ref.Get("name").Str())
}

func (b builder) namedSource(kind, namespace, name string) fluxSource {
	src := fluxSource{kind: kind, namespace: namespace, name: name}
	if object := b.Lookup(fluxSourceGroup, src.kind, src.namespace, src.name); object != nil {
		src.spec = object.Root().Get("spec")
	} else if src.name != bootstrapName { // That one is often made by a command, and is in no file.
		b.MissingObjects++
	}
	return src
}

func (s fluxSource) url() string { return s.spec.Get("url").Str() }

func (s fluxSource) String() string { return cmp.Or(redact.Strip(s.url()), s.kind+" "+s.name) }

// ociChart names the chart of an OCIRepository. Flux uses a tag as it is written, and has "latest" as the default.
func (s fluxSource) ociChart() helm.ChartRef {
	ref := s.spec.Get("ref")
	tag, digestInTag, _ := strings.Cut(ref.Get("tag").Str(), "@")
	chart := gitops.SplitOCI(s.url(), cmp.Or(ref.Get("semver").Str(), tag))
	chart.Remote.Tag = cmp.Or(tag, remote.OCI(s.url(), "").Version, "latest")
	chart.Remote.Version = ""
	chart.Remote.TagRange = ref.Get("semver").Str()
	chart.Remote.TagFilter = ref.Get("semverFilter").Str()
	chart.Remote.Digest = cmp.Or(ref.Get("digest").Str(), digestInTag, chart.Remote.Digest)
	return chart
}

// gitRef names the commit of a GitRepository. The cases are in Flux's order of precedence.
func (s fluxSource) gitRef() remote.Ref {
	git := remote.Ref{Kind: remote.Git, URL: s.url(), Submodules: s.spec.Get("recurseSubmodules").IsTrue()}
	switch ref := s.spec.Get("ref").StringMap(); {
	case ref["commit"] != "" || ref["name"] != "":
		git.Version = cmp.Or(ref["commit"], ref["name"])
	case ref["semver"] != "":
		git.TagRange = ref["semver"]
	case ref["tag"] != "":
		git.Version = "refs/tags/" + ref["tag"]
	default:
		git.Version = "refs/heads/" + cmp.Or(ref["branch"], "master")
	}
	return git
}

// repositoryOf describes a source whose files the checkout lacks. Only another git repository is fetched.
func (b builder) repositoryOf(src fluxSource) gitops.Repository {
	if src.kind != "GitRepository" || src.url() == "" || b.matchBootstrap(src) == resolve.ThisRepository {
		return gitops.Repository{Name: src.String()}
	}
	return b.GitRepository(src.gitRef())
}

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

// findInSource finds a path of a source, which is written at a node, in this checkout or else in the fetched copy.
func (b builder) findInSource(
	src fluxSource, at *yamldoc.Node, path string, fits func(path string) bool,
) (resolve.Match, bool) {
	if found, ok := b.findInCheckout(src, at, path, fits); ok {
		return found, true
	}
	return b.FindFetched(b.repositoryOf(src), path, fits)
}

func (b builder) findInCheckout(
	src fluxSource, at *yamldoc.Node, path string, fits func(path string) bool,
) (resolve.Match, bool) {
	found, ok := b.Find(src.url(), path, fits)
	if !ok || found.IsCopy || gitops.Depth(path) > maxCommonDepth {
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
		repository := b.repositoryOf(src)
		if b.FetchedRoot(repository) != "" {
			return resolve.Match{}, false
		}
		reason := fmt.Sprintf("%s seems to be another repository, whose %s may differ from this checkout's", src, path)
		entry := model.Unchecked{Code: model.RemoteSource, Reason: reason, Help: "run schedlint in that repository too"}
		b.List(at, entry.WithRemote(repository.Remote))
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
