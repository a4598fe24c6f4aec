package cli

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/schedlint/schedlint/lint/internal/report"
)

func newShopWorkspace(t *testing.T) *workspace {
	t.Helper()
	w := newWorkspace(t, `
-- .schedlint.yaml --
clusters: {prod: {targets: [apps]}}
-- nodes.yaml --
nodes:
  - {name: web-1, labels: {pool: web}}
  - {name: web-2, labels: {pool: web}}
  - {name: web-3, labels: {pool: web}}
  - {name: web-4, labels: {pool: web}}
  - {name: web-5, labels: {pool: web}}
  - {name: web-6, labels: {pool: web}}
  - {name: web-7, labels: {pool: web}}
  - {name: web-8, labels: {pool: web}}
  - {name: db-1, labels: {pool: db}, taints: [dedicated=db:NoSchedule]}
pools:
  - {name: batch, labels: {pool: batch}}
`)
	for _, pool := range []string{"web", "db", "batch"} {
		w.write("apps/"+pool+".yaml", podOnPool(pool, pool))
	}
	return w
}

func TestListShowsWhereEachTemplateCanRun(t *testing.T) {
	w := newShopWorkspace(t)
	const want = `CLUSTER  TARGET  WORKLOAD           CAN RUN ON
prod     apps    default/Pod/batch  pool batch (single pool)
prod     apps    default/Pod/db     nothing (cannot be scheduled)
prod     apps    default/Pod/web    web-1, web-2, web-3, web-4, web-5, web-6, web-7, web-8

3 pod templates; 1 with a single node or pool, 1 with none
`
	if got := w.expect("list --wide", 0).stdout; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	w.expect("list", 0, "web-1, ", " more", "!web-8")
}

func TestAnIncompleteListFails(t *testing.T) {
	w := newShopWorkspace(t)
	w.write("apps/broken/kustomization.yaml", "resources: [gone.yaml]")
	w.expect("list", 2, "default/Pod/web", "not checked: apps/broken")
}

func TestListAsJSONFitsItsSchema(t *testing.T) {
	text := newShopWorkspace(t).expect("list --format json", 0).stdout
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	if err := jsonschema.NewCompiler().MustCompile("../../schemas/list.schema.json").Validate(document); err != nil {
		t.Error(err)
	}
	var got struct{ Workloads []report.Listed }
	if err := json.Unmarshal([]byte(text), &got); err != nil {
		t.Fatal(err)
	}
	want := report.Listed{
		Cluster: "prod", Target: "apps", Workload: report.Workload{Kind: "Pod", Namespace: "default", Name: "batch"},
		Verdict: report.Schedulable, Nodes: []string{}, Pools: []string{"batch"}, Single: true,
	}
	if len(got.Workloads) != 3 || !reflect.DeepEqual(got.Workloads[0], want) || len(got.Workloads[2].Nodes) != 8 {
		t.Errorf("got %+v", got.Workloads)
	}
}

func TestAFolderNamedListIsLintedUnlessAFlagSaysOtherwise(t *testing.T) {
	w := newWorkspace(t, oneSelector)
	w.write("list/app.yaml", podOnPool("app", "db"))
	w.expect("list", 1, "list is a path here", "--wide", "!CAN RUN ON")
	w.expect("list --wide", 0, "CAN RUN ON")
}
