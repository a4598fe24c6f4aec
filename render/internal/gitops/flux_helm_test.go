package gitops_test

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/render/internal/chart"
)

func helmRelease(spec string) string {
	return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", spec)
}

const (
	inRepository = "chart: {spec: {chart: c, sourceRef: {kind: HelmRepository, name: r}}}\n"
	inGit        = "sourceRef: {kind: GitRepository, name: flux-system}"
)

func TestHelmReleaseCharts(t *testing.T) {
	run(t, []scenario{{
		name: "a HelmRepository gives its URL",
		yaml: helmRelease("chart: {spec: {chart: c, version: '>=1.0', sourceRef: {kind: HelmRepository, name: r}}}") +
			sourceObject("HelmRepository", "r", "url: https://c.invalid"),
		want: "helm default/web https://c.invalid c >=1.0",
	}, {
		name: "an OCIRepository gives name and version",
		yaml: helmRelease("chartRef: {kind: OCIRepository, name: r}") +
			sourceObject("OCIRepository", "r", "url: oci://r.invalid/charts/c\nref: {tag: '1.2.3@sha256:ab'}"),
		want: "helm default/web oci://r.invalid/charts c 1.2.3",
	}, {
		name: "a missing OCIRepository leaves only a name",
		yaml: helmRelease("chartRef: {kind: OCIRepository, name: r}"),
		want: "helm default/web r\nuncertain",
	}, {
		name: "a HelmChart stands for its spec",
		yaml: helmRelease("chartRef: {kind: HelmChart, name: c}") +
			sourceObject("HelmChart", "c", "chart: ./charts/web\n"+inGit), files: chartWeb,
		want: "helm default/web charts/web",
	}, {
		name: "a chart in another git repository still gives its values",
		yaml: helmRelease("chart: {spec: {chart: ./deploy, " + inGit + "}}\nvalues: {a: 1}"),
		want: "helm default/web\nvalues {a:1} at app.yaml:6\n" +
			"unchecked remote-source: the path ./deploy of GitRepository flux-system is not in this checkout",
	}, {
		name: "valuesFiles start at the source's root and replace the defaults",
		yaml: helmRelease("chart: {spec: {chart: charts/web, valuesFiles: [a.yaml, b.yaml, c.yaml], " +
			"ignoreMissingValuesFiles: true, " + inGit + "}}"),
		files: chartWeb + "-- a.yaml --\n{a: 1, b: 1}\n-- b.yaml --\nb: 2\n",
		want:  "helm default/web charts/web\ndefaults {a:1,b:2}",
	}, {
		name: "a remote chart's valuesFiles are inside it",
		yaml: helmRelease("chart: {spec: {chart: c, valuesFiles: [./ha.yaml], sourceRef: {kind: HelmRepository, name: r}}}"),
		want: "helm default/web c\ndefaults {}\nchart's ha.yaml",
	}, {
		name: "targetNamespace goes into the name",
		yaml: helmRelease(inRepository + "targetNamespace: ns"),
		want: "helm ns/ns-web c",
	}, {
		name: "a long name is cut and hashed",
		yaml: helmRelease(inRepository + "releaseName: " + strings.Repeat("a", 54)),
		want: "helm default/" + strings.Repeat("a", 40) + "-a3f01b693925 c",
	}, {
		name: "post-renderers run in order, then commonMetadata",
		yaml: helmRelease(inRepository +
			"commonMetadata: {labels: {a: b}}\npostRenderers: [{kustomize: {patches: [{patch: x}]}}, {kustomize: {images: " +
			"[{name: a, newName: b}]}}]"),
		want: "helm default/web c\nthen {patches:[{patch:x}]}\nthen {images:[{name:a,newName:b}]}\n" +
			"then {labels:[{pairs:{a:b}}]}",
	}})
}

func TestHelmReleaseHooks(t *testing.T) {
	for _, tt := range []struct {
		name, spec string
		skipTests  bool
		skipEvents string
	}{
		{"tests are off by default", "", true, ""},
		{"tests can be enabled", "test: {enable: true}", false, ""},
		{"each action has its own switch", "install: {disableHooks: true}", true, "pre-install post-install"},
		{"to uninstall is to delete", "uninstall: {disableHooks: true}", true, "pre-delete post-delete"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			releases, _ := scenario{yaml: helmRelease(inRepository + tt.spec)}.releases(t)
			got := releases[0].Sources[0].(chart.Source).Release
			if got.SkipTests != tt.skipTests || strings.Join(got.SkipEvents, " ") != tt.skipEvents {
				t.Errorf("SkipTests is %v and SkipEvents %v", got.SkipTests, got.SkipEvents)
			}
		})
	}
}

