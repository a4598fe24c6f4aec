package inventory

import (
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
	accessModule  = regexp.MustCompile(`(?i)iam|irsa|identity|addon`)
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
		case r.Type != terraform.UnreadModule:
		case terraform.IsLocal(source):
			reason = "calls the module " + source + ", which is missing or lies outside the repository"
		case namesPools(r), !hasCluster && clusterModule.MatchString(source) && !accessModule.MatchString(source):
			// The source is not shown, since a URL may hold a password.
			reason = "calls a remote module that may make nodes"
		}
		if reason != "" {
			root.unreadPools = append(root.unreadPools, unreadPool{r, reason})
		}
	}
}

func namesPools(call terraform.Resource) bool {
	for name := range call.Entries() {
		if poolInput.MatchString(name) {
			return true
		}
	}
	return poolModule.MatchString(call.Get("source").Text())
}

var nodePoolText = regexp.MustCompile(`kind"?\s*[:=]\s*"?NodePool\b`)

// findChartsWithPools looks for NodePools in the values of each Helm release, and in the templates of a local chart.
func (root *terraformRoot) findChartsWithPools(view *files.FS, dir string) {
	for _, release := range root.ofType(helmReleaseType) {
		var texts []string
		for _, values := range release.Get("values").Items() {
			texts = append(texts, values.PartialText())
		}
		if chart := release.Get("chart").Text(); chart != "" && release.Get("repository").IsNull() {
			if !filepath.IsAbs(chart) {
				chart = filepath.Join(dir, chart)
			}
			texts = append(texts, textsIn(view, filepath.Join(chart, "templates"))...)
		}
		if slices.ContainsFunc(texts, nodePoolText.MatchString) {
			root.chartsWithPools = append(root.chartsWithPools, release)
		}
	}
}

func textsIn(view *files.FS, dir string) []string {
	var texts []string
	entries, _ := view.ReadDir(dir) // A remote chart has no folder.
	for _, entry := range entries {
		if file, err := view.Text(filepath.Join(dir, entry.Name())); err == nil {
			texts = append(texts, file.Text)
		}
	}
	return texts
}

// readHelmReleases allows for the NodePools that charts apply, unless the inventory has some from another source.
func readHelmReleases(l *loader, root *terraformRoot) {
	isNodePool := func(object *model.Object) bool { return object.Is(karpenterGroup, "NodePool") }
	givenApart := slices.ContainsFunc(l.input.documents, func(d document) bool {
		return d.terraform == nil && slices.ContainsFunc(d.objects, isNodePool)
	})
	if givenApart {
		return
	}
	for _, release := range root.chartsWithPools {
		addOpenPool(l, release, "installs a chart with NodePools that is not among the node sources")
	}
	if len(root.chartsWithPools) > 0 || slices.ContainsFunc(l.input.objects, isNodePool) {
		return
	}
	for _, release := range root.ofType(helmReleaseType) {
		if strings.EqualFold(path.Base(release.Get("chart").Text()), "karpenter") {
			l.notes.addToReports("%s installs Karpenter, whose NodePools belong in the inventory too", release.Address)
		}
	}
}
