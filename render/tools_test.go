package render

import (
	"testing"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

func TestValuesPaths(t *testing.T) {
	const head = "apiVersion: v1\nmetadata: {name: a}\n"
	for _, c := range []struct{ name, yaml, want string }{
		{"a values file is edited whole", "spec: {source: {path: a}}", "[]"},
		{"an encrypted file is never edited", "sops: {version: 3}", ""},
		{"a Secret is never edited", head + "kind: Secret\ndata: {a: b}", ""},
		{"a workload holds no values", head + "kind: Pod", ""},
		{"a kustomization has values for each chart", "helmCharts: [{name: a}]", "[helmCharts[0].valuesInline]"},
		{"a HelmRelease has inline values", head + "kind: HelmRelease", "[spec.values]"},
		{"each key of a ConfigMap may hold values", head + "kind: ConfigMap\ndata: {a: b, c: d}", "[data.a][data.c]"},
		{"k3s keeps to the field in use", head + "kind: HelmChart\nspec: {valuesContent: a}", "[spec.valuesContent]"},
		{
			"an Application keeps to the field in use, and skips a source that only lends files",
			head + "kind: Application\nspec: {sources: [{chart: a, helm: {values: b}}, {ref: c}, {path: d}]}",
			"[spec.sources[0].helm.values][spec.sources[2].helm.valuesObject]",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := ""
			for _, path := range valuesPaths(yamldoc.First(&yamldoc.File{Text: c.yaml})) {
				got += "[" + path.String() + "]"
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
