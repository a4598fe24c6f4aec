package inventory

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render"
)

// sourceTree writes an archive whose first part is infra/main.tf. A file named ../x lies outside the repository.
func sourceTree(t *testing.T, archive string) *files.FS {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "repository")
	for _, file := range txtar.Parse([]byte("-- infra/main.tf --\n" + archive)).Files {
		path := filepath.Join(dir, file.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, file.Data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	view, err := files.New(dir)
	if err != nil {
		t.Fatal(err)
	}
	return view
}

func loadSources(view *files.FS, named ...model.NodeSource) (*model.Inventory, error) {
	sources, err := Read(render.Request{Files: view}, named)
	if err != nil {
		return nil, err
	}
	return sources.Load()
}

// Each archive in testdata/terraform holds a root module. Its first lines say what must be true of the pools, as
// POOL | WHAT | VALUE, and what the notes must say, as note: TEXT.
func TestPoolsFromTerraformSource(t *testing.T) {
	paths, _ := filepath.Glob("testdata/terraform/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			head, archive, _ := strings.Cut(string(content), "-- infra/main.tf --\n")
			inventory, err := loadSources(sourceTree(t, archive), model.NodeSource{Path: "infra"})
			if err != nil {
				t.Fatal(err)
			}
			notes := strings.Join(inventory.Notes, "\n")
			want := facts{}
			for _, line := range strings.Split(head, "\n") {
				if note, isNote := strings.CutPrefix(line, "note: "); isNote && !strings.Contains(notes, note) {
					t.Errorf("no note says %q:\n%s", note, notes)
				}
				if parts := strings.Split(line, " | "); len(parts) == 3 {
					if want[parts[0]] == nil {
						want[parts[0]] = map[string]string{}
					}
					want[parts[0]][parts[1]] = parts[2]
				}
			}
			want.check(t, inventory)
			if notes != "" && !strings.Contains(head, "note: ") || strings.Contains(notes, "not-a-real-secret") {
				t.Errorf("unexpected notes:\n%s", notes)
			}
		})
	}
}

func TestClusterPicksTheResourcesOfOneCluster(t *testing.T) {
	view := sourceTree(t, `
module "a" {
  source                  = "terraform-aws-modules/eks/aws"
  name                    = "first"
  eks_managed_node_groups = { inside-a = {} }
}
module "b" { source = "./b" }
module "referring" {
  source       = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group"
  name         = "refers-to-b"
  cluster_name = module.b.id
}
resource "aws_eks_node_group" "naming" {
  node_group_name = "names-a"
  cluster_name    = "first"
}
resource "aws_eks_node_group" "other" {
  node_group_name = "names-another"
  cluster_name    = "third"
}
-- infra/b/main.tf --
resource "aws_eks_cluster" "this" { name = "second" }
resource "aws_eks_node_group" "this" { node_group_name = "beside-b" }
output "id" { value = aws_eks_cluster.this.id }`)
	for cluster, want := range map[string]facts{
		"module.a": {"inside-a": {}, "names-a": {}},
		"first":    {"inside-a": {}, "names-a": {}},
		"module.b": {"beside-b": {}, "refers-to-b": {}},
		"third":    {"names-another": {}},
	} {
		inventory, err := loadSources(view, model.NodeSource{Path: "infra", Cluster: cluster})
		if err != nil {
			t.Fatal(err)
		}
		want.check(t, inventory)
	}
	const all = "module.a, module.b.aws_eks_cluster.this, third"
	for _, cluster := range []string{"", "module.ab"} {
		_, err := loadSources(view, model.NodeSource{Path: "infra", Cluster: cluster})
		if err == nil || !strings.Contains(err.Error(), all) {
			t.Errorf("cluster %q: got %v, want an error that lists %s", cluster, err, all)
		}
	}
}

func TestOnlyWhatIsNamedIsReadOutsideTheRepository(t *testing.T) {
	view := sourceTree(t, `-- ../other/pools.tf --
resource "aws_eks_node_group" "named" {}
-- ../other/more.tf --
resource "aws_eks_node_group" "beside" {}`)
	if _, err := loadSources(view, model.NodeSources("../other")...); err == nil {
		t.Error("a folder was read that only the configuration names")
	}
	for _, step := range []struct {
		path  string
		pools int
	}{{"../other/pools.tf", 1}, {"../other", 2}} {
		AllowNamed(view, []string{step.path})
		inventory, err := loadSources(view, model.NodeSources(step.path)...)
		if err != nil || len(inventory.Nodes) != step.pools {
			t.Errorf("%s: got %v and %v, want %d pools", step.path, inventory, err, step.pools)
		}
	}
}

func TestALineOfAVariableFileCannotBeQuoted(t *testing.T) {
	view := sourceTree(t, `variable "all" {}
resource "azurerm_kubernetes_cluster_node_pool" "db" { node_taints = var.all.taints }
-- infra/terraform.tfvars --
all = { password = "not-a-real-secret", taints = ["a=b:NoSchedule"] }`)
	inventory, err := loadSources(view, model.NodeSource{Path: "infra"})
	if err != nil {
		t.Fatal(err)
	}
	if pos := inventory.Nodes[0].Taints[0].Pos; pos.String() != "infra/terraform.tfvars:1" || pos.File.Text != "" {
		t.Errorf("the taint is at %s, in the text %q", pos, pos.File.Text)
	}
}

func TestFindTerraformModules(t *testing.T) {
	view := sourceTree(t, `module "cluster" {
  source   = "../modules/cluster"
  for_each = toset(["a", "b"])
}
-- modules/cluster/main.tf --
resource "aws_eks_cluster" "this" {}
-- dns/main.tf --
resource "aws_route53_zone" "this" {}`)
	got := FindTerraformModules(view, []string{"infra", "modules/cluster", "dns"})
	clusters := []string{`module.cluster["a"].aws_eks_cluster.this`, `module.cluster["b"].aws_eks_cluster.this`}
	if want := []TerraformModule{{Dir: "infra", Clusters: clusters}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
