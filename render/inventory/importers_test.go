package inventory

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/model"
)

const nfd = "feature.node.kubernetes.io/pci-10de.present"

var definitions = []struct {
	files    string
	provider model.Provider
	version  string
	want     facts
}{
	{"karpenter.yaml", model.EKS, "", facts{
		"gpu": {
			"size": "4", "capacity": "unchecked", "taints": "[nvidia.com/gpu:NoSchedule]", "workload": "gpu",
			"cluster": anything, "team": anything,
			arch: "amd64", system: "linux", zone: "[eu-west-1a, eu-west-1b]", ebsZoneLabel: "[eu-west-1a, eu-west-1b]",
			instanceType:       anything,
			karpenterPoolLabel: "gpu", karpenterCapacityType: "[on-demand, reserved, spot]",
			karpenterAWS + "/ec2nodeclass":        "default",
			karpenterAWS + "/instance-generation": "{above: 4, below: 8}",
			karpenterAWS + "/instance-size":       "{except: [metal], optional: true}",
			karpenterAWS + "/instance-local-nvme": "absent", karpenterAWS + "/instance-family": "late", nfd: "absent",
			eksGroupLabel: "absent",
		},
		"windows": {
			"size": "0", system: "windows", "workload": "absent", karpenterAWS + "/ec2nodeclass": "windows",
			karpenterAzure + "/sku-family": "absent",
		},
	}},
	{"karpenter-azure.yaml", model.AKS, "", facts{
		"general": {
			"size": "unbounded", karpenterAzure + "/sku-family": "D", karpenterAzure + "/sku-cpu": "late",
			karpenterAWS + "/instance-cpu": "absent",
		},
	}},
	{"eks-auto-mode.yaml", model.EKS, "", facts{
		"batch": {
			eksComputeType: "auto", karpenterCapacityType: "spot", autoModeGroup + "/instance-cpu": "late",
			karpenterAWS + "/instance-cpu": "absent",
		},
		"general-purpose": {arch: "amd64", "taints": "[]", autoModeGroup + "/instance-category": "[c, m, r]"},
		"system": {
			arch: "[amd64, arm64]", "taints": "[CriticalAddonsOnly:NoSchedule]",
			autoModeGroup + "/instance-generation": "{above: 4}",
		},
	}},
	{"eksctl.yaml", model.EKS, "1.33", facts{
		"general": {
			"size": "2", eksGroupLabel: "general", eksCapacityType: "ON_DEMAND", eksComputeType: "absent",
			instanceType: "m5.large",
			region:       "eu-west-1", zone: anything, "alpha.eksctl.io/cluster-name": "prod", "capacity": "unchecked",
		},
		"batch": {
			"size": "20", eksCapacityType: "SPOT", instanceType: "[c6a.large, c6i.large]", zone: "eu-west-1a",
			"taints": "[dedicated=batch:NoSchedule]",
		},
		"legacy": {
			"size": "3", system: "windows", eksGroupLabel: "absent", eksctlGroupLabel: "legacy", "tier": "legacy",
			"taints": "[legacy=true:NoSchedule old:NoExecute slow:PreferNoSchedule]",
		},
		"system":  {karpenterPoolLabel: "system"},
		"fargate": {"taints": "[eks.amazonaws.com/compute-type=fargate:NoSchedule]"},
	}},
	{"kops.yaml", "", "1.32", facts{
		"control-plane": {
			"size": "1", controlPlaneRole: `""`, zone: "eu-west-1a", kopsGPULabel: "absent",
			"taints": "[node-role.kubernetes.io/control-plane:NoSchedule]",
		},
		"gpu": {
			"size": "5", rolePrefix + "node": `""`, kopsGroupLabel: "gpu", kopsGPULabel: `"1"`, "team": "ml",
			zone:     anything,
			"taints": "[nvidia.com/gpu:NoSchedule dedicated=ml:NoSchedule slow:PreferNoSchedule]",
		},
	}},
	{"kind.yaml", "", "1.34", facts{
		"dev-control-plane": {
			"size": "one node", "ingress-ready": `"true"`, "tier": "edge",
			"taints": "[node-role.kubernetes.io/control-plane:NoSchedule]",
		},
		"dev-worker":  {hostname: "dev-worker", "tier": "web", "taints": "[]", zone: "absent"},
		"dev-worker2": {"taints": "[dedicated=db:NoSchedule slow:NoExecute]"},
	}},
	{"talos.yaml", "", "1.34", facts{
		"talos": {
			"size": "unbounded", "rack": "r1", "disktype": "absent", controlPlaneRole: `""`,
			"taints": "[node-role.kubernetes.io/control-plane:NoSchedule]",
		},
		"store": {"size": "one node", hostname: "store", "disktype": "ssd", "taints": "[dedicated=storage:NoSchedule]"},
	}},
	{"k3s/config.yaml.d/50-site.yaml k3s/config.yaml", "", "", facts{
		"config": {
			"size": "unbounded", "tier": "edge", "site": "north", controlPlaneRole: "late",
			"taints": "[CriticalAddonsOnly=true:NoExecute]",
		},
	}},
	{"cluster-api.yaml", "", "1.33", facts{
		"control-plane": {"size": "3", "taints": "[node-role.kubernetes.io/control-plane:NoSchedule]"},
		"db": {
			"size": "6", rolePrefix + "db": `""`, "team": "absent", "tier": "db",
			"disktype": "{values: [ssd], optional: true}",
			zone:       "late", "taints": "[dedicated=db:NoSchedule]",
		},
	}},
	{"terraform-eks-plan.json", model.EKS, "1.33", facts{
		"arm": {
			"size": "4", arch: "arm64", instanceType: "m7g.large", eksCapacityType: "ON_DEMAND", "pool": "arm",
			"subnet":  anything,
			"licence": anything, "other": "absent", "taints": "[arm:NoSchedule]",
		},
		"module.eks[0].aws_eks_node_group.later": {
			"size": "unbounded", eksGroupLabel: anything, instanceType: anything, "other": "late",
		},
	}},
	{"terraform-gke-state.json", model.GKE, "1.33", facts{
		"default-pool": {
			"size": "2", zone: "[europe-west1-b, europe-west1-c]", region: "europe-west1", "billing": "absent",
			gkeAcceleratorLabel:         "absent",
			"cloud.google.com/gke-spot": "absent", "cloud.google.com/machine-family": "e2",
			"cloud.google.com/gke-boot-disk": "late", "taints": "[]",
		},
		"gpu": {
			"size": "8", region: "europe-west1", gkeAcceleratorLabel: "nvidia-tesla-t4",
			"cloud.google.com/gke-spot": `"true"`, "taints": "[nvidia.com/gpu=present:NoSchedule]",
		},
		"arm": {
			"size": "6", arch: "arm64", gkePoolLabel: "arm",
			"taints": "[kubernetes.io/arch=arm64:NoSchedule sandbox.gke.io/runtime=gvisor:NoSchedule]",
		},
	}},
	{"terraform-aks-state.json", model.AKS, "1.32", facts{
		"system": {
			"size": "3", zone: "[eastus2-1, eastus2-2]", "kubernetes.azure.com/mode": "system", aksSpotLabel: "absent",
			"taints": "[CriticalAddonsOnly=true:NoSchedule]",
		},
		"spot": {
			"size": "12", zone: anything, system: "windows", aksPoolLabel: "spot", "kubernetes.azure.com/mode": "user",
			"pool":   "batch",
			"taints": "[batch=true:NoExecute kubernetes.azure.com/scalesetpriority=spot:NoSchedule]",
		},
	}},
}

