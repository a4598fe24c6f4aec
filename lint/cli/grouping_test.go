package cli

import (
	"fmt"
	"strings"
	"testing"
)

// oneSelector is a chart in which one line of the values pins every workload to a tainted node.
const oneSelector = `
-- nodes.yaml --
nodes:
  - {name: web-1, labels: {pool: web}}
  - {name: db-1, labels: {pool: db}, taints: [dedicated=db:NoSchedule]}
  - {name: gpu-1, labels: {pool: gpu}, taints: [gpu:NoSchedule]}
-- chart/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0}
-- chart/values.yaml --
nodeSelector: {pool: db}
tolerations: []
-- chart/templates/pods.yaml --
{{- range until 30 }}
---
apiVersion: v1
kind: Pod
metadata: {name: worker-{{ . }}}
spec:
  nodeSelector: {{ toJson $.Values.nodeSelector }}
  tolerations: {{ toJson $.Values.tolerations }}
  containers: [{name: app, image: app}]
{{- end }}
`

func podOnPool(name, pool string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: %s}\nspec:\n  nodeSelector: {pool: %s}\n"+
		"  containers: [{name: app, image: app}]\n", name, pool)
}

func TestThirtyFindingsOfOneCauseFitInFortyLines(t *testing.T) {
	w := newWorkspace(t, oneSelector)
	for i := range 30 {
		w.write(fmt.Sprintf("loose/worker-%d.yaml", i), podOnPool(fmt.Sprintf("worker-%d", i), "db"))
	}
	for _, path := range []string{"chart", "loose"} {
		onTerminal, _ := w.onTerminal(path, nil)
		for _, text := range []string{w.expect(path, 1).stdout, onTerminal} {
			if lines := strings.Count(text, "\n"); lines > 40 {
				t.Errorf("%s takes %d lines:\n%s", path, lines, text)
			}
			if names := strings.Count(text, "Pod default/worker-"); names != 30 {
				t.Errorf("%s names %d workloads:\n%s", path, names, text)
			}
			for _, once := range []string{"error[", "has the taint", "{key: dedicated"} {
				if strings.Count(text, once) != 1 {
					t.Errorf("%s does not say %q once:\n%s", path, once, text)
				}
			}
		}
	}
}

func TestFormatsForProgramsKeepOneFindingForEachWorkload(t *testing.T) {
	w := newWorkspace(t, oneSelector)
	w.env = map[string]string{"GITHUB_STEP_SUMMARY": w.dir + "/summary.md"}
	for format, mark := range map[string]string{
		"json": `"fingerprint"`, "sarif": `"ruleId"`, "github": "::error ", "gitlab": `"check_name"`, "junit": "<failure ",
	} {
		if got := strings.Count(w.expect("chart --format "+format, 1).stdout, mark); got != 30 {
			t.Errorf("%s has %d findings", format, got)
		}
	}
	summary := w.read("summary.md")
	if strings.Count(summary, "| error |") != 1 || !strings.Contains(summary, "worker-29") {
		t.Errorf("the job summary should have one row with all the workloads:\n%s", summary)
	}
}

func TestDifferentCausesKeepTheirOwnBlocks(t *testing.T) {
	w := newWorkspace(t, oneSelector)
	for name, pool := range map[string]string{"a": "db", "b": "gpu", "c": "db", "d": "one", "e": "other", "f": "one"} {
		w.write("loose/"+name+".yaml", podOnPool(name, pool))
	}
	got := w.expect("loose", 1, "Pod default/b can never", "Pod default/e can never").stdout
	if strings.Count(got, "error[") != 4 || strings.Count(got, "each of 2 workloads") != 2 {
		t.Errorf("want a block for each of two taints and two selectors:\n%s", got)
	}
}

func TestUncheckedEntriesAreGroupedByWhatToDo(t *testing.T) {
	w := newWorkspace(t, oneSelector)
	for i := range 20 {
		w.write(fmt.Sprintf("apps/%d/kustomization.yaml", i), fmt.Sprintf("resources: [https://example.invalid/%d.yaml]", i))
	}
	w.write("apps/broken/kustomization.yaml", "resources: [gone.yaml]")
	got := w.expect("apps", 2, "20 parts of the input were not checked", "and 17 more", "fatal[render-failure]").stdout
	if strings.Count(got, "help:") != 2 {
		t.Errorf("want one help for the downloads, and one for the broken folder:\n%s", got)
	}
}

func TestANoteOfTwoClustersIsPrintedOnce(t *testing.T) {
	w := newWorkspace(t, oneSelector)
	w.write(".schedlint.yaml", "clusters: {a: {targets: [loose]}, b: {targets: [loose]}}")
	w.write("loose/a.yaml", strings.Replace(podOnPool("a", "web"), "a}", "a, annotations: {schedlint/ignore: x}}", 1))
	if got := w.expect("", 0).stdout; strings.Count(got, "note:") != 1 {
		t.Errorf("want one note:\n%s", got)
	}
}