func TestHelmReleaseValues(t *testing.T) {
	from := func(refs string) string { return helmRelease(inRepository + "valuesFrom: [" + refs + "]") }
	const head, absent = "helm default/web c\n",
		"unchecked missing-values: the values in Secret s are not among these manifests\nuncertain"
	run(t, []scenario{{
		name: "valuesFrom goes in order, and inline values last",
		yaml: helmRelease(inRepository+"valuesFrom: [{kind: ConfigMap, name: c}, {kind: Secret, name: s, valuesKey: k}]\n"+
			"values: {c: 1}") +
			stored("ConfigMap", "c", "data:\n  values.yaml: |\n    a: 1") + stored("Secret", "s", "data: {k: YjogMQ==}"),
		want: head + "values {a:1} at app.yaml:14\nvalues {b:1} at app.yaml\nvalues {c:1} at app.yaml:7",
	}, {
		name: "missing values leave it uncertain", yaml: from("{kind: Secret, name: s}"), want: head + absent,
	}, {
		name: "optional values may be absent", yaml: from("{kind: Secret, name: s, optional: true}"), want: head,
	}, {
		name: "optional values that an operator will make are not absent",
		yaml: from("{kind: Secret, name: s, optional: true}") +
			object("external-secrets.io/v1", "ExternalSecret", "s", "data: []"),
		want: head + absent,
	}, {
		name: "encrypted values leave it uncertain",
		yaml: from("{kind: Secret, name: s}") + stored("Secret", "s", "data: {values.yaml: 'ENC[AES256_GCM,data:x]'}"),
		want: head + "unchecked missing-values: the values in Secret s are encrypted\nuncertain",
	}, {
		name: "a missing key is named",
		yaml: from("{kind: ConfigMap, name: c}") + stored("ConfigMap", "c", "data: {values.yml: ''}"),
		want: head + "unchecked missing-values: ConfigMap c has no key values.yaml\nuncertain",
	}, {
		name: "a Secret that does not parse is not quoted",
		yaml: from("{kind: Secret, name: s}") + stored("Secret", "s", "stringData: {values.yaml: 'a: *hunter2'}"),
		want: head + "fatal parse-failure: the key values.yaml of Secret s is not valid YAML\nuncertain",
	}, {
		name: "a Secret that cannot be assigned is not quoted",
		yaml: from("{kind: Secret, name: s, valuesKey: k, targetPath: a}") +
			stored("Secret", "s", "stringData: {k: 'x,hunter2'}"),
		want: head + "fatal parse-failure: the key k of Secret s cannot be assigned to a by the rules of --set\nuncertain",
	}, {
		name: "targetPath follows --set, with quotes for a string",
		yaml: from("{kind: ConfigMap, name: c, valuesKey: a, targetPath: 'x[0].a'}, {kind: ConfigMap, name: c, valuesKey: "+
			"b, targetPath: b}, "+
			"{kind: ConfigMap, name: c, valuesKey: c, targetPath: c, literal: true}") +
			stored("ConfigMap", "c", `data: {a: '1', b: '"1"', c: 'x,z'}`),
		want: head + "--set x[0].a=1\n--set-string b=1\n--set-string c=x\\,z",
	}, {
		name: "a nested targetPath wins over the inline value",
		yaml: helmRelease(inRepository+`valuesFrom: [{kind: ConfigMap, name: c, valuesKey: a, targetPath: 'a.b\.c'}]`+
			"\nvalues: {a: {b.c: 2}}") + stored("ConfigMap", "c", "data: {a: '1'}"),
		want: head + "values {a:{b.c:2}} at app.yaml:7\n" + `--set a.b\.c=1`,
	}, {
		name: "a top-level targetPath loses to the inline value",
		yaml: helmRelease(inRepository+"valuesFrom: [{kind: ConfigMap, name: c, valuesKey: a, targetPath: a}]"+
			"\nvalues: {a: 2}") + stored("ConfigMap", "c", "data: {a: '1'}"),
		want: head + "--set a=1\nvalues {a:2} at app.yaml:7",
	}, {
		name: "a second targetPath meets copies of the inline maps, and loses",
		yaml: helmRelease(inRepository+"valuesFrom: [{kind: ConfigMap, name: c, valuesKey: a, targetPath: a.b},"+
			" {kind: ConfigMap, name: c, valuesKey: a, targetPath: a.c}]\nvalues: {a: {b: 2, c: 2}}") +
			stored("ConfigMap", "c", "data: {a: '1'}"),
		want: head + "--set a.c=1\nvalues {a:{b:2,c:2}} at app.yaml:7\n--set a.b=1",
	}, {
		name: "a missing password leaves it certain",
		yaml: from("{kind: Secret, name: s, valuesKey: k, targetPath: auth.rootPassword}"),
		want: head + `--set-string auth.rootPassword=$\{k\}`,
	}, {
		name: "any other missing value does",
		yaml: from("{kind: Secret, name: s, valuesKey: k, targetPath: nodeSelector.user}"), want: head + absent,
	}, {
		name: "a switch that is an unknown variable leaves it uncertain",
		yaml: helmRelease(inRepository + "values: {gpu: {enabled: '${GPU}'}}"),
		want: head + "values {gpu:{enabled:${GPU}}} at app.yaml:6\nuncertain",
	}})
}
