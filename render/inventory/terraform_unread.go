package inventory

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/terraform"
)

// An unreadPool is a resource or a module call that may make nodes, and the reason why they cannot be read.
type unreadPool struct {
	resource terraform.Resource
	reason   string
}

// Most remote modules make no nodes, and an open pool for each would hide all faults. So names have to tell.
var (
	poolInput     = regexp.MustCompile(`(node_?pool|node_?group|agent_pool|worker_group)s?$|taints$`)
	poolModule    = regexp.MustCompile(`(?i)node[-_]?(pool|group)|workers|(eks|gke|aks)[-_]cluster|agentpool`)
	clusterModule = regexp.MustCompile(`(?i)\b(eks|gke|aks|kubernetes|k8s|cluster)\b`)
	accessModule  = regexp.MustCompile(`(?i)iam|irsa|identity|addon|karpenter`)
	clusterInput  = regexp.MustCompile(`^((eks|gke|aks|kubernetes)_)?cluster(_name|_id)?$`)
	azurePoolAPI  = regexp.MustCompile(`(?i)^Microsoft\.ContainerService/managedClusters(/agentPools)?@`)
)

func (root *terraformRoot) findUnreadPools() {
	hasCluster := len(root.ofType(clusterTypes...)) > 0
	for _, r := range root.resources {
		var reason string
		source := r.Get("source").Text()
		switch {
		case r.Type == azureAPIType && azurePoolAPI.MatchString(r.Get("type").Text()):
			reason = "makes nodes through Azure's API, which is not read"
		case slices.Contains(unreadTypes, r.Type):
			reason = "makes nodes in a way that is not read"
		case r.Type != terraform.UnreadModule:
		case terraform.IsLocal(source):
			reason = "calls the module " + source + ", which is missing or lies outside the repository"
		case hasInput(r, poolInput), poolModule.MatchString(source),
			!hasCluster && clusterModule.MatchString(source) && !accessModule.MatchString(source):
			// The source is not shown, since a URL may hold a password.
			reason = "calls a remote module that may make nodes"
		}
		if reason != "" {
			root.unreadPools = append(root.unreadPools, unreadPool{r, reason})
		}
	}
}

func hasInput(call terraform.Resource, pattern *regexp.Regexp) bool {
	for name := range call.Entries() {
		if pattern.MatchString(name) {
			return true
		}
	}
	return false
}

// noteUnreadModules names the other remote modules that are given a cluster, as one that adds nodes must be.
func (root *terraformRoot) noteUnreadModules() {
	var addresses []string
	for _, call := range root.ofType(terraform.UnreadModule) {
		isOpenPool := slices.ContainsFunc(root.unreadPools, func(p unreadPool) bool {
			return p.resource.Address == call.Address
		})
		if !isOpenPool && hasInput(call, clusterInput) && !accessModule.MatchString(call.Get("source").Text()) {
			addresses = append(addresses, withoutKeys(call.Address))
		}
	}
	if len(addresses) > 0 {
		root.notes = append(root.notes, fmt.Sprintf("%s: these remote modules are given the cluster, and are taken "+
			"to make no nodes: %s", root.name, strings.Join(distinct(addresses), ", ")))
	}
}

// noteVariableFiles warns of a root module that is read with its defaults although it seems to need inputs.
func (root *terraformRoot) noteVariableFiles(view *files.FS, source terraform.Root) {
	if len(source.VarFiles) > 0 || source.Vars != nil {
		return
	}
	if unread := terraform.OptionalVariableFiles(view, source.Dir); len(unread) > 0 {
		root.notes = append(root.notes, fmt.Sprintf("%s: a variable file such as %s is read only if you name it, "+
			"with --nodes or in varFiles", root.name, view.Name(unread[0])))
	}
}

var instanceKey = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`)

// withoutKeys drops the keys from an address. They may come from a variable file, and have nothing to do with nodes.
func withoutKeys(address string) string { return instanceKey.ReplaceAllString(address, "") }

var (
	nodePoolText = regexp.MustCompile(`kind"?\s*[:=]\s*"?NodePool\b`)
	nodePoolName = regexp.MustCompile(`(?i)node[-_]?pool`)
)

// findChartsWithPools looks for NodePools in the values of each Helm release, in the templates of a local chart,
// and in the name of the chart.
func (root *terraformRoot) findChartsWithPools(view *files.FS, dir string) {
	for _, release := range root.ofType(helmReleaseType) {
		var texts []string
		for _, values := range release.Get("values").Items() {
			texts = append(texts, values.PartialText())
		}
		chart := release.Get("chart").Text()
		if chart != "" && release.Get("repository").IsNull() {
			if !filepath.IsAbs(chart) {
				chart = filepath.Join(dir, chart)
			}
			texts = append(texts, textsIn(view, filepath.Join(chart, "templates"))...)
		}
		if slices.ContainsFunc(texts, nodePoolText.MatchString) || nodePoolName.MatchString(path.Base(chart)) {
			root.chartsWithPools = append(root.chartsWithPools, release)
		}
	}
}

func textsIn(view *files.FS, dir string) []string {
	var texts []string
	entries, _ := view.ReadDir(dir) // A remote chart has no folder.
	for _, entry := range entries {
		if entry.IsDir() {
			texts = append(texts, textsIn(view, filepath.Join(dir, entry.Name()))...)
		} else if file, err := view.Text(filepath.Join(dir, entry.Name())); err == nil {
			texts = append(texts, file.Text)
		}
	}
	return texts
}

// readHelmReleases allows for the NodePools that charts apply, unless the inventory has some from another source.
func readHelmReleases(l *loader, root *terraformRoot) {
	givenApart := slices.ContainsFunc(l.input.documents, func(d document) bool {
		return d.terraform == nil && slices.ContainsFunc(d.objects, isNodePool)
	})
	if givenApart {
		return
	}
	for _, release := range root.chartsWithPools {
		release.Address = withoutKeys(release.Address)
		addOpenPool(l, release, "installs a chart with NodePools that is not among the node sources")
	}
}

func isNodePool(object *model.Object) bool { return object.Is(karpenterGroup, "NodePool") }

// noteKarpenter says that the inventory is only a part of the cluster if it has Karpenter, but no NodePool.
func noteKarpenter(l *loader, root *terraformRoot) {
	if len(root.chartsWithPools) > 0 || slices.ContainsFunc(l.input.objects, isNodePool) {
		return
	}
	for _, r := range root.ofType(helmReleaseType, terraform.UnreadModule) {
		isChart := strings.EqualFold(path.Base(r.Get("chart").Text()), "karpenter")
		if isChart || strings.Contains(r.Get("source").Text(), "karpenter") || r.Get("enable_karpenter").IsTrue() {
			l.notes.addToReports("%s installs Karpenter, whose NodePools belong in the inventory too",
				withoutKeys(r.Address))
			return
		}
	}
}
