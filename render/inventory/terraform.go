package inventory

import (
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const terraformSource = "terraform"

// The types of resource that are read.
const (
	eksClusterType     = "aws_eks_cluster"
	eksGroupType       = "aws_eks_node_group"
	fargateProfileType = "aws_eks_fargate_profile"
	autoscalingType    = "aws_autoscaling_group"
	launchTemplateType = "aws_launch_template"
	gkeClusterType     = "google_container_cluster"
	gkePoolType        = "google_container_node_pool"
	aksClusterType     = "azurerm_kubernetes_cluster"
	aksPoolType        = "azurerm_kubernetes_cluster_node_pool"
	azureAPIType       = "azapi_resource"
	manifestType       = "kubernetes_manifest"
	kubectlType        = "kubectl_manifest"
	helmReleaseType    = "helm_release"
)

var (
	clusterTypes = []string{eksClusterType, gkeClusterType, aksClusterType}
	poolTypes    = []string{eksGroupType, fargateProfileType, gkePoolType, aksPoolType}
	// otherTypes may or may not make nodes.
	otherTypes = []string{
		autoscalingType, launchTemplateType, azureAPIType, manifestType, kubectlType, helmReleaseType,
		terraform.UnreadModule,
	}
	// unreadTypes add nodes to a cluster of EKS, GKE or AKS, but their arguments are not read.
	unreadTypes = []string{
		"awscc_eks_nodegroup", "castai_eks_cluster", "castai_gke_cluster", "castai_aks_cluster",
		"spotinst_ocean_aws", "spotinst_ocean_gke_import", "spotinst_ocean_aks_np",
	}
)

func isReadType(resourceType string) bool {
	return slices.Contains(slices.Concat(clusterTypes, poolTypes, otherTypes, unreadTypes), resourceType)
}

// terraformImporter only refuses a raw state file. Source and the output of `terraform show -json` each become
// a terraformRoot when they are parsed, because other importers look for the NodePools in them.
var terraformImporter = importer{
	recognises: func(root *yamldoc.Node) bool { return root.Get("terraform_version") != nil },
	readDocument: func(l *loader, root *yamldoc.Node) {
		l.Fail(root, "this is a Terraform state file; give the output of `terraform show -json` instead")
	},
}

// A terraformRoot is the resources of one cluster in a root module, from its source or from a plan or a state.
type terraformRoot struct {
	// name is the folder or the file, as reports show it.
	name     string
	isSource bool
	// resources are those that will exist, and deleted those that a plan destroys.
	resources, deleted []terraform.Resource
	// manifests are the NodePools, node classes and ComputeClasses that the resources apply.
	manifests []terraformManifest
	// unreadPools are the resources that may make pools of which nothing is known.
	unreadPools []unreadPool
	// chartsWithPools are the Helm releases that apply NodePools.
	chartsWithPools []terraform.Resource
	notes           []string
}

func isTerraformOutput(root *yamldoc.Node) bool {
	return root.Get("format_version") != nil && root.Get("kind") == nil
}

func readTerraformOutput(output *yamldoc.Node, cluster string) (*terraformRoot, error) {
	resources, err := terraform.ReadPlan(output, isReadType)
	if err != nil {
		return nil, err
	}
	root := &terraformRoot{name: output.File.Name}
	return root, root.take(resources, cluster)
}

func readTerraformSource(view *files.FS, source terraform.Root, cluster string) (*terraformRoot, error) {
	resources, err := terraform.Evaluate(view, source, isReadType)
	if err != nil {
		return nil, err
	}
	root := &terraformRoot{name: view.Name(source.Dir), isSource: true}
	err = root.take(resources, cluster)
	root.findChartsWithPools(view, source.Dir)
	root.noteVariableFiles(view, source)
	return root, err
}

// take keeps the resources of one cluster, and sorts out those that may make pools.
func (root *terraformRoot) take(all []terraform.Resource, cluster string) error {
	for _, r := range all {
		if r.Deleted {
			root.deleted = append(root.deleted, r)
		} else {
			root.resources = append(root.resources, r)
		}
	}
	if err := root.keepOneCluster(cluster); err != nil {
		return err
	}
	root.dropOtherVariants()
	root.findManifests()
	root.findUnreadPools()
	root.noteUnreadModules()
	return nil
}

// dropOtherVariants drops a pool that a default leaves out if another resource makes a pool of that name.
// The default then chooses between two variants of one pool, such as spot and on-demand, and removes none.
func (root *terraformRoot) dropOtherVariants() {
	made := map[string]bool{}
	for _, r := range root.ofType(poolTypes...) {
		if name := nameOf(r.Value).short(); name != "" && r.Uncertainty.Cause == "" {
			made[name] = true
		}
	}
	root.resources = slices.DeleteFunc(root.resources, func(r terraform.Resource) bool {
		return r.Uncertainty.ByDefault && slices.Contains(poolTypes, r.Type) && made[nameOf(r.Value).short()]
	})
}

func (root *terraformRoot) document() document {
	d := document{terraform: root}
	for _, manifest := range root.manifests {
		d.objects = append(d.objects, manifest.object)
	}
	return d
}

func (root *terraformRoot) ofType(types ...string) []terraform.Resource {
	var found []terraform.Resource
	for _, r := range root.resources {
		if slices.Contains(types, r.Type) {
			found = append(found, r)
		}
	}
	return found
}

func readTerraform(l *loader, root *terraformRoot) {
	before := len(l.nodes.all)
	readTerraformEKS(l, root)
	readTerraformGKE(l, root)
	readTerraformAKS(l, root)
	for _, manifest := range root.manifests {
		readTerraformManifest(l, manifest)
	}
	for _, unread := range root.unreadPools {
		addOpenPool(l, unread.resource, unread.reason)
	}
	readHelmReleases(l, root)
	noteKarpenter(l, root)
	for _, note := range root.notes {
		l.notes.addToReports("%s", note)
	}
	if len(l.nodes.all) == before {
		l.notes.addToReports("%s holds no node pool of EKS, GKE or AKS", root.name)
	}
}
