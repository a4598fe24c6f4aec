package argocd

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/resolve"
)

// An argoSource is one source of an Application.
type argoSource struct {
	builder
	node *yamldoc.Node
	// app is the Application's spec, and folder is where the source's path was found, if it was.
	app    *yamldoc.Node
	folder resolve.Match
}

func argoSources(spec *yamldoc.Node) []*yamldoc.Node {
	if sources := spec.Get("sources").Items(); len(sources) > 0 {
		return sources
	}
	if source := cmp.Or(spec.Get("sourceHydrator", "drySource"), spec.Get("source")); source != nil {
		return []*yamldoc.Node{source}
	}
	return nil
}

func namesArgoSource(spec *yamldoc.Node) bool {
	return slices.ContainsFunc(argoSources(spec), gitops.Has("repoURL"))
}

func (b builder) application(spec *yamldoc.Node) {
	b.Namespace = spec.Get("destination", "namespace").Str()
	b.Cluster = b.destination(spec.Get("destination"))
	b.IsSkipped = isSkipped
	b.Installer = model.ArgoCD
	// It goes first, so that a Namespace among the manifests takes its place.
	b.addManagedNamespace(spec.Get("syncPolicy"))
	for _, node := range argoSources(spec) {
		(&argoSource{builder: b, node: node, app: spec}).read()
	}
}

// destination names the configured cluster that a destination is, if any. Clusters that each run
// their own Argo CD share one URL, and then the one being checked is meant.
func (b builder) destination(destination *yamldoc.Node) string {
	name := destination.Get("name").Str()
	server := strings.TrimRight(destination.Get("server").Str(), "/")
	found := ""
	for _, cluster := range b.Env.Clusters {
		isInCluster := name == "in-cluster" && serverOf(cluster) == inClusterServer
		matches := cluster.Name == name || serverOf(cluster) == server || isInCluster
		if matches && (found == "" || cluster.Name == b.Env.Cluster) {
			found = cluster.Name
		}
	}
	return found
}

const inClusterServer = "https://kubernetes.default.svc"

// serverOf gives a cluster's URL. One that the configuration does not state is made up, so that a
// generated Application can still be traced to its cluster.
func serverOf(cluster model.Cluster) string {
	if cluster.Server == "" && cluster.Name == "in-cluster" {
		return inClusterServer
	}
	return cmp.Or(strings.TrimRight(cluster.Server, "/"), "https://"+cluster.Name+".invalid")
}

func (s *argoSource) url() string { return s.node.Get("repoURL").Str() }

