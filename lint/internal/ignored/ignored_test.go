package ignored_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/testrepo"
	"github.com/schedlint/schedlint/rules"
)

type tree = testrepo.Tree

const (
	selector    = "nodeSelector: {pool: db}\n"
	tolerations = "tolerations: [{key: dedicated, operator: Exists}]\n"
	spot        = "tolerations: [{key: spot, operator: Exists}]\n"
)

// ignoredValues checks a chart with two values files, and returns "FILE:LINE TITLE: HELP" for each ignored value.
func ignoredValues(t *testing.T, more tree) []string {
	t.Helper()
	files := tree{
		"app/Chart.yaml": testrepo.ChartFile, "app/templates/pod.yaml": testrepo.PodTemplate, "a.yaml": "", "b.yaml": "",
	}
	maps.Copy(files, more)
	options := pipeline.Options{Dir: files.Repository(t), Paths: []string{"app"}, Values: []string{"a.yaml", "b.yaml"}}
	project, err := pipeline.Load(t.Context(), options, nil)
	if err != nil {
		t.Fatal(err)
	}
	report, err := project.Report(t.Context(), project.Check(t.Context()))
	if err != nil || len(report.Unchecked) > 0 {
		t.Fatalf("got %v and the unchecked entries %v", err, report.Unchecked)
	}
	var found []string
	for _, f := range report.Findings {
		if f.Rule == rules.IgnoredValue {
			found = append(found, fmt.Sprintf("%s:%d %s: %s", f.Location.File, f.Location.Line, f.Title, f.Help))
		}
	}
	return found
}

func TestAValueThatChangesNothingIsReported(t *testing.T) {
	for _, test := range []struct {
		name  string
		files tree
		place string
		says  []string
	}{
		{
			"a key that no template reads", tree{"a.yaml": "worker:\n  " + selector},
			"a.yaml:2", []string{"ignores the value worker.nodeSelector"},
		},
		{
			"a misspelt key", tree{"a.yaml": "nodeSelectors: {pool: web}\n"},
			"a.yaml:1", []string{"ignores the value nodeSelectors"},
		},
		{
			"tolerations that a failing pod needs, under the wrong key", tree{"a.yaml": selector + "web:\n  " + tolerations},
			"a.yaml:3", []string{"Pod default/p never gets the value web.tolerations", "move it to tolerations,"},
		},
		{
			"a needed list that a later file replaces", tree{"a.yaml": selector + tolerations, "b.yaml": spot},
			"a.yaml:2", []string{"repeat these entries in the later list"},
		},
		{
			"needed tolerations for a pod that takes none",
			tree{"app/templates/pod.yaml": testrepo.PinnedPod, "a.yaml": tolerations},
			"a.yaml:1", []string{"the chart has no values key"},
		},
		{
			"a default of the chart that a failing pod needs",
			tree{"app/values.yaml": "web:\n  " + tolerations, "a.yaml": selector},
			"app/values.yaml:2", []string{"never gets the value web.tolerations"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			found := ignoredValues(t, test.files)
			if len(found) != 1 || !strings.HasPrefix(found[0], test.place+" ") {
				t.Fatalf("got %q, want one finding at %s", found, test.place)
			}
			if slices.ContainsFunc(test.says, func(text string) bool { return !strings.Contains(found[0], text) }) {
				t.Errorf("got %q, want %q in it", found[0], test.says)
			}
		})
	}
}

func TestAValueThatHasItsUseIsNotReported(t *testing.T) {
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n" +
		"data: {all: {{ .Values | toString | quote }} }\n"
	const peer = "networkPolicy:\n  from:\n    - podSelector: {matchLabels: {app: web}}\n"
	for name, files := range map[string]tree{
		"the pod has it":                        {"a.yaml": selector + tolerations},
		"it is empty":                           {"a.yaml": "worker: {nodeSelector: {}}\n"},
		"its component is switched off":         {"a.yaml": "worker:\n  enabled: false\n  " + selector},
		"an alias repeats it":                   {"a.yaml": "base: {nodeSelector: &s {pool: web}}\nnodeSelector: *s\n"},
		"another object holds it":               {"app/templates/c.yaml": configMap, "a.yaml": "worker:\n  " + selector},
		"a later list replaces an unneeded one": {"a.yaml": spot, "b.yaml": tolerations},
		"it is a default, and no pod fails":     {"app/values.yaml": "worker:\n  " + selector},
		"it selects pods for a NetworkPolicy":   {"a.yaml": peer},
		"a condition hides its use":             {"app/templates/w.yaml": underCondition, "a.yaml": "worker:\n  " + selector},
	} {
		t.Run(name, func(t *testing.T) {
			if found := ignoredValues(t, files); len(found) > 0 {
				t.Errorf("got %q", found)
			}
		})
	}
}

const underCondition = "{{ if .Values.worker.replicas }}{{ toYaml .Values.worker.nodeSelector }}{{ end }}\n"
