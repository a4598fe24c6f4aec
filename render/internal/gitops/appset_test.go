package gitops_test

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/model"
)

func applicationSet(spec string) string {
	return object("argoproj.io/v1alpha1", "ApplicationSet", "set", spec)
}

// named is a set whose Applications differ only in name.
func named(name, rest string) string {
	return applicationSet("template: {metadata: {name: '" + name +
		"'}, spec: {source: {repoURL: 'https://c.invalid', chart: c}}}\n" + rest)
}

var fleet = []model.Cluster{
	{Name: "prod_1", Labels: map[string]string{"env": "prod"}},
	{Name: "dev", Server: "https://dev.invalid:6443", Labels: map[string]string{"env": "dev"}},
}

func TestGenerators(t *testing.T) {
	const tree = `
-- apps/Web_1/config.json --
{"team": {"name": "x"}, "size": 2}
-- apps/old/deep/config.json --
[{"team": {"name": "y"}, "size": 3}, {"team": {"name": "z"}, "size": 4}]
-- apps/.hidden/a --
`
	const goTemplate = "goTemplate: true\n"
	tests := []struct{ name, template, spec, want string }{
		{
			"a list gives a row for each element", "{{ a }}-{{values.b}}",
			"generators: [{list: {elements: [{a: p, values: {b: 1}}, {a: q, values: {b: 2}}]}}]", "p-1 q-2",
		},
		{
			"a flat tag that names nothing stays", "{{a}}{{ .Release.Name }}", "generators: [{list: {elements: [{a: p}]}}]",
			"p{{ .Release.Name }}",
		},
		{"equal names are told apart", "a", "generators: [{list: {elements: [{}, {}]}}]", "a a (2)"},
		{
			"Go templates have Sprig and Argo CD's functions",
			`{{ .a | upper }}.{{ normalize .b }}.{{ slugify 9 .b }}.{{ (fromYaml (toYaml .)).a }}`,
			goTemplate + "generators: [{list: {elements: [{a: p, b: Feature/New_Thing}]}}]", "P.feature-new-thing.feature.p",
		},
		{
			"directories skip hidden and excluded folders", "{{path}}:{{path[0]}}:{{path.basenameNormalized}}",
			"generators: [{git: {directories: [{path: apps/old, exclude: true}, {path: 'apps/*'}]}}]", "apps/Web_1:apps:web-1",
		},
		{
			"a path's parameters may have a prefix", "{{ .p.path.path }}:{{ index .p.path.segments 1 }}:{{ .values.v }}",
			goTemplate + "generators: [{git: {pathParamPrefix: p, directories: [{path: 'apps/*/*'}], values: {v: '{{ " +
				".p.path.basename }}'}}}]", "apps/old/deep:old:deep",
		},
		{
			"a star crosses slashes for files, and a file may hold a list",
			"{{team.name}}{{size}}:{{path.basename}}:{{path.filename}}",
			"generators: [{git: {files: [{path: 'apps/*.json'}]}}]",
			"x2:Web_1:config.json y3:deep:config.json z4:deep:config.json",
		},
		{
			"clusters come from the configuration", "{{nameNormalized}}:{{metadata.labels.env}}", "generators: [{clusters: {}}]",
			"prod-1:prod dev:dev",
		},
		{
			"clusters are selected by label", "{{ .server }}",
			goTemplate + "generators: [{clusters: {selector: {matchExpressions: [{key: env, operator: NotIn, values: " +
				"[prod]}]}}}]", "https://dev.invalid:6443",
		},
		{
			"flatList makes one row of all clusters", "{{ range .clusters }}{{ .name }};{{ end }}",
			goTemplate + "generators: [{clusters: {flatList: true}}]", "prod_1;dev;",
		},
		{
			"a selector filters rows", "{{ .team.name }}",
			goTemplate + "generators: [{git: {files: [{path: '**/config.json'}]}, selector: {matchLabels: {size: '3'}}}]", "y",
		},
		{
			"a matrix's second half may use the first's parameters", "{{e}}:{{name}}:{{values.v}}",
			"generators: [{matrix: {generators: [{list: {elements: [{e: dev}, {e: none}]}}, {clusters: {selector: " +
				"{matchLabels: {env: '{{e}}'}}, values: {v: '{{e}}{{name}}'}}}]}}]",
			"dev:dev:devdev",
		},
		{
			"elementsYaml turns a parameter into rows", "{{ .a }}",
			goTemplate + "generators: [{matrix: {generators: [{list: {elements: [{all: [{a: p}, {a: q}]}]}}, {list: " +
				"{elementsYaml: '{{ toJson .all }}'}}]}}]", "p q",
		},
		{
			"a merge overrides the first generator's rows and adds none", "{{k}}{{v}}",
			"generators: [{merge: {mergeKeys: [k], generators: [{list: {elements: [{k: a, v: 1}, {k: b, v: 1}]}}, {list: " +
				"{elements: [{k: b, v: 2}, {k: c, v: 2}]}}]}}]", "a1 b2",
		},
		{
			"a generator's template wins where it says something", "a",
			"generators: [{list: {elements: [{}], template: {metadata: {name: b}, spec: {source: {chart: ''}}}}}]", "b",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			releases, _ := scenario{yaml: named(tt.template, tt.spec), files: tree, clusters: fleet}.releases(t)
			var names []string
			for _, release := range releases {
				names = append(names, release.Name)
				if len(release.Unchecked)+len(release.Uncertainties) > 0 || len(release.Sources) != 1 {
					t.Errorf("%s is not plainly one source: %+v", release.Name, release)
				}
			}
			if got := strings.Join(names, " "); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestApplicationSets(t *testing.T) {
	const oneRow = "goTemplate: true\ngenerators: [{list: {elements: [{a: p}]}}]\n"
	many := "{list: {elements: [" + strings.Repeat("{}, ", 150) + "]}}"
	run(t, []scenario{{
		name: "templatePatch is merged into each Application, and values keep their lines",
		yaml: applicationSet(oneRow + `template:
  metadata: {name: '{{ .a }}'}
  spec: {source: {repoURL: u, path: charts/web, helm: {valuesObject: {'{{ .a }}': x}}}}
templatePatch: |
  {{ if eq .a "p" }}spec: {destination: {namespace: patched}}{{ end }}`),
		files: chartWeb,
		want:  "helm patched/p charts/web\nvalues {p:x} at app.yaml:9",
	}, {
		name: "values whose lines a template has moved name no line",
		yaml: applicationSet(oneRow + `template:
  metadata: {name: a}
  spec:
    source:
      repoURL: u
      path: charts/web
      helm:
        values: |
          a: 1
          {{- if false }}
          {{- end }}
          b: 1`),
		files: chartWeb,
		want:  "helm /a charts/web\nvalues {a:1,b:1} at app.yaml",
	}, {
		name: "each cluster's Application is addressed to it, stated server or not",
		yaml: applicationSet("generators: [{clusters: {}}]\n" +
			"template: {metadata: {name: '{{name}}'}, spec: {destination: {server: '{{server}}'}, source: {repoURL: u, path: " +
			"charts/web}}}"),
		files:    chartWeb,
		clusters: fleet,
		want:     "release prod_1 on prod_1\nhelm /prod_1 charts/web\nrelease dev on dev\nhelm /dev charts/web",
	}, {
		name: "a live generator is listed and the others still run",
		yaml: named("a", "generators: [{pullRequest: {}}, {list: {elements: [{}]}}]"),
		want: "release a\nhelm /a https://c.invalid c\nrelease set\n" +
			"unchecked unsupported: the pullRequest generator needs a live service",
	}, {
		name: "a live generator that may override rows leaves them uncertain",
		yaml: named("a", "generators: [{merge: {mergeKeys: [k], generators: [{list: {elements: [{k: a}]}}, {plugin: {}}]}}]"),
		want: "release a\nhelm /a https://c.invalid c\nuncertain\nrelease set\n" +
			"unchecked unsupported: the plugin generator needs a live service\nuncertain",
	}, {
		name: "clusters are listed when none is configured",
		yaml: named("a", "generators: [{clusters: {}}]"),
		want: "unchecked unsupported: the clusters generator needs the clusters that Argo CD has registered",
	}, {
		name: "clusters are listed when none is selected",
		yaml: named("a", "generators: [{clusters: {selector: {matchLabels: {env: test}}}}]"), clusters: fleet,
		want: "unchecked unsupported: the clusters generator selects none of the configured clusters",
	}, {
		name:     "a cluster's annotations are unknown",
		yaml:     named(`a{{ index .metadata.annotations "x" }}`, "goTemplate: true\ngenerators: [{clusters: {}}]"),
		clusters: fleet[:1],
		want:     "release a on prod_1\nhelm /a https://c.invalid c\nuncertain",
	}, {
		name: "a git generator that matches nothing is another repository's",
		yaml: named("a", "generators: [{git: {repoURL: u, directories: [{path: '../*'}]}}]"),
		want: "unchecked remote-source: the path ../* of u is not in this checkout",
	}, {
		name: "a missing key is fatal when the set says so",
		yaml: named("{{ .b }}", oneRow+"goTemplateOptions: [missingkey=error, nonsense]"),
		want: `fatal render-failure: the template fails: at <.b>: map has no entry for key "b"`,
	}, {
		name: "a template cannot read the environment",
		yaml: named(`{{ env "HOME" }}`, oneRow),
		want: `unchecked unsupported: the template fails: function "env" not defined`,
	}, {
		name: "a template cannot ask DNS",
		yaml: named(`{{ getHostByName "" }}`, oneRow),
		want: `unchecked unsupported: the template fails: function "getHostByName" not defined`,
	}, {
		name: "a template's output is bounded",
		yaml: named(`{{ range until 100 }}{{ repeat 100000 "x" }}{{ end }}`, oneRow),
		want: "fatal render-failure: the template fails: its output is over the limit of 8 MiB",
	}, {
		name: "a matrix is bounded",
		yaml: named("a", "generators: [{matrix: {generators: ["+many+", "+many+"]}}]"),
		want: "fatal limit-exceeded: the matrix makes more than 20000 Applications\nuncertain",
	}, {
		name: "a matrix has two halves",
		yaml: named("a", "generators: [{matrix: {generators: [{list: {}}]}}]"),
		want: "fatal parse-failure: a matrix takes two generators, not 1\nuncertain",
	}})
}