func (s *argoSource) read() {
	url := s.url()
	version := s.node.Get("targetRevision").Str()
	path := s.node.Get("path").Str()
	switch chart := s.node.Get("chart").Str(); {
	case chart == "" && path == "" && s.node.Get("ref") != nil: // It only lends its files to the others.
	case s.skipPlugin():
	case chart != "" && (strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://")):
		s.chart(gitops.RemoteChart(url, chart, version))
	case chart != "":
		s.chart(gitops.RemoteChart("oci://"+strings.TrimPrefix(url, "oci://"), chart, version))
	case strings.HasPrefix(url, "oci://") && gitops.Depth(path) == 0:
		s.chart(gitops.SplitOCI(url, version))
	case !s.readFromCheckout(path) && !s.readFetched(path):
		s.SkipRemote(cmp.Or(s.node.Get("path"), s.node), path, s.repository())
		s.folder = resolve.Match{}
		if s.configures("helm") {
			s.chart(helm.ChartRef{})
		}
	}
}

func (s *argoSource) skipPlugin() bool {
	key, plugin := s.node.Entry("plugin")
	if !plugin.IsNull() {
		subject := cmp.Or(s.node.Get("chart").Str(), s.node.Get("path").Str(), "the source")
		s.Skip(key, model.Unsupported, subject+" is rendered by a config management plugin, which is never run",
			"pipe the plugin's output to `schedlint -`")
		s.AddUncertainFolder(s.node.Get("path").Str(), "passes it through a plugin", false)
	}
	return !plugin.IsNull()
}

// gitRef names a commit as Argo CD does. A revision that is a range of versions selects among the tags.
func gitRef(url, revision string) remote.Ref {
	ref := remote.Ref{Kind: remote.Git, URL: url, Version: revision, Submodules: true}
	_, notVersion := semver.NewVersion(revision)
	if _, notRange := semver.NewConstraint(revision); notRange == nil && notVersion != nil {
		ref.TagRange = revision
	}
	return ref
}

func (s *argoSource) repository() gitops.Repository {
	return s.GitRepository(gitRef(s.url(), s.node.Get("targetRevision").Str()))
}

func (s *argoSource) readFromCheckout(path string) bool {
	folder, found := s.Find(s.url(), path, s.Env.Files.IsDir)
	isRootOfAnother := gitops.Depth(path) == 0 && folder.Confidence == resolve.Unlikely
	return found && !isRootOfAnother && s.readFolder(folder, path)
}

func (s *argoSource) readFetched(path string) bool {
	folder, found := s.FindFetched(s.repository(), path, s.Env.Files.IsDir)
	return found && s.readFolder(folder, path)
}

// readFolder reads a git source from a folder, and reports whether that holds what the source describes.
func (s *argoSource) readFolder(folder resolve.Match, path string) bool {
	s.folder = folder
	s.applyOverrides()
	dir := s.folder.Path
	forHelm := s.configures("helm")
	forKustomize := s.configures("kustomize")
	forFiles := s.configures("directory")
	switch {
	case s.skipPlugin():
	case !forHelm && !forFiles && s.HasKustomization(dir):
		s.kustomization()
	case !forKustomize && !forFiles && s.HasChart(dir):
		s.chart(helm.ChartRef{Path: dir, Pulled: folder.IsCopy})
	case forHelm || forKustomize:
		return false
	case folder.IsCopy:
		return s.directory()
	default:
		s.AddUncertainFolder(path, "deploys its folder without it", true)
		return s.directory() || gitops.Depth(path) > 0
	}
	return true
}

// configures reports whether the source has a tool's block. Argo CD drops one that holds only defaults.
func (s *argoSource) configures(tool string) bool {
	return withoutDefaults(s.node.Get(tool)) != nil
}

// withoutDefaults returns a tree without its empty and false values, or nil if nothing is left.
func withoutDefaults(n *yamldoc.Node) *yamldoc.Node {
	for key, value := range n.Entries() {
		n = n.With(key, withoutDefaults(value))
	}
	if n.IsEmpty() || n.Is(yamldoc.Bool) && !n.IsTrue() {
		return nil
	}
	return n
}

// applyOverrides patches the source with the files in its folder that Argo CD reads for that purpose.
func (s *argoSource) applyOverrides() {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + filepath.Base(s.Name) + ".yaml"} {
		if path := filepath.Join(s.folder.Path, name); s.IsFile(path) {
			for _, patch := range s.ReadMaps(s.node, path) {
				s.node = mergePatch(s.node, patch)
			}
		}
	}
}

// mergePatch applies a JSON merge patch: maps merge, null deletes, and all else replaces.
func mergePatch(base, patch *yamldoc.Node) *yamldoc.Node {
	if patch.IsNull() {
		return nil
	}
	if !patch.Is(yamldoc.Map) {
		return patch
	}
	if !base.Is(yamldoc.Map) {
		base = &yamldoc.Node{Pos: patch.Pos, Kind: yamldoc.Map}
	}
	for key, value := range patch.Entries() {
		base = base.With(key, mergePatch(base.Get(key.Text), value))
	}
	return base
}

// expand fills in the variables of Argo CD's build environment. Any other stays, since
// something that runs before Argo CD may be meant to fill it in.
func (s *argoSource) expand(text string) string {
	const someCommit = "abcdef0123456789abcdef0123456789abcdef01"
	variables := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   s.Name,
		"ARGOCD_APP_NAMESPACE":              s.Namespace,
		"ARGOCD_APP_PROJECT_NAME":           s.app.Get("project").Str(),
		"ARGOCD_APP_REVISION":               someCommit,
		"ARGOCD_APP_REVISION_SHORT":         someCommit[:7],
		"ARGOCD_APP_REVISION_SHORT_8":       someCommit[:8],
		"ARGOCD_APP_SOURCE_PATH":            s.node.Get("path").Str(),
		"ARGOCD_APP_SOURCE_REPO_URL":        redact.Strip(s.url()),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": s.node.Get("targetRevision").Str(),
	}
	return shellVariable.ReplaceAllStringFunc(text, func(written string) string {
		if value, ok := variables[strings.Trim(written[1:], "{}")]; ok {
			return value
		}
		return written
	})
}

var shellVariable = regexp.MustCompile(`\$(\$|\w+|\{\w+\})`)