func TestDefinitionsGiveTheSameFactsDirectlyAndImported(t *testing.T) {
	for _, c := range definitions {
		t.Run(c.files, func(t *testing.T) {
			sources := fixture(t, strings.Fields(c.files)...)
			text, notes := mustImport(t, sources)
			for _, inventory := range []*model.Inventory{mustLoad(t, sources), mustLoad(t, typed(text))} {
				c.want.check(t, inventory)
				if inventory.Provider != c.provider || inventory.KubernetesVersion != c.version {
					t.Errorf("got provider %q and version %q", inventory.Provider, inventory.KubernetesVersion)
				}
			}
			if strings.Contains(text+notes, "not-a-real-secret") {
				t.Errorf("a secret was printed:\n%s%s", text, notes)
			}
		})
	}
}

func TestDefinitionVariants(t *testing.T) {
	const (
		kind     = "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n"
		nodePool = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: a}\nspec:\n  template:\n    spec:\n"
		eksctl   = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmanagedNodeGroups: [{name: a}]\n"
		gpuPool  = `{"mode": "managed", "type": "google_container_node_pool", "values": {"name": "gpu", ` +
			`"node_config": [{"guest_accelerator": [{"type": "t4"}]}]}}`
	)
	plan := func(resources string) string {
		return `{"format_version": "1.2", "planned_values": {"root_module": {"resources": [` + resources + `]}}}`
	}
	gkeCluster := func(values string) string {
		return `{"mode": "managed", "type": "google_container_cluster", "values": {` + values + `}},`
	}
	for _, c := range []struct {
		name, text string
		want       facts
	}{
		{
			"a kind cluster of one node is not tainted", kind,
			facts{"kind-control-plane": {"taints": "[]", controlPlaneRole: `""`}},
		},
		{
			"a kind patch can take the taint away",
			kind + "nodes: [{}, {role: worker}]\nkubeadmConfigPatches: ['{kind: InitConfiguration, " +
				"nodeRegistration: {taints: []}}']",
			facts{"kind-control-plane": {"taints": "[]"}, "kind-worker": {}},
		},
		{
			"Talos can allow pods on its control plane",
			"machine: {type: controlplane}\ncluster: {allowSchedulingOnMasters: true}",
			facts{"nodes": {"taints": "[]"}},
		},
		{
			"requirements that contradict make no node",
			nodePool + "      requirements: [{key: a, operator: In, values: [b]}, {key: a, operator: DoesNotExist}]",
			facts{"a": {"size": "0"}},
		},
		{
			"stated lateLabels replace the add-ons' but not the cloud's", eksctl + "---\nlateLabels: []",
			facts{"a": {nfd: "absent", "topology.k8s.aws/zone-id": "late"}},
		},
		{
			"two tools may use one name", eksctl + "---\n" + nodePool + "      taints: []",
			facts{"a": {eksGroupLabel: "a"}, "a-karpenter": {karpenterPoolLabel: "a"}},
		},
		{
			"GKE taints a GPU pool beside another", plan(gkeCluster("") + gpuPool),
			facts{"gpu": {"taints": "[nvidia.com/gpu=present:NoSchedule]"}, "default-pool": {}},
		},
		{
			"GKE does not taint its only pool", plan(gkeCluster(`"remove_default_node_pool": true`) + gpuPool),
			facts{"gpu": {"taints": "[]"}},
		},
		{
			"GKE's own provisioning can make any other pool",
			plan(gkeCluster(`"node_pool": [], "cluster_autoscaling": [{"enabled": true}]`) + gpuPool),
			facts{"gpu": {}, "auto-provisioned": {gkePoolLabel: "{except: [gpu]}", "team": "late"}},
		},
	} {
		t.Run(c.name, func(t *testing.T) { c.want.check(t, mustLoad(t, typed(c.text))) })
	}
}

