package trace_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/testrepo"
	"github.com/schedlint/schedlint/lint/internal/trace"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

type tree = testrepo.Tree

// chart returns a chart in the folder app, with more files.
func chart(more tree) tree {
	files := tree{"app/Chart.yaml": testrepo.ChartFile, "app/templates/pod.yaml": testrepo.PodTemplate}
	maps.Copy(files, more)
	return files
}

func podWithPool(pool string) string { return strings.Replace(testrepo.PinnedPod, "db", pool, 1) }

// sourceOfFinding traces the only finding of the only target.
func sourceOfFinding(t *testing.T, options pipeline.Options, budget *trial.Budget) string {
	t.Helper()
	project, err := pipeline.Load(t.Context(), options, nil)
	if err != nil {
		t.Fatal(err)
	}
	cluster := project.Clusters[0]
	findings := project.CheckCluster(cluster, cluster.Inventory).Findings
	if len(cluster.Targets) != 1 || len(findings) != 1 {
		t.Fatalf("got %d targets and %d findings, want one of each", len(cluster.Targets), len(findings))
	}
	source := trace.Findings(trial.NewRunner(project.Files, cluster.Targets[0], nil, budget), findings)[0].Source
	pos := source.Pos
	return strings.TrimSpace(fmt.Sprintf("%s:%d:%d %s%s", pos.File.Name, pos.Line, pos.Column, source.Text, source.Flag))
}

func TestAValueIsTracedToWhereItWasWritten(t *testing.T) {
	const selector = "nodeSelector: {pool: db}\n"
	for _, test := range []struct {
		name        string
		files       tree
		values, set []string
		want        string
	}{
		{
			name:  "a manifest is its own source",
			files: tree{"app/pod.yaml": testrepo.PinnedPod},
			want:  "app/pod.yaml:5:24 db",
		},
		{
			name:  "a default leads to values.yaml, past comments and other uses of the word",
			files: chart(tree{"app/values.yaml": "# pool: db\nother: {pool: db}\n" + selector}),
			want:  "app/values.yaml:3:22 db",
		},
		{
			name:   "of two files with the same value, the later one wins",
			files:  chart(tree{"app/values.yaml": selector, "a.yaml": selector, "b.yaml": "\n" + selector}),
			values: []string{"a.yaml", "b.yaml"},
			want:   "b.yaml:2:22 db",
		},
		{
			name:  "a flag wins over the files",
			files: chart(tree{"app/values.yaml": selector}),
			set:   []string{"nodeSelector.pool=db"},
			want:  "app:0:0 --set",
		},
		{
			name:  "a value under another key is found",
			files: chart(tree{"app/values.yaml": "tier: db\n", "app/templates/pod.yaml": podWithPool("{{ .Values.tier }} ")}),
			want:  "app/values.yaml:1:7 db",
		},
		{
			name:  "a computed value leads to its key in the template",
			files: chart(tree{"app/templates/pod.yaml": podWithPool(`{{ print "d" "b" }} `)}),
			want:  "app/templates/pod.yaml:5:18 pool",
		},
		{
			name: "a patch wins over its base",
			files: tree{
				"base/kustomization.yaml": "resources: [pod.yaml]\n",
				"base/pod.yaml":           testrepo.PinnedPod,
				"app/kustomization.yaml":  "resources: [../base]\npatches: [{path: patch.yaml}]\n",
				"app/patch.yaml":          testrepo.PinnedPod,
			},
			want: "app/patch.yaml:5:24 db",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir := test.files.Repository(t)
			options := pipeline.Options{Dir: dir, Paths: []string{"app"}, Values: test.values, Set: test.set}
			if got := sourceOfFinding(t, options, trial.Unlimited()); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestWithNoBudgetAFindingStillNamesItsTemplate(t *testing.T) {
	dir := chart(tree{"app/values.yaml": "nodeSelector: {pool: db}\n"}).Repository(t)
	if got := sourceOfFinding(t, pipeline.Options{Dir: dir}, &trial.Budget{}); got != "app/templates/pod.yaml:0:0" {
		t.Errorf("got %q", got)
	}
}
