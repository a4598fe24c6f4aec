package cli

import (
	"strings"
	"testing"
)

const initPod = `{apiVersion: v1, kind: Pod, metadata: {name: db}, spec: {nodeSelector: {disktype: ssd}, ` +
	`containers: [{name: app, image: app}]}}`

const initChart = `
-- web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- web/templates/pod.yaml --
` + initPod

func initApplication(name, destination string) string {
	return "---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: " + name + "}, spec: " +
		"{destination: " + destination + ", source: {repoURL: 'https://example.com/r.git', path: web}}}\n"
}

func initFluxCluster(name string) string {
	return "\n-- clusters/" + name + "/apps.yaml --\n" +
		"{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps}, " +
		"spec: {path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}}}"
}

func TestInitWritesTheClustersThatItFinds(t *testing.T) {
	for _, test := range []struct {
		name, files string
		// config are lines of the configuration, and clusters those in which the pod is then reported.
		config, clusters []string
	}{
		{
			"Flux's folders are clusters",
			initFluxCluster("east") + initFluxCluster("west") + "\n-- apps/pod.yaml --\n" + initPod,
			says("      - clusters/east\n", "      - clusters/west\n"), says("east", "west"),
		},
		{
			"Flux's folders may be sorted by region",
			initFluxCluster("eu/east") + initFluxCluster("eu/west") + "\n-- apps/pod.yaml --\n" + initPod,
			says("      - clusters/eu/east\n", "      - clusters/eu/west\n"), says("east", "west"),
		},
		{
			"Argo CD's destinations are clusters",
			initChart + "\n-- apps/all.yaml --\n" + initApplication("a", "{name: edge}") +
				initApplication("b", "{server: 'https://prod.example.com'}"),
			says("    server: https://prod.example.com\n", "      - apps/all.yaml\n"), says("edge", "prod.example.com"),
		},
		{
			"a helmfile's environments are clusters",
			initChart + "\n-- helmfile.yaml --\nenvironments: {eu: {}, us: {}}\n---\nreleases: [{name: web, chart: ./web}]",
			says("{path: helmfile.yaml, environment: eu}"), says("eu", "us"),
		},
		{
			"overlays beside one that is named for an environment are clusters",
			"-- base/kustomization.yaml --\nresources: [pod.yaml]\n-- base/pod.yaml --\n" + initPod +
				"\n-- overlays/prod/kustomization.yaml --\nresources: [../../base]" +
				"\n-- overlays/lab/kustomization.yaml --\nresources: [../../base]\n-- extra/pod.yaml --\n" + initPod,
			says("      - overlays/lab\n", "#       - extra/pod.yaml\n"), says("lab", "prod"),
		},
		{
			"values files that are named for an environment are clusters",
			initChart + "\n-- web/values-prod.yaml --\n{}\n-- web/values/staging.yaml --\n{}\n-- web/values-ha.yaml --\n{}",
			says("{path: web, values: [web/values-prod.yaml]}"), says("prod", "staging"),
		},
		{
			"values may lie in a folder for each environment, and a file of secrets is no cluster",
			initChart + "\n-- web/envs/prod/values.yaml --\n{}\n-- environments/dev/web.yaml --\n{}" +
				"\n-- web/values-prod-secrets.yaml --\n{}",
			says("values: [web/envs/prod/values.yaml]}", "values: [environments/dev/web.yaml]}"), says("dev", "prod"),
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorkspace(t, test.files)
			w.expect("init", 0, "Found 2 clusters", "Check the repository: schedlint")
			for _, line := range test.config {
				if !strings.Contains(w.read(".schedlint.yaml"), line) {
					t.Errorf("%q is missing from\n%s", line, w.read(".schedlint.yaml"))
				}
			}
			for _, cluster := range test.clusters {
				w.expect("--format json", 1, `"cluster": "`+cluster+`"`, `"errors": 2`)
			}
		})
	}
}

func TestInitOnlyProposesNodesAndExcludes(t *testing.T) {
	w := newWorkspace(t, `
-- infra/main.tf --
resource "aws_eks_node_group" "db" {
  labels = { disktype = "ssd" }
}
-- scaffold/[app]/kustomization.yaml --
resources: [NAME.yaml]
-- pod.yaml --
`+initPod)
	w.expect("init", 0, "infra (Terraform source)", "review the 1 path that cannot be rendered")
	w.expect("", 2, "untolerated-taint", "NAME.yaml")

	confirm := strings.NewReplacer(
		"\nnodes: [nodes.yaml]", "", "# nodes:\n#  ", "nodes:\n ", "# exclude:\n#  ", "exclude:\n ",
	)
	w.write(".schedlint.yaml", confirm.Replace(w.read(".schedlint.yaml")))
	w.expect("", 0, "0 errors", "1 pool")
}

func TestInitDoesNotProposeToExcludeAChartThatNeedsItsValues(t *testing.T) {
	w := newWorkspace(t, initChart+`
-- web/templates/check.yaml --
# {{ required "no tier" .Values.tier }}
-- web/values-prod.yaml --
tier: gold`)
	w.expect("init", 0, "Found 1 cluster", "!cannot be rendered")
}

const sourceWithVariableFiles = `
-- infra/main.tf --
variable "pools" { default = { small = {} } }
resource "aws_eks_node_group" "all" {
  for_each        = var.pools
  node_group_name = each.key
}
-- infra/envs/prod.tfvars --
pools = { large = {} }
-- infra/backend.tfvars --
bucket = "state"
-- infra/terraform.tfvars --`

func TestInitProposesEachVariableFile(t *testing.T) {
	w := newWorkspace(t, sourceWithVariableFiles)
	w.expect("init", 0, "infra (Terraform source, infra/envs/prod.tfvars)", "!backend", "!terraform.tfvars")
	confirm := strings.NewReplacer("\nnodes: [nodes.yaml]", "", "# nodes:\n#  ", "nodes:\n ")
	w.write(".schedlint.yaml", confirm.Replace(w.read(".schedlint.yaml")))
	w.expect("nodes", 0, "pool large", "!note")
}

func TestNodesSaysThatAVariableFileIsNotRead(t *testing.T) {
	newWorkspace(t, sourceWithVariableFiles).expect("nodes --nodes infra", 0,
		"pool small", "note: infra: a variable file such as infra/envs/prod.tfvars is read only if you name it")
}

func TestInitSaysNoMoreWhereItFindsNothing(t *testing.T) {
	newWorkspace(t, "-- pod.yaml --\n"+initPod).expect("init", 0, "wrote .schedlint.yaml", "!Next")
}
