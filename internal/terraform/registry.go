package terraform

import (
	"embed"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A stand-in is a small module that takes the inputs of a registry module, and declares the clusters and pools
// that the real one would. It declares no variables: var holds the arguments of the module block, and try gives
// the defaults. try(coalesce(x), default) also treats null as absent. Some arguments are not the providers' own:
// kubelet_flags and platform of a group on AWS, and name_prefix of an AKS pool.
//
//go:embed registry/*.tf
var standInFiles embed.FS

const (
	eksModule = `terraform-aws-modules/(eks/aws|terraform-aws-eks)`
	gkeModule = `terraform-google-modules/(kubernetes-engine/google|terraform-google-kubernetes-engine)`
)

// standIns lists each module by its registry address and by its git repository. The first match counts.
var standIns = []struct{ source, file string }{
	{eksModule, "eks"},
	{eksModule + `//modules/eks-managed-node-group`, "eks-managed-node-group"},
	{eksModule + `//modules/self-managed-node-group`, "eks-self-managed-node-group"},
	{eksModule + `//modules/fargate-profile`, "eks-fargate-profile"},
	{eksModule + `//modules/(aws-auth|capability|hybrid-node-role|_user_data)`, ""},
	{gkeModule + `//modules/.*autopilot.*`, "gke-autopilot"},
	{gkeModule + `//modules/gke-standard-cluster`, "gke-standard-cluster"},
	{gkeModule + `//modules/gke-node-pool`, "gke-node-pool"},
	{gkeModule + `(//modules/.*-cluster(-update-variant)?)?`, "gke"},
	{gkeModule + `//modules/.*`, ""},
	{`azure/(aks/azurerm|terraform-azurerm-aks)(//v4)?`, "aks"},
	{`azure/(terraform-azurerm-)?avm-res-containerservice-managedcluster(/azurerm)?`, "aks-verified"},
}

var sourceNoise = regexp.MustCompile(`\?.*|\.git\b`)

// standIn returns the stand-in for a module's source, or nil. It is empty for a module known to make no nodes.
func (e *evaluation) standIn(source string) (*configuration, error) {
	source = strings.TrimRight(sourceNoise.ReplaceAllString(strings.ToLower(source), ""), "/")
	if known, seen := e.configurations[source]; seen {
		return known, nil
	}
	e.configurations[source] = nil
	for _, s := range standIns {
		if regexp.MustCompile(`(^|[/:])` + s.source + `$`).MatchString(source) {
			config, err := e.parseStandIn(s.file)
			e.configurations[source] = config
			return config, err
		}
	}
	return nil, nil
}

func (e *evaluation) parseStandIn(name string) (*configuration, error) {
	config := newConfiguration()
	if name == "" {
		return config, nil
	}
	content, err := standInFiles.ReadFile("registry/" + name + ".tf")
	if err != nil {
		return nil, err
	}
	body, err := e.parseSource(&yamldoc.File{Name: "the stand-in " + name, Text: string(content)})
	if err != nil {
		return nil, err
	}
	return config, e.addBlocks(config, body, false)
}
