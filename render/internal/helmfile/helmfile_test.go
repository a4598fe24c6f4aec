package helmfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
)

// unpack writes an archive and an empty chart to a new folder. The archive's first file is the helmfile.
func unpack(t *testing.T, text string) Helmfile {
	t.Helper()
	dir := t.TempDir()
	archive := txtar.Parse([]byte(text + "\n-- chart/Chart.yaml --\n"))
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	view, err := files.New(dir)
	if err != nil {
		t.Fatal(err)
	}
	return Helmfile{Files: view, Path: view.Abs(archive.Files[0].Name)}
}

// An outcome is all that the default environment of a helmfile comes to.
type outcome struct {
	charts        []*helm.Release
	unchecked     []model.Unchecked
	uncertainties []string
}

func resolveAll(h Helmfile) outcome {
	evaluation := h.Evaluate(DefaultEnvironment)
	all := outcome{unchecked: evaluation.Unchecked}
	for _, release := range evaluation.Releases {
		deployment := release.Read(h.Files)
		all.unchecked = append(all.unchecked, deployment.Unchecked...)
		all.uncertainties = append(all.uncertainties, deployment.Uncertainties...)
		if deployment.Chart != nil {
			all.charts = append(all.charts, deployment.Chart)
		}
	}
	return all
}

func (o outcome) pool() *yamldoc.Node {
	var merged *yamldoc.Node
	for _, chart := range o.charts {
		for _, layer := range chart.Values {
			merged = yamldoc.Merge(merged, layer.Tree)
		}
	}
	return merged.Get("pool")
}

// withValues is a helmfile whose only release has a templated values file, the text of which follows.
const withValues = `
-- helmfile.yaml --
values: [{a: 1}]
releases: [{name: web, chart: ./chart, values: [web.yaml.gotmpl]}]
-- web.yaml.gotmpl --
`