func TestAFargateProfileLetsItsPodsPastTheNodeGroups(t *testing.T) {
	inject := mustLoad(t, fixture(t, "eksctl.yaml")).Admission.Inject
	if len(inject) != 1 || inject[0].Namespaces[0] != "jobs-*" ||
		inject[0].Selector.String() != "size=small" || inject[0].Tolerations[0].Value != "fargate" {
		t.Errorf("got %+v", inject)
	}
}

func TestWhatAPlanDoesNotKnowIsPassedOn(t *testing.T) {
	notes := mustLoad(t, fixture(t, "terraform-eks-plan.json")).Notes
	if len(notes) != 2 || notes[0] != "arm: taints that are sensitive or known only after apply are left out" {
		t.Errorf("got %q", notes)
	}
}

func TestNoLineOfTerraformOutputCanBeQuoted(t *testing.T) {
	sources := fixture(t, "terraform-aks-state.json")
	pos := mustLoad(t, sources).Nodes[0].Taints[0].Pos
	if pos.String() != "terraform-aks-state.json:7" || pos.File.Text != "" || sources[0].Text == "" {
		t.Errorf("the taint is at %s, in the text %q", pos, pos.File.Text)
	}
}

func TestDescribes(t *testing.T) {
	for _, c := range []struct {
		apiVersion, kind string
		want             bool
	}{
		{"v1", "Node", true}, {"karpenter.sh/v1", "NodePool", true}, {"eksctl.io/v1alpha5", "ClusterConfig", true},
		{"hypershift.openshift.io/v1beta1", "NodePool", false}, {"karpenter.k8s.aws/v1", "EC2NodeClass", false},
	} {
		if got := Describes(&model.Object{APIVersion: c.apiVersion, Kind: c.kind}); got != c.want {
			t.Errorf("%s %s gave %t", c.apiVersion, c.kind, got)
		}
	}
}

func TestNoTwoImportersReadTheSameKind(t *testing.T) {
	seen := map[groupKind]bool{}
	for i, importer := range importers {
		if (importer.recognises == nil) != (importer.readDocument == nil) {
			t.Errorf("importer %d needs both recognises and readDocument, or neither", i)
		}
		for kind := range importer.kinds {
			if seen[kind] {
				t.Errorf("%v has two importers", kind)
			}
			seen[kind] = true
		}
	}
}
