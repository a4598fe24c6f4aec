package fix_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/testrepo"
)

type tree = testrepo.Tree

const (
	pod        = testrepo.PinnedPod
	toleration = "{key: dedicated, operator: Equal, value: db, effect: NoSchedule}"
	spot       = "{key: spot, operator: Exists}"
	selector   = "nodeSelector: {pool: db}\n"
)

// chart returns a chart in the folder app, with more files.
func chart(more tree) tree {
	files := tree{"app/Chart.yaml": testrepo.ChartFile, "app/templates/pod.yaml": testrepo.PodTemplate}
	maps.Copy(files, more)
	return files
}

// fixedFile returns the file that the fixes edit, and its new text.
func fixedFile(t *testing.T, files tree) (name, text string) {
	t.Helper()
	project, err := pipeline.Load(t.Context(), pipeline.Options{Dir: files.Repository(t)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	changes, _, err := project.Fix(t.Context(), project.Check(t.Context()))
	if err != nil || len(changes) > 1 {
		t.Fatalf("got %v and the changes %v", err, changes)
	}
	if len(changes) == 0 {
		return "", ""
	}
	return changes[0].File, changes[0].New
}

func TestAFixEditsTheFileThatAPersonWould(t *testing.T) {
	const open = "tolerations: [" + spot
	const nearMiss = "  tolerations:\n    - key: dedicated # Ours.\n      value: db\n      effect: "
	const releases = "clusters:\n  prod:\n    targets:\n"
	const application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n" +
		"spec:\n  source:\n    repoURL: https://git.example/a\n    path: app\n" +
		"    helm:\n      valuesObject:\n        " + selector + "        " + open
	for _, test := range []struct {
		name       string
		files      tree
		file, want string
	}{
		{
			"a toleration that nearly matches changes by one word",
			tree{"pod.yaml": pod + nearMiss + "NoExecute\n"},
			"pod.yaml", pod + nearMiss + "NoSchedule\n",
		},
		{
			"a chart that fails with its defaults is fixed in them",
			chart(tree{"app/values.yaml": selector + open + "]\n"}),
			"app/values.yaml", selector + open + ", " + toleration + "]\n",
		},
		{
			"a release is fixed in its own values file",
			chart(tree{
				".schedlint.yaml": releases + "      - {path: app, values: [prod.yaml]}\n",
				"prod.yaml":       selector + open + "]\n",
			}),
			"prod.yaml", selector + open + ", " + toleration + "]\n",
		},
		{
			"a values file that a passing release shares is left alone",
			chart(tree{
				".schedlint.yaml": releases + "      - {path: app, release: a, values: [all.yaml, db.yaml]}\n" +
					"      - {path: app, release: b, values: [all.yaml]}\n",
				"all.yaml": open + "]\n",
				"db.yaml":  "{nodeSelector: {pool: db}}\n",
			}),
			"db.yaml", "{nodeSelector: {pool: db}, " + open + ", " + toleration + "]}\n",
		},
		{
			"values inside a release's declaration are edited there",
			chart(tree{"release.yaml": application + "]\n"}),
			"release.yaml", application + ", " + toleration + "]\n",
		},
		{
			"an overlay gets a patch, under the name that the base has",
			tree{
				"base/kustomization.yaml": "resources: [pod.yaml]\n",
				"base/pod.yaml":           pod,
				"app/kustomization.yaml":  "namePrefix: a-\nresources: [../base]\n",
			},
			"app/kustomization.yaml", "namePrefix: a-\nresources: [../base]\npatches:\n" +
				"  - target:\n      kind: Pod\n      name: p\n    patch: |\n" +
				"      - op: add\n        path: /spec/tolerations\n        value: [" + toleration + "]\n",
		},
		{
			"a pod that did not choose the tainted node gets no fix",
			tree{
				"nodes.yaml": "nodes: [{name: a, taints: [dedicated=db:NoSchedule]}]",
				"pod.yaml":   strings.Replace(pod, "  "+selector, "", 1),
			},
			"", "",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			if file, text := fixedFile(t, test.files); file != test.file || text != test.want {
				t.Errorf("got %q:\n%s\nwant %q:\n%s", file, text, test.file, test.want)
			}
		})
	}
}

func TestAChartWithNoValuesKeyIsFixedInItsTemplate(t *testing.T) {
	const (
		head     = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n"
		tail     = "  containers: [{name: app, image: app}]\n"
		plain    = "  # Near the disks.\n  nodeSelector:\n    pool: {{ .Values.pool }}\n"
		inAction = "  nodeSelector:\n    {{- range list 1 }}\n    pool: db\n    {{- end }}\n"
		list     = "  tolerations:\n    - " + toleration + "\n"
	)
	for _, test := range []struct{ name, spec, want string }{
		{"a new list follows the selector", plain, plain + list},
		{"a new list goes above a selector that actions build", inAction, list + inAction},
		{"an empty flow list is filled", plain + "  tolerations: []\n", plain + "  tolerations: [" + toleration + "]\n"},
		{
			"a list is extended at its own indentation",
			plain + "  tolerations:\n  - " + spot + "\n",
			plain + "  tolerations:\n  - " + toleration + "\n  - " + spot + "\n",
		},
		{
			"a wrong word is corrected",
			plain + strings.Replace(list, "NoSchedule", "NoExecute", 1),
			plain + list,
		},
	} {
		for ending, lineEnd := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(test.name+", with "+ending, func(t *testing.T) {
				template := func(spec string) string { return strings.ReplaceAll(head+spec+tail, "\n", lineEnd) }
				files := chart(tree{"app/values.yaml": "pool: db\n", "app/templates/pod.yaml": template(test.spec)})
				if file, text := fixedFile(t, files); file != "app/templates/pod.yaml" || text != template(test.want) {
					t.Errorf("got %q:\n%q\nwant:\n%q", file, text, template(test.want))
				}
			})
		}
	}
}