func TestFaultsAreFatalAndHaveAPlace(t *testing.T) {
	const plain = "-- helmfile.yaml --\n"
	for name, test := range map[string]struct{ archive, want string }{
		"a missing key":       {withValues + "a: 1\nb: {{ .Values.b | default 1 }}", "web.yaml.gotmpl:2: at <.Values.b>"},
		"a broken template":   {withValues + `a: {{ requiredEnv "A" | nothing }}`, `function "nothing" not defined`},
		"endless recursion":   {withValues + `{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, "limit"},
		"a list as values":    {withValues + "- a", "values must be a map"},
		"a later part":        {"-- h.yaml.gotmpl --\nvalues: [b: 1]\n---\n\nnamespace: {{ .Values.a }}", "h.yaml.gotmpl:4:"},
		"a key given twice":   {plain + "values: []\n---\nreleases: []\nreleases: []", "helmfile.yaml:4: the key"},
		"a tab and an action": {plain + "releases:\n- name: '{{ .Release.Chart }}'\n\tchart: a", "not tabs"},
		"a map for a list":    {plain + "releases: {name: web}", "releases must be a list"},
		"no chart":            {plain + "releases: [{name: web}]", "has no chart"},
		"an absent chart":     {plain + "releases: [{name: web, chart: ./other}]", "chart ./other does not exist"},
		"one name twice":      {plain + "releases: [{name: a, chart: chart}, {name: a, chart: chart}]", "twice"},
		"an unknown template": {plain + "releases: [{inherit: [{template: a}]}]", `no template named "a"`},
		"a circle of templates": {
			plain + "templates: {a: {inherit: [{template: a}]}}\nreleases: [{inherit: [{template: a}]}]", "circle",
		},
		"a circle of fields":    {plain + "releases: [{name: 'a{{ .Release.Name }}', chart: chart}]", "without end"},
		"a circle of helmfiles": {plain + "helmfiles: [helmfile.yaml]", "nested in itself"},
		"a base with a base":    {plain + "bases: [a.yaml]\n-- a.yaml --\nbases: [b.yaml]", "a.yaml:1: a base cannot"},
		"a condition's parent":  {plain + "releases: [{name: a, chart: chart, condition: a.enabled}]", "do not exist"},
		"a condition's end":     {plain + "releases: [{name: a, chart: chart, condition: a.on}]", "end in .enabled"},
		"a pattern with two matches": {
			plain + "releases: [{name: a, chart: chart, values: ['*.yaml']}]\n-- a.yaml --", "several files",
		},
		"state values under the top-level handler": {
			plain + "missingFileHandler: Warn\nenvironments: {default: {values: [a.yaml]}}", "a.yaml does not exist",
		},
		"a path that no variable is part of": {
			"-- h.yaml.gotmpl --\nreleases: [{name: {{ requiredEnv `A` }}, chart: chart, values: [a.yaml]}]", "a.yaml",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := resolveAll(unpack(t, test.archive)).unchecked
			if len(got) != 1 || !got[0].Fatal || got[0].Pos.File == nil || !strings.Contains(got[0].Reason, test.want) {
				t.Errorf("got %+v, want one fatal entry with %q", got, test.want)
			}
		})
	}
}

func TestWhatOnlyTheDeployJobHasIsNeverFatal(t *testing.T) {
	const release = "-- helmfile.yaml --\nreleases:\n- name: web\n  chart: chart\n  "
	const sops = "\nsops: {mac: x}"
	for name, test := range map[string]struct {
		archive string
		// pool is the value that the chart gets, and listed a part of the first entry.
		pool, listed string
		uncertain    bool
	}{
		"a required variable":  {archive: withValues + `{pool: {{ requiredEnv "POOL" }} }`, pool: "$POOL"},
		"an encoded variable":  {archive: withValues + `pool: {{ requiredEnv "POOL" | b64enc }}`, pool: "$POOL"},
		"an optional variable": {archive: withValues + `pool: {{ env "POOL" | default "web" }}`, pool: "web"},
		"an expanded variable": {archive: withValues + `pool: a{{ expandenv "$POOL" }}`, pool: "a"},
		"a host's address":     {archive: withValues + `pool: {{ getHostByName "localhost" }}`, pool: "$ADDRESS"},
		"a stored secret":      {archive: withValues + `pool: ref+vault://a#/b`, pool: "$STORED_SECRET"},
		"a choice by a variable": {
			archive: withValues + `pool: {{ if eq (requiredEnv "POOL") "a" }}db{{ else }}web{{ end }}`,
			pool:    "web", listed: "POOL is not set, and web.yaml.gotmpl makes a choice", uncertain: true,
		},
		"a failure after an unset variable": {
			archive: withValues + `pool: {{ env "POOL" | required "no pool" }}`, listed: "no pool; but the variable POOL",
		},
		"a program": {
			archive: withValues + `pool: {{ exec "touch" (list "ran") }}`,
			pool:    "$PROGRAM_OUTPUT", listed: "touch, which is never run", uncertain: true,
		},
		"a file that a template reads outside": {
			archive: withValues + `pool: {{ readFile "../outside.txt" }}`,
			pool:    "$FILE_CONTENT", listed: "outside the repository", uncertain: true,
		},
		"a file of git's own": {
			archive: withValues + `pool: {{ readFile ".git/config" }}` + "\n-- .git/config --\ntoken",
			pool:    "$FILE_CONTENT", listed: "outside the repository", uncertain: true,
		},
		"a pattern that leads into .git": {
			archive: release + "values: ['.g*/config']\n-- .git/config --\npool: token",
			listed:  "outside the repository", uncertain: true,
		},
		"an optional file outside": {
			archive: release + "missingFileHandler: Warn\n  values: [/deploy/a.yaml, {pool: db}]",
			pool:    "db", listed: "outside the repository", uncertain: true,
		},
		"a path from a variable": {
			archive: release + `values: ['{{ requiredEnv "DIR" }}/a.yaml']`, listed: "DIR is not set", uncertain: true,
		},
		"a file that git ignores": {
			archive: release + "values: [local/a.yaml]\n-- .gitignore --\nlocal/", listed: "git ignores", uncertain: true,
		},
		"a file that a hook may write": {
			archive: release + "values: [a.yaml]\n  hooks: [{events: [prepare], command: touch, args: [ran]}]",
			listed:  "hook may write", uncertain: true,
		},
		"absent secrets":          {archive: release + "secrets: [a.yaml]", listed: "not in the checkout", uncertain: true},
		"absent optional secrets": {archive: release + "secrets: [a.yaml]\n  missingFileHandler: Debug"},
		"secrets under SOPS": {
			archive: release + "secrets: [a.yaml]\n  values: [{pool: db}]\n-- a.yaml --\npool: ENC[a,type:str]" + sops,
			pool:    "$ENCRYPTED_VALUE", listed: "a.yaml is encrypted",
		},
		"a switch under SOPS": {
			archive: release + "secrets: [a.yaml]\n-- a.yaml --\nenabled: ENC[a,type:bool]" + sops,
			listed:  "a.yaml is encrypted", uncertain: true,
		},
		"a file under git-crypt": {
			archive: release + "values: [a.yaml]\n-- a.yaml --\n" + gitCryptHeader, listed: "encrypted", uncertain: true,
		},
		"a post-renderer": {archive: release + "postRenderer: ./run", listed: "never run", uncertain: true},
		"a transformer that needs the network": {
			archive: release + "transformers: [{apiVersion: builtin, kind: PatchTransformer, path: 'https://a.invalid/b'}]",
			listed:  "needs a program or the network", uncertain: true,
		},
		"state values from the command line": {
			archive: "-- h.yaml.gotmpl --\nnamespace: {{ .Values.team }}", listed: "the command line may give them",
		},
		"a nested helmfile outside": {
			archive: release + "values: [{pool: db}]\nhelmfiles: [/deploy/a.yaml]", pool: "db", listed: "outside",
		},
		"a misspelt key": {archive: release + "valeus: [a.yaml]", listed: `no key "valeus"`},
		"a line that needs absent state values": {
			archive: "-- h.yaml.gotmpl --\nvalues: [/deploy/a.yaml]\n---\nhelmBinary: {{ .Values.helm }}\n" +
				"releases: [{name: web, chart: chart, values: [{pool: db}]}]",
			pool: "db", listed: "outside the repository", uncertain: true,
		},
		"a part for helmfile 0.x that uses its own values": {
			archive: "-- helmfile.yaml --\nenvironments: {default: {values: [{pool: db}]}}\n" +
				"releases: [{name: web, chart: chart, values: [{pool: {{ .Values.pool }} }]}]",
			pool: "db",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("POOL", "from-the-process")
			h := unpack(t, test.archive)
			got := resolveAll(h)
			if pool := got.pool().Str(); pool != test.pool {
				t.Errorf("the pool is %q, want %q", pool, test.pool)
			}
			if isUncertain := len(got.uncertainties) > 0; isUncertain != test.uncertain {
				t.Errorf("the uncertainties are %q", got.uncertainties)
			}
			isListed := len(got.unchecked) > 0
			if isListed != (test.listed != "") || isListed && !strings.Contains(got.unchecked[0].Reason, test.listed) {
				t.Errorf("listed %+v, want %q", got.unchecked, test.listed)
			}
			if slices.ContainsFunc(got.unchecked, func(entry model.Unchecked) bool { return entry.Fatal }) {
				t.Errorf("an entry is fatal: %+v", got.unchecked)
			}
			if _, err := os.Stat(filepath.Join(filepath.Dir(h.Path), "ran")); err == nil {
				t.Error("a program was run")
			}
		})
	}
}

