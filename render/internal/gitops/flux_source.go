package gitops

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// bootstrapName is the name and namespace of the source from which Flux reads its own configuration.
const bootstrapName = "flux-system"

// A fluxSource is what a sourceRef or chartRef refers to.
type fluxSource struct {
	kind, namespace, name string
	// spec is nil if the source is not among the manifests.
	spec *yamldoc.Node
}

func (d *draft) fluxSource(ref *yamldoc.Node, namespace string) fluxSource {
	source := fluxSource{kind: ref.Get("kind").Str(), namespace: cmp.Or(ref.Get("namespace").Str(), namespace), name: ref.Get("name").Str()}
	if object := d.lookup(fluxSourceGroup, source.kind, source.namespace, source.name); object != nil {
		source.spec = object.Root().Get("spec")
	} else if source.name != bootstrapName { // That one is often made by a command, and is in no file.
		d.Awaits++
	}
	return source
}

func (s fluxSource) url() string { return s.spec.Get("url").Str() }

func (s fluxSource) String() string { return cmp.Or(shown(s.url()), s.kind+" "+s.name) }

// kinshipByBootstrap compares a source with the one that holds the cluster's own configuration.
func (d *draft) kinshipByBootstrap(source fluxSource) kinship {
	if source.name == bootstrapName {
		return thisRepository
	}
	if source.kind != "GitRepository" || source.url() == "" {
		return unknownRepository
	}
	switch bootstrap := d.lookup(fluxSourceGroup, "GitRepository", bootstrapName, bootstrapName); {
	case bootstrap == nil:
		return unknownRepository
	case repositoryName(bootstrap.Root().Get("spec", "url").Str()) == repositoryName(source.url()):
		return thisRepository
	}
	return otherRepository
}

// maxCommonDepth is the depth of paths such as kustomize and config/default, which unrelated
// repositories share by chance.
const maxCommonDepth = 2

// findInSource finds a path of a source in this checkout.
func (d *draft) findInSource(source fluxSource, at *yamldoc.Node, fits func(path string) bool) (place, bool) {
	path := at.Str()
	if source.kind == "ExternalArtifact" {
		if found, ok := d.findInArtifact(source, path, fits); ok {
			return found, true
		}
	}
	found, ok := d.find(path, fits)
	if !ok || depth(path) > maxCommonDepth {
		return found, ok
	}
	byBootstrap := d.kinshipByBootstrap(source)
	byRemotes := d.kinshipByRemotes(source.url())
	switch {
	case byBootstrap == thisRepository || byRemotes == thisRepository:
	case depth(path) == 0:
		// Every repository has a root, so it takes something made to be deployed to believe in this one.
		mayBeThis := source.kind == "GitRepository" && byBootstrap == unknownRepository && byRemotes == unknownRepository
		ok = mayBeThis && (d.hasKustomization(found.path) || d.hasChart(found.path))
		if spec := d.Declaration.Root().Get("spec"); ok && has("patches")(spec) {
			d.doubt(fmt.Sprintf("its patches are for the root of %s, which may not be this repository", source))
		}
	case byBootstrap == otherRepository || byRemotes == otherRepository:
		reason := fmt.Sprintf("%s seems to be another repository, whose %s may differ from this checkout's", source, path)
		d.skip(at, model.RemoteSource, reason, "run schedlint in that repository too")
		d.doubt(reason)
	}
	return found, ok
}

// doubtOtherCluster notes a Flux object that is applied to a cluster which cannot be told offline.
func (d *draft) doubtOtherCluster(spec *yamldoc.Node) {
	if !spec.Get("kubeConfig").IsEmpty() {
		d.doubt("spec.kubeConfig sends it to another cluster than the one Flux runs in")
	}
}

var workloadWord = regexp.MustCompile(`HelmRelease|Kustomization|containers|nodeSelector|affinity`)

// mayHoldWorkloads passes over the ResourceSets that make only such things as namespaces and policies.
func mayHoldWorkloads(spec *yamldoc.Node) bool { return mentions(spec, workloadWord.MatchString) }

// resourceSet lists the Flux Operator's templates.
func (d *draft) resourceSet(*yamldoc.Node) {
	d.skip(nil, model.Unsupported, "the templates of a ResourceSet are not expanded",
		"pipe the output of `flux-operator build resourceset` to `schedlint -`")
}
