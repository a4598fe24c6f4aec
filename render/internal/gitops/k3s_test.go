package gitops_test

import "testing"

func k3sObject(kind, spec string) string { return object("helm.cattle.io/v1", kind, "web", spec) }

func TestK3s(t *testing.T) {
	run(t, []scenario{{
		name: "the chart's values come first, then the config's, then set",
		yaml: k3sObject("HelmChart", `
chart: c
repo: https://c.invalid
version: 1.0.0
targetNamespace: ns
set: {s: 'a,b', f: '1.5', i: 2, b: 'true'}
values: {b: 1}
valuesContent: |
  a: 1
valuesSecrets: [{name: s, keys: [k]}]`) + k3sObject("HelmChartConfig", "values: {d: 1}") +
			stored("Secret", "s", "stringData: {k: 'c: 1'}"),
		want: `
helm ns/web https://c.invalid c 1.0.0
values {a:1} at app.yaml:12
values {b:1} at app.yaml:10
values {c:1} at app.yaml
values {d:1} at app.yaml:19
--set b=true
--set i=2
--set-string f=1.5
--set-string s=a\,b`,
	}, {
		name: "chartContent wins over chart",
		yaml: k3sObject("HelmChart", "chart: c\nchartContent: |\n  YXJj\n  aGl2ZQ=="), want: "helm default/web archive",
	}, {
		name: "chartContent must be base64",
		yaml: k3sObject("HelmChart", "chartContent: '!'"), want: "fatal parse-failure: chartContent is not base64\nuncertain",
	}, {
		name: "an archive's URL gives name and version",
		yaml: k3sObject("HelmChart", "chart: 'https://%{KUBERNETES_API}%/static/charts/traefik-crd-25.0.2+up25.tgz'"),
		want: "helm default/web traefik-crd 25.0.2+up25",
	}, {
		name: "a chart in a registry may carry its tag",
		yaml: k3sObject("HelmChart", "chart: oci://r.invalid/c:1.0.0"), want: "helm default/web oci://r.invalid c 1.0.0",
	}, {
		name: "a config for a chart that comes with k3s is a release",
		yaml: k3sObject("HelmChartConfig", "values: {a: 1}"),
		want: "helm default/web web\nvalues {a:1} at app.yaml:5\nuncertain",
	}, {
		name: "a config for a declared chart is not",
		yaml: k3sObject("HelmChartConfig", "values: {a: 1}") + k3sObject("HelmChart", "chart: c"),
	}})
}