func TestTemplatesSeeTheGivenVariables(t *testing.T) {
	h := unpack(t, withValues+`pool: {{ if eq (requiredEnv "A") "a" }}{{ env "B" }}{{ end }}`)
	h.Env = map[string]string{"A": "a", "B": "db"}
	if got := resolveAll(h); got.pool().Str() != "db" || len(got.unchecked) > 0 {
		t.Errorf("got the pool %q and %+v", got.pool().Str(), got.unchecked)
	}
}

func TestErrorsQuoteNoValue(t *testing.T) {
	for _, text := range []string{
		`{{ range "hunter2" | upper }}{{ end }}`,
		`{{ dict "a" ("hunter2" | upper) | get "b" }}`,
	} {
		got := resolveAll(unpack(t, withValues+text)).unchecked
		if len(got) != 1 || strings.Contains(got[0].Reason, "HUNTER2") {
			t.Errorf("%s gives %+v", text, got)
		}
	}
}

func TestValuesKeepTheirPositions(t *testing.T) {
	const text = "values: []\n---\nreleases:\n- name: web\n  chart: chart\n  values:\n  - pool: db\n"
	for name, saved := range map[string]string{
		"LF": text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "a byte order mark": "\ufeff" + text,
	} {
		got := resolveAll(unpack(t, "-- helmfile.yaml --\n"+saved)).pool().Position()
		if got.String() != "helmfile.yaml:7" || got.File.Line(7) != "  - pool: db" {
			t.Errorf("%s: the value is at %s", name, got)
		}
	}
}

func TestEnvironments(t *testing.T) {
	for name, test := range map[string]struct {
		text, want string
		isOpen     bool
	}{
		"none are declared":           {text: "releases: []", want: "default"},
		"the default is not declared": {text: "environments: {b: {}, a: }\n---\nnamespace: {{ .Values.a }}", want: "a b"},
		"a base declares them":        {text: "bases: [a.yaml]\n-- a.yaml --\nenvironments: {a: {}}", want: "a"},
		"a condition hides some": {
			text: "environments: { {{ if eq .Environment.Name `default` }}default{{ else }}a{{ end }}: {} }",
			want: "a default",
		},
		"any name will do": {text: "environments: { {{ .Environment.Name }}: {} }", want: "default", isOpen: true},
	} {
		names, complete := unpack(t, "-- helmfile.yaml.gotmpl --\n"+test.text).Environments()
		if strings.Join(names, " ") != test.want || complete == test.isOpen {
			t.Errorf("%s: got %q, complete: %t", name, names, complete)
		}
	}
}

func TestRemoteCharts(t *testing.T) {
	const state = `
-- helmfile.yaml.gotmpl --
repositories: [{name: up, url: "https://charts.example/"}, {name: reg, url: registry.example/a, oci: true}]
releases: [{name: web, chart: "%s", version: "%s"}]
-- helmfile.lock --
dependencies: [{name: locked, version: 2.0.0}, {name: locked, version: 1.2.0}]
`
	for _, test := range []struct{ chart, version, want string }{
		{"up/web", "1.0.0", "https://charts.example web 1.0.0"},
		{"up/locked", "^1", "https://charts.example locked 1.2.0"},
		{"reg/b/web", "1.0.0", "oci://registry.example/a/b web 1.0.0"},
		{"oci://registry.example:5000/web:1.0.0", "", "oci://registry.example:5000 web 1.0.0"},
		{"oci://registry.example/web@sha256:ab", "1.0.0", "oci://registry.example web 1.0.0sha256:ab"},
		{"undeclared/web", "", "@undeclared web "},
	} {
		text := strings.Replace(strings.Replace(state, "%s", test.chart, 1), "%s", test.version, 1)
		ref := resolveAll(unpack(t, text)).charts[0].Chart
		if got := ref.Repository + " " + ref.Name + " " + ref.Version + ref.Source().Digest; got != test.want {
			t.Errorf("%s is %q, want %q", test.chart, got, test.want)
		}
	}
}

func TestARepositoryMayBeDeclaredInABaseThatIsNotOnDisk(t *testing.T) {
	got := resolveAll(unpack(t, "-- helmfile.yaml --\nbases: ['s3::a']\nreleases: [{name: web, chart: up/web}]"))
	if ref := got.charts[0].Chart; ref.Name != "web" || ref.Source().CanFetch() {
		t.Errorf("the chart is %+v", ref)
	}
}

func TestANestedHelmfileInheritsWhatItsEntryNames(t *testing.T) {
	got := resolveAll(unpack(t, `
-- helmfile.yaml --
values: [{pool: db, web: {enabled: true}}]
templates: {common: {chart: chart, valuesTemplate: [{pool: "{{ .Values.pool }}"}]}}
helmfiles: [{path: child.yaml, inherits: [environments, templates]}]
-- child.yaml --
releases: [{name: web, inherit: [{template: common}], conditionTemplate: "{{ .Release.Name }}.enabled"}]`))
	if got.pool().Str() != "db" {
		t.Errorf("got %+v", got)
	}
}

func TestIsState(t *testing.T) {
	for _, test := range []struct {
		name, text string
		want       bool
	}{
		{"east.yaml", "helmDefaults: {}\nreleases:\n- {name: a, chart: b/c}", true},
		{"east.yaml.gotmpl", "{{ $a := 1 }}\nhelmfiles:\n- a.yaml", true},
		{"helmfile.yaml", "bases: [a.yaml]", true},
		{"helmfile.d/a.yaml", "releases: []\nnewKey: 1", true},
		{"helmfile.d/values.yaml", "replicas: 1", false},
		{"versions.yaml", "releases:\n- {name: a, version: 1}", false},
		{"values.yaml", "project: a\nreleases:\n- {name: a, chart: b}", false},
		{"kustomization.yaml", "bases: [../a]", false},
		{"helmfile.yaml", "apiVersion: v1\nkind: Pod", false},
	} {
		if got := IsState(&yamldoc.File{Name: test.name, Text: test.text}); got != test.want {
			t.Errorf("%s with %q: got %t", test.name, test.text, got)
		}
	}
}

func TestIsOldStyleTemplate(t *testing.T) {
	for text, want := range map[string]bool{
		"namespace: {{ .Values.a }}":                                      true,
		"environments: {a: {values: ['{{ .Environment.Name }}.yaml']}}":   true,
		"releases: [{values: ['{{`{{ .Release.Name }}`}}.yaml']}]":        true,
		"releases: [{values: ['{{ .Release.Name }}.yaml']}] # {{ .Any }}": false,
		"values: [{alert: '{{ $labels.pod }}'}]":                          false,
	} {
		if got := isOldStyleTemplate(&yamldoc.File{Text: text}); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}
